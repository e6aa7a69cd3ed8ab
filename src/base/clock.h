// The one clock that stamps samples, code and iterations: CLOCK_MONOTONIC. Signal-safe.
#ifndef HL_BASE_CLOCK_H
#define HL_BASE_CLOCK_H

#include <stdint.h>
#include <sys/time.h>
#include <time.h>

#define HL_NS_PER_MS UINT64_C(1000000)
#define HL_NS_PER_S UINT64_C(1000000000)

static inline uint64_t hl_clock_ns(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * HL_NS_PER_S + (uint64_t)now.tv_nsec;
}

static inline uint64_t hl_now_ns(void) {
    return hl_clock_ns(CLOCK_MONOTONIC);
}

static inline uint64_t hl_ns_of(struct timeval time) {
    return time.tv_sec * HL_NS_PER_S + time.tv_usec * UINT64_C(1000);
}

static inline struct timespec hl_timespec_of(uint64_t ns) {
    return (struct timespec){.tv_sec = (time_t)(ns / HL_NS_PER_S),
                             .tv_nsec = (long)(ns % HL_NS_PER_S)};
}

#endif
