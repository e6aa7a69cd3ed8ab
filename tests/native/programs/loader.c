// `loader SECONDS LIBRARY...` loads, runs and unloads each plugin, and prints where it was.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    for (int i = 2; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        void (*run_plugin)(double) = library ? (void (*)(double))dlsym(library, "run_plugin") : 0;
        if (!run_plugin)
            return 1;
        printf("%p\n", (void *)run_plugin);
        run_plugin(strtod(argv[1], NULL));
        dlclose(library);
    }
    return 0;
}
