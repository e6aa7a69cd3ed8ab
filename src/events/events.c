#include "events/events.h"

#include "base/words.h"

#include <strings.h>

static const struct hl_event_type types[] = {
    {"cycles", "cycles", HL_EVENT_HARDWARE, 0, false, false},
    {"cpu-clock", "ns", HL_EVENT_SOFTWARE, 0, true, false},
    {"task-clock", "ns", HL_EVENT_SOFTWARE, 1, true, false},
    {"cpu-cycles", "cycles", HL_EVENT_HARDWARE, 0, false, false},
    {"instructions", "instructions", HL_EVENT_HARDWARE, 1, false, false},
    {"cache-references", "references", HL_EVENT_HARDWARE, 2, false, false},
    {"cache-misses", "misses", HL_EVENT_HARDWARE, 3, false, false},
    {"branches", "branches", HL_EVENT_HARDWARE, 4, false, false},
    {"branch-misses", "misses", HL_EVENT_HARDWARE, 5, false, false},
    {"stalled-cycles-frontend", "cycles", HL_EVENT_HARDWARE, 7, false, false},
    {"stalled-cycles-backend", "cycles", HL_EVENT_HARDWARE, 8, false, false},
    {"ref-cycles", "cycles", HL_EVENT_HARDWARE, 9, false, false},
    {"page-faults", "faults", HL_EVENT_SOFTWARE, 2, false, true},
    {"minor-faults", "faults", HL_EVENT_SOFTWARE, 5, false, true},
    {"major-faults", "faults", HL_EVENT_SOFTWARE, 6, false, true},
};

const struct hl_event_type *hl_event_cycles(void) {
    return &types[0];
}

const struct hl_event_type *hl_event_cpu_clock(void) {
    return &types[1];
}

// No abbreviations: they would change meaning as events are added.
struct hl_error *hl_event_find(const char *name, const struct hl_event_type **type) {
    for (*type = types; *type < types + HL_COUNT_OF(types); ++*type)
        if (strcasecmp((*type)->name, name) == 0)
            return NULL;
    return hl_fail_usage("unknown event '%s'. Did you mean '%s'? hotlens knows perf's generic "
                         "event names, without modifiers.",
                         name, hl_nearest_name(name, HL_NAMES(types)));
}
