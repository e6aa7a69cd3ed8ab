#include "resolve/hotspot/tables.h"

#include <string.h>

enum {
    PAGE_BYTES = 4096,
    MAX_ENTRIES = 20000,
    MAX_ENTRY_BYTES = 128,
    NAME_BYTES = 160,
};

bool hl_remote_read(const struct hl_remote *remote, uint64_t address, void *bytes,
                    size_t size_bytes) {
    return remote->memory.read(remote->memory.context, remote->pid, address, bytes, size_bytes);
}

bool hl_remote_string(const struct hl_remote *remote, uint64_t address, char *text,
                      size_t size_bytes) {
    // The page after the string's last may not exist.
    size_t first = HL_MIN(size_bytes - 1, PAGE_BYTES - address % PAGE_BYTES);
    text[size_bytes - 1] = '\0';
    return hl_remote_read(remote, address, text, first) &&
           (first == size_bytes - 1 || memchr(text, 0, first) ||
            hl_remote_read(remote, address + first, text + first, size_bytes - 1 - first));
}

uint64_t hl_copied_field(const uint8_t *object, size_t size_bytes, struct hl_vm_field field) {
    uint64_t value = 0;
    if (!field.exists || field.offset > size_bytes || field.size_bytes > size_bytes - field.offset)
        return 0;
    memcpy(&value, object + field.offset, field.size_bytes);
    uint64_t sign = UINT64_C(1) << (8 * field.size_bytes - 1);
    return field.is_signed ? (value ^ sign) - sign : value;
}

bool hl_remote_field(const struct hl_remote *remote, uint64_t object, struct hl_vm_field field,
                     uint64_t *value) {
    uint8_t bytes[8];
    if (!field.exists || !hl_remote_read(remote, object + field.offset, bytes, field.size_bytes))
        return false;
    field.offset = 0;
    *value = hl_copied_field(bytes, sizeof bytes, field);
    return true;
}

// The tables hold thousands of short strings, so they are read through a cache of pages.
struct page_cache {
    const struct hl_remote *remote;
    struct {
        uint64_t key;
        uint8_t *value;
    } * pages;
};

static bool read_cached(void *context, uint32_t pid, uint64_t address, void *bytes,
                        size_t size_bytes) {
    (void)pid;
    struct page_cache *cache = context;
    for (size_t done = 0; done < size_bytes;) {
        uint64_t offset = (address + done) % PAGE_BYTES, start = address + done - offset;
        uint8_t *page = hmget(cache->pages, start);
        if (!page) {
            uint8_t fresh[PAGE_BYTES];
            if (!hl_remote_read(cache->remote, start, fresh, sizeof fresh))
                return false;
            page = hl_copy(fresh, sizeof fresh);
            hmput(cache->pages, start, page);
        }
        size_t length = HL_MIN(size_bytes - done, PAGE_BYTES - offset);
        memcpy((char *)bytes + done, page + offset, length);
        done += length;
    }
    return true;
}

// One exported table: gHotSpotVM<Name>s, whose entries' layout is exported too.
struct table {
    const struct hl_remote *remote;
    struct hl_exports exports;
    const char *name;
    uint64_t next, stride, count;
    bool failed;
    uint8_t entry[MAX_ENTRY_BYTES];
};

static uint64_t exported(struct table *table, const char *suffix) {
    HL_AUTO_FREE char *name = hl_format("gHotSpotVM%s%s", table->name, suffix);
    uint64_t address = table->exports.address_of(table->exports.context, name), value = 0;
    table->failed |= !address || !hl_remote_read(table->remote, address, &value, sizeof value);
    return value;
}

static struct table open_table(const struct hl_remote *remote, struct hl_exports exports,
                               const char *name) {
    struct table table = {.remote = remote, .exports = exports, .name = name};
    table.next = exported(&table, "s");
    table.stride = exported(&table, "EntryArrayStride");
    return table;
}

static uint64_t entry_value(const struct table *table, uint64_t offset, uint8_t size_bytes) {
    return hl_copied_field(table->entry, table->stride,
                           (struct hl_vm_field){offset, size_bytes, size_bytes == 4, true});
}

static void entry_string(struct table *table, uint64_t offset, char text[NAME_BYTES]) {
    uint64_t address = entry_value(table, offset, 8);
    memset(text, 0, NAME_BYTES);
    table->failed |= address && !hl_remote_string(table->remote, address, text, NAME_BYTES);
}

