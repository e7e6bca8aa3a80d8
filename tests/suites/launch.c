/* launch.c: arguments, order and graphs, on each device. */
#include "suites/suites.h"

static void *zeros(oklc_device *device, size_t bytes)
{
    void *memory;
    ASSERT_OK(oklc_alloc(device, bytes, &memory));
    ASSERT_OK(oklc_fill_async(device, NULL, memory, 0, bytes));
    return memory;
}

static void *download(oklc_device *device, const void *memory, size_t bytes)
{
    void *copy = arena_alloc(&arena, bytes);
    ASSERT_OK(oklc_copy(device, copy, memory, bytes));
    return copy;
}

START_TEST(arguments_are_converted_or_refused)
{
    oklc_device *device = open_device(devices.items[_i]);
    oklc_kernel *scale = build_text(device, scale_kernel);
    float *x = zeros(device, 2 * sizeof *x);
    ASSERT_OK(oklc_launch(scale, (size_t)2, 3, x));
    ASSERT_OK(oklc_launch(scale, 1.0, 0.5, x + 1));
    ASSERT_OK(oklc_launch(scale, 0, 1, NULL));
    ASSERT_FAILS(oklc_launch(scale), OKLC_BAD_ARGUMENT, "takes 3 arguments, not 0");
    ASSERT_FAILS(oklc_launch(scale, x, 1, x), OKLC_BAD_ARGUMENT,
                 "argument 1, 'n', must be a number");
    ASSERT_FAILS(oklc_launch(scale, 1, 1, 1), OKLC_BAD_ARGUMENT, "must be a pointer");
    ASSERT_FAILS(oklc_launch(scale, 1LL << 32, 1, x), OKLC_BAD_ARGUMENT, "does not fit");
    ASSERT_FAILS(oklc_launch(scale, 1.5, 1, x), OKLC_BAD_ARGUMENT, "does not fit");
    ASSERT_FAILS(oklc_launch(NULL, 1), OKLC_BAD_ARGUMENT, "'kernel' is NULL");
    const float *found = download(device, x, 2 * sizeof *x);
    ck_assert(found[0] == 3 && found[1] == 6.5F);
}
END_TEST

START_TEST(structs_and_hundreds_of_arguments_arrive)
{
    enum { SCALARS = 400 };
    struct {
        char flag;
        double weight;
        int count;
    } settings = {1, 2.5, 3};
    oklc_device *device = open_device(devices.items[_i]);
    double *out = zeros(device, 4 * sizeof *out);
    oklc_arg args[SCALARS + 2] = {oklc_bytes(&settings, sizeof settings), oklc_pointer(out)};
    Text parameters = {.arena = &arena}, sum = parameters;
    for (int i = 0; i < SCALARS; ++i) {
        text_printf(&parameters, ", %s a%d", i % 2 ? "short" : "double", i);
        text_printf(&sum, " + a%d", i);
        args[2 + i] = oklc_signed(i);
    }
    oklc_kernel *kernel = build_text(
        device, FORMAT("typedef struct { char flag; double weight; int count; } Settings;"
                       "@kernel void k(Settings s, double *out%s) {"
                       "  for (int i = 0; i < s.count; ++i; @tile(2, @outer, @inner)) out[i] = "
                       "s.flag * s.weight * i%s; }",
                       parameters.bytes, sum.bytes));
    ASSERT_OK(oklc_launch_args(kernel, NULL, args, COUNT_OF(args)));
    const double *found = download(device, out, 4 * sizeof *out);
    ck_assert(found[0] == 79800 && found[1] == 79802.5 && found[2] == 79805 && found[3] == 0);
    args[0].size = 8;
    ASSERT_FAILS(oklc_launch_args(kernel, NULL, args, COUNT_OF(args)), OKLC_BAD_ARGUMENT,
                 "a struct of 24 bytes");
}
END_TEST

START_TEST(a_false_promise_fails_the_launch)
{
    oklc_device *device = open_device(devices.items[_i]);
    oklc_kernel *kernel =
        build_text(device, "@kernel void k(@multiple_of(4) int n, @multiple_of(16) int *x) {"
                           "  for (int i = 0; i < n; ++i; @tile(8, @outer, @inner)) x[i] = 1; }");
    int *x = zeros(device, 9 * sizeof *x);
    ASSERT_OK(oklc_launch(kernel, 8, x));
    ASSERT_FAILS(oklc_launch(kernel, 6, x), OKLC_BAD_ARGUMENT, "'n' is not the multiple of 4");
    ASSERT_FAILS(oklc_launch(kernel, 8, x + 1), OKLC_BAD_ARGUMENT, "'x' is not the multiple of 16");
}
END_TEST

static const char chain_kernels[] =
    "@kernel void mix(int n, const unsigned *in, unsigned *out) {"
    "  for (int i = 0; i < n; ++i; @tile(128, @outer, @inner)) out[i] = 3 * in[n - 1 - i] + in[0] "
    "+ i; }"
    "@kernel void turn(int n, const unsigned *in, unsigned *out) {"
    "  for (int b = 0; b < n / 8; ++b; @outer) { @shared unsigned s[8];"
    "    for (int i = 0; i < 8; ++i; @inner) s[i] = in[n - 8 - 8 * b + i];"
    "    for (int i = 0; i < 8; ++i; @inner) out[8 * b + i] += s[7 - i]; } }"
    "@kernel void fold(int n, const unsigned *in, unsigned *out) {"
    "  for (int i = 0; i < n; ++i; @tile(64, @outer, @inner) @reduce(+: out[0])) out[0] += in[i]; }"
    "@kernel void flip(int n, @restrict const unsigned *in, @restrict unsigned *out) {"
    "  for (int i = 0; i < n; ++i; @tile(32, @outer, @inner)) out[i] ^= in[n - 1 - i]; }";

