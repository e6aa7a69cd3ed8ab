#include "resolve/timeline.h"

void hl_timeline_deinit(struct hl_timeline *timeline) {
    arrfree(timeline->iterations);
    hmfree(timeline->threads);
}

void hl_timeline_close(struct hl_timeline *timeline, uint64_t time_ns) {
    if (!timeline->is_open)
        return;
    struct hl_iteration *open = &arrlast(timeline->iterations);
    *open = (struct hl_iteration){open->start_ns, HL_MAX(time_ns, open->start_ns),
                                  .is_warmup = open->is_warmup, .is_unfinished = true};
    timeline->is_open = false;
}

static void start_iteration(struct hl_timeline *timeline, const struct hl_raw *event) {
    hl_timeline_close(timeline, event->time_ns);
    struct hl_iteration iteration = event->iteration;
    uint64_t earliest_ns = timeline->iterations ? arrlast(timeline->iterations).end_ns : 0;
    iteration.start_ns = HL_MAX(event->time_ns, earliest_ns);
    iteration.end_ns = UINT64_MAX;
    arrput(timeline->iterations, iteration);
    timeline->is_open = true;
}

static void end_iteration(struct hl_timeline *timeline, const struct hl_raw *event) {
    if (!timeline->is_open || event->iteration.is_unfinished) {
        hl_timeline_close(timeline, event->time_ns);
        return;
    }
    struct hl_iteration *open = &arrlast(timeline->iterations), ended = event->iteration;
    ended.start_ns = open->start_ns;
    ended.end_ns = HL_MAX(event->time_ns, open->start_ns);
    ended.is_warmup = open->is_warmup;
    ended.user_ns -= HL_MIN(ended.user_ns, open->user_ns);
    ended.system_ns -= HL_MIN(ended.system_ns, open->system_ns);
    *open = ended;
    timeline->is_open = false;
}

static uint32_t name_at(struct hl_timeline *timeline, uint32_t tid, uint64_t time_ns) {
    struct hl_thread_name known = hmget(timeline->threads, tid);
    return time_ns < known.since_ns && known.earlier_name ? known.earlier_name : known.name;
}

static void name_thread(struct hl_timeline *timeline, const struct hl_raw *event, uint32_t name) {
    struct hl_thread_name known = hmget(timeline->threads, event->tid);
    if (!name || name == known.name)
        return;
    if (event->time_ns < known.since_ns)
        known.earlier_name = name;
    else
        known = (struct hl_thread_name){event->time_ns, name, known.name};
    hmput(timeline->threads, event->tid, known);
}

void hl_timeline_accept(struct hl_timeline *timeline, struct hl_builder *builder,
                        const struct hl_raw *event) {
    if (event->type == HL_RAW_ITERATION_START)
        start_iteration(timeline, event);
    else if (event->type == HL_RAW_ITERATION_END)
        end_iteration(timeline, event);
    else if (event->type == HL_RAW_FORK)
        name_thread(timeline, event, name_at(timeline, event->parent.tid, event->time_ns));
    else if (event->type == HL_RAW_THREAD_NAME || event->type == HL_RAW_EXEC)
        name_thread(timeline, event, hl_intern(builder, event->thread_name));
}

bool hl_timeline_is_measured(const struct hl_timeline *timeline, uint64_t time_ns) {
    for (size_t i = arrlenu(timeline->iterations); i-- > 0;) {
        const struct hl_iteration *iteration = &timeline->iterations[i];
        if (iteration->start_ns <= time_ns)
            return time_ns < iteration->end_ns && !iteration->is_warmup;
    }
    return false;
}

uint32_t hl_timeline_thread(struct hl_timeline *timeline, struct hl_builder *builder, uint32_t pid,
                            uint32_t tid, uint64_t time_ns) {
    return hl_intern_thread(builder, (struct hl_thread){pid, tid, name_at(timeline, tid, time_ns)});
}

void hl_timeline_store(struct hl_timeline *timeline, struct hl_builder *builder,
                       uint64_t until_ns) {
    size_t ended = arrlenu(timeline->iterations) - timeline->is_open;
    for (; timeline->stored < ended && timeline->iterations[timeline->stored].end_ns <= until_ns;
         timeline->stored++)
        arrput(builder->profile.iterations, timeline->iterations[timeline->stored]);
}
