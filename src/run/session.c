#include "run/session.h"

#include "base/clock.h"
#include "capture/inspect.h"
#include "capture/probes.h"
#include "recording/recording.h"
#include "resolve/resolver.h"
#include "run/ending.h"

#include <errno.h>
#include <string.h>

// The first rounds are short, so that a brief program's files are opened while they still exist.
#define FIRST_ROUND_NS (5 * HL_NS_PER_MS)
#define ROUND_NS (100 * HL_NS_PER_MS)
#define FLUSH_NS (500 * HL_NS_PER_MS)

struct state {
    const struct hl_session *session;
    struct hl_builder *builder;
    struct hl_launch launch;
    struct hl_writer *writer;
    struct hl_error *write_error;
    struct hl_probes *probes;
    struct hl_process *process;
    struct hl_perf *perf;
    struct hl_resolver *resolver;
};

static void state_deinit(struct state *state) {
    hl_probes_destroy(state->probes);
    hl_perf_destroy(state->perf);
    hl_resolver_destroy(state->resolver);
    hl_writer_destroy(state->writer);
    hl_process_destroy(state->process);
    hl_launch_deinit(&state->launch);
}

static void flush(struct state *state) {
    if (!state->write_error)
        state->write_error = hl_writer_flush(state->writer, &state->builder->profile);
    HL_CLEAR(state->builder->profile.samples);
}

static struct hl_error *add_probes(struct state *state) {
    const struct hl_session *session = state->session;
    HL_TRY(hl_probes_create(&state->probes));
    const char *channel = hl_probes_channel(state->probes);
    struct hl_error *error = hl_launch_add_agent(&state->launch, session->jvms, channel);
    if (error && session->jvms != HL_JVMS_BY_NAME)
        return error;
    if (error)
        hl_add_note(state->builder, "no-agent", "Java code has no names: %s", error->message);
    hl_error_destroy(error);
    if (session->plan->sampler != HL_SAMPLER_TIMER)
        return NULL;
    return hl_launch_add_timer(&state->launch, HL_NS_PER_S / session->plan->events->frequency_hz,
                               session->plan->has_stacks, channel);
}

static struct hl_error *start_command(struct state *state) {
    const struct hl_plan *plan = state->session->plan;
    hl_launch_init(&state->launch, state->session->command);
    HL_TRY(add_probes(state));
    HL_TRY(hl_process_prepare(state->launch.command, state->launch.variables, &state->process));
    if (plan->sampler == HL_SAMPLER_PERF)
        HL_TRY(hl_perf_create(plan->events, hl_process_id(state->process), false, &state->perf));
    return hl_process_release(state->process);
}

static struct hl_error *attach(struct state *state) {
    uint32_t pid = state->session->pid;
    struct hl_sink sink = hl_resolver_sink(state->resolver);
    uint64_t start_ns = state->builder->profile.fork->start_ns;
    HL_TRY(hl_process_attach(pid, &state->process));
    HL_TRY(hl_perf_create(state->session->plan->events, pid, true, &state->perf));
    // Read after the events are open, so that no library falls between the two.
    HL_AUTO_TEXT struct hl_text maps = {0};
    if (!hl_inspect_maps(pid, &maps))
        return hl_fail("cannot read the memory map of process %u: %s. Run hotlens as its owner, "
                       "or with CAP_SYS_PTRACE.",
                       pid, strerror(errno));
    hl_emit_maps(hl_text_string(&maps), pid, start_ns, sink);
    hl_inspect_thread_names(pid, start_ns, sink);
    return NULL;
}

static void drain(struct state *state, bool is_last) {
    struct hl_sink sink = hl_resolver_sink(state->resolver);
    if (state->perf)
        (is_last ? hl_perf_finish : hl_perf_drain)(state->perf, sink);
    if (state->probes)
        hl_probes_drain(state->probes, is_last, sink);
}

