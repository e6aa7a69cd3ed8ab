#include "resolve/hotspot/vm.h"

#include <string.h>

enum {
    MAX_HEAPS = 16,
    MAX_CODELETS = 4096,
    FREE_SEGMENT = 0xff,
    CODE_ALIGNMENT = 32,
};

struct hl_error *hl_vm_init(struct hl_vm *vm, struct hl_remote remote, struct hl_exports exports) {
    *vm = (struct hl_vm){.remote = remote};
    struct hl_vm_tables tables;
    struct hl_error *error = hl_vm_tables_init(&tables, &vm->remote, exports);
    if (!error)
        error = hl_vm_layout_init(&vm->layout, &tables);
    hl_vm_tables_deinit(&tables);
    return error;
}

void hl_vm_deinit(struct hl_vm *vm) {
    arrfree(vm->heaps);
}

#define READ(object, field, value) hl_remote_field(&vm->remote, object, vm->layout.field, value)

static bool read_pointer(const struct hl_vm *vm, uint64_t address, uint64_t *value) {
    return hl_remote_read(&vm->remote, address, value, sizeof *value);
}

static void read_heaps(struct hl_vm *vm) {
    uint64_t array, count, elements;
    if (!READ(0, heaps, &array) || !READ(array, array_length, &count) ||
        !READ(array, array_data, &elements))
        return;
    for (uint64_t i = arrlenu(vm->heaps); i < count && i < MAX_HEAPS; i++) {
        uint64_t address;
        struct hl_code_heap heap;
        if (!read_pointer(vm, elements + 8 * i, &address) ||
            !READ(address + vm->layout.heap_memory.offset, space_low, &heap.low) ||
            !READ(address + vm->layout.heap_memory.offset, space_high, &heap.high) ||
            !READ(address + vm->layout.heap_segment_map.offset, space_low, &heap.segment_map) ||
            !READ(address, heap_segment_bits, &heap.segment_bits) || !heap.segment_map ||
            heap.segment_bits > 20)
            return;
        arrput(vm->heaps, heap);
    }
}

static const struct hl_code_heap *heap_holding(const struct hl_vm *vm, uint64_t address) {
    HL_FOREACH (heap, vm->heaps)
        if (address >= heap->low && address < heap->high)
            return heap;
    return NULL;
}

// A heap has a byte for each segment that says how far back to go towards its block's first.
bool hl_vm_find_blob(struct hl_vm *vm, uint64_t address, struct hl_blob *blob) {
    if (!heap_holding(vm, address))
        read_heaps(vm);
    const struct hl_code_heap *heap = heap_holding(vm, address);
    if (!heap)
        return false;
    uint64_t segment = (address - heap->low) >> heap->segment_bits;
    for (uint8_t back;; segment -= back) {
        if (!hl_remote_read(&vm->remote, heap->segment_map + segment, &back, 1) ||
            back == FREE_SEGMENT || back > segment)
            return false;
        if (back == 0)
            break;
    }
    uint64_t block = heap->low + (segment << heap->segment_bits);
    return hl_vm_read_blob(vm, block + vm->layout.block_bytes, blob) &&
           address >= blob->code_start && address < blob->code_end;
}

