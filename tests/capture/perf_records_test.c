#include "capture/linux/perf_records.h"

#include "support/support.h"

#include <linux/perf_event.h>

#define PAIR(first, second) ((uint64_t)(second) << 32 | (first))
#define TRAILER PAIR(1, 1), 99, 5
#define PUT(bytes, type, misc, ...)                                                                \
    put(bytes, PERF_RECORD_##type, misc, (uint64_t[]){__VA_ARGS__},                                \
        sizeof((uint64_t[]){__VA_ARGS__}))

static void put(struct hl_text *bytes, uint32_t type, uint16_t misc, const uint64_t *body,
                size_t body_bytes) {
    struct perf_event_header header = {type, misc, sizeof header + body_bytes};
    hl_text_append(bytes, (const char *)&header, sizeof header);
    hl_text_append(bytes, (const char *)body, body_bytes);
}

static uint64_t word(const char *text) {
    uint64_t value = 0;
    memcpy(&value, text, strlen(text));
    return value;
}

static void put_one_of_each(struct hl_text *bytes) {
    PUT(bytes, SAMPLE, PERF_RECORD_MISC_KERNEL, 5, 0xabc, PAIR(7, 8), 99, 1000);
    PUT(bytes, MMAP2, 0, PAIR(7, 8), 0x1000, 0x200, 0x30, 0, 44, 0, 0, word("/a.so"), TRAILER);
    PUT(bytes, MMAP2, 0, PAIR(7, 8), 0x1000, 0x200, 0, 0, 0, 0, 0, word("//anon"), TRAILER);
    PUT(bytes, COMM, PERF_RECORD_MISC_COMM_EXEC, PAIR(7, 8), word("java"), TRAILER);
    PUT(bytes, COMM, 0, PAIR(7, 8), word("worker"), TRAILER);
    PUT(bytes, FORK, 0, PAIR(7, 3), PAIR(8, 4), 99, TRAILER);
}

static struct hl_raw next(struct hl_reader *records, enum hl_raw_type type) {
    struct hl_raw event;
    uint64_t id = 0;
    assert_true(hl_perf_read_record(records, &event, &id, &(struct hl_raw_stack){0}));
    assert_true(event.type == type && event.time_ns == 99);
    assert_true(type == HL_RAW_COUNT || (event.pid == 7 && event.tid == 8));
    assert_true(type != HL_RAW_SAMPLE || id == 5);
    return event;
}

TEST(each_record_becomes_its_event) {
    HL_AUTO_TEXT struct hl_text bytes = {0};
    put_one_of_each(&bytes);
    struct hl_reader records = hl_reader_of(bytes.chars, bytes.length);
    struct hl_raw_sample sample = next(&records, HL_RAW_SAMPLE).sample;
    assert_true(sample.address == 0xabc && sample.weight == 1000 && sample.in_kernel);
    struct hl_raw_mapping file = next(&records, HL_RAW_MAPPING).mapping;
    assert_true(file.start == 0x1000 && file.end == 0x1200);
    assert_true(file.file_offset == 0x30 && file.inode == 44);
    assert_string_equal(file.path, "/a.so");
    assert_string_equal(next(&records, HL_RAW_MAPPING).mapping.path, "");
    assert_string_equal(next(&records, HL_RAW_EXEC).thread_name, "java");
    assert_string_equal(next(&records, HL_RAW_THREAD_NAME).thread_name, "worker");
    struct hl_raw child = next(&records, HL_RAW_FORK);
    assert_true(child.parent.pid == 3 && child.parent.tid == 4 && records.left == 0);
}

TEST(every_kind_of_loss_is_counted) {
    HL_AUTO_TEXT struct hl_text bytes = {0};
    PUT(&bytes, THROTTLE, 0, 99, 5, 5, TRAILER);
    PUT(&bytes, LOST, 0, 5, 12, TRAILER);
    PUT(&bytes, LOST_SAMPLES, 0, 12, TRAILER);
    struct hl_reader records = hl_reader_of(bytes.chars, bytes.length);
    for (int i = 0; i < 3; i++) {
        struct hl_raw event = next(&records, HL_RAW_COUNT);
        assert_string_equal(event.count.name, i ? HL_COUNTER_LOST : HL_COUNTER_THROTTLED);
        assert_int_equal(event.count.value, i ? 12 : 1);
    }
}

// Reads an exact copy, so that a sanitizer sees any read past its end.
static size_t count_events(const char *bytes, size_t size_bytes) {
    HL_AUTO_FREE char *copy = hl_copy(bytes, size_bytes);
    struct hl_reader records = hl_reader_of(copy, size_bytes);
    size_t count = 0;
    while (!records.failed) {
        struct hl_raw event;
        uint64_t id;
        if (!hl_perf_read_record(&records, &event, &id, &(struct hl_raw_stack){0}))
            continue;
        count++;
        if (event.type == HL_RAW_MAPPING)
            assert_true(strlen(event.mapping.path) < size_bytes);
        if (event.type == HL_RAW_EXEC || event.type == HL_RAW_THREAD_NAME)
            assert_true(strlen(event.thread_name) < size_bytes);
    }
    return count;
}

TEST(unknown_and_short_records_are_passed_over) {
    HL_AUTO_TEXT struct hl_text bytes = {0};
    PUT(&bytes, EXIT, 0, 0, 0, 99, TRAILER);
    PUT(&bytes, SAMPLE, 0, 5);
    PUT(&bytes, LOST, 0, 5);
    PUT(&bytes, COMM, 0, PAIR(7, 8), word("no NUL.."), TRAILER);
    put_one_of_each(&bytes);
    assert_int_equal(count_events(bytes.chars, bytes.length), 6);
}

TEST(truncation_at_any_length_keeps_the_whole_records) {
    HL_AUTO_TEXT struct hl_text bytes = {0};
    put_one_of_each(&bytes);
    size_t whole = 0, start = 0;
    for (size_t length = 0; length <= bytes.length; length++) {
        if (length == start + ((struct perf_event_header *)(bytes.chars + start))->size)
            whole++, start = length;
        assert_int_equal(count_events(bytes.chars, length), whole);
    }
    assert_int_equal(whole, 6);
}

TEST(random_damage_ends_the_reading_within_bounds) {
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        HL_AUTO_TEXT struct hl_text bytes = {0};
        put_one_of_each(&bytes);
        for (int i = 0; i <= round % 60; i++) {
            uint64_t random = next_random(&seed);
            bytes.chars[random % bytes.length] = (char)((random >> 32) % (round % 2 ? 256 : 16));
        }
        assert_in_range(count_events(bytes.chars, bytes.length), 0, bytes.length / 32);
    }
}

RUN_TESTS(cmocka_unit_test(each_record_becomes_its_event),
          cmocka_unit_test(every_kind_of_loss_is_counted),
          cmocka_unit_test(unknown_and_short_records_are_passed_over),
          cmocka_unit_test(truncation_at_any_length_keeps_the_whole_records),
          cmocka_unit_test(random_damage_ends_the_reading_within_bounds))
