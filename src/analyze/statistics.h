// Intervals. The fork is the unit, since the samples within one are not independent.
#ifndef HL_ANALYZE_STATISTICS_H
#define HL_ANALYZE_STATISTICS_H

#include <stddef.h>

// The t for which P(-t < T < t) is `confidence`.
double hl_student_t(double confidence, size_t degrees_of_freedom);

// Half the width of the 95 % interval of sum(parts) / sum(wholes). NaN with fewer than two forks.
double hl_ratio_margin(const double *parts, const double *wholes, size_t forks);

#endif
