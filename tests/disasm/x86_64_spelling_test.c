#include "code.h"
#include "support/objdump.h"

static void require_x86_64_compiler(void) {
    require_program("gcc");
    if (!hl_starts_with(must_run("gcc -dumpmachine"), "x86_64"))
        skip_because("gcc does not target x86-64");
}

static void check_syntax(const char *path, enum hl_syntax syntax, size_t least_count) {
    HL_AUTO_ARRAY struct objdump_instruction *listing =
        objdump("-d -M %s '%s'", syntax == HL_SYNTAX_ATT ? "att" : "intel", path);
    check(arrlenu(listing) >= least_count, "only %zu instructions in %s", arrlenu(listing), path);
    HL_AUTO_TEXT struct hl_text differences = {0};
    HL_FOREACH (theirs, listing) {
        struct hl_instruction ours;
        char text[HL_INSTRUCTION_TEXT_SIZE];
        x86_64()->decode(theirs->bytes, sizeof theirs->bytes, theirs->address, &ours);
        x86_64()->format(theirs->bytes, sizeof theirs->bytes, theirs->address, syntax, text);
        if (ours.length != theirs->length || !agrees_with_objdump(text, theirs->text))
            hl_text_printf(&differences, "%s (%d bytes) should be %s (%d bytes)\n", text,
                           ours.length, theirs->text, theirs->length);
    }
    check(differences.length == 0, "%s", hl_text_string(&differences));
}

static void check_file(const char *path, size_t least_count) {
    check_syntax(path, HL_SYNTAX_ATT, least_count);
    check_syntax(path, HL_SYNTAX_INTEL, least_count);
}

static void check_library(const char *name, size_t least_count) {
    require_x86_64_compiler();
    const char *path = must_run("printf %%s \"$(gcc -print-file-name=%s)\"", name);
    if (path[0] != '/')
        skip_because(text_of("%s is not installed", name));
    check_file(path, least_count);
}

static void check_source(const char *name, size_t least_count) {
    require_x86_64_compiler();
    must_run("gcc -c '%s/tests/disasm/%s' -o code.o", SOURCE_DIR, name);
    check_file("code.o", least_count);
}

TEST(agrees_with_objdump_on_the_c_library) {
    check_library("libc.so.6", 100000);
}

TEST(agrees_with_objdump_on_the_math_library) {
    check_library("libm.so.6", 30000);
}

TEST(agrees_with_objdump_on_avx512) {
    check_source("avx512.s", 250);
}

TEST(agrees_with_objdump_on_jit_code_and_irregular_spellings) {
    check_source("irregular.s", 250);
}

TEST(the_comparison_forgives_what_is_cosmetic) {
    assert_true(agrees_with_objdump("call 0x1040", "call   1040 <f()::{lambda()#1}>"));
    assert_true(agrees_with_objdump("lea 0x8(%rip),%rax", "lea    0x8(%rip),%rax  # 1040 <x>"));
    assert_true(agrees_with_objdump("inc dword ptr [rax]", "inc    DWORD PTR [rax]"));
    assert_true(agrees_with_objdump("push %rbp", "rex push %rbp"));
    assert_true(agrees_with_objdump("vmovd %eax,%xmm0", "{evex} vmovd %eax,%xmm0"));
    assert_true(agrees_with_objdump("shr %eax", "shr    $1,%eax"));
}

TEST(the_comparison_forgives_nothing_else) {
    assert_false(agrees_with_objdump("call 0x1041", "call   1040 <f>"));
    assert_false(agrees_with_objdump("jz 0x1040", "je     1040 <f>"));
    assert_false(agrees_with_objdump("call %rax", "call   *%rax"));
    assert_false(agrees_with_objdump("incl (%rax)", "incq   (%rax)"));
    assert_false(agrees_with_objdump("incl (%rax)", "lock incl (%rax)"));
    assert_false(agrees_with_objdump("mov %eax,%ebx", "mov    %ebx,%eax"));
    assert_false(agrees_with_objdump("push %rbp", "push   $0x1"));
}

RUN_TESTS(cmocka_unit_test(agrees_with_objdump_on_the_c_library),
          cmocka_unit_test(agrees_with_objdump_on_the_math_library),
          cmocka_unit_test(agrees_with_objdump_on_avx512),
          cmocka_unit_test(agrees_with_objdump_on_jit_code_and_irregular_spellings),
          cmocka_unit_test(the_comparison_forgives_what_is_cosmetic),
          cmocka_unit_test(the_comparison_forgives_nothing_else))
