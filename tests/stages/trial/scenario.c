#include "stages/trial/scenario.h"

sampler_token scenario_token(const scenario *s, chooser *random) {
    if (!choose_one_in(random, 5)) {
        return s->favourites[choose_below(random, FAVOURITES)];
    }
    const size_t finishing = 2 * s->sequence.end_tokens.count; /* they have the last two ids */
    return (sampler_token)choose_below(random, s->sequence.vocab_size - finishing);
}

static void choose_vocab(scenario *s, chooser *random, size_t size) {
    static const char *const pieces[] = {"a", "b", "c",  "ab", "",    "bc", "a",
                                         "b", "e", "\n", "d:", "cab", "*e"};
    sampler_vocab_def def = sampler_vocab_def_init(size);
    s->sequence.vocab_size = size;
    if (size >= 4) {
        s->sequence.end_tokens = (ref_ids){1, {(int32_t)size - 1}};
        s->sequence.stop_token_ids = (ref_ids){1, {(int32_t)size - 2}};
        def.end_tokens = s->sequence.end_tokens.at;
        def.end_token_count = 1;
    }
    if (choose_one_in(random, 2)) {
        s->pieces = must_allocate(size, sizeof *s->pieces);
        for (size_t id = 0; id < size; id++) {
            s->pieces[id] = pieces[id % COUNT_OF(pieces)];
        }
        def.pieces = s->sequence.pieces = s->pieces;
        def.piece_count = size;
    }
    assert_ok(sampler_vocab_create(&def, &s->vocab, &error));
    const size_t usable = size - 2 * def.end_token_count;
    for (size_t i = 0; i < FAVOURITES; i++) {
        s->favourites[i] = (sampler_token)choose_below(random, i % 2 && usable > 64 ? 64 : usable);
    }
}

static ref_dialect choose_dialect(chooser *random) {
    return choose_one_in(random, 2) ? REF_NATIVE : (ref_dialect)choose_below(random, REF_DIALECTS);
}

static void choose_any_order(scenario *s, chooser *random) {
    const size_t count = choose_below(random, 8);
    while (s->stage_count < count) {
        const ref_kind kind = (ref_kind)choose_below(random, REF_MIROSTAT + 2);
        s->kinds[s->stage_count++] = kind < REF_MIROSTAT ? kind : REF_TEMPERATURE;
    }
    if (choose_one_in(random, 5)) {
        s->kinds[s->stage_count++] = choose_one_in(random, 3) ? REF_ADAPTIVE_P : REF_MIROSTAT;
    }
}

static void choose_stages_by_name(scenario *s, chooser *random) {
    s->by_name = true;
    choose_any_order(s, random);
    for (size_t i = 0; i < s->stage_count; i++) {
        s->stages[i] = twin_create(random, choose_dialect(random));
        twin_turn_on(s->stages[i], s->kinds[i], s, random);
        if (s->stages[i]->values.min_keep == 1) {
            s->stages[i]->values.min_keep = s->whole->values.min_keep;
        }
    }
}

static void choose_compiled_stages(scenario *s, chooser *random, bool lists_order) {
    bool on[REF_KINDS] = {false};
    choose_any_order(s, random);
    for (size_t i = 0; i < s->stage_count; i++) {
        if (!on[s->kinds[i]]) {
            twin_turn_on(s->whole, s->kinds[i], s, random);
        }
        on[s->kinds[i]] = true;
        if (lists_order) {
            twin_say(s->whole, "order+=%s ", stage_name(s->kinds[i]));
        }
    }
    if (!lists_order) {
        s->stage_count = ref_order(&s->whole->values, on, s->kinds);
    }
    for (size_t i = 0; i < s->stage_count; i++) {
        s->stages[i] = s->whole;
    }
}

void scenario_create(scenario *s, chooser *random, size_t vocab_size) {
    memset(s, 0, sizeof *s);
    choose_vocab(s, random, vocab_size);
    const size_t route = choose_below(random, 3);
    s->whole = twin_create(random, route == 2 ? choose_dialect(random) : REF_NATIVE);
    s->nan_is_banned = choose_one_in(random, 8);
    if (s->nan_is_banned) {
        twin_say(s->whole, "nan_policy=ban ");
    }
    if (s->sequence.stop_token_ids.count > 0) {
        twin_say(s->whole, "stop_token_ids=[%d] ", (int)s->sequence.stop_token_ids.at[0]);
    }
    if (route == 0) {
        choose_stages_by_name(s, random);
    } else {
        choose_compiled_stages(s, random, route == 1);
    }
}

void scenario_destroy(scenario *s) {
    for (size_t i = 0; s->by_name && i < s->stage_count; i++) {
        free(s->stages[i]);
    }
    free(s->whole);
    free((void *)s->pieces);
    sampler_vocab_destroy(s->vocab);
}

void scenario_print(const scenario *s) {
    print_error("%d tokens%s; chain: %.700s\n", (int)s->sequence.vocab_size,
                s->pieces ? " with bytes" : "", s->whole->recipe);
    for (size_t i = 0; i < s->stage_count; i++) {
        print_error("  %s %.400s\n", stage_name(s->kinds[i]),
                    s->by_name ? s->stages[i]->recipe : "");
    }
}

sampler_chain *scenario_chain(const scenario *s, const char *isa) {
    sampler_settings *settings = settings_from(s->whole->recipe);
    assert_ok(sampler_settings_set_string(settings, "isa", isa, &error));
    sampler_chain *chain = NULL;
    assert_ok((s->by_name ? sampler_chain_create : sampler_chain_compile)(settings, s->vocab,
                                                                          &chain, &error));
    sampler_settings_destroy(settings);
    if (strcmp(sampler_chain_isa(chain), isa) != 0) {
        sampler_chain_destroy(chain);
        return NULL;
    }
    for (size_t i = 0; s->by_name && i < s->stage_count; i++) {
        add_stage_from(chain, stage_name(s->kinds[i]), s->stages[i]->recipe);
    }
    return chain;
}
