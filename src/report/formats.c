#include "report/report.h"

static const struct hl_format formats[] = {
    {"text", hl_write_text, .shows_warnings = true},
    {"json", hl_write_json, .shows_warnings = true},
    {"collapsed", .write = hl_write_collapsed},
    {"pprof", hl_write_pprof, .is_binary = true},
};

struct hl_error *hl_format_named(const char *name, const struct hl_format **format) {
    size_t row;
    HL_TRY(hl_choose("format", name, HL_NAMES(formats), &row));
    *format = &formats[row];
    return NULL;
}
