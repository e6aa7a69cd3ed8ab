// Names for the running kernel's code, from /proc/kallsyms. Its bytes are not available.
#ifndef HL_RESOLVE_KERNEL_H
#define HL_RESOLVE_KERNEL_H

#include "base/text.h"
#include "resolve/unit.h"

struct hl_kernel_symbol {
    uint64_t start;
    const char *name; // NULL for a symbol that is not code
    struct hl_unit *unit;
};

// Zero-initialize it. The symbols load on first use.
struct hl_kernel {
    bool is_loaded;
    struct hl_text text;
    struct hl_kernel_symbol *symbols;
};

void hl_kernel_deinit(struct hl_kernel *kernel);
// NULL if the address has no symbol, or the kernel hides them.
struct hl_unit *hl_kernel_unit(struct hl_kernel *kernel, uint64_t address);

#endif
