#include "report/report.h"

#include "base/clock.h"
#include "base/text.h"

#include <inttypes.h>

void hl_write_sample_list(FILE *out, const struct hl_profile *profile) {
    char *const *strings = profile->strings;
    HL_FOREACH (sample, profile->samples) {
        const struct hl_location *location =
            &profile->locations[profile->stacks[sample->stack].location];
        const struct hl_code *code = &profile->codes[location->code];
        const char *module = strings[profile->modules[code->module].path];
        HL_AUTO_FREE char *line = hl_format(
            "%" PRIu64 ".%06" PRIu64 ": %s: %16" PRIx64 " %s (%s)", sample->time_ns / HL_NS_PER_S,
            sample->time_ns % HL_NS_PER_S / 1000, strings[profile->events[sample->event].name],
            code->start + location->offset, strings[profile->functions[code->function].name],
            *module ? module : hl_kind_name(code->kind));
        HL_AUTO_FREE char *printable = hl_printable(line);
        fprintf(out, "%s\n", printable);
    }
}
