#include "run/plan.h"

#include "base/text.h"
#include "base/words.h"

#include <inttypes.h>
#include <strings.h>

static const char *const sampler_names[] = {"perf", "timer"};

static bool is_wished(const struct hl_wishes *wishes, const struct hl_event_type *type) {
    for (size_t i = 0; i < wishes->event_count; i++)
        if (wishes->events[i] == type)
            return true;
    return false;
}

struct hl_error *hl_wish_events(struct hl_wishes *wishes, const char *names) {
    HL_AUTO_STRINGS char **list = hl_split(names, ", ");
    if (!list)
        return hl_fail_usage("the list of events is empty. Name one, such as cpu-clock.");
    HL_FOREACH (name, list) {
        const struct hl_event_type *type;
        HL_TRY(hl_event_find(*name, &type));
        if (is_wished(wishes, type))
            continue;
        if (wishes->event_count == HL_MAX_EVENTS)
            return hl_fail_usage("too many events. Sample at most %d in one run.", HL_MAX_EVENTS);
        wishes->events[wishes->event_count++] = type;
    }
    return NULL;
}

struct hl_error *hl_wish_frequency(struct hl_wishes *wishes, const char *option, const char *text) {
    wishes->frequency_hz = INT64_MAX;
    return strcasecmp(text, "max") == 0
               ? NULL
               : hl_parse_integer(option, text, 1, INT32_MAX, &wishes->frequency_hz);
}

struct hl_error *hl_wish_sampler(struct hl_wishes *wishes, const char *name) {
    size_t row;
    HL_TRY(hl_choose("sampler", name, HL_NAMES(sampler_names), &row));
    wishes->sampler = (enum hl_sampler)(HL_SAMPLER_PERF + row);
    return NULL;
}

static uint32_t choose_frequency(struct hl_plan *plan, int64_t wished_hz) {
    uint32_t kernel_hz = hl_perf_max_frequency_hz();
    uint32_t limit_hz = HL_MIN((uint32_t)HL_MAX_FREQUENCY_HZ, kernel_hz);
    wished_hz = wished_hz ? wished_hz : HL_DEFAULT_FREQUENCY_HZ;
    if (wished_hz > limit_hz && wished_hz != INT64_MAX)
        plan->slowdown =
            hl_format("Sampling at %u Hz and not %" PRId64 " Hz: %s.", limit_hz, wished_hz,
                      limit_hz == kernel_hz ? "kernel.perf_event_max_sample_rate allows no more"
                                            : "any faster, the interrupts distort the program");
    return HL_MIN(wished_hz, limit_hz);
}

static struct hl_error *add_event(struct hl_plan *plan, const struct hl_event_type *type,
                                  uint32_t frequency_hz) {
    struct hl_perf_event event = {
        .type = type, .frequency_hz = frequency_hz, .copies_stack = plan->has_stacks};
    HL_TRY(hl_perf_try(&event));
    arrput(plan->events, event);
    return NULL;
}

static struct hl_error *plan_perf(struct hl_plan *plan, const struct hl_wishes *wishes,
                                  uint32_t frequency_hz) {
    plan->sampler = HL_SAMPLER_PERF;
    for (size_t i = 0; i < wishes->event_count; i++)
        HL_TRY(add_event(plan, wishes->events[i], frequency_hz));
    if (wishes->event_count)
        return NULL;
    hl_error_destroy(add_event(plan, hl_event_cycles(), frequency_hz));
    return plan->events ? NULL : add_event(plan, hl_event_cpu_clock(), frequency_hz);
}

struct hl_error *hl_plan_init(struct hl_plan *plan, const struct hl_wishes *wishes) {
    *plan = (struct hl_plan){.has_stacks = wishes->wants_stacks};
    uint32_t frequency_hz = choose_frequency(plan, wishes->frequency_hz);
    const struct hl_event_type *first =
        wishes->event_count ? wishes->events[0] : hl_event_cpu_clock();
    bool suits_timer = wishes->event_count <= 1 && first->is_clock;
    if (wishes->sampler != HL_SAMPLER_TIMER) {
        struct hl_error *error = plan_perf(plan, wishes, frequency_hz);
        if (!error || wishes->sampler == HL_SAMPLER_PERF || !suits_timer)
            return error;
        plan->fallback = hl_format("Fell back to CPU timers, which see no kernel code and fire at "
                                   "most once per scheduler tick, because hotlens %s",
                                   error->message);
        hl_error_destroy(error);
    } else if (!suits_timer) {
        return hl_fail_usage("the timer sampler measures only CPU time. Leave the events out, or "
                             "use the perf sampler.");
    }
    plan->sampler = HL_SAMPLER_TIMER;
    arrput(plan->events, ((struct hl_perf_event){.type = first, .frequency_hz = frequency_hz}));
    return NULL;
}

void hl_plan_deinit(struct hl_plan *plan) {
    arrfree(plan->events);
    free(plan->fallback);
    free(plan->slowdown);
}

void hl_plan_describe(const struct hl_plan *plan, struct hl_builder *builder) {
    builder->profile.fork->sampler =
        hl_intern(builder, sampler_names[plan->sampler - HL_SAMPLER_PERF]);
    builder->profile.fork->has_stacks = plan->has_stacks;
    HL_FOREACH (event, plan->events) {
        struct hl_event row = {.name = hl_intern(builder, event->type->name),
                               .frequency_hz = event->frequency_hz,
                               .is_precise = event->type->is_precise,
                               .excludes_kernel = event->excludes_kernel};
        row.unit = hl_intern(builder, event->type->unit);
        arrput(builder->profile.events, row);
    }
    if (plan->fallback)
        hl_add_note(builder, "timer-fallback", "%s", plan->fallback);
    if (plan->slowdown)
        hl_add_note(builder, "rate-limited", "%s", plan->slowdown);
}
