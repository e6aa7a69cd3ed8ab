#include "resolve/hotspot/layout.h"

struct wanted_field {
    size_t offset;
    const char *name, *other_name; // the second is what other JDKs call it
    bool is_optional;
};

#define FIELD(member, ...)                                                                         \
    { offsetof(struct hl_vm_layout, member), .name = __VA_ARGS__ }

static const struct wanted_field wanted_fields[] = {
    FIELD(heaps, "CodeCache::_heaps"),
    FIELD(array_length, "GrowableArrayBase::_len", "GenericGrowableArray::_len"),
    FIELD(array_data, "GrowableArray<int>::_data"),
    FIELD(heap_memory, "CodeHeap::_memory"),
    FIELD(heap_segment_map, "CodeHeap::_segmap"),
    FIELD(heap_segment_bits, "CodeHeap::_log2_segment_size"),
    FIELD(space_low, "VirtualSpace::_low_boundary"),
    FIELD(space_high, "VirtualSpace::_high_boundary"),
    FIELD(block_is_used, "HeapBlock::Header::_used"),
    FIELD(blob_name, "CodeBlob::_name"),
    FIELD(blob_frame_words, "CodeBlob::_frame_size"),
    FIELD(blob_frame_complete, "CodeBlob::_frame_complete_offset"),
    FIELD(nmethod_original_ip, "nmethod::_orig_pc_offset"),
    FIELD(blob_code_begin, "CodeBlob::_code_begin", .is_optional = true),
    FIELD(blob_code_end, "CodeBlob::_code_end", .is_optional = true),
    FIELD(blob_code_offset, "CodeBlob::_code_offset", .is_optional = true),
    FIELD(blob_data_offset, "CodeBlob::_data_offset"),
    FIELD(nmethod_method, "nmethod::_method", "CompiledMethod::_method"),
    FIELD(nmethod_tier, "nmethod::_comp_level"),
    FIELD(nmethod_compile_id, "nmethod::_compile_id"),
    FIELD(nmethod_entry_bytecode, "nmethod::_entry_bci"),
    FIELD(nmethod_state, "nmethod::_state"),
    FIELD(interpreter_code, "AbstractInterpreter::_code"),
    FIELD(queue_buffer, "StubQueue::_stub_buffer"),
    FIELD(queue_end, "StubQueue::_queue_end"),
    FIELD(codelet_size, "InterpreterCodelet::_size"),
    FIELD(codelet_name, "InterpreterCodelet::_description"),
    FIELD(method_constant_part, "Method::_constMethod"),
    FIELD(constants, "ConstMethod::_constants"),
    FIELD(name_index, "ConstMethod::_name_index"),
    FIELD(signature_index, "ConstMethod::_signature_index"),
    FIELD(pool_holder, "ConstantPool::_pool_holder"),
    FIELD(class_name, "Klass::_name"),
    FIELD(symbol_length, "Symbol::_length"),
    FIELD(symbol_body, "Symbol::_body", "Symbol::_body[0]"),
};

static const struct {
    size_t offset;
    const char *type;
} wanted_sizes[] = {
    {offsetof(struct hl_vm_layout, block_bytes), "HeapBlock"},
    {offsetof(struct hl_vm_layout, nmethod_bytes), "nmethod"},
    {offsetof(struct hl_vm_layout, codelet_bytes), "InterpreterCodelet"},
    {offsetof(struct hl_vm_layout, pool_bytes), "ConstantPool"},
};

static struct hl_error *unknown_layout(const char *missing) {
    return hl_fail("its layout is unknown to hotlens, which finds no %s (JDK 17 to 25 are known)",
                   missing);
}

struct hl_error *hl_vm_layout_init(struct hl_vm_layout *layout, struct hl_vm_tables *tables) {
    for (size_t i = 0; i < HL_COUNT_OF(wanted_fields); i++) {
        const struct wanted_field *wanted = &wanted_fields[i];
        struct hl_vm_field field = shget(tables->fields, wanted->name);
        if (!field.exists && wanted->other_name)
            field = shget(tables->fields, wanted->other_name);
        if (!field.exists && !wanted->is_optional)
            return unknown_layout(wanted->name);
        *(struct hl_vm_field *)((char *)layout + wanted->offset) = field;
    }
    for (size_t i = 0; i < HL_COUNT_OF(wanted_sizes); i++) {
        uint64_t size_bytes = shget(tables->sizes, wanted_sizes[i].type);
        if (!size_bytes)
            return unknown_layout(wanted_sizes[i].type);
        *(uint64_t *)((char *)layout + wanted_sizes[i].offset) = size_bytes;
    }
    return layout->blob_code_begin.exists || layout->blob_code_offset.exists
               ? NULL
               : unknown_layout("start of a CodeBlob's code");
}
