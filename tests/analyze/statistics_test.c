#include "analyze/statistics.h"

#include "support/support.h"

#include <math.h>

TEST(students_t_agrees_with_scipy) {
    static const double confidences[] = {0.5, 0.95, 0.999};
    // scipy.stats.t.ppf((1 + confidence) / 2, degrees), from SciPy 1.17.1
    static const struct {
        size_t degrees;
        double t[3];
    } rows[] = {
        {1, {1, 12.7062047362, 636.619248769}},
        {2, {0.816496580928, 4.30265272975, 31.5990545764}},
        {3, {0.764892328404, 3.18244630528, 12.9239786367}},
        {4, {0.740697084113, 2.7764451052, 8.61030158138}},
        {9, {0.702722146751, 2.2621571628, 4.78091258593}},
        {30, {0.682755693321, 2.0422724563, 3.64595863504}},
        {1000, {0.674735164607, 1.96233908083, 3.30028264842}},
    };
    for (size_t i = 0; i < HL_COUNT_OF(rows); i++)
        for (size_t j = 0; j < HL_COUNT_OF(confidences); j++)
            assert_between(hl_student_t(confidences[j], rows[i].degrees) / rows[i].t[j], 1 - 1e-9,
                           1 + 1e-9);
}

TEST(forks_of_equal_size_give_the_plain_t_interval) {
    double margin = hl_ratio_margin((double[]){10, 20, 30}, (double[]){100, 100, 100}, 3);
    assert_between(margin / (4.30265272975 * 0.1 / sqrt(3)), 1 - 1e-9, 1 + 1e-9);
}

TEST(forks_that_agree_give_no_margin_whatever_their_sizes) {
    assert_between(hl_ratio_margin((double[]){1, 250}, (double[]){4, 1000}, 2), 0, 1e-12);
}

TEST(one_fork_or_no_samples_give_no_interval) {
    assert_true(isnan(hl_ratio_margin((double[]){1}, (double[]){2}, 1)));
    assert_true(isnan(hl_ratio_margin((double[]){0, 0}, (double[]){0, 0}, 2)));
}

static double uniform(uint64_t *seed) {
    return ((double)(next_random(seed) >> 11) + 0.5) * 0x1p-53;
}

static double normal(uint64_t *seed) {
    double radius = sqrt(-2 * log(uniform(seed)));
    return radius * cos(2 * M_PI * uniform(seed));
}

TEST(the_interval_holds_the_true_share_95_times_in_100) {
    enum {
        ROUNDS = 10000,
        MAX_FORKS = 20
    };
    static const size_t counts[] = {2, 3, 5, MAX_FORKS};
    uint64_t seed = 1;
    for (size_t i = 0; i < HL_COUNT_OF(counts); i++) {
        double hits = 0;
        for (int round = 0; round < ROUNDS; round++) {
            double parts[MAX_FORKS], wholes[MAX_FORKS], part = 0, whole = 0;
            for (size_t fork = 0; fork < counts[i]; fork++) {
                whole += wholes[fork] = 800 + 400 * uniform(&seed);
                part += parts[fork] = wholes[fork] * (0.3 + 0.05 * normal(&seed));
            }
            hits += fabs(part / whole - 0.3) <= hl_ratio_margin(parts, wholes, counts[i]);
        }
        assert_between(hits / ROUNDS, 0.94, 0.96);
    }
}

RUN_TESTS(cmocka_unit_test(students_t_agrees_with_scipy),
          cmocka_unit_test(forks_of_equal_size_give_the_plain_t_interval),
          cmocka_unit_test(forks_that_agree_give_no_margin_whatever_their_sizes),
          cmocka_unit_test(one_fork_or_no_samples_give_no_interval),
          cmocka_unit_test(the_interval_holds_the_true_share_95_times_in_100))
