#include "fixtures.h"

#include <unistd.h>

#define BUILD_ID "-Wl,--build-id=0xabcdef01"
#define NO_BUILD_ID "-Wl,--build-id=none"

// Leaves a stripped bin/p that links to p.debug, which is not yet anywhere it would be found.
static uint64_t build(const char *flags) {
    write_source("p.c", "static int hidden(void) { return 1; }\n"
                        "int main(void) { return hidden(); }\n");
    must_run("rm -rf bin root && mkdir -p bin root/.build-id/ab && gcc -g %s p.c -o full && "
             "objcopy --only-keep-debug --compress-debug-sections full p.debug && "
             "objcopy --strip-all --add-gnu-debuglink=p.debug full bin/p",
             flags);
    return nm_address("full", "hidden");
}

static const char *answers(const char *file, uint64_t address) {
    AUTO_ELF struct hl_elf *elf =
        open_with_roots(file, text_of("%s::%s", scratch_path("absent"), scratch_path("root")));
    return text_of("%s, %s", function_name(elf, address), frames_text(elf, address));
}

static const char found[] = "hidden, hidden p.c:1", not_found[] = "(unnamed), ";

TEST(a_debug_file_is_found_by_build_id_under_any_root) {
    uint64_t hidden = build(BUILD_ID);
    assert_string_equal(answers("bin/p", hidden), not_found);
    must_run("cp p.debug root/.build-id/ab/cdef01.debug");
    assert_string_equal(answers("bin/p", hidden), found);
}

TEST(a_debug_link_is_followed_to_each_usual_place) {
    const char *ids[] = {BUILD_ID, NO_BUILD_ID};
    const char *places[] = {"bin", "bin/.debug", text_of("root%s", scratch_path("bin"))};
    for (size_t i = 0; i < HL_COUNT_OF(ids); i++) {
        uint64_t hidden = build(ids[i]);
        for (size_t j = 0; j < HL_COUNT_OF(places); j++) {
            must_run("mkdir -p %s && cp p.debug %s", places[j], places[j]);
            assert_string_equal(answers("bin/p", hidden), found);
            must_run("rm %s/p.debug", places[j]);
        }
    }
}

TEST(a_debug_link_is_followed_from_where_a_symbolic_link_leads) {
    uint64_t hidden = build(BUILD_ID);
    must_run("mv p.debug bin && ln -sf bin/p shortcut");
    assert_string_equal(answers("shortcut", hidden), found);
}

TEST(a_debug_file_with_another_build_id_is_refused) {
    uint64_t hidden = build(BUILD_ID);
    must_run("gcc -g -Wl,--build-id=0xabcdef02 p.c -o bin/p.debug && "
             "cp bin/p.debug root/.build-id/ab/cdef01.debug");
    assert_string_equal(answers("bin/p", hidden), not_found);
}

TEST(a_debug_file_with_another_checksum_is_refused) {
    uint64_t hidden = build(NO_BUILD_ID);
    must_run("(cat p.debug; echo) > bin/p.debug");
    assert_string_equal(answers("bin/p", hidden), not_found);
}

TEST(the_search_goes_on_past_useless_candidates) {
    uint64_t hidden = build(BUILD_ID);
    must_run("mkfifo root/.build-id/ab/cdef01.debug && cp bin/p bin/p.debug && "
             "mkdir bin/.debug && cp p.debug bin/.debug");
    assert_string_equal(answers("bin/p", hidden), found);
}

static uint64_t bytes_read_so_far(void) {
    return strtoull(read_file("/proc/self/io", NULL) + strlen("rchar:"), NULL, 10);
}

TEST(looking_up_a_symbol_reads_no_dwarf) {
    if (access("/proc/self/io", R_OK) != 0)
        skip_because("this kernel does not count a process's reads");
    uint64_t hidden = build(BUILD_ID);
    must_run("seq 500000 > filler && objcopy --update-section .debug_info=filler full && "
             "objcopy --only-keep-debug --compress-debug-sections full bin/p.debug");
    uint64_t before = bytes_read_so_far();
    AUTO_ELF struct hl_elf *elf = open_elf("bin/p");
    assert_string_equal(function_name(elf, hidden), "hidden");
    assert_between(bytes_read_so_far() - before, 1, 50000);
}

