// C++ and Rust symbols as people write them.
#ifndef HL_RESOLVE_ELF_DEMANGLE_H
#define HL_RESOLVE_ELF_DEMANGLE_H

// Both strings belong to the caller.
struct hl_demangled {
    char *name;      // "ns::sort<int>", with any "@plt" or "@got"; a plain symbol is unchanged
    char *signature; // what tells overloads and clones apart: "(int*, int*) [clone .cold]", or ""
};

struct hl_demangled hl_demangle(const char *symbol);

#endif
