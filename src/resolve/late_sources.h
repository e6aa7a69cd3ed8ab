// Source text that was not found when recording, looked up again for a report.
#ifndef HL_RESOLVE_LATE_SOURCES_H
#define HL_RESOLVE_LATE_SOURCES_H

#include "model/profile.h"

// A recording may come from anyone, so nothing outside `paths`, an array, is read.
void hl_add_missing_sources(struct hl_experiment *experiment, char *const *paths);

#endif
