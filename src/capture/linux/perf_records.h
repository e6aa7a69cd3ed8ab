// The kernel's records, in the layout that perf_open.c asks for, as raw events.
#ifndef HL_CAPTURE_LINUX_PERF_RECORDS_H
#define HL_CAPTURE_LINUX_PERF_RECORDS_H

#include "base/reader.h"
#include "model/raw.h"

// Reads one record. `id` is the kernel's id of a sample's event. False for a record of no interest,
// and at the end or at a malformed one, which leaves `records` failed.
bool hl_perf_read_record(struct hl_reader *records, struct hl_raw *event, uint64_t *id);

#endif
