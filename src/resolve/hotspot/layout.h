// The fields of HotSpot's structures that hotlens reads. Every difference between JDKs is here.
#ifndef HL_RESOLVE_HOTSPOT_LAYOUT_H
#define HL_RESOLVE_HOTSPOT_LAYOUT_H

#include "resolve/hotspot/tables.h"

struct hl_vm_layout {
    struct hl_vm_field heaps, array_length, array_data;
    struct hl_vm_field heap_memory, heap_segment_map, heap_segment_bits, space_low, space_high;
    struct hl_vm_field block_is_used;
    uint64_t block_bytes;

    struct hl_vm_field blob_name, blob_frame_words, blob_frame_complete, nmethod_original_ip;
    struct hl_vm_field blob_code_begin, blob_code_end;     // addresses, up to JDK 22
    struct hl_vm_field blob_code_offset, blob_data_offset; // offsets from the blob, since
    struct hl_vm_field nmethod_method, nmethod_tier, nmethod_compile_id, nmethod_entry_bytecode,
        nmethod_state;
    uint64_t nmethod_bytes;

    struct hl_vm_field interpreter_code, queue_buffer, queue_end, codelet_size, codelet_name;
    uint64_t codelet_bytes;

    struct hl_vm_field method_constant_part, constants, name_index, signature_index;
    struct hl_vm_field pool_holder, class_name, symbol_length, symbol_body;
    uint64_t pool_bytes;
};

// The error names the first thing that this JDK lacks.
struct hl_error *hl_vm_layout_init(struct hl_vm_layout *layout, struct hl_vm_tables *tables);

#endif
