#include "native/probe.h"

#include "base/clock.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <threads.h>
#include <ucontext.h>
#include <unistd.h>

// The kernel's id for this thread's user and system time as counted by the tick. The precise clock
// would bias the weights: a signal waits for the end of a system call, and its overruns would then
// include the time that the next sample should stand for.
#define THREAD_TICK_CLOCK ((clockid_t)-4)

enum {
    SETTLING_SAMPLES = 6
};

static uint64_t timer_period_ns;
static pthread_key_t thread_exit_key;
static HL_THREAD_LOCAL int thread_timer = -1;
static HL_THREAD_LOCAL pid_t thread_id;
static HL_THREAD_LOCAL uint64_t thread_charged_ns; // the CPU time that samples stand for
static HL_THREAD_LOCAL int64_t thread_owed_ns;

static uint64_t interrupted_address(const ucontext_t *context) {
#if defined(__x86_64__)
    return context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    return context->uc_mcontext.pc;
#else
#error "The timer probe does not know this architecture's signal context."
#endif
}

// The kernel checks these timers once a tick, and counts the periods it passed over. Ticks hit
// threads that share a CPU unevenly, so what they miss is spread over the next few samples.
static uint64_t weight_ns_of(const siginfo_t *info) {
    int64_t ticked_ns = (int64_t)timer_period_ns * (1 + (int64_t)info->si_overrun);
    int64_t weight_ns = ticked_ns + thread_owed_ns / SETTLING_SAMPLES;
    weight_ns = weight_ns > ticked_ns / 8 ? weight_ns : ticked_ns / 8;
    thread_charged_ns += weight_ns;
    thread_owed_ns = (int64_t)(hl_clock_ns(CLOCK_THREAD_CPUTIME_ID) - thread_charged_ns);
    return weight_ns;
}

bool hl_timers_sample(const siginfo_t *info, const void *context) {
    if (info->si_code != SI_TIMER || info->si_value.sival_ptr != &timer_period_ns)
        return false;
    struct hl_channel *channel = hl_probe_channel();
    if (!channel)
        return true;
    uint64_t weight_ns = weight_ns_of(info);
    size_t stack_bytes =
        hl_stacks_are_wanted() ? sizeof(struct hl_wire_stack) + hl_stack_bytes(context) : 0;
    struct hl_wire_sample *sample =
        hl_channel_reserve(channel, sizeof *sample + stack_bytes, hl_now_ns());
    if (!sample) {
        channel->ring->lost_samples++;
        return true;
    }
    sample->address = interrupted_address(context);
    sample->weight_ns = weight_ns;
    sample->tid = thread_id;
    prctl(PR_GET_NAME, sample->thread_name);
    if (stack_bytes)
        hl_stack_copy(context, (struct hl_wire_stack *)(sample + 1));
    hl_channel_commit(sample, stack_bytes ? HL_MESSAGE_STACK : HL_MESSAGE_SAMPLE);
    return true;
}

static void stop_thread(void *unused) {
    (void)unused;
    if (thread_timer >= 0)
        syscall(SYS_timer_delete, thread_timer);
    thread_timer = -1;
    hl_signal_stack_stop_thread();
}

void hl_timers_forget_thread(void) {
    thread_timer = -1;
}

bool hl_timers_init(uint64_t period_ns) {
    timer_period_ns = period_ns;
    return period_ns && pthread_key_create(&thread_exit_key, stop_thread) == 0;
}

// Bare system calls, so that the probe needs no librt on older systems.
void hl_timers_start_thread(void) {
    thread_id = (pid_t)syscall(SYS_gettid);
    thread_charged_ns = hl_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    thread_owed_ns = 0;
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID,
        .sigev_signo = HL_TIMER_SIGNAL,
        .sigev_value.sival_ptr = &timer_period_ns,
        ._sigev_un._tid = thread_id,
    };
    if (syscall(SYS_timer_create, THREAD_TICK_CLOCK, &event, &thread_timer) != 0) {
        thread_timer = -1;
        hl_probe_channel()->ring->lost_messages++;
        return;
    }
    hl_signal_stack_start_thread();
    hl_stacks_start_thread();
    // A first period of random length keeps short threads from being missed as a rule.
    uint64_t first_ns = 1 + (hl_now_ns() * UINT64_C(0x9e3779b97f4a7c15) >> 16) % timer_period_ns;
    struct itimerspec periods = {.it_interval = hl_timespec_of(timer_period_ns),
                                 .it_value = hl_timespec_of(first_ns)};
    syscall(SYS_timer_settime, thread_timer, 0, &periods, NULL);
    pthread_setspecific(thread_exit_key, &thread_timer);
}

struct thread_start {
    void *(*posix_routine)(void *);
    thrd_start_t c11_routine;
    void *argument;
    bool seems_blocked;
};

static struct thread_start *prepare_thread(struct thread_start start) {
    struct thread_start *copy = hl_probe_channel() ? malloc(sizeof *copy) : NULL;
    if (copy) {
        *copy = start;
        copy->seems_blocked = hl_signals_seem_blocked();
    }
    return copy;
}

// Not inlined, so that its callers end in a tail call and leave no frame on the thread's stack.
__attribute__((noinline)) static void enter_thread(struct thread_start *start) {
    hl_signals_start_thread(start->seems_blocked);
    hl_timers_start_thread();
    free(start);
    errno = 0;
}

static void *run_posix_thread(void *prepared) {
    struct thread_start start = *(struct thread_start *)prepared;
    enter_thread(prepared);
    return start.posix_routine(start.argument);
}

static int run_c11_thread(void *prepared) {
    struct thread_start start = *(struct thread_start *)prepared;
    enter_thread(prepared);
    return start.c11_routine(start.argument);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
HL_EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                             void *(*routine)(void *), void *argument) {
    struct thread_start *start =
        prepare_thread((struct thread_start){.posix_routine = routine, .argument = argument});
    int result = HL_NEXT(pthread_create)(thread, attributes, start ? run_posix_thread : routine,
                                         start ? start : argument);
    if (result != 0)
        free(start);
    return result;
}

HL_EXPORT int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument) {
    struct thread_start *start =
        prepare_thread((struct thread_start){.c11_routine = routine, .argument = argument});
    int result =
        HL_NEXT(thrd_create)(thread, start ? run_c11_thread : routine, start ? start : argument);
    if (result != thrd_success)
        free(start);
    return result;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
