// The check between every reader and every view: after it, any index in a profile can be followed
// and every chain of callers ends.
#ifndef HL_MODEL_VALIDATE_H
#define HL_MODEL_VALIDATE_H

#include "base/error.h"
#include "model/profile.h"

struct hl_error *hl_profile_validate(const struct hl_profile *profile);

#endif
