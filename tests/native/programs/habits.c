// `habits NAME` does something that a sampler could disturb, works, and exits with 0 if all was
// as it is without one.
#include "work.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <threads.h>
#include <ucontext.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

static volatile sig_atomic_t received[NSIG];

static void count_signal(int number) {
    received[number]++;
}

NOT_INLINED void work(double seconds) {
    work_for(seconds);
}

static void *work_in_thread(void *unused) {
    work(0.2);
    return unused;
}

static void run_thread(const pthread_attr_t *attributes) {
    pthread_t thread;
    EXPECT(pthread_create(&thread, attributes, work_in_thread, NULL) == 0);
    EXPECT(pthread_join(thread, NULL) == 0);
}

static void use_sigprof(void) {
    signal(SIGPROF, count_signal);
    struct itimerval every_20_ms = {{0, 20000}, {0, 20000}};
    setitimer(ITIMER_PROF, &every_20_ms, NULL);
    work(0.2);
    EXPECT(received[SIGPROF] >= 1 && received[SIGPROF] <= 30);
}

static void block_signals(void) {
    sigset_t all, now;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    run_thread(NULL);
    work(0.1);
    sigprocmask(SIG_SETMASK, NULL, &now);
    for (int number = 1; number < 32; number++)
        EXPECT(sigismember(&now, number) || number == SIGKILL || number == SIGSTOP);
    EXPECT(sigtimedwait(&all, NULL, &(struct timespec){0}) < 0);
}

static void reset_signals(void) {
    sighandler_t (*const setters[])(int, sighandler_t) = {signal, sysv_signal, ssignal, sigset};
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    for (size_t i = 0; i < 4; i++) {
        for (int number = 1; number < NSIG; number++)
            setters[i](number, SIG_DFL);
        work(0.05);
    }
}

static void ignore_signals(void) {
    for (int number = 1; number < NSIG; number++)
        sigignore(number);
    work(0.2);
}

static void catch_signals(void) {
    for (int number = 1; number < 32; number++)
        signal(number, count_signal);
    work(0.2);
    for (int number = 1; number < 32; number++)
        if (number != SIGKILL && number != SIGSTOP)
            EXPECT(received[number] == 0 && raise(number) == 0 && received[number] == 1);
}

static void work_in_handler(int number) {
    (void)number;
    work(0.2);
}

static void handle_slowly(void) {
    struct sigaction action = {.sa_handler = work_in_handler}, stored;
    sigfillset(&action.sa_mask);
    sigaction(SIGUSR1, &action, NULL);
    raise(SIGUSR1);
    sigaction(SIGUSR1, NULL, &stored);
    for (int number = 1; number < 32; number++)
        EXPECT(sigismember(&stored.sa_mask, number) || number == SIGKILL || number == SIGSTOP);
}

static void sleep_often(void) {
    for (int i = 0; i < 200; i++) {
        work(0.001);
        EXPECT(i % 2 ? poll(NULL, 0, 1) == 0 : usleep(500) == 0);
    }
}

static void fork_often(void) {
    for (int i = 0; i < 400; i++) {
        pid_t child;
        int status;
        if (i % 4 == 0)
            EXPECT(posix_spawnp(&child, "true", NULL, NULL, (char *[]){"true", 0}, environ) == 0);
        else if ((child = fork()) == 0)
            _exit(i % 4);
        EXPECT(wait(&status) == child && WIFEXITED(status) && WEXITSTATUS(status) == i % 4);
    }
    work(0.2);
}

static void use_small_stack(void) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    EXPECT(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) == 0);
    run_thread(&attributes);
}

static void work_in_coroutine(void) {
    work(0.2);
}

static char *guarded_memory(size_t size_bytes) {
    size_t guard_bytes = 1 << 16;
    char *guard = mmap(NULL, guard_bytes + size_bytes, 0, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(mprotect(guard + guard_bytes, size_bytes, PROT_READ | PROT_WRITE) == 0);
    return guard + guard_bytes;
}

// With no room for a signal's frame, like any stack that is nearly full.
static void *run_coroutine(void *unused) {
    ucontext_t caller, coroutine;
    work(0.001); // the dynamic linker needs a real stack to bind clock_gettime
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = guarded_memory(768), .ss_size = 768};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, work_in_coroutine, 0);
    EXPECT(swapcontext(&caller, &coroutine) == 0);
    return unused;
}

static void fill_stacks(void) {
    pthread_t thread;
    run_coroutine(NULL);
    EXPECT(pthread_create(&thread, NULL, run_coroutine, NULL) == 0);
    EXPECT(pthread_join(thread, NULL) == 0);
}

static void work_with_signal_stack(size_t size_bytes) {
    stack_t stack = {.ss_sp = guarded_memory(size_bytes), .ss_size = size_bytes}, before;
    EXPECT(sigaltstack(NULL, &before) == 0 && before.ss_flags == SS_DISABLE);
    if (sigaltstack(&stack, NULL) != 0)
        EXPECT(errno == ENOMEM);
    else
        EXPECT(sigaltstack(NULL, &before) == 0 && before.ss_sp == stack.ss_sp);
    work(0.2);
    EXPECT(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
    EXPECT(sigaltstack(NULL, &before) == 0 && before.ss_flags == SS_DISABLE);
}

static void use_signal_stack(void) {
    work_with_signal_stack(1 << 16);
}

// The old MINSIGSTKSZ, which the kernel accepts though AVX-512's registers alone overflow it.
static void use_tiny_signal_stack(void) {
    work_with_signal_stack(2048);
}

static void *do_nothing(void *unused) {
    return unused;
}

// Whatever a thread is given must be taken back, or the limit is reached.
static void start_many_threads(void) {
    EXPECT(setrlimit(RLIMIT_DATA, &(struct rlimit){64 << 20, 64 << 20}) == 0);
    for (int i = 0; i < 2000; i++) {
        pthread_t thread;
        EXPECT(pthread_create(&thread, NULL, do_nothing, NULL) == 0);
        EXPECT(pthread_join(thread, NULL) == 0);
    }
    guarded_memory(16 << 20);
    run_thread(NULL);
}

static int work_in_c11_thread(void *unused) {
    (void)unused;
    work(0.2);
    return 7;
}

static void use_c11_thread(void) {
    thrd_t thread;
    int result;
    EXPECT(thrd_create(&thread, work_in_c11_thread, NULL) == thrd_success);
    EXPECT(thrd_join(thread, &result) == thrd_success && result == 7);
}

static void close_all_files(void) {
    for (int fd = 3; fd < 1024; fd++)
        close(fd);
    errno = EDOM;
    work(0.2);
    EXPECT(errno == EDOM);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*indulge)(void);
    } habits[] = {
        {"sigprof", use_sigprof},
        {"block", block_signals},
        {"reset", reset_signals},
        {"ignore", ignore_signals},
        {"catch", catch_signals},
        {"slow-handler", handle_slowly},
        {"sleep", sleep_often},
        {"fork", fork_often},
        {"small-stack", use_small_stack},
        {"full-stack", fill_stacks},
        {"many-threads", start_many_threads},
        {"signal-stack", use_signal_stack},
        {"tiny-signal-stack", use_tiny_signal_stack},
        {"c11-thread", use_c11_thread},
        {"close", close_all_files},
    };
    for (size_t i = 0; argc > 1 && i < sizeof habits / sizeof *habits; i++) {
        if (strcmp(argv[1], habits[i].name) == 0) {
            habits[i].indulge();
            return 0;
        }
    }
    return 2;
}
