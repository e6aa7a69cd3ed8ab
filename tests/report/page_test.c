#include "report/page.h"

#include "support/support.h"

static const char *shown(const char *name, size_t room) {
    HL_AUTO_FREE char *text = NULL;
    size_t size_bytes;
    FILE *out = open_memstream(&text, &size_bytes);
    hl_print_function(&(struct hl_page){out, .report = &(struct hl_report){0}}, HL_PLAIN, name,
                      room);
    fclose(out);
    return text_of("%s", text);
}

TEST(only_a_long_name_loses_its_template_arguments) {
    const char *name = "std::map<int, std::pair<int, int> >::find<long>";
    assert_string_equal(shown(name, 100), name);
    assert_string_equal(shown(name, 10), "std::map<...>::find<...>");
}

TEST(brackets_that_hold_no_arguments_stay) {
    static const char *const names[] = {"a::operator<<",
                                        "a::operator->",
                                        "a::operator<=>",
                                        "<T as core::Add>::add",
                                        "java.util.HashMap.<init>",
                                        "never<closed"};
    for (size_t i = 0; i < HL_COUNT_OF(names); i++)
        assert_string_equal(shown(names[i], 1), names[i]);
    assert_string_equal(shown("std::operator< <char>", 1), "std::operator< <...>");
    assert_string_equal(shown("call<fn() -> u8>", 1), "call<...>");
}

RUN_TESTS(cmocka_unit_test(only_a_long_name_loses_its_template_arguments),
          cmocka_unit_test(brackets_that_hold_no_arguments_stay))
