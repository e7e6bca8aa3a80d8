/* main.c: runs generated kernels on `cpu`, and on another device under the chosen layout and under
 * others, and compares every byte. */
#include "build.h"
#include "generate/writer.h"
#include "support/must.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SCALARS = 5, MOST_BYTES = ARRAY_LENGTH * sizeof(double), ATTEMPTS = 8 };

typedef struct {
    oklc_device *device;
    char *arrays[ARRAYS];
} Station;

typedef struct {
    Arena arena;
    Dice dice;
    GeneratedKernel kernel;
    int offsets[ARRAYS]; /* in elements, from an aligned address */
    char *initial[ARRAYS], *expected[ARRAYS];
    const char *chosen, *candidate;
    Shape shape;
    bool can_fuse;
} Round;

static Station open_station(const char *name)
{
    Station station;
    must(oklc_device_open(name, &station.device));
    for (int i = 0; i < ARRAYS; ++i)
        must(oklc_alloc(station.device, MOST_BYTES, (void **)&station.arrays[i]));
    return station;
}

static size_t bytes_of(const Round *round, int array)
{
    return ARRAY_LENGTH * scalar_size(round->kernel.types[array]);
}

static void make_data(Round *round)
{
    enum { PERIOD = 4099 };
    bool is_aligned = roll(&round->dice, 3);
    for (int i = 0; i < ARRAYS; ++i) {
        size_t size = scalar_size(round->kernel.types[i]);
        char *data = round->initial[i] = arena_alloc(&round->arena, bytes_of(round, i));
        round->expected[i] = arena_alloc(&round->arena, bytes_of(round, i));
        round->offsets[i] = is_aligned ? 0 : roll(&round->dice, 3);
        for (size_t at = 0; at < PERIOD; ++at)
            scalar_store(scalar_convert(scalar_int(roll(&round->dice, LARGEST_VALUE + 1)),
                                        round->kernel.types[i]),
                         data + at * size);
        for (size_t at = PERIOD * size; at < bytes_of(round, i); ++at)
            data[at] = data[at - PERIOD * size];
    }
}

static oklc_status run_on(const Station *station, const Round *round, const char *layout,
                          char *const *results)
{
    const GeneratedKernel *generated = &round->kernel;
    oklc_source source = {
        .path = "generated.okl", .text = generated->text, .layout = layout, .bypasses_cache = true};
    oklc_arg args[SCALARS + ARRAYS] = {
        oklc_signed(generated->sizes[0]), oklc_signed(generated->sizes[1]),
        oklc_signed(generated->sizes[2]), oklc_signed(generated->pitch),
        oklc_signed(generated->shift)};
    oklc_kernel *kernel;
    TRY(oklc_build(station->device, &source, &kernel));
    for (int i = 0; i < ARRAYS; ++i) {
        must(oklc_copy(station->device, station->arrays[i], round->initial[i], bytes_of(round, i)));
        args[SCALARS + i] = oklc_pointer(station->arrays[i] + (size_t)round->offsets[i] *
                                                                  scalar_size(generated->types[i]));
    }
    oklc_status status = oklc_launch_args(kernel, NULL, args, COUNT_OF(args));
    for (int i = INPUTS; i < ARRAYS && status == OKLC_OK; ++i)
        status = oklc_copy(station->device, results[i], station->arrays[i], bytes_of(round, i));
    oklc_kernel_free(kernel);
    return status;
}

static oklc_status study(OpenSource *open, void *context)
{
    Round *round = context;
    Compiled compiled = compile(open->unit, open->tokens, &open->options);
    const NestDecision *decision = compiled.decisions.items;
    Profile profile = profile_of(open->unit, decision->nest);
    LayoutList candidates = candidate_layouts(decision->nest, &profile);
    round->chosen = layout_text(&round->arena, &decision->choice.layout);
    round->candidate =
        layout_text(&round->arena, &candidates.items[roll(&round->dice, candidates.count)]);
    round->shape = profile.shape;
    round->can_fuse = !profile.fusion.obstacle;
    return OKLC_OK;
}

