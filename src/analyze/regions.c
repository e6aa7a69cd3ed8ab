#include "analyze/regions.h"

#include <string.h>

static void add_regions(struct hl_region **regions, const struct hl_body *body,
                        const struct hl_settings *settings) {
    const struct hl_code *code = body->code;
    if (!body->listing) {
        arrput(*regions, ((struct hl_region){body, .start = code->start,
                                             .end = code->start + code->size_bytes,
                                             .cost = hl_cost_of(body->amount, body->basis)}));
        return;
    }
    struct hl_region *open = NULL;
    for (size_t i = 0; i < arrlenu(body->instructions); i++) {
        const struct hl_instruction *instruction = &body->instructions[i];
        if (!body->hits[i].charged.samples)
            continue;
        if (!open ||
            (!settings->merges_methods && i - open->last - 1 > (size_t)settings->merge_margin)) {
            arrput(*regions, ((struct hl_region){body, i, .start = instruction->address}));
            open = &arrlast(*regions);
        }
        open->last = i;
        open->end = instruction->address + instruction->length;
        hl_amount_add(&open->cost.amount, body->hits[i].charged);
        open->cost = hl_cost_of(open->cost.amount, body->basis);
    }
}

// By weight and not by share, so that the compilation that most forks ran comes first.
static int compare_regions(const void *left, const void *right) {
    const struct hl_region *a = left, *b = right;
    int order = HL_COMPARE(b->cost.amount.weight, a->cost.amount.weight);
    order = order ? order : HL_COMPARE(a->body, b->body);
    return order ? order : HL_COMPARE(a->first, b->first);
}

static bool share_a_fork(const struct hl_body *a, const struct hl_body *b) {
    HL_FOREACH (fork, a->forks)
        HL_FOREACH (other, b->forks)
            if (*fork == *other)
                return true;
    return false;
}

static bool is_like_a_listed_one(const struct hl_region *regions, const struct hl_region *region) {
    bool is_method_listed = false;
    for (const struct hl_region *earlier = regions; earlier < region; earlier++) {
        if (earlier->omission != HL_LISTED ||
            strcmp(earlier->body->method_key, region->body->method_key) != 0)
            continue;
        if (share_a_fork(earlier->body, region->body))
            return false;
        is_method_listed = true;
    }
    return is_method_listed;
}

static enum hl_omission omission_of(const struct hl_region *regions, const struct hl_region *region,
                                    const struct hl_settings *settings) {
    enum hl_kind kind = region->body->code->kind;
    // The hottest is listed whatever its share: a flat profile still has a best place to start.
    if (region != regions &&
        (region->cost.share < settings->hot_threshold || region - regions >= settings->top))
        return HL_BELOW_THRESHOLD;
    if (settings->skips_assembly || (settings->skips_stubs && kind == HL_KIND_STUB) ||
        (settings->skips_interpreter && kind == HL_KIND_INTERPRETER))
        return HL_SKIPPED;
    if (!region->body->listing)
        return HL_NO_INSTRUCTIONS;
    return !settings->lists_every_region && is_like_a_listed_one(regions, region) ? HL_LIKE_ANOTHER
                                                                                  : HL_LISTED;
}

struct hl_region *hl_regions_of(const struct hl_body *bodies, const struct hl_settings *settings) {
    struct hl_region *regions = NULL;
    HL_FOREACH (body, bodies)
        add_regions(&regions, body, settings);
    HL_SORT(regions, compare_regions);
    HL_FOREACH (region, regions) {
        region->omission = omission_of(regions, region, settings);
        if (region->omission == HL_LISTED)
            hl_region_annotate(region, settings);
    }
    return regions;
}

void hl_regions_free(struct hl_region *regions) {
    HL_FOREACH (region, regions) {
        arrfree(region->lines);
        arrfree(region->loops);
    }
    arrfree(regions);
}
