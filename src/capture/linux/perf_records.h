// The kernel's records, in the layout that perf_open.c asks for, as raw events.
#ifndef HL_CAPTURE_LINUX_PERF_RECORDS_H
#define HL_CAPTURE_LINUX_PERF_RECORDS_H

#include "base/reader.h"
#include "model/raw.h"

enum {
    HL_PERF_REGISTER_MASK = 0xff01ff, // x86-64's general registers and rip
    HL_PERF_STACK_BYTES = 65528,      // the most that the kernel copies
};

// Where a sample's stack field starts, given the record's first bytes. 0 if it has none there.
size_t hl_perf_stack_offset(const void *record, size_t size_bytes);

// Reads one record, using `stack` as room for a sample's. `id` is the kernel's id of a sample's
// event. False for a record that is of no interest or too short. At the end, or where the next
// record cannot be found, `records` fails too.
bool hl_perf_read_record(struct hl_reader *records, struct hl_raw *event, uint64_t *id,
                         struct hl_raw_stack *stack);

#endif
