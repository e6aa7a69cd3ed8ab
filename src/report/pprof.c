// pprof's gzipped protocol buffer. Messages concatenate, so each row is written as a profile of its
// own and nothing but the indexes is held in memory.
#include "report/report.h"

#include "base/text.h"

#include <pprof.pb-c.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

struct writer {
    FILE *out;
    z_stream gzip;
    struct {
        char *key;
        int64_t value;
    } * strings;
    struct {
        uint64_t key; // a name and a file
        uint64_t value;
    } * functions;
    uint64_t location_count;
};

static void compress_out(struct writer *writer, const uint8_t *bytes, size_t size_bytes,
                         int flush) {
    uint8_t block[16384];
    writer->gzip.next_in = bytes;
    writer->gzip.avail_in = size_bytes;
    do {
        writer->gzip.next_out = block;
        writer->gzip.avail_out = sizeof block;
        deflate(&writer->gzip, flush);
        fwrite(block, 1, sizeof block - writer->gzip.avail_out, writer->out);
    } while (writer->gzip.avail_out == 0);
}

static void write_part(struct writer *writer, const Hl__Pprof__Profile *part) {
    HL_AUTO_FREE uint8_t *bytes = hl_alloc(hl__pprof__profile__get_packed_size(part), 1);
    compress_out(writer, bytes, hl__pprof__profile__pack(part, bytes), Z_NO_FLUSH);
}

#define WRITE_ROW(writer, table, row)                                                              \
    do {                                                                                           \
        Hl__Pprof__Profile part = HL__PPROF__PROFILE__INIT;                                        \
        __typeof__(*part.table) rows[] = {row};                                                    \
        part.n_##table = 1;                                                                        \
        part.table = rows;                                                                         \
        write_part(writer, &part);                                                                 \
    } while (0)

// pprof prints names as they come, so control characters are escaped here.
static int64_t string_id(struct writer *writer, const char *text) {
    if (shgeti(writer->strings, text) < 0) {
        int64_t id = shlen(writer->strings);
        shput(writer->strings, text, id);
        HL_AUTO_FREE char *printable = hl_printable(text);
        WRITE_ROW(writer, strings, printable);
    }
    return shget(writer->strings, text);
}

static uint64_t function_id(struct writer *writer, const struct hl_profile *profile,
                            const struct hl_scope *scope) {
    Hl__Pprof__Function function = HL__PPROF__FUNCTION__INIT;
    const char *name = profile->strings[profile->functions[scope->function].name];
    function.name = string_id(writer, *name ? name : "[unknown]");
    function.file = string_id(writer, profile->strings[scope->file]);
    uint64_t key = (uint64_t)function.name << 32 | function.file;
    function.id = hmget(writer->functions, key);
    if (!function.id) {
        function.id = hmlen(writer->functions) + 1;
        hmput(writer->functions, key, function.id);
        WRITE_ROW(writer, functions, &function);
    }
    return function.id;
}

static uint64_t write_location(struct writer *writer, const struct hl_profile *profile,
                               uint32_t scope) {
    HL_AUTO_ARRAY Hl__Pprof__Line *lines = NULL;
    HL_AUTO_ARRAY Hl__Pprof__Line **pointers = NULL;
    do {
        Hl__Pprof__Line line = HL__PPROF__LINE__INIT;
        line.function = function_id(writer, profile, &profile->scopes[scope]);
        line.line = profile->scopes[scope].line;
        arrput(lines, line);
    } while ((scope = profile->scopes[scope].caller));
    HL_FOREACH (line, lines)
        arrput(pointers, line);
    Hl__Pprof__Location location = HL__PPROF__LOCATION__INIT;
    location.id = ++writer->location_count;
    location.n_lines = arrlenu(pointers);
    location.lines = pointers;
    WRITE_ROW(writer, locations, &location);
    return location.id;
}

static Hl__Pprof__Label label_of(struct writer *writer, const char *key, const char *text) {
    Hl__Pprof__Label label = HL__PPROF__LABEL__INIT;
    label.key = string_id(writer, key);
    label.text = string_id(writer, text);
    return label;
}

static void write_fork(struct writer *writer, const struct hl_summary *summary,
                       const struct hl_tally *tally) {
    const struct hl_profile *profile = tally->profile;
    HL_AUTO_FREE uint64_t *by_scope = hl_alloc(arrlenu(profile->scopes), sizeof *by_scope);
    HL_AUTO_FREE char *name = hl_benchmark_full_label(summary->benchmark);
    HL_AUTO_ARRAY uint64_t *locations = NULL;
    HL_FOREACH (entry, tally->stacks) {
        HL_CLEAR(locations);
        for (uint32_t stack = entry->stack; stack; stack = profile->stacks[stack].caller) {
            uint32_t scope = profile->locations[profile->stacks[stack].location].scope;
            if (!by_scope[scope])
                by_scope[scope] = write_location(writer, profile, scope);
            arrput(locations, by_scope[scope]);
        }
        Hl__Pprof__Label benchmark = label_of(writer, "benchmark", name);
        Hl__Pprof__Label thread =
            label_of(writer, "thread", profile->strings[profile->threads[entry->thread].name]);
        Hl__Pprof__Sample sample = HL__PPROF__SAMPLE__INIT;
        sample.n_locations = arrlenu(locations);
        sample.locations = locations;
        sample.n_values = 2;
        sample.values = (int64_t[]){(int64_t)entry->amount.samples,
                                    (int64_t)HL_MIN(entry->amount.weight, 9e18)};
        sample.n_labels = thread.text ? 2 : 1;
        sample.labels = (Hl__Pprof__Label *[]){&benchmark, &thread};
        WRITE_ROW(writer, samples, &sample);
    }
}

static int64_t write_value_type(struct writer *writer, const char *name, const char *unit) {
    Hl__Pprof__ValueType type = HL__PPROF__VALUE_TYPE__INIT;
    type.name = string_id(writer, name);
    type.unit = string_id(writer, unit);
    WRITE_ROW(writer, value_types, &type);
    return type.name;
}

void hl_write_pprof(FILE *out, const struct hl_report *report) {
    struct writer writer = {.out = out};
    if (deflateInit2(&writer.gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + 16, 8,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        abort(); // out of memory
    sh_new_arena(writer.strings);
    string_id(&writer, "");
    char *const *strings = report->summaries->first->strings;
    const struct hl_event *event = report->summaries->event;
    bool is_time = strcmp(strings[event->unit], "ns") == 0;
    int64_t samples = write_value_type(&writer, "samples", "count");
    int64_t weight =
        write_value_type(&writer, strings[event->name], is_time ? "nanoseconds" : "count");
    Hl__Pprof__Profile part = HL__PPROF__PROFILE__INIT;
    part.default_value_type = report->value == HL_VALUE_SAMPLES ? samples : weight;
    write_part(&writer, &part);
    HL_FOREACH (summary, report->summaries)
        HL_FOREACH (tally, summary->tallies)
            write_fork(&writer, summary, tally);
    compress_out(&writer, NULL, 0, Z_FINISH);
    deflateEnd(&writer.gzip);
    shfree(writer.strings);
    hmfree(writer.functions);
}
