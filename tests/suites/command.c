/* command.c: the oklc program, which OKLC_PROGRAM names, as a shell uses it. */
#include "suites/suites.h"

#include <stdlib.h>
#include <sys/wait.h>

#define RUN "oklc run scale.okl --device cpu "

static const struct {
    const char *script;
    int status;
    const char *words; /* in what it writes to either stream */
} scripts[] = {
    {"oklc --version", 0, "oklc " OKLC_VERSION},
    {"oklc --help", 0, "translate"},
    {"oklc run --help", 0, "--print NAME"},
    {"oklc", 2, "name a command"},
    {"oklc translat scale.okl", 2, "did you mean 'translate'"},
    {"oklc translate", 2, "needs a file"},
    {"oklc translate scale.okl --devise cpu", 2, "did you mean '--device'"},
    {"oklc translate scale.okl --print x", 2, "does not take '--print'"},
    {"oklc translate scale.okl -o", 2, "takes OUT"},
    {"oklc translate absent.okl", 1, "cannot read 'absent.okl'"},
    {"oklc -D FACTOR=7 translate - <scale.okl", 0, "7 * x[i]"},
    {"oklc translate scale.okl -O2", 0, "okl_load_run<4>"},
    {"oklc translate scale.okl >/dev/full", 1, "cannot write"},
    {"oklc translate scale.okl -o scale.okl; grep FACTOR scale.okl", 0, "is the source"},
    {"echo kept >out.cu; oklc translate scale.okl -DFACTOR=@ -o out.cu; cat out.cu", 0, "kept"},
    {"oklc translate -m openmp scale.okl", 0, "#pragma omp parallel for"},
    {"oklc translate --mode=Serial scale.okl | c++ -std=c++17 -fsyntax-only -x c++ - && echo "
     "compiled",
     0, "compiled"},
    {"oklc translate -m HIP scale.okl", 2, "'HIP' is not supported"},
    {"oklc translate -l -v --define FACTOR=3 scale.okl", 0, "// define: \"FACTOR=3\""},
    {"oklc translate scale.okl -k '{defines:{FACTOR:5}}'", 0, "5 * x[i]"},
    {"mkdir in; echo '#define FACTOR N' >in/f.h; oklc translate scale.okl -k '{\"includes\": "
     "[\"f.h\"],\t\"headers\": [\"#define N 9\"], \"okl\": {\"include_paths\": [\"in\"]}}'",
     0, "9 * x[i]"},
    {"oklc translate scale.okl -k '{defines: [}'", 1, "kernel properties"},
    {"oklc translate scale.okl --header scale.h -o scale.cu && cc -fsyntax-only -x c -include "
     "scale.h /dev/null && cat scale.h",
     0, "int launch_scale("},
    {"touch 'a b.h'; oklc translate scale.okl -include 'a b.h' -MD -o scale.cu; cat scale.d", 0,
     "scale.cu: \\\n  a\\ b.h \\\n  scale.okl\na\\ b.h:\n"},
    {"oklc translate \"$PWD/scale.okl\" | sed 's/$/\\r/' >golden.cu; oklc translate scale.okl "
     "--check golden.cu && echo same",
     0, "same"},
    {"oklc translate scale.okl -o golden.cu; oklc translate scale.okl -DFACTOR=3 --check golden.cu",
     1, "\n+    x[i] = 3 * x[i] + a;"},
    {RUN "n=3 a=0.1 x=iota:3 --print x", 0, "x = 0.1 2.1 4.1\n"},
    {RUN "n=1 a=1 x=7, --print=x --time", 0, "x = 15\ntime: "},
    {"CUDA_VISIBLE_DEVICES= oklc run scale.okl n=0 a=0 x=null", 0, "using cpu"},
    {RUN "n=2 a=1 x=1,2 --save x=x.npy && " RUN "n=2 a=1 x=x.npy --print x", 0, "x = 7 11\n"},
    {RUN "n=1 x=1,", 1, "also needs a=..."},
    {RUN "n=1.5 a=0 x=1,", 1, "does not fit its type, int"},
    {RUN "n=1 a=0 x=1", 1, "'x' is an array"},
    {RUN "n=1 a=0 x=zeros:-1", 1, "none of"},
    {RUN "n=1 a=0 x=zeros:99999999999999999999", 1, "cannot allocate"},
    {RUN "n=1 a=0 x=null", 1, "the kernel crashed"},
    {RUN "n=1 a=0 x=1, --print a", 1, "no array of numbers named 'a'"},
    {"oklc check scale.okl n=4 a=0 x=zeros:4 && echo silent", 0, "silent"},
    {"oklc check scale.okl n=5 a=0 x=zeros:4", 1, "scale.okl:6:"},
    {"oklc compile scale.okl --arch sm_80 && oklc cache", 0, "1 entries"},
    {"oklc compile scale.okl --arch sm_11", 1, "it knows sm_"},
    {"oklc compile scale.okl --device cpu && oklc cache clear", 0, "0 entries"},
    {"oklc compile scale.okl --device cpu -o b && rm scale.okl && OKLC_CXX=absent oklc run b "
     "--device cpu n=1 a=1 x=2, --print x",
     0, "x = 5"},
    {"OKLC_CXX=absent " RUN "n=1 a=0 x=1,", 1, "need a C++ compiler"},
    {"oklc explain scale.okl n=10000000", 0, "thread   0   0   0   0   1"},
    {"oklc explain scale.okl n=100", 0, "too small"},
    {"oklc explain scale.okl --svg map.svg && cat map.svg", 0, "</svg>"},
    {"oklc tune scale.okl --device sim n=999 a=1 x=random:999 && oklc cache clear", 0,
     " 2 tunings"},
    {"oklc info", 0, "NVRTC"},
};

START_TEST(behaves)
{
    const char *program = getenv("OKLC_PROGRAM");
    ck_assert_msg(program, "set OKLC_PROGRAM to the program's full path");
    write_file("scale.okl", scale_kernel);
    write_file("script", FORMAT("oklc() { \"$OKLC_PROGRAM\" \"$@\"; }\n%s\n", scripts[_i].script));
    const char *command = FORMAT("cd '%s' && bash script >log 2>&1", folder);
    int status = system(command); // NOLINT(cert-env33-c): the test is of use from a shell
    const char *log = read_file(FORMAT("%s/log", folder)).bytes;
    ck_assert_msg(WEXITSTATUS(status) == scripts[_i].status, "%s: status %d: %.1000s",
                  scripts[_i].script, WEXITSTATUS(status), log);
    assert_contains(log, scripts[_i].words);
}
END_TEST

void add_command_tests(TCase *tests)
{
    ADD_TABLE(tests, behaves, scripts);
}
