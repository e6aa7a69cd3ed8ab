// Each program has a label in inline assembly, whose inline stack is known by construction.
#include "fixtures.h"

#define INLINE "static inline __attribute__((always_inline)) "

static void write_program(void) {
    must_run("mkdir -p include");
    write_source("include/leaf.h", INLINE "void leaf(void) {\n"
                                          "    __asm__ volatile(\".globl mark; mark: nop\");\n"
                                          "}\n");
    write_source("p.c", "#include \"leaf.h\"\n" INLINE "void middle(int x) {\n"
                        "    if (x > 1) { volatile int y = x; leaf(); }\n"
                        "}\n"
                        "__attribute__((noinline, used)) void work(int x) {\n"
                        "    middle(x);\n"
                        "}\n");
    write_source("main.c", "void work(int);\n"
                           "int main(int count, char **words) { work(count); return 0; }\n");
}

static const char inline_stack[] = "leaf leaf.h:2 < middle p.c:3 < work p.c:6";

static const char *frames_at_label(const char *label) {
    AUTO_ELF struct hl_elf *elf = open_elf("p");
    return frames_text(elf, nm_address("p", label));
}

static void check_builds(const char *compiler, const char *const *flags) {
    require_program(compiler);
    write_program();
    for (; *flags; flags++) {
        must_run("%s -g -O2 %s -I./include -c main.c p.c && %s -g -O2 %s main.o p.o -o p", compiler,
                 *flags, compiler, *flags);
        AUTO_ELF struct hl_elf *elf = open_elf("p");
        uint64_t mark = nm_address("p", "mark");
        const char *text = frames_text(elf, mark);
        check(strcmp(text, inline_stack) == 0, "%s gives \"%s\"", *flags, text);
        const struct hl_elf_frame *frames;
        assert_int_equal(hl_elf_frames_at(elf, mark, &frames), 3);
        assert_string_equal(frames[0].file, scratch_path("include/leaf.h"));
        assert_string_equal(frames[2].file, scratch_path("p.c"));
    }
}

#define COMMON_FLAGS                                                                               \
    "-gdwarf-5", "-gdwarf-4", "-O0", "-gdwarf64", "-gz", "-ffunction-sections",                    \
        "-gsplit-dwarf -gdwarf-5", "-gsplit-dwarf -gdwarf-4",                                      \
        "-gsplit-dwarf -gdwarf-5 -ffunction-sections",                                             \
        "-gsplit-dwarf -gdwarf-4 -ffunction-sections"

TEST(gcc_builds_give_the_inline_stack_with_absolute_paths) {
    check_builds("gcc", (const char *[]){COMMON_FLAGS, "-gdwarf-3", "-gz=zlib-gnu", "-flto", NULL});
}

TEST(clang_builds_give_the_inline_stack_with_absolute_paths) {
    check_builds("clang", (const char *[]){COMMON_FLAGS, "-gline-tables-only", NULL});
}

TEST(units_from_both_compilers_are_found_in_one_file) {
    require_program("clang");
    write_program();
    must_run("clang -g -O2 -Iinclude -c p.c && gcc -g main.c p.o -o p");
    assert_string_equal(frames_at_label("mark"), inline_stack);
    assert_string_equal(frames_at_label("main"), "main main.c:2");
}

TEST(a_call_inlined_across_units_keeps_both_files) {
    write_program();
    must_run("sed -i 's/noinline, used/unused/' p.c");
    must_run("gcc -g -O2 -flto -fno-partial-inlining -Iinclude main.c p.c -o p");
    assert_string_equal(frames_at_label("mark"), text_of("%s < main main.c:2", inline_stack));
}

TEST(a_relative_unit_folder_is_not_repeated) {
    write_program();
    for (int version = 4; version <= 5; version++) {
        must_run("gcc -gdwarf-%d -fdebug-prefix-map=$PWD=./src -Iinclude main.c p.c -o p", version);
        AUTO_ELF struct hl_elf *elf = open_elf("p");
        const struct hl_elf_frame *frames;
        assert_int_equal(hl_elf_frames_at(elf, nm_address("p", "mark"), &frames), 3);
        assert_string_equal(frames[0].file, "src/include/leaf.h");
        assert_string_equal(frames[2].file, "src/p.c");
    }
}

