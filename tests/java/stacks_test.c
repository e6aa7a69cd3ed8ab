#include "java.h"

#define FROM_MAIN "^(__GI_)?_*clone3?;.*;known.Paths.main;"

static void assert_known_paths(const char *sampler, const char *flags) {
    must_run("cc -O2 -shared -fPIC -I$JAVA_HOME/include -I$JAVA_HOME/include/linux " SOURCE_DIR
             "/tests/java/programs/paths.c -o paths.so");
    must_run("hotlens record --stacks --sampler %s -- $JAVA_HOME/bin/java %s -cp " JAR
             " known.Paths $PWD/paths.so 5",
             sampler, flags);
    double all = share_of_stacks("", "known.Shares.spin");
    double direct =
        share_of_stacks("", FROM_MAIN "known.Paths.direct;known.Paths.leaf;known.Shares.spin");
    double deep = share_of_stacks("", FROM_MAIN
                                  "(known.Paths.recurse;){200}known.Paths.leaf;known.Shares.spin");
    double mixed = share_of_stacks(
        "", FROM_MAIN
        "known.Paths.throughC;Java_known_Paths_throughC;in_between;"
        "jni_CallStaticVoidMethod;.*;known.Paths.calledFromC;known.Paths.leaf;known.Shares.spin");
    assert_between(direct / all, 0.47, 0.53);
    assert_between(deep / all, 0.27, 0.33);
    assert_between(mixed / all, 0.17, 0.23);
    assert_between((direct + deep + mixed) / all, 0.99, 1.001);
}

JAVA_TEST(paths_through_java_and_c_get_their_shares_with_no_frame_skipped) {
    assert_known_paths("timer", "");
    require_perf_sampler();
    assert_known_paths("perf", "");
    assert_known_paths("perf", "-Xint");
    assert_known_paths("perf",
                       "-Xcomp -XX:-TieredCompilation -XX:CompileCommand=compileonly,known.*::*");
}

JAVA_TEST(a_virtual_threads_frames_stand_under_a_marker) {
    must_run("hotlens record --stacks -- $JAVA_HOME/bin/java -cp " JAR " known.Paths");
    assert_between(
        share_of_stacks("", "^(\\[virtual thread\\]|.*Continuation.enter).*known.Shares.spin") /
            share_of_stacks("", "known.Shares.spin"),
        0.97, 1.001);
}

JAVA_TEST(a_megamorphic_calls_stubs_and_prologues_lead_to_the_benchmark) {
    profile_of("Shapes.megamorphic -prof perfasm:stacks" WARMED "-i 1 -r 2");
    double all = share_of_stacks("", "itable|getAsInt");
    assert_between(all, 0.2, 1);
    assert_between(share_of_stacks(
                       "", "Thread.run;.*jmhStub;known.Shapes.megamorphic;[^;]*(itable|getAsInt)") /
                       all,
                   0.98, 1.001);
}

RUN_TESTS(ON_BOTH_JDKS(paths_through_java_and_c_get_their_shares_with_no_frame_skipped),
          ON_JDK(25, a_virtual_threads_frames_stand_under_a_marker),
          ON_BOTH_JDKS(a_megamorphic_calls_stubs_and_prologues_lead_to_the_benchmark))
