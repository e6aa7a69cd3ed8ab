// The commands that the JMH plugin runs. Each takes the words that run/handover.h describes.
#include "cli/cli.h"
#include "cli/showing.h"

#include "base/text.h"
#include "capture/mailbox.h"
#include "recording/recording.h"
#include "run/asm_options.h"
#include "run/handover.h"
#include "run/saved_files.h"
#include "run/session.h"

#include <string.h>
#include <sys/stat.h>

struct call {
    struct hl_builder builder;
    struct hl_asm_options options;
    struct hl_plan plan;
    char **source_paths;
    char **rest; // the words after "--", which it does not own
    char *recording;
};

static void call_deinit(struct call *call) {
    hl_builder_deinit(&call->builder);
    hl_asm_options_deinit(&call->options);
    hl_plan_deinit(&call->plan);
    hl_strings_free(&call->source_paths);
    arrfree(call->rest);
    free(call->recording);
}
#define AUTO_CALL HL_CLEANUP(call_deinit)

static struct hl_error *call_init(struct call *call, int argc, char **argv) {
    *call = (struct call){0};
    hl_builder_init(&call->builder);
    int i = 1;
    for (; i < argc && strcmp(argv[i], "--") != 0; i++)
        hl_handover_apply(&call->builder, argv[i]);
    while (++i < argc)
        arrput(call->rest, argv[i]);
    const struct hl_profile *profile = &call->builder.profile;
    HL_TRY(hl_asm_options_parse(profile->strings[profile->fork->options], &call->options));
    const char *recording = getenv(HL_RECORDING_VARIABLE);
    recording = recording ? recording : call->options.recording;
    call->recording = hl_strdup(recording ? recording : HL_DEFAULT_RECORDING);
    const char *source_path = getenv(HL_SOURCE_PATH_VARIABLE);
    return hl_add_source_paths(&call->source_paths,
                               source_path ? source_path : call->options.source_path);
}

// Has no side effects: JMH constructs a profiler just to list it.
struct hl_error *hl_jmh_check(int argc, char **argv, int *status) {
    AUTO_CALL struct call call;
    HL_AUTO_FREE char *agent = NULL;
    HL_TRY(call_init(&call, argc, argv));
    if (call.options.wants_help) {
        hl_asm_options_write_help(stdout);
        *status = HL_EXIT_USAGE;
        return NULL;
    }
    HL_TRY(hl_find_part("libhotlens-jvm.so", &agent));
    return hl_plan_init(&call.plan, &call.options.wishes);
}

// Before the first fork of a run that `hotlens bench` did not start.
struct hl_error *hl_jmh_start(int argc, char **argv, int *status) {
    (void)status;
    AUTO_CALL struct call call;
    HL_AUTO_FREE char *moved_to = NULL;
    HL_TRY(call_init(&call, argc, argv));
    HL_TRY(hl_prepare_saving(&call.options));
    HL_TRY(hl_recording_create(call.recording, &moved_to));
    if (moved_to)
        hl_say("the earlier %s is now %s", call.recording, moved_to);
    HL_FOREACH (notice, call.options.notices)
        hl_say("%s", *notice);
    return NULL;
}

static struct hl_error *save_files(const struct call *call, uint64_t from_offset) {
    HL_AUTO_EXPERIMENT struct hl_experiment experiment = {0};
    HL_AUTO_STRINGS char **saved = NULL;
    HL_TRY(hl_recording_read(call->recording, from_offset, &experiment));
    HL_TRY(hl_save_files(&call->options, &experiment, &saved));
    HL_FOREACH (path, saved)
        hl_say("saved %s", *path);
    return NULL;
}

static struct hl_error *record_fork(struct call *call, struct hl_outcome *outcome) {
    if (!call->rest)
        return hl_fail_usage("jmh-fork is run by the JMH plugin. Use 'hotlens bench'.");
    HL_TRY(hl_plan_init(&call->plan, &call->options.wishes));
    unsetenv(HL_RECORDING_VARIABLE);
    unsetenv(HL_SOURCE_PATH_VARIABLE);
    unsetenv(HL_MAILBOX_VARIABLE);
    setenv(HL_FORK_VARIABLE, "1", true);
    call->builder.profile.fork->has_markers = true;
    const struct hl_settings *settings = &call->options.settings;
    struct hl_session session = {
        .recording = call->recording,
        .plan = &call->plan,
        .source_paths = call->source_paths,
        .lists_all_code = settings->delay_ms >= 0 || settings->length_ms >= 0,
        .command = call->rest,
        .jvms = HL_JVMS_COMMAND,
    };
    struct stat before = {0};
    stat(call->recording, &before);
    HL_TRY(hl_session_run(&session, &call->builder, outcome));
    bool saves = call->options.samples.is_on || call->options.listing.is_on;
    return saves ? save_files(call, before.st_size) : NULL;
}

// Stands between JMH and one fork's JVM, whose exit status it passes on.
struct hl_error *hl_jmh_fork(int argc, char **argv, int *status) {
    const char *address = getenv(HL_MAILBOX_VARIABLE);
    HL_AUTO_FREE char *mailbox = hl_strdup(address ? address : "");
    AUTO_CALL struct call call;
    struct hl_outcome outcome = {0};
    struct hl_error *error = call_init(&call, argc, argv);
    if (!error)
        error = record_fork(&call, &outcome);
    *status = outcome.exit.status;
    if (!error)
        return NULL;
    const struct hl_profile *profile = &call.builder.profile;
    HL_AUTO_FREE char *complaint =
        hl_format("fork %u of %s: %s", profile->fork->number,
                  profile->strings[profile->fork->benchmark], error->message);
    HL_AUTO_FREE char *line = hl_printable(complaint);
    hl_mailbox_post(mailbox, line);
    if (!outcome.has_run)
        return error;
    // The score is sound, and JMH would throw it away if the status were not the JVM's.
    hl_say("%s", error->message);
    hl_error_destroy(error);
    return NULL;
}

// Shows the last benchmark in the recording.
struct hl_error *hl_jmh_report(int argc, char **argv, int *status) {
    (void)status;
    AUTO_CALL struct call call;
    HL_AUTO_EXPERIMENT struct hl_experiment experiment = {0};
    HL_TRY(call_init(&call, argc, argv));
    HL_TRY(hl_recording_read(call.recording, 0, &experiment));
    const struct hl_fork *fork = call.builder.profile.fork;
    size_t count = arrlenu(experiment.profiles), first = count - HL_MIN(count, fork->planned_forks);
    for (size_t i = 0; i < first; i++)
        hl_profile_deinit(&experiment.profiles[i]);
    if (first == count)
        return hl_fail("'%s' holds none of this benchmark's forks.", call.recording);
    arrdeln(experiment.profiles, 0, first);
    HL_TRY(hl_show(&experiment, &(struct hl_showing){.shows_every_event = true, .stream = stdout}));
    HL_AUTO_FREE char *word = hl_shell_word(call.recording);
    hl_say("to see the profile again: hotlens report %s", word);
    return NULL;
}
