// What every test needs: cmocka, a scratch folder, running commands and seeded random numbers.
// Strings returned here are freed when the test program ends.
#ifndef TESTS_SUPPORT_SUPPORT_H
#define TESTS_SUPPORT_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/containers.h"
#include "base/error.h"
#include "base/text.h"

struct output {
    int status; // the exit status, or 128 + the signal
    const char *out, *err;
};

// Runs a shell command in the scratch folder, a fresh one for each test program.
struct output run(const char *format, ...) HL_PRINTF(1);
// As run, but fails the test unless the status is 0. Returns the standard output.
const char *must_run(const char *format, ...) HL_PRINTF(1);
const char *text_of(const char *format, ...) HL_PRINTF(1);
const char *scratch_path(const char *name);
void write_file(const char *path, const void *bytes, size_t size_bytes);
void write_text(const char *path, const char *text);
// NUL-terminated. `size_bytes` may be NULL.
char *read_file(const char *path, size_t *size_bytes);

uint64_t next_random(uint64_t *seed);

// Prints why and skips the test unless the program is on PATH.
void require_program(const char *name);
#define skip_because(reason) (print_message("skipped: %s\n", reason), skip())

_Noreturn void fail_test(const char *file, int line, const char *message);
#define check(condition, ...)                                                                      \
    ((condition) ? (void)0 : fail_test(__FILE__, __LINE__, text_of(__VA_ARGS__)))
#define assert_ok(call)                                                                            \
    do {                                                                                           \
        struct hl_error *checked_error = (call);                                                   \
        check(!checked_error, "%s", checked_error->message);                                       \
    } while (0)
#define assert_contains(text, part) check_contains(__FILE__, __LINE__, text, part, true)
#define assert_lacks(text, part) check_contains(__FILE__, __LINE__, text, part, false)
#define assert_between(value, low, high) check_between(__FILE__, __LINE__, #value, value, low, high)
// The error must exist and its message must hold `part`. Frees it.
#define assert_fails_with(call, part) check_fails_with(__FILE__, __LINE__, call, part)

void check_contains(const char *file, int line, const char *text, const char *part, bool expected);
void check_between(const char *file, int line, const char *what, double value, double low,
                   double high);
void check_fails_with(const char *file, int line, struct hl_error *error, const char *part);

#define TEST(name) static void name(void **state __attribute__((unused)))
// The first argument, if any, is a pattern of the tests to run.
#define RUN_TESTS(...)                                                                             \
    int main(int argc, char **argv) {                                                              \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        if (argc > 1)                                                                              \
            cmocka_set_test_filter(argv[1]);                                                       \
        return cmocka_run_group_tests(tests, NULL, NULL);                                          \
    }

#endif
