// A hot loop that calls a function of its own and one of the C library.
#include "work.h"

#include <stdlib.h>

NOT_INLINED long twice(long value) {
    return 2 * value;
}

NOT_INLINED long caller(const char *text) {
    long sum = 0;
    for (int round = 0; round < 1000; round++) {
        sum += twice(strtol(text, NULL, 10));
        for (int i = 0; i < 100; i++)
            __asm__ volatile("" : "+r"(sum));
    }
    return sum;
}

int main(void) {
    while (thread_seconds() < 0.5)
        caller("21");
    return 0;
}
