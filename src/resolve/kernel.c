#include "resolve/kernel.h"

#include "base/files.h"

#include <string.h>

enum {
    // The list has no sizes: a longer stretch to the next symbol is a gap.
    MAX_FUNCTION_BYTES = 1 << 18
};

void hl_kernel_deinit(struct hl_kernel *kernel) {
    HL_FOREACH (symbol, kernel->symbols) {
        if (symbol->unit)
            hl_unit_deinit(symbol->unit);
        free(symbol->unit);
    }
    arrfree(kernel->symbols);
    hl_text_deinit(&kernel->text);
}

static int compare_symbols(const void *a, const void *b) {
    return HL_COMPARE(((const struct hl_kernel_symbol *)a)->start,
                      ((const struct hl_kernel_symbol *)b)->start);
}

// "ffffffff81000000 T name\t[module]"
static void load(struct hl_kernel *kernel) {
    kernel->is_loaded = true;
    hl_read_file("/proc/kallsyms", 1 << 28, &kernel->text);
    bool is_sorted = true;
    for (char *rest = kernel->text.chars, *line; (line = strsep(&rest, "\n"));) {
        struct hl_kernel_symbol symbol = {.start = strtoull(line, &line, 16)};
        if (!symbol.start || strlen(line) < sizeof " T x" - 1)
            continue;
        line[3 + strcspn(line + 3, "\t")] = '\0';
        symbol.name = strchr("tTwW", line[1]) ? line + 3 : NULL;
        is_sorted &= !kernel->symbols || arrlast(kernel->symbols).start <= symbol.start;
        arrput(kernel->symbols, symbol);
    }
    if (!is_sorted)
        HL_SORT(kernel->symbols, compare_symbols);
}

struct hl_unit *hl_kernel_unit(struct hl_kernel *kernel, uint64_t address) {
    if (!kernel->is_loaded)
        load(kernel);
    size_t count = arrlenu(kernel->symbols), after = 0;
    for (size_t high = count; after < high;) {
        size_t middle = (after + high) / 2;
        if (kernel->symbols[middle].start <= address)
            after = middle + 1;
        else
            high = middle;
    }
    if (after == 0 || after == count)
        return NULL;
    struct hl_kernel_symbol *symbol = &kernel->symbols[after - 1];
    uint64_t size_bytes = symbol[1].start - symbol->start;
    if (!symbol->name || size_bytes > MAX_FUNCTION_BYTES)
        return NULL;
    if (!symbol->unit) {
        symbol->unit = hl_alloc(1, sizeof *symbol->unit);
        symbol->unit->name = hl_strdup(symbol->name);
        symbol->unit->code =
            (struct hl_code){symbol->start, size_bytes, HL_KIND_KERNEL, .is_named = true};
    }
    return symbol->unit;
}
