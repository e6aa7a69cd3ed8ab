#include "code.h"

static struct hl_instruction decode(const char *hex) {
    struct code code = code_of(hex);
    struct hl_instruction instruction;
    x86_64()->decode(code.bytes, code.size_bytes, CODE_ADDRESS, &instruction);
    return instruction;
}

static const char *format(const char *hex, enum hl_syntax syntax) {
    struct code code = code_of(hex);
    char text[HL_INSTRUCTION_TEXT_SIZE];
    x86_64()->format(code.bytes, code.size_bytes, CODE_ADDRESS, syntax, text);
    return text_of("%s", text);
}

static uint64_t shape(const char *hex) {
    struct code code = code_of(hex);
    return x86_64()->shape(code.bytes, code.size_bytes);
}

TEST(tells_where_control_goes_next) {
    static const struct {
        const char *hex;
        enum hl_flow flow;
    } cases[] = {
        {"48 01 d8", HL_FLOW_NEXT},            // add
        {"0f 05", HL_FLOW_NEXT},               // syscall
        {"0f 01 d5", HL_FLOW_NEXT},            // xend
        {"c6 f8 01", HL_FLOW_NEXT},            // xabort
        {"74 02", HL_FLOW_BRANCH},             // je
        {"e2 fe", HL_FLOW_BRANCH},             // loop
        {"c7 f8 00 00 00 00", HL_FLOW_BRANCH}, // xbegin
        {"eb 02", HL_FLOW_JUMP},               // jmp
        {"3e ff e0", HL_FLOW_JUMP},            // notrack jmp *%rax
        {"e8 00 00 00 00", HL_FLOW_CALL},      // call
        {"41 ff d2", HL_FLOW_CALL},            // call *%r10
        {"c3", HL_FLOW_STOP},                  // ret
        {"f4", HL_FLOW_STOP},                  // hlt
        {"cc", HL_FLOW_STOP},                  // int3
        {"0f 0b", HL_FLOW_STOP},               // ud2
    };
    for (size_t i = 0; i < HL_COUNT_OF(cases); i++)
        check(decode(cases[i].hex).flow == cases[i].flow, "wrong flow for %s", cases[i].hex);
}

TEST(direct_jumps_and_calls_have_targets) {
    assert_true(decode("74 10").has_target);
    assert_int_equal(decode("74 10").target, 0x1012);
    assert_int_equal(decode("eb fe").target, 0x1000);
    assert_int_equal(decode("0f 8c fa fe ff ff").target, 0xf00);
    assert_int_equal(decode("e8 fb 0f 00 00").target, 0x2000);
    assert_int_equal(decode("e8 fb 0f 00 00").reference, 0);
}

TEST(an_indirect_call_has_a_reference_but_no_target) {
    assert_false(decode("ff 15 10 00 00 00").has_target);
    assert_int_equal(decode("ff 15 10 00 00 00").reference, 0x1016);
    assert_int_equal(decode("ff 25 10 00 00 00").reference, 0x1016);
    assert_false(decode("ff d0").has_target);
}

TEST(a_pc_relative_operand_counts_from_the_end_of_the_instruction) {
    assert_int_equal(decode("48 8d 05 f9 fe ff ff").reference, 0xf00);           // lea
    assert_int_equal(decode("c7 05 10 00 00 00 01 00 00 00").reference, 0x101a); // movl $1
    assert_int_equal(decode("62 f1 7c 48 10 05 10 00 00 00").reference, 0x101a); // vmovups
}

TEST(movabs_refers_to_its_constant) {
    assert_int_equal(decode("49 ba 88 77 66 55 44 33 22 11").reference, 0x1122334455667788);
    assert_int_equal(decode("48 a1 88 77 66 55 44 33 22 11").reference, 0x1122334455667788);
}

TEST(other_operands_refer_to_nothing) {
    assert_int_equal(decode("b8 00 20 00 00").reference, 0);       // mov $0x2000,%eax
    assert_int_equal(decode("8b 85 00 20 00 00").reference, 0);    // mov 0x2000(%rbp),%eax
    assert_int_equal(decode("8b 04 25 00 20 00 00").reference, 0); // mov 0x2000,%eax
}

TEST(no_ops_of_any_length_are_padding) {
    assert_true(decode("90").is_padding);
    assert_true(decode("66 66 66 90").is_padding);
    assert_true(decode("66 66 2e 0f 1f 84 00 00 00 00 00").is_padding);
    assert_false(decode("f3 90").is_padding);       // pause
    assert_false(decode("41 90").is_padding);       // xchg %eax,%r8d
    assert_false(decode("f3 0f 1e fa").is_padding); // endbr64
}

TEST(only_repeated_string_operations_are_interruptible) {
    assert_true(decode("f3 a4").is_interruptible);        // rep movsb
    assert_true(decode("f3 a6").is_interruptible);        // repz cmpsb
    assert_true(decode("f2 ae").is_interruptible);        // repnz scas
    assert_false(decode("a4").is_interruptible);          // movsb
    assert_false(decode("f3 c3").is_interruptible);       // repz ret
    assert_false(decode("f3 0f b8 c0").is_interruptible); // popcnt
}

