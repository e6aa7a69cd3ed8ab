// The words after `hotlens bench`, sorted into hotlens's own and those that pass on to JMH.
#ifndef HL_RUN_JMH_ARGUMENTS_H
#define HL_RUN_JMH_ARGUMENTS_H

#include "base/text.h"
#include "base/words.h"

#define HL_PLUGIN_CLASS "hotlens.Asm"

// The plain strings point into the words.
struct hl_jmh_arguments {
    const char *target;
    const char *recording, *java, *sampler;
    char **source_paths, **for_java;
    bool wants_help;

    char **for_jmh; // without hotlens's profiler
    struct hl_text asm_options;
    const char *output_file; // JMH's -o
    bool only_lists, lists_profilers;
};

// `arguments` needs its deinit even after an error.
struct hl_error *hl_jmh_arguments_parse(char *const *words, size_t count,
                                        struct hl_jmh_arguments *arguments);
void hl_jmh_arguments_deinit(struct hl_jmh_arguments *arguments);

#endif
