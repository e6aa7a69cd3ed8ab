#include "analyze/benchmarks.h"

#include "base/text.h"

static char *label_of(const struct hl_profile *profile) {
    char *const *strings = profile->strings;
    struct hl_text label = {0};
    hl_text_add(&label, strings[profile->fork->benchmark]);
    HL_FOREACH (parameter, profile->parameters)
        hl_text_printf(&label, "%s%s=%s", parameter == profile->parameters ? " (" : ", ",
                       strings[parameter->key], strings[parameter->value]);
    if (arrlen(profile->parameters))
        hl_text_add(&label, ")");
    return hl_text_take(&label);
}

// Unlike the label, it cannot be made ambiguous by a parameter's value.
static char *identity_of(const struct hl_profile *profile) {
    char *const *strings = profile->strings;
    const struct hl_fork *fork = profile->fork;
    struct hl_text identity = {0};
    hl_text_printf(&identity, "%s\xff%s\xff%u", strings[fork->benchmark], strings[fork->mode],
                   fork->threads);
    HL_FOREACH (parameter, profile->parameters)
        hl_text_printf(&identity, "\xff%s\xff%s", strings[parameter->key],
                       strings[parameter->value]);
    return hl_text_take(&identity);
}

struct hl_benchmark *hl_benchmarks_of(const struct hl_experiment *experiment) {
    struct hl_benchmark *benchmarks = NULL;
    struct {
        char *key;
        size_t value;
    } *by_identity = NULL;
    sh_new_arena(by_identity);
    HL_FOREACH (profile, experiment->profiles) {
        HL_AUTO_FREE char *identity = identity_of(profile);
        if (shgeti(by_identity, identity) < 0) {
            shput(by_identity, identity, arrlenu(benchmarks));
            arrput(benchmarks, (struct hl_benchmark){.label = label_of(profile)});
        }
        size_t index = shget(by_identity, identity);
        if (benchmarks)
            arrput(benchmarks[index].forks, profile);
    }
    shfree(by_identity);
    return benchmarks;
}

void hl_benchmarks_free(struct hl_benchmark **benchmarks) {
    HL_FOREACH (benchmark, *benchmarks) {
        free(benchmark->label);
        arrfree(benchmark->forks);
    }
    arrfree(*benchmarks);
}

char *hl_benchmark_full_label(const struct hl_benchmark *benchmark) {
    const struct hl_profile *first = benchmark->forks[0];
    const char *mode = first->strings[first->fork->mode];
    return *mode ? hl_format("%s [%s]", benchmark->label, mode) : hl_strdup(benchmark->label);
}

const char *hl_fork_failure(const struct hl_profile *profile) {
    if (!arrlen(profile->ending))
        return "its recording stops short: hotlens was killed, the disk filled up or the file is "
               "truncated";
    return profile->ending->failure ? profile->strings[profile->ending->failure] : NULL;
}

char *hl_benchmark_loss(const struct hl_benchmark *benchmark) {
    uint32_t measured = 0, planned = 0;
    HL_FOREACH (each, benchmark->forks) {
        const struct hl_fork *fork = (*each)->fork;
        const char *failure = hl_fork_failure(*each);
        if (failure && !fork->has_markers)
            return hl_strdup(failure);
        if (failure)
            return hl_format("%s %u failed: %s", fork->is_warmup ? "warm-up fork" : "fork",
                             fork->number, failure);
        measured += !fork->is_warmup;
        planned = fork->planned_forks;
    }
    return measured < planned
               ? hl_format("only %u of its %u forks were recorded", measured, planned)
               : NULL;
}
