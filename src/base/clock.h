// The one clock that stamps samples, code and iterations: CLOCK_MONOTONIC. Signal-safe.
#ifndef HL_BASE_CLOCK_H
#define HL_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define HL_NS_PER_MS UINT64_C(1000000)
#define HL_NS_PER_S UINT64_C(1000000000)

static inline uint64_t hl_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * HL_NS_PER_S + (uint64_t)now.tv_nsec;
}

#endif
