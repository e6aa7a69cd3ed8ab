#include "resolve/late_sources.h"

#include "base/text.h"
#include "resolve/sources.h"

static void complete(struct hl_profile *profile, struct hl_sources *sources) {
    struct {
        uint64_t key;
        bool value;
    } *known = NULL;
    HL_FOREACH (row, profile->source_lines)
        hmput(known, (uint64_t)row->file << 32 | row->line, true);
    HL_FOREACH (scope, profile->scopes) {
        uint64_t key = (uint64_t)scope->file << 32 | scope->line;
        if (!scope->file || !scope->line || hmgeti(known, key) >= 0)
            continue;
        hmput(known, key, true);
        const char *text =
            hl_sources_line(sources, profile->strings[scope->file], scope->line).line;
        if (!text)
            continue;
        struct hl_source_line row = {scope->file, scope->line, arrlen(profile->strings)};
        arrput(profile->strings, hl_valid_utf8(text));
        arrput(profile->source_lines, row);
    }
    hmfree(known);
}

void hl_add_missing_sources(struct hl_experiment *experiment, char *const *paths) {
    struct hl_sources *sources = hl_sources_create(paths, false);
    HL_FOREACH (profile, experiment->profiles)
        complete(profile, sources);
    hl_sources_destroy(sources);
}
