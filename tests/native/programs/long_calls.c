// Takes turns at system calls that outlast a tick and at arithmetic. Prints the arithmetic's share.
#include "work.h"

#include <stdio.h>
#include <sys/random.h>

NOT_INLINED void compute(void) {
    churn();
    churn();
}

int main(void) {
    static char bytes[2 << 20];
    double computing = 0;
    for (unsigned turn = 0; thread_seconds() < 4; turn++) {
        if (getrandom(bytes, sizeof bytes / 2 + turn * 7919 % (sizeof bytes / 2), 0) < 0)
            return 1;
        double start = thread_seconds();
        compute();
        computing += thread_seconds() - start;
    }
    printf("%f\n", computing / thread_seconds());
    return 0;
}