static void follow(struct state *state) {
    uint64_t start_ns = hl_now_ns(), duration_ns = state->session->duration_ns;
    uint64_t end_ns = duration_ns ? start_ns + duration_ns : UINT64_MAX;
    uint64_t round_ns = FIRST_ROUND_NS, round_end_ns = start_ns + round_ns, flushed_ns = start_ns;
    int calls = state->probes ? hl_probes_fd(state->probes) : -1;
    for (uint64_t now_ns = start_ns; now_ns < end_ns; now_ns = hl_now_ns()) {
        uint64_t wake_ns = HL_MAX(now_ns, HL_MIN(round_end_ns, end_ns));
        int timeout_ms = (int)((wake_ns - now_ns + HL_NS_PER_MS - 1) / HL_NS_PER_MS);
        if (!hl_process_wait(state->process, calls, timeout_ms))
            return;
        bool is_awaited = state->probes && hl_probes_accept(state->probes);
        now_ns = hl_now_ns();
        if (!is_awaited && now_ns < round_end_ns)
            continue;
        drain(state, false);
        hl_resolver_advance(state->resolver, now_ns, is_awaited);
        if (is_awaited)
            hl_probes_release(state->probes);
        if (now_ns - flushed_ns >= FLUSH_NS) {
            flush(state);
            flushed_ns = now_ns;
        }
        round_ns = HL_MIN(2 * round_ns, ROUND_NS);
        round_end_ns = now_ns + round_ns;
    }
}

static void add_last_notes(struct state *state) {
    if (state->perf && hl_perf_shortage(state->perf))
        hl_add_note(state->builder, "small-buffers", "%s", hl_perf_shortage(state->perf));
    if (!state->probes || hl_probes_joined(state->probes) >= state->launch.probes)
        return;
    if (state->perf)
        hl_add_note(state->builder, "probe-missing",
                    "hotlens's agent never reported from the JVM, so Java code has no names. "
                    "Check that the JVM started, and that it is HotSpot.");
    else
        hl_add_note(
            state->builder, "probe-missing",
            "The timer could not enter the program: it may be statically linked, setuid, "
            "pure Go, or for another C library. Link it dynamically, or use the perf sampler.");
}

static struct hl_exit finish(struct state *state) {
    // Before the wait for leftovers, during which nothing empties the rings.
    if (state->probes)
        hl_probes_accept(state->probes);
    drain(state, true);
    uint64_t end_ns = hl_now_ns();
    hl_resolver_finish(state->resolver, end_ns);
    add_last_notes(state);
    hl_probes_destroy(state->probes);
    state->probes = NULL;
    flush(state);
    struct hl_exit exit = hl_process_finish(state->process);
    if (!state->session->command)
        exit.interruption = 0; // which is how an attachment is meant to end
    hl_add_ending(state->builder, exit, end_ns);
    flush(state);
    return exit;
}

struct hl_error *hl_session_run(const struct hl_session *session, struct hl_builder *builder,
                                struct hl_outcome *outcome) {
    *outcome = (struct hl_outcome){0};
    HL_CLEANUP(state_deinit) struct state state = {.session = session, .builder = builder};
    HL_TRY(hl_writer_create(session->recording, &state.writer));
    hl_plan_describe(session->plan, builder);
    hl_inspect_machine(builder);
    arrput(builder->profile.environment, hl_intern_pair(builder, "hotlens", HL_VERSION));
    const char *debug_roots = getenv("HOTLENS_DEBUG_PATH");
    struct hl_resolver_options options = {
        .memory = hl_inspect_memory(),
        .source_paths = session->source_paths,
        .debug_roots = debug_roots ? debug_roots : "/usr/lib/debug",
        .lists_all_code = session->lists_all_code || !builder->profile.fork->has_markers,
    };
    state.resolver = hl_resolver_create(builder, &options);
    builder->profile.fork->start_ns = hl_now_ns();
    HL_TRY(session->command ? start_command(&state) : attach(&state));
    outcome->has_run = true;
    // Without it, libzip has glibc look at /etc/localtime again for each entry of src.zip.
    setenv("TZ", "UTC0", false);
    flush(&state);
    follow(&state);
    outcome->exit = finish(&state);
    return state.write_error;
}