typedef struct {
    oklc_device *device;
    oklc_kernel *kernels[4];
    int longest, steps;
} Chain;

static Chain make_chain(const char *name)
{
    bool is_gpu = starts_with(name, "cuda");
    Chain chain = {open_device(name), {0}, is_gpu ? 1 << 21 : 1 << 10, is_gpu ? 10000 : 300};
    oklc_source sources[] = {{.text = chain_kernels, .kernel = "mix"},
                             {.text = chain_kernels, .kernel = "turn"},
                             {.text = chain_kernels, .kernel = "fold"},
                             {.text = chain_kernels, .kernel = "flip"}};
    ASSERT_OK(oklc_build_many(chain.device, sources, COUNT_OF(sources), chain.kernels));
    return chain;
}

static size_t bytes_of(const Chain *chain)
{
    return 2 * (size_t)chain->longest * sizeof(unsigned);
}

static void launch_chain(const Chain *chain, oklc_stream stream, unsigned *data)
{
    unsigned state = 1, *halves[] = {data, data + chain->longest};
    oklc_status status = OKLC_OK;
    for (int step = 0; step < chain->steps && status == OKLC_OK; ++step) {
        state = state * 1664525 + 1013904223;
        status =
            oklc_launch_on(stream, chain->kernels[state >> 30], chain->longest >> (state >> 8) % 12,
                           halves[step % 2], halves[1 - step % 2]);
    }
    ASSERT_OK(status);
}

static const void *result_with_waits(const Chain *chain, int times)
{
    unsigned *data = zeros(chain->device, bytes_of(chain));
    oklc_device_set_debug(chain->device, true);
    while (times--)
        launch_chain(chain, NULL, data);
    oklc_device_set_debug(chain->device, false);
    const unsigned *result = download(chain->device, data, bytes_of(chain));
    ck_assert_uint_ne(result[1], 0);
    return result;
}

START_TEST(dependent_launches_keep_their_order_on_two_streams)
{
    Chain chain = make_chain(devices.items[_i]);
    const void *expected = result_with_waits(&chain, 1);
    oklc_stream streams[2];
    unsigned *data[] = {zeros(chain.device, bytes_of(&chain)),
                        zeros(chain.device, bytes_of(&chain))};
    for (int i = 0; i < 2; ++i) {
        ASSERT_OK(oklc_stream_create(chain.device, &streams[i]));
        launch_chain(&chain, streams[i], data[i]);
    }
    for (int i = 0; i < 2; ++i)
        ck_assert(memcmp(download(chain.device, data[i], bytes_of(&chain)), expected,
                         bytes_of(&chain)) == 0);
}
END_TEST

START_TEST(a_graph_replays_what_was_recorded)
{
    Chain chain = make_chain(devices.items[_i]);
    oklc_stream stream;
    oklc_graph *graph;
    chain.steps = 100;
    unsigned *data = zeros(chain.device, bytes_of(&chain));
    ASSERT_OK(oklc_stream_create(chain.device, &stream));
    ASSERT_FAILS(oklc_graph_begin(chain.device, NULL), OKLC_BAD_ARGUMENT, "default stream");
    ASSERT_FAILS(oklc_graph_end(chain.device, stream, &graph), OKLC_BAD_ARGUMENT,
                 "not being recorded");
    ASSERT_OK(oklc_graph_begin(chain.device, stream));
    launch_chain(&chain, stream, data);
    ASSERT_OK(oklc_graph_end(chain.device, stream, &graph));
    for (int i = 0; i < 3; ++i)
        ASSERT_OK(oklc_graph_launch(graph, stream));
    ck_assert(memcmp(download(chain.device, data, bytes_of(&chain)), result_with_waits(&chain, 3),
                     bytes_of(&chain)) == 0);
}
END_TEST

START_TEST(a_grid_reduction_gives_the_same_bits_each_time)
{
    oklc_device *device = open_device(devices.items[_i]);
    oklc_source source = {.text = "@kernel void k(int n, const float *x, float *sum) {"
                                  "  for (int i = 0; i < n; ++i; @tile(256, @outer, @inner) "
                                  "@reduce(+: sum[0])) sum[0] += x[i]; }"};
    const char *values = "n=1100001 x=random:1100001 sum=0,",
               *first = result_of(device, source, values, "sum");
    ck_assert(starts_with(first, "sum = 55") || starts_with(first, "sum = 549"));
    for (int i = 0; i < 5; ++i)
        ck_assert_str_eq(result_of(device, source, values, "sum"), first);
}
END_TEST

void add_launch_tests(TCase *tests)
{
    ADD_FOR_DEVICES(tests, arguments_are_converted_or_refused);
    ADD_FOR_DEVICES(tests, structs_and_hundreds_of_arguments_arrive);
    ADD_FOR_DEVICES(tests, a_false_promise_fails_the_launch);
    ADD_FOR_DEVICES(tests, dependent_launches_keep_their_order_on_two_streams);
    ADD_FOR_DEVICES(tests, a_graph_replays_what_was_recorded);
    ADD_FOR_DEVICES(tests, a_grid_reduction_gives_the_same_bits_each_time);
}
