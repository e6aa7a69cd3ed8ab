// Full disks, damaged recordings, and files that are in the way.
#include "native/native.h"

static void assert_refused(struct output output, const char *cause, const char *cure) {
    assert_status(output, 1);
    assert_contains(output.err, cause);
    assert_contains(output.err, cure);
    assert_string_equal(output.out, "");
}

// Standard error goes through a pipe, to which the limit does not apply.
#define WITH_NO_ROOM(command) "set -o pipefail; prlimit --fsize=0 " command " 2>&1 | cat >&2"

TEST(with_nowhere_to_record_the_program_is_not_started) {
    assert_refused(script("record -o /dev/full -- echo ran"), "No space left", "Free some space");
    assert_refused(script("record -o absent/run.hlr -- echo ran"), "No such file", "Name a file");
    assert_refused(script(WITH_NO_ROOM("\"${RECORD[@]}\" -- echo ran")), "File too large",
                   "Free some space");
    assert_status(run("test -e run.hlr"), 1);
}

TEST(a_disk_that_fills_up_spares_the_program_and_the_earlier_samples) {
    build("steps");
    struct output recorded = script(
        "\"${RECORD[@]}\" -- ./steps first:0.2 second:0.05 await:go third:0.2 flag:done &\n"
        "await has_samples_in second; prlimit --pid $! --fsize=$(($(stat -c %%s run.hlr) + 50))\n"
        "raise_flag go; wait $!");
    assert_refused(recorded, "cannot write the recording 'run.hlr'", "Free some space");
    must_run("test -s done.flag");
    json_t *benchmark = benchmark_of("run.hlr");
    assert_seconds_in(benchmark, "first", 0.2);
    assert_non_null(warning_of(benchmark, "incomplete"));
}

TEST(a_report_that_cannot_be_written_fails) {
    must_script("record -q -- true");
    assert_refused(script("hotlens report run.hlr >/dev/full"), "No space left", "standard output");
    assert_refused(script("hotlens report run.hlr -o /dev/full"), "No space left", "Name another");
    assert_refused(script(WITH_NO_ROOM("hotlens report run.hlr -o report.txt")), "File too large",
                   "Name another");
}

static char *record_in_several_frames(size_t *size_bytes) {
    build("steps");
    must_script("record -q -- ./steps first:0.2 second:0.05 await:go third:0.1 &\n"
                "await has_samples_in second; raise_flag go; wait $!");
    return read_file(scratch_path("run.hlr"), size_bytes);
}

static void assert_damage_spares_the_start(const char *cause) {
    struct output shown = script("hotlens report damaged.hlr --format json");
    assert_status(shown, 1);
    assert_contains(shown.err, cause);
    json_t *report = parse_json(shown.out);
    assert_contains(text_at(report, "damage.0"), cause);
    assert_true(samples_of(json_at(report, "benchmarks.0"), "methods", "first") > 0);
}

TEST(a_truncated_or_corrupt_recording_shows_what_came_before_the_damage) {
    size_t size_bytes;
    char *bytes = record_in_several_frames(&size_bytes);
    write_file(scratch_path("damaged.hlr"), bytes, size_bytes - 5);
    assert_damage_spares_the_start("truncated");
    bytes[size_bytes - 5] ^= 0x55;
    write_file(scratch_path("damaged.hlr"), bytes, size_bytes);
    assert_damage_spares_the_start("corrupt");
}

TEST(a_recording_cut_anywhere_is_never_shown_as_whole) {
    size_t size_bytes;
    const char *bytes = record_in_several_frames(&size_bytes);
    for (size_t kept = 0; kept < size_bytes; kept += 1 + kept / 4) {
        write_file(scratch_path("damaged.hlr"), bytes, kept);
        struct output shown = script("hotlens report damaged.hlr");
        assert_in_range(shown.status, 0, 1);
        assert_contains(shown.status ? shown.err : shown.out,
                        shown.status ? "'damaged.hlr'" : "incomplete");
    }
}

TEST(a_file_that_is_no_recording_is_explained) {
    assert_refused(script("hotlens report absent.hlr"), "No such file", "hotlens record");
    assert_refused(script("hotlens report ."), "Is a directory", "hotlens record");
    assert_refused(script("hotlens report script.sh"), "not a hotlens recording", "hotlens record");
}

TEST(earlier_recordings_are_renamed_and_that_is_said) {
    must_script("record -q -- echo one");
    assert_contains(script("record -q -- echo two").err, "the earlier run.hlr is now run.hlr.1");
    assert_contains(script("record -q -- echo three").err, "the earlier run.hlr is now run.hlr.2");
    assert_string_equal(text_at(benchmark_of("run.hlr.1"), "name"), "echo one");
    assert_string_equal(text_at(benchmark_of("run.hlr.2"), "name"), "echo two");
    assert_string_equal(text_at(benchmark_of("run.hlr"), "name"), "echo three");
}

TEST(a_run_that_fails_to_start_leaves_the_earlier_recording_in_place) {
    must_script("record -q -- echo one");
    assert_status(script("record -- ./absent"), 1);
    assert_status(script(WITH_NO_ROOM("\"${RECORD[@]}\" -- true")), 1);
    assert_string_equal(must_run("ls run.hlr*"), "run.hlr\n");
    assert_string_equal(text_at(benchmark_of("run.hlr"), "name"), "echo one");
}

TEST(a_report_never_overwrites_a_recording) {
    must_script("record -q -- echo one");
    struct output shown = script("hotlens report run.hlr -o run.hlr");
    assert_status(shown, 2);
    assert_contains(shown.err, "would overwrite");
    assert_string_equal(text_at(benchmark_of("run.hlr"), "name"), "echo one");
}

RUN_TESTS(ON_ANY(with_nowhere_to_record_the_program_is_not_started),
          ON_BOTH(a_disk_that_fills_up_spares_the_program_and_the_earlier_samples),
          ON_ANY(a_report_that_cannot_be_written_fails),
          ON_ANY(a_truncated_or_corrupt_recording_shows_what_came_before_the_damage),
          ON_ANY(a_recording_cut_anywhere_is_never_shown_as_whole),
          ON_ANY(a_file_that_is_no_recording_is_explained),
          ON_ANY(earlier_recordings_are_renamed_and_that_is_said),
          ON_ANY(a_run_that_fails_to_start_leaves_the_earlier_recording_in_place),
          ON_ANY(a_report_never_overwrites_a_recording))
