// The kernel's records, in the layout that perf_open.c asks for, as raw events.
#ifndef HL_CAPTURE_LINUX_PERF_RECORDS_H
#define HL_CAPTURE_LINUX_PERF_RECORDS_H

#include "base/reader.h"
#include "model/raw.h"

// Reads one record. `id` is the kernel's id of a sample's event. False for a record that is of no
// interest or too short. At the end, or where the next record cannot be found, `records` fails too.
bool hl_perf_read_record(struct hl_reader *records, struct hl_raw *event, uint64_t *id);

#endif
