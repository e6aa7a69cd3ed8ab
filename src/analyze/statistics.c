#include "analyze/statistics.h"

#include <math.h>

// P(|T| < t) for t = sqrt(n) tan(angle). With whole degrees of freedom it is a finite series
// (Abramowitz and Stegun, 26.7.3 and 26.7.4).
static double central_probability(double angle, size_t degrees) {
    size_t odd = degrees % 2;
    double cosine = cos(angle), term = odd ? cosine : 1, sum = 0;
    for (size_t power = odd; power + 2 <= degrees; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double hl_student_t(double confidence, size_t degrees_of_freedom) {
    double low = 0, high = M_PI_2;
    for (int step = 0; step < 52; step++) {
        double middle = (low + high) / 2;
        if (central_probability(middle, degrees_of_freedom) < confidence)
            low = middle;
        else
            high = middle;
    }
    return sqrt((double)degrees_of_freedom) * tan(low);
}

double hl_ratio_margin(const double *parts, const double *wholes, size_t forks) {
    double part = 0, whole = 0, squares = 0;
    for (size_t i = 0; i < forks; i++) {
        part += parts[i];
        whole += wholes[i];
    }
    if (forks < 2 || whole <= 0)
        return NAN;
    for (size_t i = 0; i < forks; i++)
        squares += pow(parts[i] - part / whole * wholes[i], 2);
    double n = (double)forks;
    return hl_student_t(0.95, forks - 1) * sqrt(squares / (n - 1) / n) / (whole / n);
}
