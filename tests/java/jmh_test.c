#include "java.h"

#include <math.h>

JAVA_TEST(every_mode_has_its_own_profile_with_jmhs_score) {
    must_run("hotlens bench " JAR " Shapes.plain -bm all -rf json -rff scores.json" BRIEFLY);
    json_t *scores = parse_json(read_file(scratch_path("scores.json"), NULL));
    json_t *profiles = json_at(report_of("hotlens.hlr"), "benchmarks");
    assert_int_equal(json_array_size(profiles), 4);
    for (size_t i = 0; i < 4; i++) {
        json_t *ours = json_array_get(profiles, i), *theirs = json_array_get(scores, i);
        assert_string_equal(text_at(ours, "mode"), text_at(theirs, "mode"));
        assert_string_equal(text_at(ours, "score_unit"),
                            text_at(theirs, "primaryMetric.scoreUnit"));
        assert_between(number_at(ours, "score") / number_at(theirs, "primaryMetric.score"), 0.999,
                       1.001);
        assert_between(number_at(ours, "operations"), 1, INFINITY);
    }
}

JAVA_TEST(forks_are_kept_apart_and_summed_without_warm_up_forks) {
    json_t *all = profile_of("Shapes.plain -f 3 -wf 1 -wi 1 -w 200ms -i 2 -r 200ms");
    assert_int_equal(json_array_size(json_at(all, "forks")), 3);
    double samples = 0;
    for (int fork = 1; fork <= 3; fork++)
        samples += number_at(benchmark_of("--fork %d", fork), "samples");
    assert_between(number_at(all, "samples"), samples, samples);
    const char *regions =
        must_run("hotlens report --view flat --top 9999 | awk '/^Hottest methods/ { exit } /^ "
                 "+[0-9.]+%%/ { sum += $1 } END { print sum }'");
    assert_between(strtod(regions, NULL), 98, 102);
    assert_between(number_at(all, "kinds.0.share_margin"), 0, 3);
}

JAVA_TEST(every_thread_of_a_group_is_sampled) {
    json_t *profile = profile_of("Shapes.pair -tg 1,2" WARMED "-i 1 -r 1");
    assert_between(number_at(profile, "thread_count"), 3, 3);
    assert_between(share_of(profile, "methods", "Shapes.left"), 0.1, 0.6);
    assert_between(share_of(profile, "methods", "Shapes.right"), 0.4, 0.9);
}

JAVA_TEST(parameters_stay_text_in_any_locale) {
    must_run("LC_ALL=C hotlens bench " JAR " Shapes.withText -prof perfasm:saveLogTo=logs" BRIEFLY);
    json_t *report = report_of("hotlens.hlr");
    assert_string_equal(text_at(report, "benchmarks.0.params.text"), "a/b");
    assert_string_equal(text_at(report, "benchmarks.1.params.text"), "größe \033[31m; 'x' 😀");
    assert_lacks(must_run("hotlens report"), "\033");
    assert_string_equal(must_run("find logs -type f | wc -l"), "2\n");
    assert_string_equal(text_at(benchmark_of("--benchmark text=a/b"), "params.text"), "a/b");
    assert_non_null(benchmark_of("--benchmark 'withText (text=a/b) [avgt]'"));
}

JAVA_TEST(jmhs_own_profilers_run_beside_ours) {
    const char *out = must_run("hotlens bench " JAR " Shapes.plain -prof gc -prof perfasm "
                               "-prof stack:lines=2" BRIEFLY);
    assert_contains(out, "gc.alloc.rate");
    assert_contains(out, "Thread state");
    assert_contains(out, "Region 1");
}

JAVA_TEST(listing_options_run_nothing_and_name_our_profiler) {
    assert_contains(must_run("hotlens bench " JAR " -l"), "known.Shares.run");
    assert_contains(must_run("hotlens bench " JAR " -lprof"), "hotlens.Asm");
    assert_contains(must_run("hotlens bench " JAR " -prof perfasm:help"), "hotThreshold");
    assert_string_equal(must_run("ls"), "tmp\n");
}

JAVA_TEST(perfasm_options_shape_the_report_that_follows_jmhs_output) {
    struct output output =
        run("hotlens bench " JAR " Shares -o jmh.txt -prof 'perfasm:intelSyntax=true;top=1;"
            "event=cpu-clock;savePerfBin=true;savePerf=true'" WARMED "-i 1 -r 500ms");
    assert_int_equal(output.status, 0);
    assert_contains(output.err, "savePerfBin cannot apply");
    const char *text = read_file(scratch_path("jmh.txt"), NULL);
    assert_contains(text, "# Run complete");
    assert_contains(text, "imul    r");
    assert_lacks(text, "Region 2");
    assert_contains(must_run("cat known.Shares.run*.perf"), "known.Shares.sixty");

    output = run("hotlens bench " JAR " -prof perfasm:hotTreshold=0.2");
    assert_int_equal(output.status, 2);
    assert_contains(output.err, "Did you mean 'hotThreshold'?");
}

JAVA_TEST(options_for_jmhs_own_jvm_reach_it) {
    assert_contains(must_run("hotlens bench " JAR " Shapes.plain --java-arg -Xmx123m" BRIEFLY),
                    "-Xmx123m");
}

#define WITH_PLUGIN "$JAVA_HOME/bin/java -cp " JAR ":" PLUGIN " org.openjdk.jmh.Main "

JAVA_TEST(the_plugin_works_alone) {
    const char *out =
        must_run(WITH_PLUGIN "'Shapes.(plain|divides)' -prof hotlens.Asm:top=3 -rf json"
                             " -f 2 -wi 1 -w 200ms -i 1 -r 300ms");
    assert_contains(out, "== known.Shapes.plain\navgt, 1 thread, 2 forks");
    assert_contains(out, "== known.Shapes.divides\navgt, 1 thread, 2 forks");
    assert_contains(out, "Region 1");
    assert_int_equal(json_array_size(json_at(report_of("hotlens.hlr"), "benchmarks")), 2);
    assert_int_equal(json_array_size(parse_json(must_run("cat jmh-result.json"))), 2);
}

JAVA_TEST(the_plugin_alone_explains_a_missing_program_and_a_wrong_option) {
    struct output output = run("HOTLENS_PROGRAM=./absent " WITH_PLUGIN "Shares -prof hotlens.Asm");
    assert_int_equal(output.status, 1);
    assert_contains(output.err, "Put hotlens on PATH");
    output = run(WITH_PLUGIN "Shares -prof hotlens.Asm:tpo=1");
    assert_int_equal(output.status, 1);
    assert_contains(output.err, "Did you mean 'top'?");
}

RUN_TESTS(ON_JDK(17, every_mode_has_its_own_profile_with_jmhs_score),
          ON_JDK(25, forks_are_kept_apart_and_summed_without_warm_up_forks),
          ON_JDK(17, every_thread_of_a_group_is_sampled),
          ON_BOTH_JDKS(parameters_stay_text_in_any_locale),
          ON_JDK(25, jmhs_own_profilers_run_beside_ours),
          ON_JDK(17, listing_options_run_nothing_and_name_our_profiler),
          ON_JDK(17, perfasm_options_shape_the_report_that_follows_jmhs_output),
          ON_JDK(17, options_for_jmhs_own_jvm_reach_it), ON_BOTH_JDKS(the_plugin_works_alone),
          ON_JDK(17, the_plugin_alone_explains_a_missing_program_and_a_wrong_option))
