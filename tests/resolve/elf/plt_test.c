#include "fixtures.h"

static void write_program(void) {
    require_x86_64();
    // Taking the address of `atoi` makes ld put its entry in .plt.got.
    write_source("p.c", "int puts(const char *), atoi(const char *), getpid(void);\n"
                        "static int fast(void) { return 1; }\n"
                        "static void *choose(void) { return fast; }\n"
                        "static int chosen(void) __attribute__((ifunc(\"choose\")));\n"
                        "void *volatile kept;\n"
                        "int local(void) { return 2; }\n"
                        "void calls(void) { puts(\"\"); atoi(\"\"); getpid(); chosen(); }\n"
                        "int main(void) { kept = atoi; calls(); return local(); }\n");
}

// What the calls in `function` lead to, by the hexadecimal address that objdump shows last.
static const char *callees(const char *function) {
    AUTO_ELF struct hl_elf *elf = open_elf("p");
    HL_AUTO_STRINGS char **targets = hl_split(
        must_run("objdump --disassemble=%s p | sed -nE 's/.*\\scall.* ([0-9a-f]+) <.*/\\1/p'",
                 function),
        "\n");
    const char *names = "";
    HL_FOREACH (target, targets) {
        uint64_t address = strtoull(*target, NULL, 16);
        struct hl_elf_symbol symbol;
        check(hl_elf_symbol_at(elf, address, &symbol), "nothing is at %s", *target);
        assert_int_equal(symbol.start, address);
        assert_string_equal(symbol_name(elf, address + symbol.size_bytes - 1), symbol.name);
        names = text_of("%s%s%s", names, *names ? " " : "", symbol.name);
    }
    return names;
}

static void check_entries(const char *linker, const char *branch_tracking) {
    require_program(text_of("ld.%s", linker));
    write_program();
    const char *kinds[] = {"-fPIE -pie", "-fno-pie -no-pie", "-fPIC -shared -Wl,-z,now",
                           branch_tracking};
    for (size_t i = 0; i < HL_COUNT_OF(kinds) && kinds[i]; i++) {
        must_run("gcc -fuse-ld=%s %s p.c -o p", linker, kinds[i]);
        assert_string_equal(callees("calls"), "puts@plt atoi@plt getpid@plt chosen@plt");
    }
    must_run("gcc -fuse-ld=%s -static p.c -o p", linker);
    assert_string_equal(callees("calls"), "puts atoi getpid chosen@plt");
}

TEST(entries_from_ld_are_named) {
    check_entries("bfd", "-fcf-protection -Wl,-z,ibtplt");
}

TEST(entries_from_gold_are_named) {
    check_entries("gold", NULL);
}

TEST(entries_from_lld_are_named) {
    check_entries("lld", "-fcf-protection -Wl,-z,force-ibt");
}

TEST(the_header_is_a_function_even_when_stripped) {
    write_program();
    must_run("gcc -s p.c -o p");
    uint64_t start = strtoull(must_run("objdump -h p | awk '$2 == \".plt\" {print $4}'"), NULL, 16);
    AUTO_ELF struct hl_elf *elf = open_elf("p");
    struct hl_elf_symbol header;
    assert_true(hl_elf_function_at(elf, start + 6, &header));
    assert_string_equal(header.name, ".plt");
    assert_int_equal(header.start, start);
    assert_int_equal(header.size_bytes, 16);
    assert_contains(function_name(elf, start + 16), "@plt");
}

TEST(slots_are_named_after_their_targets) {
    write_program();
    must_run("gcc -fuse-ld=bfd -fPIC -fno-plt p.c -o p");
    assert_string_equal(callees("calls"), "puts@got atoi@got getpid@got chosen@got");
    require_program("ld.gold");
    must_run("sed -i 's/ chosen();//' p.c && gcc -fuse-ld=gold -fPIC -fno-plt p.c -o p");
    assert_string_equal(callees("calls"), "puts@got atoi@got getpid@got");
}

TEST(slots_that_point_into_the_same_file_are_named) {
    write_program();
    const char *kinds[] = {"-pie", "-no-pie"};
    for (size_t i = 0; i < HL_COUNT_OF(kinds); i++) {
        must_run("gcc -fPIC -fno-plt -Wa,-mrelax-relocations=no %s p.c -o p", kinds[i]);
        assert_string_equal(callees("main"), "calls@got local@got");
    }
}

RUN_TESTS(cmocka_unit_test(entries_from_ld_are_named),
          cmocka_unit_test(entries_from_gold_are_named),
          cmocka_unit_test(entries_from_lld_are_named),
          cmocka_unit_test(the_header_is_a_function_even_when_stripped),
          cmocka_unit_test(slots_are_named_after_their_targets),
          cmocka_unit_test(slots_that_point_into_the_same_file_are_named))
