// Opening DWARF, finding an address's unit, and joining its lines and scopes into frames.
#include "resolve/elf/lines.h"
#include "resolve/elf/private.h"
#include "resolve/elf/scopes.h"

#include "base/containers.h"
#include "base/text.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct unit {
    Dwarf_Die entry; // with split DWARF, the skeleton
    bool is_loaded;
    struct hl_lines lines;
    struct hl_scopes scopes;
    Dwarf_Files *files;
    size_t file_count;
    const char **paths; // one for each file, made on first use
};

struct hl_dwarf {
    struct hl_object *object, *dwz_object;
    Dwarf *handle, *dwz_handle;
    Elf_Data *line_section;
    Elf *last_split_file;
    struct unit *units;
    struct hl_range *unit_map;
    struct hl_elf_frame *frames;
};

// libdw reads and decompresses every section it knows, unless it is marked as having no contents.
static void hide_unused_sections(struct hl_object *object) {
    static const char *const unused[] = {"loc",     "loclists", "macro", "macinfo",
                                         "aranges", "pubnames", "types"};
    for (size_t i = 0; i < HL_COUNT_OF(unused); i++) {
        const struct hl_section *section = hl_debug_section(object, unused[i]);
        if (!section)
            continue;
        GElf_Shdr header = section->header;
        header.sh_type = SHT_NOBITS;
        gelf_update_shdr(section->handle, &header);
    }
}

static Dwarf *begin(struct hl_object *object) {
    hide_unused_sections(object);
    Dwarf *handle = dwarf_begin_elf(object->handle, DWARF_C_READ, NULL);
    if (hl_object_is_intact(object))
        return handle;
    dwarf_end(handle);
    return NULL;
}

// False if a dwz file is needed and missing. libdw would then take any file of that name.
static bool attach_dwz_file(struct hl_elf *elf, struct hl_dwarf *dwarf) {
    const char *link;
    const void *id;
    ssize_t id_size_bytes = dwelf_dwarf_gnu_debugaltlink(dwarf->handle, &link, &id);
    if (id_size_bytes <= 0)
        return true;
    HL_AUTO_FREE char *build_id = hl_build_id_text(id, id_size_bytes);
    dwarf->dwz_object = hl_elf_open_dwz_object(elf, dwarf->object, link, build_id);
    dwarf->dwz_handle = dwarf->dwz_object ? begin(dwarf->dwz_object) : NULL;
    if (dwarf->dwz_handle)
        dwarf_setalt(dwarf->handle, dwarf->dwz_handle);
    return dwarf->dwz_handle;
}

// From the units themselves, since .debug_aranges leaves out whatever clang compiled.
static void list_units(struct hl_dwarf *dwarf) {
    Dwarf_CU *unit = NULL;
    Dwarf_Die entry;
    while (dwarf_get_units(dwarf->handle, unit, &unit, NULL, NULL, &entry, NULL) == 0)
        if (entry.addr &&
            hl_add_code_ranges(dwarf->object, &entry, arrlenu(dwarf->units), &dwarf->unit_map))
            arrput(dwarf->units, ((struct unit){.entry = entry}));
    hl_range_map_build(&dwarf->unit_map, NULL, NULL);
}

static struct hl_dwarf *dwarf_of(struct hl_elf *elf) {
    if (elf->dwarf)
        return elf->dwarf;
    struct hl_dwarf *dwarf = elf->dwarf = hl_alloc(1, sizeof *dwarf);
    dwarf->object = hl_debug_section(elf->object, "info") ? elf->object : hl_elf_debug_object(elf);
    dwarf->handle = dwarf->object ? begin(dwarf->object) : NULL;
    if (dwarf->handle && attach_dwz_file(elf, dwarf)) {
        // libdw has decompressed it by now.
        dwarf->line_section =
            hl_section_data(dwarf->object, hl_debug_section(dwarf->object, "line"));
        list_units(dwarf);
    }
    return dwarf;
}

void hl_dwarf_destroy(struct hl_dwarf *dwarf) {
    if (!dwarf)
        return;
    HL_FOREACH (unit, dwarf->units) {
        hl_lines_deinit(&unit->lines);
        hl_scopes_deinit(&unit->scopes);
        free(unit->paths);
    }
    arrfree(dwarf->units);
    arrfree(dwarf->unit_map);
    arrfree(dwarf->frames);
    dwarf_end(dwarf->handle);
    dwarf_end(dwarf->dwz_handle);
    hl_object_close(dwarf->dwz_object);
    free(dwarf);
}