// The name of the inlined function ends up in the shared file.
static uint64_t build_with_dwz(const char *flags, const char *link) {
    require_program("dwz");
    write_source("d.c", "static inline __attribute__((always_inline)) void shared_helper(void) {\n"
                        "    __asm__ volatile(\"mark: nop\");\n"
                        "}\n"
                        "int main(void) { shared_helper(); }\n");
    must_run("rm -rf root common && mkdir -p root/.dwz && gcc -g %s d.c -o d && cp d twin && "
             "dwz -m common -M %s d twin",
             flags, link);
    return nm_address("d", "mark");
}

static const char found_with_dwz[] = "main, shared_helper d.c:2 < main d.c:4";

TEST(a_dwz_file_is_found_by_a_relative_link) {
    assert_string_equal(answers("d", build_with_dwz("", "common")), found_with_dwz);
}

TEST(a_dwz_file_may_hold_types_or_only_strings_and_be_compressed) {
    const char *flags[] = {"", "-include stdio.h -fno-eliminate-unused-debug-types"};
    for (size_t has_types = 0; has_types < HL_COUNT_OF(flags); has_types++) {
        uint64_t mark = build_with_dwz(flags[has_types], "common");
        must_run("objcopy -I elf64-little --compress-debug-sections common");
        assert_int_equal(run("readelf -S common | grep debug_info").status == 0, has_types);
        assert_string_equal(answers("d", mark), found_with_dwz);
    }
}

TEST(a_dwz_file_is_found_under_a_root) {
    uint64_t mark = build_with_dwz("", "/usr/lib/debug/.dwz/hotlens-test.debug");
    must_run("mv common root/.dwz/hotlens-test.debug");
    assert_string_equal(answers("d", mark), found_with_dwz);
}

TEST(another_builds_dwz_file_is_refused_and_lines_remain) {
    uint64_t mark = build_with_dwz("", "common");
    must_run("sed -i s/shared_helper/someone_elses/g d.c && mkdir other && cd other && "
             "gcc -g ../d.c -o d && cp d twin && dwz -m ../common d twin");
    assert_string_equal(answers("d", mark), "main, ? d.c:2 < ? d.c:4");
}

static const char *c_library(void) {
    return must_run("printf %%s $(realpath $(gcc -print-file-name=libc.so.6))");
}

TEST(the_c_librarys_functions_have_their_usual_names) {
    AUTO_ELF struct hl_elf *elf = open_with_roots(c_library(), "/usr/lib/debug");
    const char *names[] = {"free", "puts", "write", "strchr", "memcmp", "memcpy", "malloc"};
    for (size_t i = 0; i < HL_COUNT_OF(names); i++) {
        uint64_t address = 0;
        assert_true(hl_elf_exported_address(elf, names[i], &address));
        assert_string_equal(function_name(elf, address), names[i]);
    }
}

TEST(the_c_librarys_debug_package_gives_lines) {
    if (run("test -f /usr/lib/debug/.build-id/$(readelf -n %s | "
            "sed -nE 's|.*Build ID: (..)|\\1/|p').debug",
            c_library())
            .status != 0)
        skip_because("the C library's debug file is not installed");
    AUTO_ELF struct hl_elf *elf = open_with_roots(c_library(), "/usr/lib/debug");
    uint64_t address = 0;
    assert_true(hl_elf_exported_address(elf, "free", &address));
    assert_contains(frames_text(elf, address), "free malloc.c:");
    assert_lacks(frames_text(elf, address), "__GI_");
}

RUN_TESTS(cmocka_unit_test(a_debug_file_is_found_by_build_id_under_any_root),
          cmocka_unit_test(a_debug_link_is_followed_to_each_usual_place),
          cmocka_unit_test(a_debug_link_is_followed_from_where_a_symbolic_link_leads),
          cmocka_unit_test(a_debug_file_with_another_build_id_is_refused),
          cmocka_unit_test(a_debug_file_with_another_checksum_is_refused),
          cmocka_unit_test(the_search_goes_on_past_useless_candidates),
          cmocka_unit_test(looking_up_a_symbol_reads_no_dwarf),
          cmocka_unit_test(a_dwz_file_is_found_by_a_relative_link),
          cmocka_unit_test(a_dwz_file_may_hold_types_or_only_strings_and_be_compressed),
          cmocka_unit_test(a_dwz_file_is_found_under_a_root),
          cmocka_unit_test(another_builds_dwz_file_is_refused_and_lines_remain),
          cmocka_unit_test(the_c_librarys_functions_have_their_usual_names),
          cmocka_unit_test(the_c_librarys_debug_package_gives_lines))
