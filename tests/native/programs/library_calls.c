// `library_calls libc|clock` spends its time in the C library or in the vDSO.
#include "work.h"

#include <math.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int compare(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void use_libc(void) {
    char *words[2000];
    regex_t pattern;
    regcomp(&pattern, "[1-4]+\\.[0-9]*7", REG_EXTENDED | REG_NOSUB);
    for (int i = 0; i < 2000; i++)
        if (asprintf(&words[i], "%f", pow(1.5, 9 * sin(i))) < 0)
            abort();
    qsort(words, 2000, sizeof *words, compare);
    for (int i = 0; i < 2000; i++) {
        if (regexec(&pattern, words[i], 0, NULL, 0) == 0 && strtod(words[i], NULL) < 0)
            abort();
        free(words[i]);
    }
    regfree(&pattern);
}

NOT_INLINED void read_clock(void) {
    struct timespec now;
    for (int i = 0; i < 100000; i++)
        clock_gettime(CLOCK_MONOTONIC_COARSE, &now); // in the vDSO whatever the clock source
}

int main(int argc, char **argv) {
    int wants_libc = argc > 1 && strcmp(argv[1], "libc") == 0;
    while (thread_seconds() < (wants_libc ? 1.5 : 0.6))
        (wants_libc ? use_libc : read_clock)();
    return 0;
}
