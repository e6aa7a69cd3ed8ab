// A library that works in a function called NAME, which is given to the compiler.
#include "work.h"

#ifndef NAME
#define NAME plugin_work
#endif

static NOT_INLINED void NAME(double seconds) {
    work_for(seconds);
}

void run_plugin(double seconds) {
    NAME(seconds);
}