TEST(a_missing_dwo_file_leaves_the_lines) {
    write_program();
    must_run("gcc -g -gsplit-dwarf -Iinclude main.c p.c -o p && rm *.dwo");
    assert_string_equal(frames_at_label("mark"), "? leaf.h:2");
}

TEST(a_dwo_file_may_be_truncated_while_in_use) {
    write_program();
    must_run("cat main.c >> p.c && gcc -g -gsplit-dwarf -Iinclude p.c -o p");
    AUTO_ELF struct hl_elf *elf = open_elf("p");
    assert_string_equal(frames_text(elf, nm_address("p", "main")), "main p.c:9");
    must_run("truncate -s 0 *.dwo");
    assert_string_equal(frames_text(elf, nm_address("p", "mark")), inline_stack);
}

TEST(without_debug_information_there_are_no_frames) {
    write_program();
    must_run("gcc -Iinclude -c p.c && gcc -g main.c p.o -o p");
    assert_string_equal(frames_at_label("mark"), "");
    must_run("gcc main.c p.o -o p");
    assert_string_equal(frames_at_label("main"), "");
}

TEST(assembly_has_one_frame_without_a_name) {
    write_source("s.s", ".text\nnop\nmark: nop\n");
    must_run("gcc -g -nostdlib -shared s.s -o p");
    assert_string_equal(frames_at_label("mark"), "? s.s:3");
}

TEST(the_cold_part_of_a_function_is_still_that_function) {
    require_x86_64();
    write_source("c.c", "__attribute__((cold)) void complain(void);\n" INLINE "void rare(void) {\n"
                        "    complain(); __asm__ volatile(\"mark: nop\"); complain();\n"
                        "}\n"
                        "int work(int x) { if (x == 42) rare(); return x; }\n");
    must_run("gcc -g -O2 -fPIC -shared c.c -o p");
    AUTO_ELF struct hl_elf *elf = open_elf("p");
    assert_string_equal(function_name(elf, nm_address("p", "mark")), "work.cold");
    assert_string_equal(frames_at_label("mark"), "rare c.c:3 < work c.c:5");
    assert_string_equal(frames_at_label("work"), "work c.c:5");
}

// The discarded function is so long that, from address 0, it lies over all of the live code.
static void check_discarded_code(const char *linker) {
    require_program(text_of("ld.%s", linker));
    write_source("main.c", "void dead(void) {\n#include \"body.h\"\n}\n"
                           "int main(void) { __asm__ volatile(\".rept 64; nop; .endr\"); }\n");
    must_run("yes '__asm__ volatile(\".rept 16; nop; .endr\");' | head -1000 > body.h");
    for (int version = 4; version <= 5; version++) {
        must_run("gcc -gdwarf-%d -ffunction-sections -fuse-ld=%s -Wl,--gc-sections main.c -o p",
                 version, linker);
        AUTO_ELF struct hl_elf *elf = open_elf("p");
        struct hl_elf_symbol live = nm_symbol("p", "main");
        for (uint64_t i = 0; i < live.size_bytes; i++)
            assert_string_equal(frames_text(elf, live.start + i), "main main.c:4");
        assert_string_equal(frames_text(elf, nm_address("p", "_start")), "");
        assert_string_equal(frames_text(elf, 0), "");
    }
}

TEST(code_that_ld_discarded_matches_nothing) {
    check_discarded_code("bfd");
}

TEST(code_that_gold_discarded_matches_nothing) {
    check_discarded_code("gold");
}

TEST(code_that_lld_discarded_matches_nothing) {
    check_discarded_code("lld");
}

TEST(cpp_methods_and_lambdas_are_found_in_namespaces) {
    write_source("n.cc", "namespace outer { namespace inner {\n"
                         "struct Box { __attribute__((always_inline)) void poke() {\n"
                         "    __asm__ volatile(\"mark: nop\"); } };\n"
                         "void work(Box box) { box.poke(); }\n"
                         "void host() { [] { __asm__ volatile(\"in_lambda: nop\"); }(); }\n"
                         "} }\n");
    const char *compilers[] = {"g++", "clang++"};
    for (size_t i = 0; i < HL_COUNT_OF(compilers); i++) {
        require_program(compilers[i]);
        must_run("%s -g -fPIC -shared n.cc -o p", compilers[i]);
        assert_string_equal(frames_at_label("mark"), "_ZN5outer5inner3Box4pokeEv n.cc:3 < "
                                                     "_ZN5outer5inner4workENS0_3BoxE n.cc:4");
        assert_contains(frames_at_label("in_lambda"), " n.cc:5");
        assert_lacks(frames_at_label("in_lambda"), "?");
    }
}

