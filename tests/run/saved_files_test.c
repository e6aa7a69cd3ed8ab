#include "run/saved_files.h"

#include "report/example.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

// Saves a fork with one parameter. Returns the paths within the scratch folder, or the error.
static const char *save(const char *text, const char *parameter) {
    EXAMPLE(builder, "B", 1);
    builder.profile.parameters->value = hl_intern(&builder, parameter);
    HL_AUTO_ARRAY struct hl_profile *profiles = NULL;
    arrput(profiles, builder.profile);
    HL_AUTO_ASM_OPTIONS struct hl_asm_options options;
    HL_AUTO_STRINGS char **saved = NULL;
    assert_ok(hl_asm_options_parse(text, &options));
    assert_int_equal(chdir(scratch_path("")), 0);
    struct hl_error *error = hl_prepare_saving(&options);
    if (!error)
        error = hl_save_files(&options, &(struct hl_experiment){.profiles = profiles}, &saved);
    const char *result = text_of("%s", error ? error->message : "");
    hl_error_destroy(error);
    HL_FOREACH (path, saved)
        result = text_of("%s%s%s", result, *result ? " " : "", *path);
    return result;
}

TEST(samples_and_listings_go_into_folders_made_for_them) {
    assert_string_equal(save("savePerfTo=a/b;saveLogToFile=c/d/log", "1"),
                        "a/b/B-B-B-1-fork1.perf c/d/log");
    assert_string_equal(must_run("grep -c outerB a/b/*.perf"), "60\n");
    assert_contains(read_file("c/d/log", NULL), "div ");
    assert_string_equal(save("", "1"), "");
}

TEST(a_parameter_cannot_lead_out_of_the_folder) {
    assert_string_equal(save("savePerf", "a/../b\n*"), "./B-B-B-a_.._b__-fork1.perf");
}

TEST(long_parameters_give_names_that_fit_and_differ) {
    const char *first = save("saveLog", text_of("%05000d", 1));
    const char *second = save("saveLog", text_of("%05000d", 2));
    assert_true(access(first, R_OK) == 0 && access(second, R_OK) == 0);
    assert_string_not_equal(first, second);
}

TEST(no_file_is_overwritten) {
    write_text(scratch_path("mine"), "keep");
    assert_string_equal(save("savePerfToFile=mine;saveLogToFile=mine", "1"), "mine.2 mine.3");
    assert_string_equal(read_file("mine", NULL), "keep");
}

TEST(a_pipe_is_written_to_and_gets_no_numbered_twin) {
    assert_int_equal(mkfifo(scratch_path("pipe"), 0600), 0);
    HL_AUTO_CLOSE int fd = open(scratch_path("pipe"), O_RDONLY | O_NONBLOCK);
    assert_string_equal(save("saveLogToFile=pipe", "1"), "pipe");
    char start[5] = "";
    assert_int_equal(read(fd, start, 4), 4);
    assert_string_equal(start, "== B");
}

TEST(a_wrong_place_is_found_before_anything_is_saved) {
    write_text(scratch_path("file"), "");
    must_run("mkdir folder");
    assert_contains(save("saveLogTo=file/below", "1"), "cannot save files in 'file/below'");
    assert_contains(save("saveLogTo=file", "1"), "Not a directory");
    assert_contains(save("saveLogToFile=folder", "1"), "'folder' is a folder");
    assert_contains(save("savePerfToFile=new/", "1"), "'new/' is a folder");
}

RUN_TESTS(cmocka_unit_test(samples_and_listings_go_into_folders_made_for_them),
          cmocka_unit_test(a_parameter_cannot_lead_out_of_the_folder),
          cmocka_unit_test(long_parameters_give_names_that_fit_and_differ),
          cmocka_unit_test(no_file_is_overwritten),
          cmocka_unit_test(a_pipe_is_written_to_and_gets_no_numbered_twin),
          cmocka_unit_test(a_wrong_place_is_found_before_anything_is_saved))
