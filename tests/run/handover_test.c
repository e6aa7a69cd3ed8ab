#include "run/handover.h"

#include "support/support.h"

#define APPLY(variable, line)                                                                      \
    HL_CLEANUP(hl_builder_deinit) struct hl_builder builder;                                       \
    hl_builder_init(&builder);                                                                     \
    HL_AUTO_STRINGS char **words = hl_split(line, " ");                                            \
    HL_FOREACH (word, words)                                                                       \
        hl_handover_apply(&builder, *word);                                                        \
    const struct hl_profile *variable = &builder.profile

static const char *pairs_of(const struct hl_profile *profile, const struct hl_pair *pairs) {
    const char *text = "";
    HL_FOREACH (pair, pairs)
        text =
            text_of("%s[%s|%s]", text, profile->strings[pair->key], profile->strings[pair->value]);
    return text;
}

TEST(each_word_fills_its_own_field) {
    APPLY(p, "benchmark=a.B.c mode=avgt unit=ns%2Fop options=top%3D1 threads=4 fork=2 forks=3 "
             "iterations=5 warmup=1");
    const struct hl_fork *fork = p->fork;
    assert_string_equal(text_of("%s %s %s %s %u %u %u %u %u", p->strings[fork->benchmark],
                                p->strings[fork->mode], p->strings[fork->score_unit],
                                p->strings[fork->options], fork->threads, fork->number,
                                fork->planned_forks, fork->planned_iterations, fork->is_warmup),
                        "a.B.c avgt ns/op top=1 4 2 3 5 1");
    assert_true(!p->parameters && !p->environment);
}

TEST(parameters_are_decoded_and_keep_their_order) {
    APPLY(p, "param.gr%C3%B6%c3%9fe=a+b%2B%3D param.mode=");
    assert_string_equal(pairs_of(p, p->parameters), "[größe|a b+=][mode|]");
}

TEST(broken_escapes_and_odd_bytes_stay_visible) {
    APPLY(p, "param.a=%zz%4 param.b=% param.c=x%00y%FF");
    assert_string_equal(pairs_of(p, p->parameters), "[a|%zz%4][b|%][c|x\\x00y\\xff]");
}

TEST(unknown_words_go_into_the_environment) {
    APPLY(p, "jmh=1.37 bare");
    assert_string_equal(pairs_of(p, p->environment), "[jmh|1.37][bare|]");
}

RUN_TESTS(cmocka_unit_test(each_word_fills_its_own_field),
          cmocka_unit_test(parameters_are_decoded_and_keep_their_order),
          cmocka_unit_test(broken_escapes_and_odd_bytes_stay_visible),
          cmocka_unit_test(unknown_words_go_into_the_environment))
