// One ELF file as libelf sees it: a program, its debug file or a dwz file. It is read with pread
// and never mapped, so a file that is rewritten meanwhile gives no data instead of SIGBUS.
#ifndef HL_RESOLVE_ELF_OBJECT_H
#define HL_RESOLVE_ELF_OBJECT_H

#include "base/error.h"
#include "resolve/elf/range_map.h"

#include <gelf.h>
#include <sys/stat.h>

struct hl_section {
    const char *name;
    Elf_Scn *handle;
    GElf_Shdr header;
};

struct hl_object {
    Elf *handle;
    GElf_Ehdr header;
    char *path;
    char *build_id; // in hex, or ""
    int fd;         // -1 for an image
    struct stat status;
    char *image;
    struct hl_section *sections;      // by index
    struct hl_range *loaded_sections; // to section indexes
    GElf_Phdr *segments;              // PT_LOAD only
};

// Both take their first argument, also on failure.
struct hl_error *hl_object_open(int fd, const char *path, struct hl_object **object);
struct hl_error *hl_object_open_image(char *image, size_t size_bytes, struct hl_object **object);
void hl_object_close(struct hl_object *object);

// Whether the file is still the one that was opened. Ask after reading from it.
bool hl_object_is_intact(struct hl_object *object);
bool hl_object_read(struct hl_object *object, uint64_t offset, void *bytes, size_t size_bytes);

// Each gives NULL if there is no such section. By name or type, only one with contents counts.
const struct hl_section *hl_section_named(const struct hl_object *object, const char *name);
const struct hl_section *hl_section_of_type(const struct hl_object *object, uint32_t type);
const struct hl_section *hl_section_numbered(const struct hl_object *object, size_t index);
const struct hl_section *hl_section_at(const struct hl_object *object, uint64_t address);
// Takes "info" for .debug_info or .zdebug_info.
const struct hl_section *hl_debug_section(const struct hl_object *object, const char *name);
// NULL if the section is NULL, empty or unreadable.
Elf_Data *hl_section_data(struct hl_object *object, const struct hl_section *section);
bool hl_object_has_code_at(const struct hl_object *object, uint64_t address);

// The caller frees it.
char *hl_build_id_text(const void *bytes, ssize_t size_bytes);

#endif
