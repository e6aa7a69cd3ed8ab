// Opening the programs that a test has built, and asking binutils about them. A file is named by
// an absolute path or by its name in the scratch folder.
#ifndef TESTS_RESOLVE_ELF_FIXTURES_H
#define TESTS_RESOLVE_ELF_FIXTURES_H

#include "resolve/elf/elf.h"
#include "support/support.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>

#define AUTO_ELF HL_CLEANUP(close_elf_variable)

static inline void close_elf_variable(struct hl_elf **elf) {
    hl_elf_close(*elf);
}

static inline void write_source(const char *name, const char *text) {
    write_text(scratch_path(name), text);
}

static inline struct hl_elf *open_with_roots(const char *file, const char *debug_roots) {
    const char *path = *file == '/' ? file : scratch_path(file);
    struct hl_elf *elf;
    assert_ok(hl_elf_open(open(path, O_RDONLY | O_CLOEXEC), path, debug_roots, &elf));
    return elf;
}

static inline struct hl_elf *open_elf(const char *file) {
    return open_with_roots(file, "");
}

// `file` may start with options for nm.
static inline struct hl_elf_symbol nm_symbol(const char *file, const char *name) {
    const char *found =
        must_run("nm -P --defined-only %s | awk '$1 == \"%s\" { print $3, $4 }'", file, name);
    check(*found, "%s has no symbol %s", file, name);
    char *size;
    uint64_t start = strtoull(found, &size, 16);
    return (struct hl_elf_symbol){start, strtoull(size, NULL, 16), name};
}

static inline uint64_t nm_address(const char *file, const char *name) {
    return nm_symbol(file, name).start;
}

// The name, "(unnamed)" or "(nothing)".
static inline const char *function_name(struct hl_elf *elf, uint64_t address) {
    struct hl_elf_symbol function;
    if (!hl_elf_function_at(elf, address, &function))
        return "(nothing)";
    return function.name ? function.name : "(unnamed)";
}

static inline const char *symbol_name(struct hl_elf *elf, uint64_t address) {
    struct hl_elf_symbol symbol;
    return hl_elf_symbol_at(elf, address, &symbol) ? symbol.name : "(nothing)";
}

// As "inner file.c:3 < outer file.c:9".
static inline const char *frames_text(struct hl_elf *elf, uint64_t address) {
    const struct hl_elf_frame *frames;
    size_t count = hl_elf_frames_at(elf, address, &frames);
    const char *text = "";
    for (size_t i = 0; i < count; i++)
        text = text_of("%s%s%s %s:%" PRIu32, text, i ? " < " : "",
                       frames[i].name ? frames[i].name : "?",
                       frames[i].file ? hl_base_name(frames[i].file) : "?", frames[i].line);
    return text;
}

static inline void require_x86_64(void) {
    if (strcmp(must_run("uname -m"), "x86_64\n") != 0)
        skip_because("it needs x86-64 code");
}

#endif
