// How much longer a JMH fork takes with each profiler, its report included.
#include "measure.h"

#include <stdio.h>

#define RUN " Inlined.table -f 4 -wi 2 -w 250ms -i 2 -r 250ms"
#define JMH "java -jar " JAR RUN

static double ms_per_fork(const char *command) {
    must_run("rm -rf ./*");
    return elapsed_ms(command) / 4;
}

int main(int argc, char **argv) {
    struct contestant all[] = {
        {"no profiler", .command = JMH},
        {"hotlens", .command = "hotlens bench " JAR RUN},
        {"async",
         .command = JMH " -prof async:libPath=" ASYNC_LIBRARY " | grep -a 'Total samples'"},
        {"perfasm", .command = JMH " -prof perfasm:events=cpu-clock | grep -a 'Hottest Methods'"},
    };
    size_t rounds = rounds_wanted(argc, argv, 12);
    take_turns(all, HL_COUNT_OF(all), rounds, ms_per_fork);
    printf("Time for one fork, from %zu rounds\n", rounds);
    print_mean(all[0].name, all[0].values, NULL, "ms");
    for (size_t i = 1; i < HL_COUNT_OF(all); i++)
        print_mean(text_of("added by %s", all[i].name), all[i].values, all[0].values, "ms");
    print_ratio("added: hotlens / perfasm", all[1].values, all[3].values, all[0].values);
    print_ratio("added: hotlens / async", all[1].values, all[2].values, all[0].values);
    print_ratio("whole fork: hotlens / async", all[1].values, all[2].values, NULL);
}