TEST(undecodable_and_cut_off_bytes_are_one_bad_byte) {
    static const char *const cases[] = {
        "06",                // not in 64-bit mode
        "e8 00 00",          // cut off
        "f0 90",             // cannot be locked
        "62 f1 78 08 58 c1", // these two ran only on Knights Corner
        "c5 f8 41 c1",
    };
    for (size_t i = 0; i < HL_COUNT_OF(cases); i++) {
        assert_string_equal(format(cases[i], HL_SYNTAX_ATT), "(bad)");
        assert_int_equal(decode(cases[i]).flow, HL_FLOW_INVALID);
        assert_int_equal(decode(cases[i]).length, 1);
        assert_false(decode(cases[i]).has_target);
    }
}

// The comparison with objdump ignores spacing and case, so they are pinned here.
TEST(text_has_one_space_bare_commas_and_hexadecimal_targets) {
    assert_string_equal(format("0f 84 2e 02 00 00", HL_SYNTAX_ATT), "je 0x1234");
    assert_string_equal(format("f0 83 44 24 c0 00", HL_SYNTAX_ATT), "lock addl $0x0,-0x40(%rsp)");
    assert_string_equal(format("f0 83 44 24 c0 00", HL_SYNTAX_INTEL),
                        "lock add dword ptr [rsp-0x40],0x0");
    assert_string_equal(format("ff 15 10 00 00 00", HL_SYNTAX_ATT), "call *0x10(%rip)");
    assert_string_equal(format("62 f1 74 d9 58 10", HL_SYNTAX_ATT),
                        "vaddps (%rax){1to16},%zmm1,%zmm2{%k1}{z}");
    assert_string_equal(format("c3", HL_SYNTAX_ATT), "ret");
}

TEST(shape_ignores_numbers_and_how_wide_they_are_encoded) {
    assert_int_equal(shape("83 c0 01"), shape("05 00 10 00 00"));       // add $n,%eax
    assert_int_equal(shape("8b 03"), shape("8b 83 00 10 00 00"));       // mov n(%rbx),%eax
    assert_int_equal(shape("74 02"), shape("0f 84 00 10 00 00"));       // je
    assert_int_equal(shape("e8 01 00 00 00"), shape("e8 02 00 00 00")); // call
    assert_int_equal(shape("49 c7 c2 01 00 00 00"), shape("49 ba 01 02 03 04 05 06 07 08"));
}

TEST(shape_tells_everything_else_apart) {
    static const char *const cases[] = {
        "01 d8",             // add %ebx,%eax
        "29 d8",             // sub %ebx,%eax
        "01 c3",             // add %eax,%ebx
        "48 01 d8",          // add %rbx,%rax
        "83 00 01",          // addl $1,(%rax)
        "48 83 00 01",       // addq $1,(%rax)
        "f0 83 00 01",       // lock addl $1,(%rax)
        "64 83 00 01",       // addl $1,%fs:(%rax)
        "83 03 01",          // addl $1,(%rbx)
        "83 04 08 01",       // addl $1,(%rax,%rcx,1)
        "83 04 48 01",       // addl $1,(%rax,%rcx,2)
        "74 02",             // je
        "75 02",             // jne
        "62 f1 74 49 58 d0", // vaddps %zmm0,%zmm1,%zmm2{%k1}
        "62 f1 74 4a 58 d0", // with {%k2}
        "62 f1 74 c9 58 d0", // with {z}
        "62 f1 74 19 58 d0", // with {rn-sae}
    };
    for (size_t i = 0; i < HL_COUNT_OF(cases); i++)
        for (size_t j = 0; j < i; j++)
            check(shape(cases[i]) != shape(cases[j]), "%s looks like %s", cases[i], cases[j]);
}

RUN_TESTS(cmocka_unit_test(tells_where_control_goes_next),
          cmocka_unit_test(direct_jumps_and_calls_have_targets),
          cmocka_unit_test(an_indirect_call_has_a_reference_but_no_target),
          cmocka_unit_test(a_pc_relative_operand_counts_from_the_end_of_the_instruction),
          cmocka_unit_test(movabs_refers_to_its_constant),
          cmocka_unit_test(other_operands_refer_to_nothing),
          cmocka_unit_test(no_ops_of_any_length_are_padding),
          cmocka_unit_test(only_repeated_string_operations_are_interruptible),
          cmocka_unit_test(undecodable_and_cut_off_bytes_are_one_bad_byte),
          cmocka_unit_test(text_has_one_space_bare_commas_and_hexadecimal_targets),
          cmocka_unit_test(shape_ignores_numbers_and_how_wide_they_are_encoded),
          cmocka_unit_test(shape_tells_everything_else_apart))
