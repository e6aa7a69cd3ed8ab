// One perf_event_open call, and what its refusals mean.
#ifndef HL_CAPTURE_LINUX_PERF_OPEN_H
#define HL_CAPTURE_LINUX_PERF_OPEN_H

#include "capture/perf.h"

struct hl_perf_target {
    uint32_t tid; // 0 for this thread
    int cpu;
    bool starts_at_exec;
    bool follows_process; // report mappings, names, forks and execs too
};

// A disabled event's file descriptor, or -1 and errno.
int hl_perf_open(const struct hl_perf_event *event, struct hl_perf_target target);
struct hl_error *hl_perf_refusal(const struct hl_perf_event *event, int cause);
// How many records the event failed to write, or 0 where the kernel does not say.
uint64_t hl_perf_read_lost(int fd);
// An array that the caller frees.
int *hl_online_cpus(void);

#endif
