// How far the share of an inlined Java method is from its share when it is not inlined.
#include "measure.h"

#include <math.h>
#include <stdio.h>

#define BENCH "hotlens bench " JAR " Inlined -f 2 -wi 4 -w 250ms -i 1 -r 1 -prof perfasm:freq=4000"

static double part_percent(const char *recording, const char *benchmark) {
    return strtod(must_run("hotlens report %s --benchmark '%s$' --format collapsed | awk '{ all += "
                           "$NF } /Inlined.part/ { part += $NF } END { print 100 * part / all }'",
                           recording, benchmark),
                  NULL);
}

int main(void) {
    must_run(BENCH " --out inlined.hlr");
    must_run(BENCH " --out apart.hlr -jvmArgs '-XX:CompileCommand=dontinline,*Inlined::part*'");
    json_t *benchmarks = json_at(report_of("apart.hlr --view flat"), "benchmarks");
    printf("A part's share in %%, on JVM %s\n  %-26s %8s %8s\n",
           text_at(benchmarks, "0.forks.0.environment.jvm"), "", "apart", "inlined");
    double sum = 0, worst = 0;
    FOR_EACH_ITEM (benchmark, benchmarks) {
        const char *name = text_at(benchmark, "name");
        double apart = part_percent("apart.hlr", name), inlined = part_percent("inlined.hlr", name);
        printf("  %-26s %8.1f %8.1f\n", name, apart, inlined);
        sum += fabs(apart - inlined);
        worst = fmax(worst, fabs(apart - inlined));
    }
    printf("  Off by %.1f points on average, and %.1f at worst\n",
           sum / (double)json_array_size(benchmarks), worst);
}
