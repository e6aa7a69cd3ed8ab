// Building strings, and making other people's text safe to show.
#ifndef HL_BASE_TEXT_H
#define HL_BASE_TEXT_H

#include "base/memory.h"

#include <stdarg.h>
#include <stdbool.h>

// A growing string. Zero-initialize it.
struct hl_text {
    char *chars;
    size_t length, capacity;
};

void hl_text_append(struct hl_text *text, const char *chars, size_t length);
void hl_text_add(struct hl_text *text, const char *string);
void hl_text_printf(struct hl_text *text, const char *format, ...) HL_PRINTF(2);
void hl_text_vprintf(struct hl_text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
const char *hl_text_string(const struct hl_text *text);
// Hands the string to the caller and leaves the text empty.
char *hl_text_take(struct hl_text *text) __attribute__((returns_nonnull));
void hl_text_deinit(struct hl_text *text);
#define HL_AUTO_TEXT HL_CLEANUP(hl_text_deinit)

// A copy that is valid UTF-8: each stray byte becomes \xNN. The caller frees it.
char *hl_valid_utf8(const char *string);
// A copy that is safe on a terminal: also control characters and direction overrides are escaped.
char *hl_printable(const char *string);

bool hl_starts_with(const char *string, const char *prefix);
bool hl_ends_with(const char *string, const char *suffix);
const char *hl_base_name(const char *path);
// Removes white space from both ends, in place.
char *hl_trim(char *string);
char *hl_skip_byte_order_mark(char *string);
// The non-empty pieces between any of the separators, as an array of owned strings.
char **hl_split(const char *string, const char *separators);

#endif
