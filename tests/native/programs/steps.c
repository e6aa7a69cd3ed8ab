// Takes the steps that its arguments name, in order: `steps first:0.5 flag:done await:go exit:3`.
// Numbers are CPU seconds. A flag is a file NAME.flag that holds a process id.
#include "work.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char **next_step;

NOT_INLINED void first(const char *seconds) {
    work_for(strtod(seconds, NULL));
}

NOT_INLINED void second(const char *seconds) {
    work_for(strtod(seconds, NULL));
}

NOT_INLINED void third(const char *seconds) {
    work_for(strtod(seconds, NULL));
}

static void in_kernel(const char *seconds) {
    static char block[1 << 20];
    int fd = open("/dev/zero", O_RDONLY);
    for (double end = thread_seconds() + strtod(seconds, NULL); thread_seconds() < end;)
        if (read(fd, block, sizeof block) < 0)
            abort();
    close(fd);
}

static void raise_flag(const char *name) {
    char path[100];
    snprintf(path, sizeof path, "%s.flag", name);
    FILE *file = fopen(path, "w");
    if (!file || fprintf(file, "%d\n", getpid()) < 0 || fclose(file) != 0)
        abort();
}

static void await_flag(const char *name) {
    char path[100];
    snprintf(path, sizeof path, "%s.flag", name);
    while (access(path, F_OK) != 0)
        usleep(10000);
}

static char *take_step(char *step);

static void *run_thread(void *steps) {
    while (steps)
        steps = take_step(steps);
    return NULL;
}

static pthread_t threads[16];
static int thread_count;

// `thread:name:worker,first:0.2` takes the steps after the colon in a new thread.
static void start_thread(const char *steps) {
    if (pthread_create(&threads[thread_count++], NULL, run_thread, (void *)steps) != 0)
        abort();
}

static void start_child(const char *steps) {
    if (fork() == 0) {
        alarm(100);
        run_thread((void *)steps);
        _exit(0);
    }
}

static void join(const char *unused) {
    (void)unused;
    while (thread_count)
        pthread_join(threads[--thread_count], NULL);
    while (wait(NULL) > 0)
        continue;
}

static void set_name(const char *name) {
    pthread_setname_np(pthread_self(), name);
}

static void execute_rest(const char *program) {
    next_step[-1] = (char *)program;
    execv(program, next_step - 1);
    abort();
}

static void end_thread(const char *unused) {
    (void)unused;
    pthread_exit(NULL);
}

static void die(const char *number) {
    raise((int)strtol(number, NULL, 10));
}

static void leave(const char *status) {
    exit((int)strtol(status, NULL, 10));
}

static const struct {
    const char *name;
    void (*take)(const char *value);
} kinds[] = {
    {"first", first},         {"second", second},     {"third", third},
    {"kernel", in_kernel},    {"flag", raise_flag},   {"await", await_flag},
    {"thread", start_thread}, {"child", start_child}, {"join", join},
    {"name", set_name},       {"exec", execute_rest}, {"end-thread", end_thread},
    {"raise", die},           {"exit", leave},
};

// Returns what follows the step's comma, if anything.
static char *take_step(char *step) {
    const char *name = strsep(&step, ":");
    int takes_rest = strcmp(name, "thread") == 0 || strcmp(name, "child") == 0;
    const char *value = strsep(&step, takes_rest ? "" : ",");
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        if (strcmp(name, kinds[i].name) == 0) {
            kinds[i].take(value);
            return step;
        }
    }
    abort();
}

int main(int argc, char **argv) {
    (void)argc;
    alarm(100); // so that a failed test leaves nothing for long
    for (next_step = argv + 1; *next_step;)
        take_step(*next_step++);
    return 0;
}