// libdw insists on opening a .dwo file itself, and maps it. A private copy takes the mapping's
// place, so that a rebuild which truncates the file cannot raise SIGBUS later.
static void detach_from_disk(Elf *file) {
    size_t size_bytes;
    char *mapping = elf_rawfile(file, &size_bytes);
    if (!mapping || (uintptr_t)mapping % sysconf(_SC_PAGESIZE) != 0)
        return;
    void *copy = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (copy == MAP_FAILED)
        return;
    memcpy(copy, mapping, size_bytes);
    if (mremap(copy, size_bytes, size_bytes, MREMAP_MAYMOVE | MREMAP_FIXED, mapping) == MAP_FAILED)
        munmap(copy, size_bytes);
}

// The entry whose children are the unit's functions.
static Dwarf_Die full_entry_of(struct hl_dwarf *dwarf, const struct unit *unit) {
    uint8_t type;
    Dwarf_Die split;
    if (dwarf_cu_info(unit->entry.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) != 0 ||
        type != DW_UT_skeleton || !split.addr)
        return unit->entry;
    Elf *file = dwarf_getelf(dwarf_cu_getdwarf(split.cu));
    if (file != dwarf->last_split_file) // all units of a .dwp package share one
        detach_from_disk(file);
    dwarf->last_split_file = file;
    return split;
}

static void load_unit(struct hl_dwarf *dwarf, struct unit *unit) {
    unit->is_loaded = true;
    unit->scopes = (struct hl_scopes){.object = dwarf->object, .unit = full_entry_of(dwarf, unit)};
    Dwarf_Attribute attribute;
    Dwarf_Word offset;
    if (!dwarf->line_section ||
        dwarf_formudata(dwarf_attr(&unit->entry, DW_AT_stmt_list, &attribute), &offset) != 0)
        return;
    hl_lines_init(&unit->lines, dwarf->object, dwarf->line_section, offset);
    if (dwarf_getsrcfiles(&unit->entry, &unit->files, &unit->file_count) != 0)
        unit->file_count = 0;
    unit->paths = hl_alloc(unit->file_count, sizeof *unit->paths);
}

// Drops "." components. ".." stays, since what precedes it may be a symbolic link.
static char *tidy_path(const char *path) {
    struct hl_text tidy = {0};
    HL_AUTO_STRINGS char **components = hl_split(path, "/");
    HL_FOREACH (component, components)
        if (strcmp(*component, ".") != 0)
            hl_text_printf(&tidy, "%s%s", tidy.length || *path == '/' ? "/" : "", *component);
    return hl_text_take(&tidy);
}

static char *resolve_path(const char *folder, const char *name) {
    if (*name == '/' || !folder || !*folder)
        return tidy_path(name);
    // libdw has already put the unit's folder before files that lie in it. That leaves them
    // relative when the folder is, as in reproducible builds.
    if (hl_starts_with(name, folder) && name[strlen(folder)] == '/')
        return tidy_path(name);
    HL_AUTO_FREE char *joined = hl_format("%s/%s", folder, name);
    return tidy_path(joined);
}

static const char *path_of(struct hl_elf *elf, struct unit *unit, uint32_t file) {
    if (file >= unit->file_count)
        return NULL;
    if (!unit->paths[file]) {
        const char *name = dwarf_filesrc(unit->files, file, NULL, NULL);
        // Before DWARF 5 there is no file 0, and libdw has a placeholder for it.
        if (!name || strcmp(name, "???") == 0)
            return NULL;
        Dwarf_Attribute attribute;
        const char *folder = dwarf_formstring(dwarf_attr(&unit->entry, DW_AT_comp_dir, &attribute));
        unit->paths[file] = hl_elf_keep(elf, resolve_path(folder, name));
    }
    return unit->paths[file];
}

size_t hl_elf_frames_at(struct hl_elf *elf, uint64_t address, const struct hl_elf_frame **frames) {
    *frames = NULL;
    struct hl_dwarf *dwarf = dwarf_of(elf);
    const struct hl_range *range = hl_range_at(dwarf->unit_map, address);
    if (!range)
        return 0;
    struct unit *unit = &dwarf->units[range->item];
    if (!unit->is_loaded)
        load_unit(dwarf, unit);
    const struct hl_line *line = hl_line_at(&unit->lines, address);
    const struct hl_scope *scope = hl_scope_at(&unit->scopes, address);
    if (!line && !scope)
        return 0;

    HL_CLEAR(dwarf->frames);
    struct hl_elf_frame innermost = {
        .name = scope ? scope->name : NULL,
        .file = line ? path_of(elf, unit, line->file) : NULL,
        .line = line ? line->number : 0,
    };
    arrput(dwarf->frames, innermost);
    for (; scope && scope->caller_steps; scope -= scope->caller_steps) {
        struct hl_elf_frame caller = {(scope - scope->caller_steps)->name,
                                      path_of(elf, unit, scope->call_file), scope->call_line};
        arrput(dwarf->frames, caller);
    }
    *frames = dwarf->frames;
    return arrlenu(dwarf->frames);
}
