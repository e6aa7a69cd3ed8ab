// Recordings stored by earlier releases, of examples/jmh. They are never made again.
#include "support/reports.h"

#include <string.h>

TEST(format_1_opens_whole) {
    json_t *benchmark = benchmark_of(SOURCE_DIR "/tests/native/format-1.hlr");
    assert_string_equal(text_at(benchmark, "name"), "example.Buckets.follow");
    assert_int_equal(json_array_size(json_at(benchmark, "forks")), 2);
    assert_int_equal(number_at(benchmark, "samples"), 874);
    assert_int_equal(number_at(benchmark, "weight"), 876628118);
    assert_int_equal(number_at(benchmark, "operations"), 162836642);
    assert_int_equal(samples_of(benchmark, "methods", "follow_avgt_jmhStub"), 868);
    json_t *division = NULL;
    FOR_EACH_ITEM (instruction, json_at(benchmark, "regions.0.instructions"))
        if (strcmp(text_at(instruction, "text"), "idiv %r11d") == 0)
            division = instruction;
    assert_int_equal(number_at(division, "samples"), 520);
    assert_contains(text_at(division, "frames.0.source"), "return hash % table.length;");
}

RUN_TESTS(cmocka_unit_test(format_1_opens_whole))
