#include "support/support.h"

#include <locale.h>
#include <string.h>
#include <wchar.h>

static void assert_becomes(char *(*escape)(const char *), const char *text, const char *expected) {
    HL_AUTO_FREE char *escaped = escape(text);
    assert_string_equal(escaped, expected);
}

TEST(only_bytes_that_are_not_utf8_are_escaped) {
    const char *valid = "größe 日本 \xf4\x8f\xbf\xbf \t\x1b";
    assert_becomes(hl_valid_utf8, valid, valid);
    assert_becomes(hl_valid_utf8, "caf\xe9!", "caf\\xe9!");
    assert_becomes(hl_valid_utf8, "cut \xe6\x97", "cut \\xe6\\x97");
    assert_becomes(hl_valid_utf8, "overlong \xc0\x80", "overlong \\xc0\\x80");
    assert_becomes(hl_valid_utf8, "surrogate \xed\xa0\x80", "surrogate \\xed\\xa0\\x80");
    assert_becomes(hl_valid_utf8, "high \xf4\x90\x80\x80", "high \\xf4\\x90\\x80\\x80");
}

TEST(characters_that_steer_a_terminal_are_escaped) {
    assert_becomes(hl_printable, "\x1b[2J\r\n\x7f é", "\\x1b[2J\\x0d\\x0a\\x7f é");
    assert_becomes(hl_printable, "\xc2\x9b \xe2\x80\xae \xe2\x80\xac", "\\u009b \\u202e \\u202c");
}

// The C library's decoder is the reference, except that it accepts values past U+10FFFF.
static bool is_utf8(const char *text, bool allows_controls) {
    wchar_t wide[128];
    size_t length = mbstowcs(wide, text, HL_COUNT_OF(wide));
    for (size_t i = 0; length != (size_t)-1 && i < length; i++) {
        bool is_control = wide[i] < 0x20 || (wide[i] >= 0x7f && wide[i] < 0xa0) ||
                          (wide[i] >= 0x202a && wide[i] <= 0x202e);
        if (wide[i] > 0x10ffff || (is_control && !allows_controls))
            return false;
    }
    return length != (size_t)-1;
}

TEST(random_bytes_come_out_valid_and_harmless) {
    static const char edges[] = "a\x1b\x7f\x80\x8f\x90\x9f\xa0\xae\xbf\xc1\xc2\xe0\xe2\xed\xf0\xf4";
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        skip_because("there is no C.UTF-8 locale");
    uint64_t seed = 1;
    for (int round = 0; round < 100000; round++) {
        char text[9] = "";
        for (size_t i = next_random(&seed) % sizeof text; i-- > 0;) {
            uint64_t random = next_random(&seed);
            text[i] = round % 4 ? edges[random % strlen(edges)] : (char)random;
        }
        HL_AUTO_FREE char *valid = hl_valid_utf8(text);
        HL_AUTO_FREE char *printable = hl_printable(text);
        check(is_utf8(valid, true) && is_utf8(printable, false), "round %d", round);
        check(is_utf8(text, true) == (strcmp(valid, text) == 0), "round %d", round);
    }
}

TEST(text_grows_and_is_empty_once_taken) {
    HL_AUTO_TEXT struct hl_text text = {0};
    for (int i = 0; i < 1000; i++) {
        hl_text_printf(&text, "%03d", i);
        hl_text_append(&text, ",;", 1);
        assert_int_equal(strlen(hl_text_string(&text)), 4 * (i + 1));
    }
    HL_AUTO_FREE char *taken = hl_text_take(&text);
    assert_true(hl_starts_with(taken, "000,001,") && hl_ends_with(taken, "998,999,"));
    assert_string_equal(hl_text_string(&text), "");
}

TEST(splitting_and_trimming_drop_what_is_blank) {
    HL_AUTO_STRINGS char **pieces = hl_split(",a;, b\t\r\n,", ",;");
    assert_int_equal(arrlen(pieces), 2);
    assert_string_equal(pieces[0], "a");
    assert_string_equal(hl_trim(pieces[1]), "b");
    assert_null(hl_split(";;", ";"));
}

RUN_TESTS(cmocka_unit_test(only_bytes_that_are_not_utf8_are_escaped),
          cmocka_unit_test(characters_that_steer_a_terminal_are_escaped),
          cmocka_unit_test(random_bytes_come_out_valid_and_harmless),
          cmocka_unit_test(text_grows_and_is_empty_once_taken),
          cmocka_unit_test(splitting_and_trimming_drop_what_is_blank))
