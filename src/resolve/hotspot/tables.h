// HotSpot describes its own data structures in tables that libjvm exports for debuggers. This reads
// them out of a running JVM.
#ifndef HL_RESOLVE_HOTSPOT_TABLES_H
#define HL_RESOLVE_HOTSPOT_TABLES_H

#include "base/error.h"
#include "base/text.h"
#include "model/raw.h"

// One process's memory.
struct hl_remote {
    struct hl_memory memory;
    uint32_t pid;
};

bool hl_remote_read(const struct hl_remote *remote, uint64_t address, void *bytes,
                    size_t size_bytes);
// A string of up to `size_bytes` - 1, cut if longer.
bool hl_remote_string(const struct hl_remote *remote, uint64_t address, char *text,
                      size_t size_bytes);

struct hl_vm_field {
    uint64_t offset; // or the address of a static field
    uint8_t size_bytes;
    bool is_signed, exists;
};

// The field of the object at `object`, which is 0 for a static field.
bool hl_remote_field(const struct hl_remote *remote, uint64_t object, struct hl_vm_field field,
                     uint64_t *value);
// The same from a copy of the object. 0 if the field does not exist or lies outside the copy.
uint64_t hl_copied_field(const uint8_t *object, size_t size_bytes, struct hl_vm_field field);

struct hl_vm_tables {
    struct {
        char *key; // "CodeBlob::_name"
        struct hl_vm_field value;
    } * fields;
    struct {
        char *key; // a type's name for its size, or a constant's
        uint64_t value;
    } * sizes, *constants;
};

// Gives the address in the process of one of libjvm's exported variables, or 0.
struct hl_exports {
    uint64_t (*address_of)(const void *context, const char *name);
    const void *context;
};

// Deinitialize the tables after an error too.
struct hl_error *hl_vm_tables_init(struct hl_vm_tables *tables, const struct hl_remote *remote,
                                   struct hl_exports exports);
void hl_vm_tables_deinit(struct hl_vm_tables *tables);

#endif
