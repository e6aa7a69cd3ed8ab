// Native code gets its name, wherever it came from.
#include "native/native.h"

#include <unistd.h>

static void assert_hottest(json_t *benchmark, const char *name, const char *module) {
    assert_string_equal(text_at(benchmark, "methods.0.name"), name);
    assert_true(hl_ends_with(text_at(benchmark, "methods.0.module"), module));
    assert_between(number_at(benchmark, "methods.0.share"), 0.8, 1);
}

static void build_plugin(const char *name) {
    must_run(CC " -shared -fPIC -DNAME=%s " PROGRAMS "/plugin.c -o %s.so", name, name);
}

TEST(programs_are_named_whether_or_not_they_are_position_independent) {
    must_run(CC " -fPIE -pie " PROGRAMS "/steps.c -o pie");
    must_run(CC " -fno-PIE -no-pie " PROGRAMS "/steps.c -o 'fixed (1)'");
    assert_hottest(profile_of("./pie first:0.2"), "first", "/pie");
    assert_hottest(profile_of("'./fixed (1)' first:0.2"), "first", "/fixed (1)");
}

TEST(a_static_program_is_named) {
    if (run(CC " -static " PROGRAMS "/steps.c -o static").status != 0)
        skip_because("there is no static C library");
    assert_hottest(profile_of("./static first:0.2"), "first", "/static");
}

TEST(a_shared_library_is_named) {
    build_plugin("apple");
    must_run(CC " " PROGRAMS "/linked.c ./apple.so -o linked");
    assert_hottest(profile_of("./linked"), "apple", "/apple.so");
}

TEST(libraries_loaded_in_turn_at_one_address_are_told_apart) {
    build("loader");
    build_plugin("apple");
    build_plugin("berry");
    const char *places = must_script("record -q -- ./loader 0.15 ./apple.so ./berry.so ./apple.so "
                                     "./apple.so | sort -u | wc -l");
    assert_string_equal(places, "1\n");
    json_t *benchmark = benchmark_of("run.hlr");
    assert_seconds_in(benchmark, "apple", 0.45);
    assert_seconds_in(benchmark, "berry", 0.15);
    assert_int_equal(samples_of(benchmark, "methods", "[unknown]"), 0);
}

TEST(a_library_overwritten_between_two_uses_has_both_names) {
    build("steps");
    build("loader");
    build_plugin("apple");
    build_plugin("berry");
    // Times within one second, as a fast build leaves them.
    must_run("touch -d @1700000000.1 apple.so; touch -d @1700000000.2 berry.so");
    must_script("cp -p apple.so same.so\n"
                "record -q -- sh -c './loader 0.3 ./same.so; ./steps flag:ran await:go; "
                "./loader 0.3 ./same.so' &\n"
                "await_flag ran; await has_samples_in apple; cp -p berry.so same.so; raise_flag "
                "go; wait $!");
    json_t *benchmark = benchmark_of("run.hlr");
    assert_seconds_in(benchmark, "apple", 0.3);
    assert_seconds_in(benchmark, "berry", 0.3);
}

TEST(a_program_that_is_deleted_while_it_runs_is_named) {
    build("steps");
    must_script("cp steps doomed; record -q -- ./doomed flag:ready await:go first:0.3 &\n"
                "await_flag ready; rm doomed; raise_flag go; wait $!");
    assert_hottest(benchmark_of("run.hlr"), "first", "/doomed");
}

TEST(a_separate_debug_file_gives_names_and_source_text) {
    build("steps");
    must_run("objcopy --only-keep-debug steps split.debug && "
             "objcopy --strip-all --add-gnu-debuglink=split.debug steps split");
    json_t *benchmark = profile_of("./split first:0.2");
    assert_hottest(benchmark, "first", "/split");
    assert_contains(text_at(benchmark, "lines.0.file"), "work.h");
    assert_contains(must_run("hotlens report run.hlr"), "state = state *");
}

TEST(stripped_code_is_named_by_its_file_and_offset) {
    build("steps");
    must_run("strip steps -o stripped");
    unsigned long start = strtoul(must_run("nm steps | grep ' first$'"), NULL, 16);
    json_t *benchmark = profile_of("./stripped first:0.2");
    assert_hottest(benchmark, text_of("stripped+0x%lx", start), "/stripped");
    assert_contains(warning_of(benchmark, "unnamed"), "Install its debug symbols");
    assert_true(json_array_size(json_at(benchmark, "regions.0.instructions")) > 0);
}

