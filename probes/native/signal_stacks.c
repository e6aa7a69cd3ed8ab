// Gives the timer's signal a stack to run on. Its frame takes kilobytes, which a coroutine's stack
// or a nearly full one does not have. The program is shown only the signal stack it set itself.
#include "native/probe.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef AT_MINSIGSTKSZ
#define AT_MINSIGSTKSZ 51
#endif

enum {
    // Generous, since the program's own SA_ONSTACK handlers may run on it. Few pages are touched.
    STACK_BYTES = 256 << 10,
    GUARD_BYTES = 64 << 10,
    HANDLER_BYTES = 1024,
    USUAL_FRAME_BYTES = 4096, // for kernels that do not tell
};

static HL_THREAD_LOCAL stack_t own_stack;
// What the program last set, while `own_stack` stands in for it.
static HL_THREAD_LOCAL stack_t program_stack;

static int set_stack(const stack_t *stack, stack_t *before) {
    return (int)syscall(SYS_sigaltstack, stack, before);
}

// The kernel accepts a stack too small for today's registers, and kills at the first signal on it.
static bool is_usable(const stack_t *stack) {
    size_t frame_bytes = getauxval(AT_MINSIGSTKSZ);
    return !(stack->ss_flags & SS_DISABLE) &&
           stack->ss_size >= (frame_bytes ? frame_bytes : USUAL_FRAME_BYTES) + HANDLER_BYTES;
}

static void stand_in_if_needed(void) {
    int saved_errno = errno;
    stack_t current;
    if (set_stack(NULL, &current) == 0 && !is_usable(&current) && set_stack(&own_stack, NULL) == 0)
        program_stack = current;
    errno = saved_errno;
}

void hl_signal_stack_start_thread(void) {
    if (own_stack.ss_sp)
        return; // a forked child has its parent's
    char *guard = mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (guard == MAP_FAILED)
        return;
    if (mprotect(guard + GUARD_BYTES, STACK_BYTES, PROT_READ | PROT_WRITE) != 0) {
        munmap(guard, GUARD_BYTES + STACK_BYTES);
        return;
    }
    own_stack = (stack_t){.ss_sp = guard + GUARD_BYTES, .ss_size = STACK_BYTES};
    stand_in_if_needed();
}

void hl_signal_stack_stop_thread(void) {
    stack_t current;
    if (!own_stack.ss_sp || set_stack(NULL, &current) != 0 ||
        (current.ss_sp == own_stack.ss_sp && set_stack(&program_stack, NULL) != 0))
        return;
    munmap((char *)own_stack.ss_sp - GUARD_BYTES, GUARD_BYTES + STACK_BYTES);
    own_stack.ss_sp = NULL;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
HL_EXPORT int sigaltstack(const stack_t *stack, stack_t *before) {
    if (!own_stack.ss_sp)
        return set_stack(stack, before);
    // The timer must not fire between the program's stack being set and being judged.
    sigset_t all, mask;
    sigfillset(&all);
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, &mask, _NSIG / 8);
    int result = set_stack(stack, before);
    if (result == 0 && before && before->ss_sp == own_stack.ss_sp)
        *before = program_stack;
    if (result == 0 && stack)
        stand_in_if_needed();
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, _NSIG / 8);
    return result;
}
