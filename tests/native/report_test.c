// What `report` shows of a real recording.
#include "native/native.h"
#include "support/objdump.h"

#include <inttypes.h>

// Returns how many instructions it compared.
static size_t compare_with_objdump(json_t *region, const char *options) {
    json_t *listed = json_object_get(region, "instructions");
    if (!json_array_size(listed) || text_at(region, "module")[0] != '/')
        return 0;
    uint64_t last =
        strtoull(text_at(json_array_get(listed, json_array_size(listed) - 1), "address"), NULL, 16);
    HL_AUTO_ARRAY struct objdump_instruction *expected =
        objdump("-d %s --start-address=%s --stop-address=%" PRIu64 " %s", options,
                text_at(region, "code_start"), last + 16, text_at(region, "module"));
    size_t next = 0;
    FOR_EACH_ITEM (instruction, listed) {
        uint64_t address = strtoull(text_at(instruction, "address"), NULL, 16);
        while (next < arrlenu(expected) && expected[next].address != address)
            next++;
        check(next < arrlenu(expected), "objdump has no instruction at %" PRIx64, address);
        check(agrees_with_objdump(text_at(instruction, "text"), expected[next].text),
              "'%s' is '%s' to objdump", text_at(instruction, "text"), expected[next].text);
        assert_int_equal(strlen(text_at(instruction, "bytes")), 2 * expected[next].length);
    }
    return json_array_size(listed);
}

TEST(listed_instructions_agree_with_objdump_in_both_syntaxes) {
    build("library_calls");
    must_script("record -q -- ./library_calls libc");
    const char *syntaxes[] = {"att", "intel"};
    for (size_t i = 0; i < HL_COUNT_OF(syntaxes); i++) {
        json_t *benchmark = benchmark_of("run.hlr --hot-threshold 0.005 --syntax %s", syntaxes[i]);
        size_t compared = 0;
        FOR_EACH_ITEM (region, json_at(benchmark, "regions"))
            compared += compare_with_objdump(region, text_of("-M %s", syntaxes[i]));
        print_message("%zu instructions compared\n", compared);
        assert_true(compared > 100);
    }
}

TEST(call_targets_are_named) {
    build("calls");
    json_t *region = row_named(profile_of("./calls"), "regions", "caller");
    const char *targets = "";
    FOR_EACH_ITEM (instruction, json_at(region, "instructions"))
        if (hl_starts_with(text_at(instruction, "text"), "call"))
            targets = text_of("%s%s ", targets, text_at(instruction, "target_name"));
    assert_contains(targets, "strtol@plt twice ");
    assert_contains(must_run("hotlens report run.hlr | grep ' call '"), "twice");
}

TEST(the_hot_loop_is_marked) {
    build("steps");
    json_t *region = row_named(profile_of("./steps first:0.3"), "regions", "first");
    double tight_share = 0;
    FOR_EACH_ITEM (loop, json_at(region, "loops"))
        if (strtoull(text_at(loop, "last"), NULL, 16) - strtoull(text_at(loop, "first"), NULL, 16) <
            32)
            tight_share += number_at(loop, "share");
    assert_between(tight_share, 0.8, 1);
    assert_contains(must_run("hotlens report run.hlr"), "; loop of ");
}

TEST(instructions_carry_their_inline_stack_and_source_text) {
    build("steps");
    json_t *benchmark = profile_of("./steps first:0.3");
    assert_between(share_of(benchmark, "inlined", "churn"), 0.8, 1);
    json_t *hottest = json_at(benchmark, "regions.0.instructions.0");
    FOR_EACH_ITEM (instruction, json_at(benchmark, "regions.0.instructions"))
        if (number_at(instruction, "share") > number_at(hottest, "share"))
            hottest = instruction;
    const char *functions[] = {"churn", "work_for", "first"};
    assert_int_equal(json_array_size(json_at(hottest, "frames")), HL_COUNT_OF(functions));
    for (size_t i = 0; i < HL_COUNT_OF(functions); i++) {
        json_t *frame = json_array_get(json_at(hottest, "frames"), i);
        assert_string_equal(text_at(frame, "function"), functions[i]);
        assert_true(*text_at(frame, "source"));
        assert_contains(
            must_run("sed -n %.0fp %s", number_at(frame, "line"), text_at(frame, "file")),
            text_at(frame, "source"));
    }
}