// A table ends with an entry that has no name.
static bool next_entry(struct table *table, uint64_t name_offset, char name[NAME_BYTES]) {
    table->failed |= table->stride > MAX_ENTRY_BYTES || table->count++ > MAX_ENTRIES;
    if (table->failed || !hl_remote_read(table->remote, table->next, table->entry, table->stride)) {
        table->failed = true;
        return false;
    }
    table->next += table->stride;
    entry_string(table, name_offset, name);
    return !table->failed && name[0];
}

static bool read_numbers(struct table table, const char *name_suffix, const char *value_suffix,
                         uint8_t value_bytes, __typeof__(((struct hl_vm_tables *)0)->sizes) *into) {
    uint64_t name_at = exported(&table, name_suffix), value_at = exported(&table, value_suffix);
    for (char name[NAME_BYTES]; next_entry(&table, name_at, name);)
        shput(*into, name, entry_value(&table, value_at, value_bytes));
    return !table.failed;
}

static struct hl_vm_field field_of_type(struct hl_vm_tables *tables, const char *type) {
    if (hl_starts_with(type, "volatile "))
        type += strlen("volatile ");
    uint64_t size_bytes = strchr(type, '*')       ? 8
                          : strstr(type, "char")  ? 1
                          : strstr(type, "int16") ? 2
                                                  : shget(tables->sizes, type);
    bool is_signed = !strchr(type, '*') && (hl_starts_with(type, "int") ||
                                            hl_starts_with(type, "signed") || type[0] == 'j');
    // A field that is a whole object is only ever used for its offset.
    return (struct hl_vm_field){0, size_bytes >= 1 && size_bytes <= 8 ? size_bytes : 8, is_signed,
                                true};
}

static bool read_fields(struct table table, struct hl_vm_tables *tables) {
    uint64_t holder_at = exported(&table, "EntryTypeNameOffset");
    uint64_t name_at = exported(&table, "EntryFieldNameOffset");
    uint64_t type_at = exported(&table, "EntryTypeStringOffset");
    uint64_t is_static_at = exported(&table, "EntryIsStaticOffset");
    uint64_t offset_at = exported(&table, "EntryOffsetOffset");
    uint64_t address_at = exported(&table, "EntryAddressOffset");
    char holder[NAME_BYTES], name[NAME_BYTES], type[NAME_BYTES];
    while (next_entry(&table, holder_at, holder)) {
        entry_string(&table, name_at, name);
        entry_string(&table, type_at, type);
        if (table.failed)
            break;
        struct hl_vm_field field = field_of_type(tables, type);
        bool is_static = entry_value(&table, is_static_at, 4);
        field.offset = entry_value(&table, is_static ? address_at : offset_at, 8);
        HL_AUTO_FREE char *key = hl_format("%s::%s", holder, name);
        shput(tables->fields, key, field);
    }
    return !table.failed;
}

struct hl_error *hl_vm_tables_init(struct hl_vm_tables *tables, const struct hl_remote *remote,
                                   struct hl_exports exports) {
    *tables = (struct hl_vm_tables){0};
    sh_new_arena(tables->fields);
    sh_new_arena(tables->sizes);
    sh_new_arena(tables->constants);
    if (!exports.address_of(exports.context, "gHotSpotVMStructs"))
        return hl_fail("its libjvm does not export HotSpot's tables");
    struct page_cache cache = {.remote = remote};
    struct hl_remote cached = {{read_cached, &cache}, remote->pid};
    bool is_read = read_numbers(open_table(&cached, exports, "Type"), "EntryTypeNameOffset",
                                "EntrySizeOffset", 8, &tables->sizes) &&
                   read_numbers(open_table(&cached, exports, "IntConstant"), "EntryNameOffset",
                                "EntryValueOffset", 4, &tables->constants) &&
                   read_fields(open_table(&cached, exports, "Struct"), tables);
    for (ptrdiff_t i = 0; i < hmlen(cache.pages); i++)
        free(cache.pages[i].value);
    hmfree(cache.pages);
    return is_read ? NULL
                   : hl_fail("its memory cannot be read: it has ended, or "
                             "kernel.yama.ptrace_scope or a container forbids it");
}

void hl_vm_tables_deinit(struct hl_vm_tables *tables) {
    shfree(tables->fields);
    shfree(tables->sizes);
    shfree(tables->constants);
}
