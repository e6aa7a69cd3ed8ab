#include "run/jmh_jar.h"

#include "resolve/archive.h"

#define MANIFEST "META-INF/MANIFEST.MF"
#define JMH_MAIN "org.openjdk.jmh.Main"

// The main class, or the error.
static const char *main_of(const char *jar) {
    HL_AUTO_FREE char *name = NULL;
    struct hl_error *error = hl_jmh_main_class(jar, &name);
    const char *result = text_of("%s", error ? error->message : name);
    hl_error_destroy(error);
    return result;
}

static const char *main_in(const char *manifest) {
    add_to_archive("b.jar", "META-INF/BenchmarkList", "");
    return main_of(add_to_archive("b.jar", MANIFEST, manifest));
}

TEST(a_manifest_may_have_any_line_end_and_letter_case) {
    assert_string_equal(main_in("Manifest-Version: 1.0\r\nMain-Class: a.B\r\n\r\n"), "a.B");
    assert_string_equal(main_in("A: b\rMain-Class: a.B\rC: d\r"), "a.B");
    assert_string_equal(main_in("A: b\nmain-class: a.B "), "a.B");
}

TEST(folded_lines_are_joined) {
    assert_string_equal(main_in("Main-Class: or\r\n g.exam\r\n ple.Run\r\nA: b\r\n c\r\n"),
                        "org.example.Run");
    assert_string_equal(main_in("Note: see\n Main-Class: no\nMain-Class: a.B\n"), "a.B");
}

TEST(without_a_main_class_jmhs_own_is_used) {
    assert_string_equal(main_in(""), JMH_MAIN);
    assert_string_equal(main_in("Main-Class: \r\n"), JMH_MAIN);
    assert_string_equal(main_of(add_to_archive("bare.jar", "META-INF/BenchmarkList", "")),
                        JMH_MAIN);
}

TEST(only_the_main_section_counts) {
    assert_string_equal(main_in("A: b\r\n\r\nName: c\r\nMain-Class: a.B\r\n"), JMH_MAIN);
    assert_string_equal(main_in("A: b\n\nName: c\nMain-Class: a.B\n"), JMH_MAIN);
}

TEST(a_thin_jar_that_starts_jmh_needs_no_list_of_benchmarks) {
    assert_string_equal(main_of(add_to_archive("thin.jar", MANIFEST, "Main-Class: " JMH_MAIN "\n")),
                        JMH_MAIN);
}

TEST(what_is_no_jmh_jar_gives_a_clear_error) {
    assert_contains(main_of(scratch_path("missing.jar")), "No such file or directory. Name the");
    assert_contains(main_of(scratch_path("")), "is not a jar");
    const char *plain = add_to_archive("plain.jar", MANIFEST, "Main-Class: a.B\n");
    assert_contains(main_of(plain), "holds no JMH benchmarks");
    write_file(plain, read_file(plain, NULL), 40);
    assert_contains(main_of(plain), "is not a jar, or is damaged");
}

RUN_TESTS(cmocka_unit_test(a_manifest_may_have_any_line_end_and_letter_case),
          cmocka_unit_test(folded_lines_are_joined),
          cmocka_unit_test(without_a_main_class_jmhs_own_is_used),
          cmocka_unit_test(only_the_main_section_counts),
          cmocka_unit_test(a_thin_jar_that_starts_jmh_needs_no_list_of_benchmarks),
          cmocka_unit_test(what_is_no_jmh_jar_gives_a_clear_error))
