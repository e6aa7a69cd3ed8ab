// Spends 60, 30 and 10 % of the given CPU seconds in three functions.
#include "work.h"

#include <stdlib.h>

NOT_INLINED void sixty(double seconds) {
    work_for(0.6 * seconds);
}

NOT_INLINED void thirty(double seconds) {
    work_for(0.3 * seconds);
}

NOT_INLINED void ten(double seconds) {
    work_for(0.1 * seconds);
}

// Few, long turns: a sampler is then off by one sample for each turn, and not by chance.
int main(int argc, char **argv) {
    double seconds = argc > 1 ? strtod(argv[1], NULL) : 1;
    for (int turn = 0; turn < 2; turn++) {
        sixty(seconds / 2);
        thirty(seconds / 2);
        ten(seconds / 2);
    }
    return 0;
}
