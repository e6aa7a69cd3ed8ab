#include "resolve/elf/range_map.h"
#include "support/support.h"

enum {
    RANGE_COUNT = 40,
    ADDRESS_COUNT = 600
};

TEST(each_address_goes_to_the_highest_item_that_holds_it) {
    uint64_t seed = 1;
    for (int round = 0; round < 200; round++) {
        uint64_t base = next_random(&seed) >> (1 + round % 63);
        ptrdiff_t owners[ADDRESS_COUNT];
        for (size_t i = 0; i < ADDRESS_COUNT; i++)
            owners[i] = -1;
        HL_AUTO_ARRAY struct hl_range *map = NULL;
        for (size_t item = 0; item < RANGE_COUNT; item++) {
            uint64_t start = next_random(&seed) % 500, end = start + next_random(&seed) % 50;
            arrput(map, ((struct hl_range){base + start, base + end, item}));
            for (uint64_t i = start; i < end; i++)
                owners[i] = (ptrdiff_t)item;
        }
        hl_range_map_build(&map, NULL, NULL);
        for (size_t i = 0; i < ADDRESS_COUNT; i++) {
            const struct hl_range *range = hl_range_at(map, base + i);
            assert_int_equal(range ? (ptrdiff_t)range->item : -1, owners[i]);
        }
    }
}

TEST(empty_and_wrapping_ranges_hold_nothing) {
    HL_AUTO_ARRAY struct hl_range *map = NULL;
    arrput(map, ((struct hl_range){5, 5, 0}));
    arrput(map, ((struct hl_range){UINT64_MAX - 1, 8, 1}));
    hl_range_map_build(&map, NULL, NULL);
    assert_null(hl_range_before(map, UINT64_MAX));
    assert_int_equal(hl_range_next_start(map, 0), UINT64_MAX);
}

RUN_TESTS(cmocka_unit_test(each_address_goes_to_the_highest_item_that_holds_it),
          cmocka_unit_test(empty_and_wrapping_ranges_hold_nothing))
