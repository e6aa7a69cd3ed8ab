#include "report/report.h"

static const struct hl_format formats[] = {
    {"text", hl_write_text, true},
    {"json", hl_write_json, true},
    {"collapsed", hl_write_collapsed, false},
};

struct hl_error *hl_format_named(const char *name, const struct hl_format **format) {
    size_t row;
    HL_TRY(hl_choose("format", name, HL_NAMES(formats), &row));
    *format = &formats[row];
    return NULL;
}
