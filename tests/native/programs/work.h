// Work measured in CPU time, so that no test depends on how fast or how busy the machine is.
#ifndef TESTS_NATIVE_PROGRAMS_WORK_H
#define TESTS_NATIVE_PROGRAMS_WORK_H

#include <stdint.h>
#include <time.h>

#ifdef __clang__
#define NOT_INLINED __attribute__((noinline))
#else
#define NOT_INLINED __attribute__((noipa)) // nor cloned, nor merged with its like
#endif
#define INLINED static inline __attribute__((always_inline))

INLINED double thread_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

// About a millisecond, beside which reading the clock costs nothing.
INLINED void churn(void) {
    uint64_t state = 1;
    for (int i = 0; i < 1000000; i++) {
        state = state * 6364136223846793005U + 1;
        __asm__ volatile("" : "+r"(state));
    }
}

INLINED void work_for(double seconds) {
    for (double end = thread_seconds() + seconds; thread_seconds() < end;)
        churn();
}

#endif
