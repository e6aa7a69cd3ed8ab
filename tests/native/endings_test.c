// However a run ends, it is explained, nothing is left behind, and what was recorded is kept.
#include "native/native.h"

static void assert_gone(const char *flag) {
    assert_status(script("is_gone $(pid_in %s)", flag), 0);
}

static void assert_kept(const char *cause) {
    json_t *benchmark = benchmark_of("run.hlr");
    assert_seconds_in(benchmark, "first", 0.2);
    assert_contains(warning_of(benchmark, "incomplete"), cause);
}

TEST(a_program_that_cannot_run_is_explained_and_leaves_no_recording) {
    must_run("mkdir -p folder; touch plain; echo '#!/no/such/shell' >orphan; chmod +x orphan");
    const char *cases[][2] = {
        {"./absent", "No such file or directory. Check its path"},
        {"absent-from-the-path", "no such program on PATH"},
        {"./plain", "Permission denied. Check its path, and that it is executable"},
        {"./folder", "Is a directory"},
        {"./orphan", "any interpreter it names"},
    };
    for (size_t i = 0; i < HL_COUNT_OF(cases); i++) {
        struct output recorded = script("record -- %s", cases[i][0]);
        assert_status(recorded, 1);
        assert_contains(recorded.err, text_of("cannot run '%s'", cases[i][0]));
        assert_contains(recorded.err, cases[i][1]);
        assert_status(run("test -e run.hlr"), 1);
    }
}

TEST(a_crash_is_reported_and_ends_the_children) {
    build("steps");
    struct output recorded =
        script("record -- ./steps child:flag:child,await:never await:child first:0.2 raise:11");
    assert_status(recorded, 139);
    assert_contains(recorded.err, "signal 11 (Segmentation fault)");
    assert_kept("signal 11");
    assert_gone("child");
}

TEST(a_killed_program_keeps_its_samples) {
    build("steps");
    struct output recorded = script("record -- ./steps first:0.2 flag:ready await:never &\n"
                                    "await_flag ready; kill -KILL $(pid_in ready); wait $!");
    assert_status(recorded, 137);
    assert_contains(recorded.err, "signal 9 (Killed)");
    assert_kept("signal 9");
}

#define WAITING_FAMILY                                                                             \
    "./steps child:flag:child,await:never await:child first:0.2 flag:ready await:never"

TEST(ctrl_c_ends_everything_and_keeps_the_samples) {
    build("steps");
    struct output recorded = script("set -m; \"${RECORD[@]}\" -- " WAITING_FAMILY " &\n"
                                    "await_flag ready; kill -INT -- -$!; wait $!");
    assert_status(recorded, 130);
    assert_contains(recorded.err, "interrupted");
    assert_kept("interrupted");
    assert_gone("ready");
    assert_gone("child");
}

TEST(ctrl_c_at_a_terminal_does_the_same) {
    require_program("script");
    build("steps");
    struct output recorded = script("{ await_flag ready; printf '\\003'; } | SHELL=/bin/sh script "
                                    "-qec \"exec ${RECORD[*]} -- " WAITING_FAMILY "\" /dev/null");
    assert_status(recorded, 130);
    assert_kept("interrupted");
    assert_gone("ready");
    assert_gone("child");
}

// A shell goes on with its script unless the command itself died of the signal.
TEST(ctrl_c_also_stops_a_script_that_runs_hotlens) {
    build("steps");
    struct output recorded =
        script("set -m; bash -c '\"$@\"; echo went on' - \"${RECORD[@]}\" -- " WAITING_FAMILY " &\n"
               "await_flag ready; kill -INT -- -$!; wait $!");
    assert_string_equal(recorded.out, "");
    assert_kept("interrupted");
}

TEST(a_signal_to_hotlens_alone_is_passed_on) {
    build("steps");
    struct output recorded = script("\"${RECORD[@]}\" -- " WAITING_FAMILY " &\n"
                                    "await_flag ready; kill -TERM $!; wait $!");
    assert_status(recorded, 143);
    assert_kept("interrupted by signal 15");
    assert_gone("ready");
    assert_gone("child");
}

TEST(when_hotlens_is_killed_the_program_runs_on_and_the_recording_stays) {
    build("steps");
    must_script("\"${RECORD[@]}\" -- ./steps first:0.2 second:0.05 await:go child:third:0.1 "
                "thread:third:0.1 join exec:steps flag:done &\n"
                "await has_samples_in second; kill -KILL $!; wait $! || true\n"
                "raise_flag go; await_flag done; await is_gone $(pid_in done)");
    assert_kept("hotlens");
    assert_contains(must_run("hotlens report run.hlr"), "state = state *");
}

RUN_TESTS(ON_BOTH(a_program_that_cannot_run_is_explained_and_leaves_no_recording),
          ON_BOTH(a_crash_is_reported_and_ends_the_children),
          ON_BOTH(a_killed_program_keeps_its_samples),
          ON_BOTH(ctrl_c_ends_everything_and_keeps_the_samples),
          ON_ANY(ctrl_c_at_a_terminal_does_the_same),
          ON_ANY(ctrl_c_also_stops_a_script_that_runs_hotlens),
          ON_BOTH(a_signal_to_hotlens_alone_is_passed_on),
          ON_BOTH(when_hotlens_is_killed_the_program_runs_on_and_the_recording_stays))