TEST(rust_methods_have_inline_stacks) {
    require_program("rustc");
    write_source("r.rs", "#![allow(named_asm_labels)] struct Counter; impl Counter {\n"
                         "    #[inline(always)] fn leaf(&self) {\n"
                         "        unsafe { std::arch::asm!(\"mark: nop\") } }\n"
                         "    #[inline(never)] fn work(&self) { self.leaf() } }\n"
                         "fn main() { Counter.work() }\n");
    must_run("rustc -g -O r.rs -o p");
    const char *text = frames_at_label("mark");
    assert_contains(text, "7Counter4leaf");
    assert_contains(text, " r.rs:3 < ");
    assert_contains(text, "7Counter4work");
    assert_true(hl_ends_with(text, " r.rs:4"));
}

static void assert_agrees_with_addr2line(void) {
    HL_AUTO_STRINGS char **lines = hl_split(
        must_run(
            "objdump -d -j .text p | grep -v 'nop\\|xchg' | sed -nE 's/^ +([0-9a-f]+):\\t.*\\t.*/"
            "0x\\1/p' | llvm-addr2line -a -i -s -e p | sed 's/ (discriminator.*//' | "
            "tr '\\n' ' ' | sed 's/ 0x/ \\n0x/g' | grep -v '[?]'"),
        "\n");
    assert_true(arrlen(lines) > 500);
    AUTO_ELF struct hl_elf *elf = open_elf("p");
    HL_FOREACH (line, lines) {
        uint64_t address = strtoull(*line, NULL, 16);
        const struct hl_elf_frame *frames;
        size_t count = hl_elf_frames_at(elf, address, &frames);
        HL_AUTO_TEXT struct hl_text text = {0};
        hl_text_printf(&text, "%#" PRIx64 " ", address);
        for (size_t i = 0; i < count; i++)
            hl_text_printf(&text, "%s:%" PRIu32 " ", hl_base_name(frames[i].file), frames[i].line);
        assert_string_equal(hl_text_string(&text), *line);
    }
}

TEST(every_instruction_of_optimized_templates_agrees_with_addr2line) {
    require_program("llvm-addr2line");
    write_source("t.cc", "#include <algorithm>\n#include <vector>\n"
                         "void work(std::vector<int> &v) {\n"
                         "    v.push_back(1); std::stable_sort(v.begin(), v.end());\n"
                         "}\n");
    const char *compilers[] = {"g++", "clang++"};
    for (size_t i = 0; i < HL_COUNT_OF(compilers); i++) {
        require_program(compilers[i]);
        must_run("%s -g -O2 -fPIC -shared -nostartfiles t.cc -o p", compilers[i]);
        assert_agrees_with_addr2line();
    }
}

RUN_TESTS(cmocka_unit_test(gcc_builds_give_the_inline_stack_with_absolute_paths),
          cmocka_unit_test(clang_builds_give_the_inline_stack_with_absolute_paths),
          cmocka_unit_test(units_from_both_compilers_are_found_in_one_file),
          cmocka_unit_test(a_call_inlined_across_units_keeps_both_files),
          cmocka_unit_test(a_relative_unit_folder_is_not_repeated),
          cmocka_unit_test(a_missing_dwo_file_leaves_the_lines),
          cmocka_unit_test(a_dwo_file_may_be_truncated_while_in_use),
          cmocka_unit_test(without_debug_information_there_are_no_frames),
          cmocka_unit_test(assembly_has_one_frame_without_a_name),
          cmocka_unit_test(the_cold_part_of_a_function_is_still_that_function),
          cmocka_unit_test(code_that_ld_discarded_matches_nothing),
          cmocka_unit_test(code_that_gold_discarded_matches_nothing),
          cmocka_unit_test(code_that_lld_discarded_matches_nothing),
          cmocka_unit_test(cpp_methods_and_lambdas_are_found_in_namespaces),
          cmocka_unit_test(rust_methods_have_inline_stacks),
          cmocka_unit_test(every_instruction_of_optimized_templates_agrees_with_addr2line))