static const char *arbitrary_layout(Round *round)
{
    static const int threads[] = {1, 2, 3, 4, 5, 8, 16, 32, 48, 64},
                     counts[] = {1, 1, 1, 2, 2, 3, 4};
    Dice *dice = &round->dice;
    Layout layout = layout_direct;
    int dimensions = __builtin_popcount(round->shape.axes & AXES_INNER);
    layout.is_fused = round->can_fuse && roll(dice, 4);
    layout.x = roll(dice, 4) ? 0 : roll(dice, dimensions);
    for (int dim = 0; dim < DIMENSIONS; ++dim) {
        layout.threads[dim] = 1;
        if (dim >= dimensions)
            continue;
        layout.run[dim] = counts[roll(dice, COUNT_OF(counts) - 2 * (dimensions - 1))];
        layout.repeats[dim] = counts[roll(dice, COUNT_OF(counts) - 2 * (dimensions - 1))];
        int64_t most = round->shape.inner[layout_source_dim(&layout, dim)].most,
                each = layout.run[dim] * layout.repeats[dim];
        layout.threads[dim] = most && (round->shape.has_exclusive || roll(dice, 2))
                                  ? (int)((most + each - 1) / each)
                                  : threads[roll(dice, COUNT_OF(threads) - 2 * (dimensions - 1))];
    }
    layout.groups = roll(dice, 2) ? 1 : 2 + roll(dice, 7);
    layout.copies = roll(dice, 3) ? 1 : 2 + roll(dice, 2);
    layout.max_blocks = roll(dice, 3) ? 0 : 1 + roll(dice, 5);
    return layout_text(&round->arena, &layout);
}

typedef enum { AGREED, DECLINED, FAILED } Verdict;

static Verdict judge(const Station *station, Round *round, long seed, const char *layout)
{
    char *found[ARRAYS];
    for (int i = INPUTS; i < ARRAYS; ++i)
        found[i] = arena_alloc(&round->arena, bytes_of(round, i));
    if (run_on(station, round, layout, found) != OKLC_OK) {
        if (strstr(oklc_last_error(), "does not suit") ||
            strstr(oklc_last_error(), "is not a layout"))
            return DECLINED;
        printf("seed %ld, layout %s: %.600s\n", seed, layout, oklc_last_error());
        return FAILED;
    }
    for (int i = INPUTS; i < ARRAYS; ++i) {
        if (memcmp(found[i], round->expected[i], bytes_of(round, i)) != 0) {
            printf("seed %ld, layout %s: array %d differs\n", seed, layout, i);
            return FAILED;
        }
    }
    return AGREED;
}

static bool agrees(const Station *cpu, const Station *other, Round *round, long seed)
{
    make_data(round);
    if (with_source(&(oklc_source){.path = "generated.okl", .text = round->kernel.text}, study,
                    round) != OKLC_OK ||
        run_on(cpu, round, NULL, round->expected) != OKLC_OK) {
        printf("seed %ld: %.600s\n", seed, oklc_last_error());
        return false;
    }
    if (judge(other, round, seed, round->chosen) == FAILED)
        return false;
    Verdict verdict = DECLINED;
    for (int attempt = 0; attempt < ATTEMPTS && verdict == DECLINED; ++attempt)
        verdict = judge(other, round, seed,
                        attempt || seed % 4 > 1 ? arbitrary_layout(round)
                        : seed % 8              ? round->candidate
                                                : "direct");
    return verdict != FAILED;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        give_up("usage: generated (sim | cuda | show) FIRST_SEED COUNT");
    bool shows = strcmp(argv[1], "show") == 0, is_sim = shows || strcmp(argv[1], "sim") == 0;
    long first = strtol(argv[2], NULL, 10), count = strtol(argv[3], NULL, 10), failures = 0;
    Station cpu = open_station("cpu"), others[] = {open_station(is_sim ? "sim" : argv[1]),
                                                   open_station(is_sim ? "sim:reverse" : argv[1])};
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (long seed = first; seed < first + count; ++seed) {
        Round round = {.dice = {hash_of(&seed, sizeof seed).low}};
        const GeneratedKernel *kernel = &round.kernel;
        round.kernel = generate_kernel(&round.arena, &round.dice);
        if (shows)
            printf("// nx=%d ny=%d nz=%d pitch=%d shift=%d\n%s", kernel->sizes[0], kernel->sizes[1],
                   kernel->sizes[2], kernel->pitch, kernel->shift, kernel->text);
        else
            failures += !agrees(&cpu, &others[seed % 2], &round, seed);
        arena_free(&round.arena);
    }
    if (!shows)
        printf("%ld generated kernels on %s: %ld failed\n", count, argv[1], failures);
    oklc_device_close(cpu.device);
    oklc_device_close(others[0].device);
    oklc_device_close(others[1].device);
    return failures > 0;
}
