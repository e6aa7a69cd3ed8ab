// Builds the workloads in programs/ and runs scripts on them, within limits of time and memory.
#ifndef TESTS_NATIVE_NATIVE_H
#define TESTS_NATIVE_NATIVE_H

#include "support/reports.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>

#define PROGRAMS SOURCE_DIR "/tests/native/programs"
#define CC "cc -O2 -g -D_GNU_SOURCE -pthread"

// A test that names no sampler runs with hotlens's own choice. See `record` in prelude.sh.
#define ON_ANY(test)                                                                               \
    { #test, test, use_sampler, NULL, "" }
#define ON_PERF(test)                                                                              \
    { #test "_under_perf", test, use_sampler, NULL, "perf" }
#define ON_TIMER(test)                                                                             \
    { #test "_under_timer", test, use_sampler, NULL, "timer" }
#define ON_BOTH(test) ON_PERF(test), ON_TIMER(test)

static inline int use_sampler(void **state) {
    run("rm -f *.hlr *.hlr.* *.flag *.pid");
    return setenv("SAMPLER", *state, true);
}

static inline bool sampler_is(const char *name) {
    const char *sampler = getenv("SAMPLER");
    return sampler && strcmp(sampler, name) == 0;
}

__attribute__((constructor)) static void prepare_process(void) {
    // Some test runners ignore these, which every program would inherit.
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_CPU, &(struct rlimit){120, 120});
#ifdef __SANITIZE_ADDRESS__
    setenv("ASAN_OPTIONS", "hard_rss_limit_mb=2048", false); // its shadow is beyond any rlimit
#else
    setrlimit(RLIMIT_DATA, &(struct rlimit){2UL << 30, 2UL << 30});
#endif
}

// Compiles programs/NAME.c to NAME in the scratch folder, once.
static inline void build(const char *name) {
    must_run("test -e %s || " CC " " PROGRAMS "/%s.c -o %s -ldl -lm", name, name, name);
}

static inline const char *with_prelude(const char *text) {
    if (sampler_is("perf"))
        require_perf_sampler();
    write_text(scratch_path("script.sh"),
               text_of(". '" SOURCE_DIR "/tests/native/prelude.sh'\n%s\n", text));
    return "timeout -k 5 90 bash script.sh";
}

// As run and must_run, with the functions of prelude.sh.
#define script(...) run("%s", with_prelude(text_of(__VA_ARGS__)))
#define must_script(...) must_run("%s", with_prelude(text_of("set -e; %s", text_of(__VA_ARGS__))))
// Records a command, which must succeed, and returns its benchmark.
#define profile_of(...)                                                                            \
    (must_script("record -q -- %s", text_of(__VA_ARGS__)), benchmark_of("run.hlr"))

static inline void assert_status(struct output output, int status) {
    check(output.status == status, "status %d and not %d:\n%s\n%s", output.status, status,
          output.out, output.err);
}

// The CPU time that the samples give to the functions whose name ends with `name`.
static inline double seconds_in(json_t *benchmark, const char *name) {
    double cpu_ns = number_at(benchmark, "quality.user_ns");
    if (!json_is_true(json_at(benchmark, "quality.kernel_excluded")))
        cpu_ns += number_at(benchmark, "quality.system_ns");
    bool is_clock = strcmp(text_at(benchmark, "unit"), "ns") == 0;
    double all_ns = is_clock ? number_at(benchmark, "weight") : cpu_ns;
    return share_of(benchmark, "methods", name) * all_ns / 1e9;
}

// Wide, since a virtual machine's clock also runs while its host does other work, and on a
// crowded one the timer leaves the last of a thread's time without a sample.
#define assert_seconds_in(benchmark, name, seconds)                                                \
    assert_between(seconds_in(benchmark, name), (sampler_is("timer") ? 0.5 : 0.75) * (seconds),    \
                   1.5 * (seconds))

// The first row of a table ("methods", "regions") with exactly this name.
static inline json_t *row_named(json_t *benchmark, const char *table, const char *name) {
    FOR_EACH_ITEM (row, json_at(benchmark, table))
        if (strcmp(text_at(row, "name"), name) == 0)
            return row;
    fail_test(__FILE__, __LINE__,
              text_of("no %s in %s:\n%s", name, table, run("hotlens report run.hlr").out));
}

#endif
