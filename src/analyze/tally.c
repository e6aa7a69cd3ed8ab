#include "analyze/tally.h"

#include <math.h>
#include <string.h>
#include <strings.h>

// A stack is nearly always hit by the thread that hit it last, which saves most look-ups.
struct stack_index {
    uint32_t *latest; // by stack: its entry + 1
    struct {
        uint64_t key;
        uint32_t value;
    } * entries;
};

static struct hl_stack_amount *entry_for(struct hl_tally *tally, struct stack_index *index,
                                         uint32_t stack, uint32_t thread) {
    uint32_t *latest = &index->latest[stack];
    if (!*latest || !tally->stacks || tally->stacks[*latest - 1].thread != thread) {
        uint64_t key = (uint64_t)stack << 32 | thread;
        *latest = hmget(index->entries, key);
        if (!*latest || !tally->stacks) {
            arrput(tally->stacks, ((struct hl_stack_amount){.stack = stack, .thread = thread}));
            *latest = arrlen(tally->stacks);
            hmput(index->entries, key, *latest);
        }
    }
    return &tally->stacks[*latest - 1];
}

static void add_samples(struct hl_tally *tally, bool splits_threads) {
    const struct hl_profile *profile = tally->profile;
    uint32_t event = tally->event - profile->events;
    struct stack_index index = {.latest = hl_alloc(arrlenu(profile->stacks), sizeof(uint32_t))};
    uint64_t lightest = UINT64_MAX, heaviest = 0;
    HL_FOREACH (sample, profile->samples) {
        if (sample->event != event || !hl_window_holds(&tally->window, sample->time_ns))
            continue;
        struct hl_amount amount = {1, (double)sample->weight};
        uint32_t thread = splits_threads ? sample->thread : 0;
        hl_amount_add(&entry_for(tally, &index, sample->stack, thread)->amount, amount);
        hl_amount_add(&tally->threads[sample->thread], amount);
        lightest = HL_MIN(lightest, sample->weight);
        heaviest = HL_MAX(heaviest, sample->weight);
    }
    tally->has_uneven_weights = lightest < heaviest;
    free(index.latest);
    hmfree(index.entries);
}

void hl_tally_init(struct hl_tally *tally, const struct hl_profile *profile, const char *event,
                   enum hl_window_kind kind, const struct hl_settings *settings) {
    *tally = (struct hl_tally){
        .profile = profile,
        .locations = hl_alloc(arrlenu(profile->locations), sizeof(struct hl_amount)),
        .codes = hl_alloc(arrlenu(profile->codes), sizeof(struct hl_amount)),
        .threads = hl_alloc(arrlenu(profile->threads), sizeof(struct hl_amount)),
    };
    HL_FOREACH (each, profile->events)
        if (strcasecmp(profile->strings[each->name], event) == 0)
            tally->event = each;
    if (!tally->event)
        return;
    hl_window_init(&tally->window, profile, kind, settings);
    add_samples(tally, settings->splits_threads);
    HL_FOREACH (entry, tally->stacks) {
        uint32_t location = profile->stacks[entry->stack].location;
        hl_amount_add(&tally->total, entry->amount);
        hl_amount_add(&tally->locations[location], entry->amount);
        hl_amount_add(&tally->codes[profile->locations[location].code], entry->amount);
    }
}

void hl_tally_deinit(struct hl_tally *tally) {
    hl_window_deinit(&tally->window);
    arrfree(tally->stacks);
    free(tally->locations);
    free(tally->codes);
    free(tally->threads);
}

struct hl_cost hl_cost_of(struct hl_amount amount, struct hl_basis basis) {
    return (struct hl_cost){
        .amount = amount,
        .share = basis.weight > 0 ? amount.weight / basis.weight : 0,
        .per_op = basis.operations > 0 ? amount.weight / basis.operations : NAN,
    };
}
