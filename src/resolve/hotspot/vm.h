// A running HotSpot, read from outside: its code cache, its interpreter and its methods' names.
// The JVM keeps running meanwhile, so any answer can be "no".
#ifndef HL_RESOLVE_HOTSPOT_VM_H
#define HL_RESOLVE_HOTSPOT_VM_H

#include "resolve/hotspot/layout.h"
#include "resolve/jit_map.h"

struct hl_code_heap {
    uint64_t low, high, segment_map, segment_bits;
};

struct hl_vm {
    struct hl_remote remote;
    struct hl_vm_layout layout;
    struct hl_code_heap *heaps;
};

struct hl_error *hl_vm_init(struct hl_vm *vm, struct hl_remote remote, struct hl_exports exports);
void hl_vm_deinit(struct hl_vm *vm);

// One allocation in the code cache.
struct hl_blob {
    uint64_t address, code_start, code_end;
    char name[96];
    struct hl_frame_shape frame;
    bool is_method;
    // For a method:
    uint64_t method;
    uint32_t tier, compile_id;
    bool is_osr, is_in_use;
};

bool hl_vm_find_blob(struct hl_vm *vm, uint64_t address, struct hl_blob *blob);
bool hl_vm_read_blob(const struct hl_vm *vm, uint64_t blob_address, struct hl_blob *blob);

// The piece of the interpreter for one bytecode or one kind of entry.
struct hl_codelet {
    uint64_t start, end;
    char name[64];
};

// An array that the caller frees.
struct hl_codelet *hl_vm_codelets(const struct hl_vm *vm);

// The names of the Method at `method`, as the JVM holds them. The caller frees them.
struct hl_vm_method {
    char *class_name, *name, *signature;
};
bool hl_vm_read_method(const struct hl_vm *vm, uint64_t method, struct hl_vm_method *names);
void hl_vm_method_deinit(struct hl_vm_method *names);

#endif
