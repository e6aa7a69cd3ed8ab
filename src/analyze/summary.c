#include "analyze/summary.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <strings.h>

static struct hl_error *find_event(struct hl_summary *summary) {
    const struct hl_profile *first = summary->first;
    const char *wanted = summary->settings.event;
    HL_AUTO_TEXT struct hl_text names = {0};
    HL_FOREACH (event, first->events) {
        summary->event = event;
        if (!wanted || strcasecmp(first->strings[event->name], wanted) == 0)
            return NULL;
        hl_text_printf(&names, "%s%s", names.length ? ", " : "", first->strings[event->name]);
    }
    return hl_fail_usage("the event '%s' was not recorded for %s. Choose from: %s.", wanted,
                         summary->benchmark->label, hl_text_string(&names));
}

static void index_sources(struct hl_source_index *index, const struct hl_profile *profile) {
    HL_FOREACH (row, profile->source_lines) {
        HL_AUTO_FREE char *key = hl_format("%u %s", row->line, profile->strings[row->file]);
        shput(index->lines, key, profile->strings[row->text]);
    }
}

const char *hl_summary_source(const struct hl_summary *summary, const char *file, uint32_t line) {
    HL_AUTO_FREE char *key = hl_format("%u %s", line, file);
    return shget(summary->sources->lines, key);
}

// A stack's caller always comes before it.
static void count_stack_ends(struct hl_summary *summary, const struct hl_tally *tally) {
    const struct hl_profile *profile = tally->profile;
    HL_AUTO_FREE uint8_t *ends = hl_alloc(arrlenu(profile->stacks), sizeof *ends);
    for (size_t i = 1; i < arrlenu(profile->stacks); i++) {
        const struct hl_stack *stack = &profile->stacks[i];
        uint32_t own = profile->codes[profile->locations[stack->location].code].stack_end;
        ends[i] = stack->caller ? ends[stack->caller] : own < HL_END_COUNT ? own : HL_END_BROKEN;
    }
    HL_FOREACH (entry, tally->stacks)
        summary->stack_ends[ends[entry->stack]] += entry->amount.samples;
}

static void add_up(struct hl_summary *summary, const struct hl_tally *tally) {
    const struct hl_profile *profile = tally->profile;
    hl_amount_add(&summary->total.amount, tally->total);
    summary->basis.weight += tally->total.weight;
    summary->basis.operations += tally->window.operations;
    summary->iterations += tally->window.iterations;
    summary->score += tally->window.score_sum;
    summary->user_ns += tally->window.user_ns;
    summary->system_ns += tally->window.system_ns;
    summary->has_uneven_weights |= tally->has_uneven_weights;
    summary->lost += hl_profile_counter(profile, HL_COUNTER_LOST);
    summary->throttled += hl_profile_counter(profile, HL_COUNTER_THROTTLED);
    summary->lost_messages += hl_profile_counter(profile, HL_COUNTER_LOST_MESSAGES);
    for (size_t i = 0; i < arrlenu(profile->locations); i++) {
        const struct hl_location *location = &profile->locations[i];
        if (!profile->codes[location->code].is_named)
            summary->unnamed += tally->locations[i].samples;
        if (location->offset != location->charged_offset && !summary->settings.keeps_skid)
            summary->moved += tally->locations[i].samples;
    }
    index_sources(summary->sources, profile);
    if (profile->fork->has_stacks)
        count_stack_ends(summary, tally);
}

struct hl_error *hl_summary_init(struct hl_summary *summary, const struct hl_benchmark *benchmark,
                                 const struct hl_settings *settings) {
    *summary = (struct hl_summary){benchmark, benchmark->forks[0], .settings = *settings};
    HL_TRY(find_event(summary));
    HL_AUTO_ARRAY const struct hl_profile **forks = NULL;
    HL_FOREACH (each, benchmark->forks)
        if (!(*each)->fork->is_warmup &&
            (!settings->fork || (*each)->fork->number == settings->fork))
            arrput(forks, *each);
    if (settings->fork && !forks)
        return hl_fail_usage("%s has no fork %" PRId64 ". Forks count from 1.", benchmark->label,
                             settings->fork);

    summary->sources = hl_alloc(1, sizeof *summary->sources);
    sh_new_arena(summary->sources->lines);
    summary->window_kind = hl_window_kind_for(forks, settings);
    HL_FOREACH (fork, forks) {
        struct hl_tally *tally = arraddnptr(summary->tallies, 1);
        hl_tally_init(tally, *fork, summary->first->strings[summary->event->name],
                      summary->window_kind, settings);
        add_up(summary, tally);
    }
    summary->total = hl_cost_of(summary->total.amount, summary->basis);
    summary->score = summary->iterations ? summary->score / (double)summary->iterations : NAN;
    double sampled_ns =
        summary->user_ns + (summary->event->excludes_kernel ? 0 : summary->system_ns);
    summary->rate_hz =
        sampled_ns > 0 ? (double)summary->total.amount.samples / sampled_ns * 1e9 : NAN;

    hl_tables_init(&summary->tables, summary->tallies, summary->basis);
    summary->bodies = hl_bodies_of(summary->tallies, settings);
    summary->regions = hl_regions_of(summary->bodies, settings);
    if (settings->builds_tree)
        summary->tree = hl_tree_of(summary->tallies, settings);
    hl_summary_add_warnings(summary);
    return NULL;
}

void hl_summary_deinit(struct hl_summary *summary) {
    HL_FOREACH (warning, summary->warnings)
        free(warning->message);
    arrfree(summary->warnings);
    arrfree(summary->tree);
    hl_regions_free(summary->regions);
    hl_bodies_free(summary->bodies);
    hl_tables_deinit(&summary->tables);
    HL_FOREACH (tally, summary->tallies)
        hl_tally_deinit(tally);
    arrfree(summary->tallies);
    if (summary->sources)
        shfree(summary->sources->lines);
    free(summary->sources);
}
