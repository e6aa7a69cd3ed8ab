#include "resolve/jit_map.h"

#include "base/clock.h"
#include "support/support.h"

#define MAP(name) HL_CLEANUP(hl_jit_map_deinit) struct hl_jit_map name = {0}

static struct hl_generated *add(struct hl_jit_map *map, const char *name, enum hl_kind kind,
                                uint64_t start, uint32_t size_bytes, uint64_t loaded_ms) {
    return hl_jit_map_add(map, (struct hl_memory){0}, 1,
                          (struct hl_code){start, size_bytes, .kind = kind}, hl_strdup(name),
                          loaded_ms * HL_NS_PER_MS);
}

static const char *name_at(struct hl_jit_map *map, uint64_t address, uint64_t time_ms) {
    struct hl_generated *found = hl_jit_map_find(map, address, time_ms * HL_NS_PER_MS, 0);
    return found ? found->unit.name : "";
}

TEST(code_is_found_on_each_of_its_pages_and_not_beyond) {
    MAP(map);
    add(&map, "a", HL_KIND_C2, 0xff0, 0x2020, 0);
    assert_string_equal(name_at(&map, 0xfef, 1), "");
    assert_string_equal(name_at(&map, 0xff0, 1), "a");
    assert_string_equal(name_at(&map, 0x2000, 1), "a");
    assert_string_equal(name_at(&map, 0x300f, 1), "a");
    assert_string_equal(name_at(&map, 0x3010, 1), "");
}

TEST(a_reused_address_belongs_to_the_code_of_its_time) {
    for (int is_free_announced = 0; is_free_announced < 2; is_free_announced++) {
        MAP(map);
        add(&map, "new", HL_KIND_C2, 0x1000, 64, 900);
        struct hl_generated *old = add(&map, "old", HL_KIND_C1, 0x1000, 64, 100);
        if (is_free_announced)
            old->freed_ns = 800 * HL_NS_PER_MS;
        assert_string_equal(name_at(&map, 0x1010, 500), "old");
        assert_string_equal(name_at(&map, 0x1010, 950), "new");
    }
}

TEST(a_sample_before_its_codes_event_is_charged_to_that_code) {
    MAP(map);
    add(&map, "first", HL_KIND_C1, 0x1000, 64, 100);
    add(&map, "second", HL_KIND_C2, 0x1000, 64, 900);
    assert_string_equal(name_at(&map, 0x1000, 1), "first");
    assert_string_equal(name_at(&map, 0x1000, 895), "second");
}

TEST(freed_code_and_an_earlier_programs_get_no_samples) {
    MAP(map);
    add(&map, "a", HL_KIND_C2, 0x1000, 64, 1)->freed_ns = 5 * HL_NS_PER_MS;
    assert_string_equal(name_at(&map, 0x1000, 5), "");
    assert_null(hl_jit_map_live_at(&map, 0x1000, false));
    assert_null(hl_jit_map_find(&map, 0x1000, 3 * HL_NS_PER_MS, 2 * HL_NS_PER_MS));
}

TEST(the_smallest_stub_wins_whenever_it_was_announced) {
    MAP(map);
    add(&map, "early", HL_KIND_STUB, 0x1000, 16, 1);
    add(&map, "blob", HL_KIND_STUB, 0x1000, 256, 100);
    add(&map, "late", HL_KIND_STUB, 0x1020, 16, 900);
    assert_string_equal(name_at(&map, 0x1000, 500), "early");
    assert_string_equal(name_at(&map, 0x1010, 500), "blob");
    assert_string_equal(name_at(&map, 0x1020, 500), "late");
}

TEST(a_method_wins_over_the_scratch_buffer_that_it_overwrote) {
    MAP(map);
    add(&map, "scratch", HL_KIND_STUB, 0x1000, 256, 1);
    add(&map, "method", HL_KIND_C2, 0x1000, 64, 900);
    assert_string_equal(name_at(&map, 0x1000, 500), "method");
    assert_string_equal(name_at(&map, 0x1000, 950), "method");
}

TEST(impossible_ranges_hold_nothing) {
    MAP(map);
    add(&map, "wraps", HL_KIND_C2, UINT64_MAX - 4, 64, 0);
    add(&map, "huge", HL_KIND_C2, 0, UINT32_MAX, 0);
    assert_string_equal(name_at(&map, UINT64_MAX, 1), "");
    assert_string_equal(name_at(&map, 0, 1), "");
}

TEST(only_freed_code_without_samples_is_forgotten) {
    MAP(map);
    add(&map, "cold", HL_KIND_C1, 0x1ff0, 64, 0)->freed_ns = 5 * HL_NS_PER_MS;
    add(&map, "live", HL_KIND_C1, 0x2100, 64, 0);
    struct hl_generated *sampled = add(&map, "sampled", HL_KIND_C1, 0x2200, 64, 0);
    sampled->freed_ns = 5 * HL_NS_PER_MS;
    sampled->unit.id = 1;
    hl_jit_map_forget(&map, 6 * HL_NS_PER_MS);
    assert_string_equal(name_at(&map, 0x1ff0, 1), "");
    assert_string_equal(name_at(&map, 0x2000, 1), "");
    assert_string_equal(name_at(&map, 0x2100, 1), "live");
    assert_string_equal(name_at(&map, 0x2200, 1), "sampled");
}

RUN_TESTS(cmocka_unit_test(code_is_found_on_each_of_its_pages_and_not_beyond),
          cmocka_unit_test(a_reused_address_belongs_to_the_code_of_its_time),
          cmocka_unit_test(a_sample_before_its_codes_event_is_charged_to_that_code),
          cmocka_unit_test(freed_code_and_an_earlier_programs_get_no_samples),
          cmocka_unit_test(the_smallest_stub_wins_whenever_it_was_announced),
          cmocka_unit_test(a_method_wins_over_the_scratch_buffer_that_it_overwrote),
          cmocka_unit_test(impossible_ranges_hold_nothing),
          cmocka_unit_test(only_freed_code_without_samples_is_forgotten))