TEST(the_vdso_is_named) {
    build("library_calls");
    json_t *benchmark = profile_of("./library_calls clock");
    double share = 0;
    FOR_EACH_ITEM (method, json_at(benchmark, "methods"))
        if (strcmp(text_at(method, "module"), "[vdso]") == 0 &&
            strstr(text_at(method, "name"), "clock_gettime"))
            share += number_at(method, "share");
    assert_between(share, 0.2, 1);
}

TEST(cxx_names_are_demangled) {
    require_program("c++");
    must_run("test -e cxx || c++ -O2 -g " PROGRAMS "/names.cpp -o cxx");
    json_t *benchmark = profile_of("./cxx");
    assert_hottest(benchmark, "shapes::Grid<int>::fill", "/cxx");
    assert_contains(text_at(benchmark, "methods.0.signature"), "(double) const");
}

TEST(rust_names_are_demangled_in_both_manglings) {
    require_program("rustc");
    must_run("rustc -O -g " PROGRAMS "/names.rs -o rust && "
             "rustc -O -g -C symbol-mangling-version=v0 " PROGRAMS "/names.rs -o rust-v0");
    const char *name = text_at(profile_of("./rust"), "methods.0.name");
    check(!strcmp(name, "names::shapes::Grid::fill") ||
              !strcmp(name, "<names::shapes::Grid>::fill"),
          "the hottest function is %s", name);
    assert_hottest(profile_of("./rust-v0"), "<names::shapes::Grid>::fill", "/rust-v0");
}

TEST(generated_code_is_named_by_a_perf_map_written_early_or_late) {
#ifndef __x86_64__
    skip_because("the workload generates x86-64 code");
#endif
    build("generator");
    const char *times[] = {"late", "early"};
    for (size_t i = 0; i < HL_COUNT_OF(times); i++) {
        unlink(must_script("record -q -- ./generator %s", times[i]));
        assert_hottest(benchmark_of("run.hlr"), "Script: count down", "");
    }
    assert_contains(must_run("hotlens report run.hlr"), "dec     %ecx");
}

TEST(with_debug_symbols_for_libc_99_percent_of_user_samples_are_named) {
    build("library_calls");
    if (run("id=$(readelf -n $(ldd library_calls | grep -o '/.*/libc.so.6') | "
            "sed -n 's/.*Build ID: //p'); test -e /usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug")
            .status != 0)
        skip_because("libc6-dbg is not installed");
    json_t *benchmark = profile_of("./library_calls libc");
    double all = 0, named = 0, in_libc = 0;
    FOR_EACH_ITEM (method, json_at(benchmark, "methods")) {
        double samples =
            strcmp(text_at(method, "kind"), "kernel") ? number_at(method, "samples") : 0;
        all += samples;
        named += json_is_true(json_at(method, "named")) ? samples : 0;
        in_libc += strstr(text_at(method, "module"), "/libc.so") ? samples : 0;
    }
    print_message("%.0f of %.0f user-mode samples are named\n", named, all);
    assert_between(in_libc / all, 0.7, 1);
    assert_between(named / all, 0.99, 1);
}

RUN_TESTS(ON_BOTH(programs_are_named_whether_or_not_they_are_position_independent),
          ON_PERF(a_static_program_is_named), ON_BOTH(a_shared_library_is_named),
          ON_BOTH(libraries_loaded_in_turn_at_one_address_are_told_apart),
          ON_BOTH(a_library_overwritten_between_two_uses_has_both_names),
          ON_BOTH(a_program_that_is_deleted_while_it_runs_is_named),
          ON_BOTH(a_separate_debug_file_gives_names_and_source_text),
          ON_BOTH(stripped_code_is_named_by_its_file_and_offset), ON_BOTH(the_vdso_is_named),
          ON_BOTH(cxx_names_are_demangled), ON_ANY(rust_names_are_demangled_in_both_manglings),
          ON_BOTH(generated_code_is_named_by_a_perf_map_written_early_or_late),
          ON_BOTH(with_debug_symbols_for_libc_99_percent_of_user_samples_are_named))
