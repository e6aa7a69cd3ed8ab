#include "recording/forks.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

TEST(random_forks_come_back_exactly) {
    for (uint64_t seed = 0; seed < 100; seed += 5) {
        const char *path = new_recording();
        HL_AUTO_ARRAY size_t *ends = NULL;
        for (size_t i = 0; i < 5; i++)
            write_fork(path, seed + i, 1 + seed * i % 97, &ends);
        READ(experiment, path, 0, 5, 0);
        for (size_t i = 0; i < 5; i++)
            assert_is_fork(&experiment.profiles[i], seed + i, 1 + seed * i % 97);
    }
}

TEST(reading_from_an_offset_leaves_out_earlier_forks) {
    const char *path = new_recording();
    HL_AUTO_ARRAY size_t *ends = NULL;
    write_fork(path, 1, 2, &ends);
    write_fork(path, 2, 2, &ends);
    READ(second, path, ends[1], 1, 0);
    assert_is_fork(second.profiles, 2, 2);
    READ(at_end, path, ends[3], 0, 0);
    READ(past_end, path, UINT64_MAX, 0, 0);
}

TEST(a_recording_can_be_read_from_a_pipe) {
    const char *path = new_recording();
    HL_AUTO_ARRAY size_t *ends = NULL;
    write_fork(path, 1, 2, &ends);
    int fds[2];
    assert_int_equal(pipe(fds), 0);
    assert_int_equal(write(fds[1], read_file(path, NULL), ends[1]), ends[1]);
    close(fds[1]);
    READ(experiment, text_of("/dev/fd/%d", fds[0]), 0, 1, 0);
    assert_is_fork(experiment.profiles, 1, 2);
    close(fds[0]);
}

TEST(a_later_renaming_applies_and_an_idle_flush_writes_nothing) {
    const char *path = new_recording();
    HL_CLEANUP(hl_builder_deinit) struct hl_builder builder;
    make_fork(&builder, 1, 1);
    struct hl_profile *profile = &builder.profile;
    struct hl_writer *writer;
    assert_ok(hl_writer_create(path, &writer));
    assert_ok(hl_writer_flush(writer, profile));
    size_t size_bytes = size_of_file(path);
    assert_ok(hl_writer_flush(writer, profile));
    assert_int_equal(size_of_file(path), size_bytes);
    arrput(profile->renamings, ((struct hl_renaming){1, arrlen(profile->locations)}));
    arrput(profile->locations, (struct hl_location){.offset = 1234});
    assert_ok(hl_writer_flush(writer, profile));
    hl_writer_destroy(writer);
    READ(experiment, path, 0, 1, 0);
    assert_int_equal(experiment.profiles->locations[1].offset, 1234);
}

TEST(a_new_recording_is_private_and_spares_the_old_one) {
    write_text(scratch_path("run.hlr"), "old");
    HL_AUTO_FREE char *moved_to = NULL;
    assert_ok(hl_recording_create(scratch_path("run.hlr"), &moved_to));
    assert_string_equal(read_file(moved_to, NULL), "old");
    assert_string_equal(must_run("stat -c %%a run.hlr"), "600\n");
    READ(experiment, scratch_path("run.hlr"), 0, 0, 0);
}

TEST(a_missing_folder_is_a_clear_error) {
    const char *path = scratch_path("missing/run.hlr");
    char *moved_to;
    struct hl_writer *writer;
    assert_fails_with(hl_recording_create(path, &moved_to), "a folder that you can write to");
    assert_fails_with(hl_writer_create(path, &writer), path);
}

TEST(a_failed_write_leaves_whole_frames) {
    const char *path = new_recording();
    HL_CLEANUP(hl_builder_deinit) struct hl_builder builder;
    hl_builder_init(&builder);
    struct hl_writer *writer;
    assert_ok(hl_writer_create(path, &writer));
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){5000, usual.rlim_max});
    struct hl_error *error = NULL;
    size_t frames = 0;
    for (uint64_t seed = 1; !error && frames < 100; frames += !error) {
        grow(&builder, &seed);
        error = hl_writer_flush(writer, &builder.profile);
    }
    setrlimit(RLIMIT_FSIZE, &usual);
    hl_writer_destroy(writer);
    assert_fails_with(error, "Free some space");
    READ(experiment, path, 0, 1, 0);
    assert_is_fork(experiment.profiles, 1, frames);
}

RUN_TESTS(cmocka_unit_test(random_forks_come_back_exactly),
          cmocka_unit_test(reading_from_an_offset_leaves_out_earlier_forks),
          cmocka_unit_test(a_recording_can_be_read_from_a_pipe),
          cmocka_unit_test(a_later_renaming_applies_and_an_idle_flush_writes_nothing),
          cmocka_unit_test(a_new_recording_is_private_and_spares_the_old_one),
          cmocka_unit_test(a_missing_folder_is_a_clear_error),
          cmocka_unit_test(a_failed_write_leaves_whole_frames))
