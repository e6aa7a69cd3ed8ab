// `generator early|late` runs x86-64 code of its own making, and names it in /tmp/perf-PID.map
// before or after. Prints that path.
#include "work.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// mov $1000000,%ecx; 1: dec %ecx; jne 1b; ret
static const unsigned char count_down[] = {0xb9, 0x40, 0x42, 0x0f, 0, 0xff, 0xc9, 0x75, 0xfc, 0xc3};

static void write_map(const void *code) {
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *file = fopen(path, "w");
    if (!file)
        abort();
    fprintf(file, "%lx %zx Script: count down\n", (unsigned long)code, sizeof count_down);
    fclose(file);
    fputs(path, stdout);
}

int main(int argc, char **argv) {
    int is_early = argc > 1 && strcmp(argv[1], "early") == 0;
    void *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (code == MAP_FAILED)
        return 1;
    memcpy(code, count_down, sizeof count_down);
    mprotect(code, 4096, PROT_READ | PROT_EXEC);
    if (is_early)
        write_map(code);
    while (thread_seconds() < 0.4)
        ((void (*)(void))code)();
    if (!is_early)
        write_map(code);
    return 0;
}
