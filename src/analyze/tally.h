// One pass over a fork's samples: the sums that every view is made from.
#ifndef HL_ANALYZE_TALLY_H
#define HL_ANALYZE_TALLY_H

#include "analyze/window.h"

struct hl_amount {
    uint64_t samples;
    double weight;
};

static inline void hl_amount_add(struct hl_amount *sum, struct hl_amount more) {
    sum->samples += more.samples;
    sum->weight += more.weight;
}

struct hl_stack_amount {
    uint32_t stack, thread; // the thread is 0 unless the settings split them
    struct hl_amount amount;
};

struct hl_tally {
    const struct hl_profile *profile;
    const struct hl_event *event; // NULL if the fork did not sample it
    struct hl_window window;
    struct hl_amount total;
    bool has_uneven_weights;
    struct hl_stack_amount *stacks; // an array of those with samples
    // By index in the profile, of the place that was sampled:
    struct hl_amount *locations, *codes, *threads;
};

void hl_tally_init(struct hl_tally *tally, const struct hl_profile *profile, const char *event,
                   enum hl_window_kind kind, const struct hl_settings *settings);
void hl_tally_deinit(struct hl_tally *tally);

// What something took, and of how much.
struct hl_cost {
    struct hl_amount amount;
    double share;
    double per_op; // in the event's unit; NaN without operations
};

struct hl_basis {
    double weight, operations;
};

struct hl_cost hl_cost_of(struct hl_amount amount, struct hl_basis basis);

#endif
