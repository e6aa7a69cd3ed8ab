// The files that perfasm's savePerf and saveLog ask for.
#ifndef HL_RUN_SAVED_FILES_H
#define HL_RUN_SAVED_FILES_H

#include "model/profile.h"
#include "run/asm_options.h"

// Makes the folders, so that a wrong one is found before any benchmark runs.
struct hl_error *hl_prepare_saving(const struct hl_asm_options *options);
// For an experiment of one fork. No file is overwritten. Adds their paths to `saved`, an array.
struct hl_error *hl_save_files(const struct hl_asm_options *options,
                               const struct hl_experiment *experiment, char ***saved);

#endif