TEST(the_report_is_the_same_after_the_program_and_its_sources_are_deleted) {
    must_script("mkdir own; cp " PROGRAMS "/{shares.c,work.h} own; " CC
                " own/shares.c -o own/shares\n"
                "record -q -- own/shares 0.3\n"
                "reports() { for options in '' '--syntax intel' '--view flat' '--format json' "
                "'--format collapsed'; do hotlens report run.hlr $options; done; }\n"
                "reports >before; rm -r own; reports >after");
    const char *before = read_file(scratch_path("before"), NULL);
    assert_contains(before, "state = state *");
    assert_string_equal(before, read_file(scratch_path("after"), NULL));
}

TEST(collapsed_lines_run_from_root_to_leaf_and_add_up) {
    build("steps");
    json_t *benchmark = profile_of("./steps first:0.2 second:0.1");
    const char *values[] = {"samples", "weight"};
    for (size_t i = 0; i < HL_COUNT_OF(values); i++) {
        const char *text =
            must_run("hotlens report run.hlr --format collapsed --value %s", values[i]);
        assert_contains(text, "second;work_for;churn ");
        HL_AUTO_STRINGS char **lines = hl_split(text, "\n");
        double sum = 0;
        HL_FOREACH (line, lines) {
            char *space = strrchr(*line, ' '), *end;
            check(space, "no value in: %s", *line);
            sum += (double)strtoull(space + 1, &end, 10);
            assert_string_equal(end, "");
        }
        assert_between(sum, number_at(benchmark, values[i]), number_at(benchmark, values[i]));
    }
}

TEST(threads_are_kept_apart_by_name_on_request) {
    build("steps");
    must_script("record -q -- ./steps 'thread:name:left one,first:0.2' thread:name:right,first:0.2 "
                "thread:third:0.1 second:0.1 join");
    const char *stacks = must_run("hotlens report run.hlr --threads --format collapsed");
    assert_contains(stacks, "left one;first;");
    assert_contains(stacks, "right;first;");
    assert_contains(stacks, "steps;second;");
    assert_contains(stacks, "steps;third;");
    assert_lacks(must_run("hotlens report run.hlr --format collapsed"), "right;");
    assert_contains(must_run("hotlens report run.hlr --threads --view flat"), "left one");
}

TEST(a_report_goes_to_the_file_that_is_named) {
    build("steps");
    must_script("record -q -- ./steps first:0.1");
    assert_string_equal(must_run("hotlens report run.hlr -o report.txt"), "");
    assert_string_equal(read_file(scratch_path("report.txt"), NULL),
                        must_run("hotlens report run.hlr"));
}

TEST(record_and_report_agree_on_a_default_file) {
    assert_contains(must_script("hotlens record -- echo hello; hotlens report"), "== echo hello");
}

RUN_TESTS(ON_ANY(listed_instructions_agree_with_objdump_in_both_syntaxes),
          ON_BOTH(call_targets_are_named), ON_BOTH(the_hot_loop_is_marked),
          ON_BOTH(instructions_carry_their_inline_stack_and_source_text),
          ON_BOTH(the_report_is_the_same_after_the_program_and_its_sources_are_deleted),
          ON_BOTH(collapsed_lines_run_from_root_to_leaf_and_add_up),
          ON_BOTH(threads_are_kept_apart_by_name_on_request),
          ON_ANY(a_report_goes_to_the_file_that_is_named),
          ON_ANY(record_and_report_agree_on_a_default_file))