bool hl_vm_read_blob(const struct hl_vm *vm, uint64_t blob_address, struct hl_blob *blob) {
    const struct hl_vm_layout *layout = &vm->layout;
    uint8_t block[1024];
    size_t size_bytes = layout->nmethod_bytes;
    if (layout->block_bytes + size_bytes > sizeof block ||
        !hl_remote_read(&vm->remote, blob_address - layout->block_bytes, block,
                        layout->block_bytes + size_bytes) ||
        !hl_copied_field(block, layout->block_bytes, layout->block_is_used))
        return false;
#define FIELD(field) hl_copied_field(block + layout->block_bytes, size_bytes, layout->field)
    *blob = (struct hl_blob){.address = blob_address};
    bool has_addresses = layout->blob_code_begin.exists;
    blob->code_start =
        has_addresses ? FIELD(blob_code_begin) : blob_address + FIELD(blob_code_offset);
    blob->code_end = has_addresses ? FIELD(blob_code_end) : blob_address + FIELD(blob_data_offset);
    if (!hl_remote_string(&vm->remote, FIELD(blob_name), blob->name, sizeof blob->name))
        return false;
    blob->is_method = hl_ends_with(blob->name, "nmethod");
    if ((int32_t)FIELD(blob_frame_words) > 0) {
        blob->frame.size_bytes = 8 * FIELD(blob_frame_words);
        blob->frame.complete_offset = HL_MAX(0, (int32_t)FIELD(blob_frame_complete));
    }
    if (blob->is_method) {
        blob->frame.original_ip_offset = FIELD(nmethod_original_ip);
        blob->method = FIELD(nmethod_method);
        blob->tier = FIELD(nmethod_tier);
        blob->compile_id = FIELD(nmethod_compile_id);
        blob->is_osr = (int32_t)FIELD(nmethod_entry_bytecode) >= 0;
        blob->is_in_use = (int8_t)FIELD(nmethod_state) <= 0;
    }
    return blob->code_start < blob->code_end;
}

struct hl_codelet *hl_vm_codelets(const struct hl_vm *vm) {
    struct hl_codelet *codelets = NULL;
    uint64_t queue, first, used_bytes, size_bytes, name;
    if (!READ(0, interpreter_code, &queue) || !READ(queue, queue_buffer, &first) ||
        !READ(queue, queue_end, &used_bytes))
        return NULL;
    for (uint64_t header = first; header < first + used_bytes && arrlen(codelets) < MAX_CODELETS;
         header += size_bytes) {
        struct hl_codelet codelet;
        if (!READ(header, codelet_size, &size_bytes) || !READ(header, codelet_name, &name) ||
            !hl_remote_string(&vm->remote, name, codelet.name, sizeof codelet.name))
            break;
        codelet.start = (header + vm->layout.codelet_bytes + CODE_ALIGNMENT - 1) / CODE_ALIGNMENT *
                        CODE_ALIGNMENT;
        codelet.end = header + size_bytes;
        arrput(codelets, codelet);
    }
    return codelets;
}

static char *read_symbol(const struct hl_vm *vm, uint64_t symbol) {
    uint64_t length;
    if (!READ(symbol, symbol_length, &length) || length > UINT16_MAX)
        return NULL;
    char *text = hl_alloc(length + 1, 1);
    if (hl_remote_read(&vm->remote, symbol + vm->layout.symbol_body.offset, text, length))
        return text;
    free(text);
    return NULL;
}

static char *read_pool_symbol(const struct hl_vm *vm, uint64_t pool, uint64_t index) {
    uint64_t symbol;
    return read_pointer(vm, pool + vm->layout.pool_bytes + 8 * index, &symbol)
               ? read_symbol(vm, symbol)
               : NULL;
}

bool hl_vm_read_method(const struct hl_vm *vm, uint64_t method, struct hl_vm_method *names) {
    uint64_t constant_part, pool, name, signature, holder, holder_name;
    *names = (struct hl_vm_method){0};
    if (!READ(method, method_constant_part, &constant_part) ||
        !READ(constant_part, constants, &pool) || !READ(constant_part, name_index, &name) ||
        !READ(constant_part, signature_index, &signature) || !READ(pool, pool_holder, &holder) ||
        !READ(holder, class_name, &holder_name))
        return false;
    names->class_name = read_symbol(vm, holder_name);
    names->name = read_pool_symbol(vm, pool, name);
    names->signature = read_pool_symbol(vm, pool, signature);
    if (names->class_name && names->name && names->signature && names->signature[0] == '(')
        return true;
    hl_vm_method_deinit(names);
    return false;
}

void hl_vm_method_deinit(struct hl_vm_method *names) {
    free(names->class_name);
    free(names->name);
    free(names->signature);
    *names = (struct hl_vm_method){0};
}
