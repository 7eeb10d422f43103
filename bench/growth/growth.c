/* Prints what a sampler holds, what its slowest calls cost, then the time and the memory of each
 * job at a usual size and at ten times that. A job runs from the first setting to the last token of
 * a short answer. */
#include "support/ledger.h"
#include "support/rig.h"
#include "support/rows.h"

#include <sampler_json.h>

#include <stdio.h>
#include <time.h>

#define RECOMMENDED "loop_detection=auto hide_loops=1 reasoning_start+=[1] reasoning_end+=[2] "

enum { SIZE = 128000, PIECE = 6, STEPS = 20, TRIES = 5 };

typedef struct site {
    memory_ledger ledger;
    sampler_vocab *vocab;
    sampler_settings *settings;
    chooser random;
    size_t prompt_length;
    bool repeats_one_token, saves;
} site;

static sampler_token any_token(site *s) {
    return (sampler_token)choose_below(&s->random, SIZE);
}

static void spell(chooser *random, char *text, size_t length) {
    for (size_t i = 0; i < length; i++) {
        text[i] = (char)('a' + choose_below(random, 26));
    }
}

static void biases(site *s, size_t count) {
    for (size_t i = 0; i < count; i++) {
        sampler_settings_add_bias(s->settings, any_token(s), 0.5, NULL);
    }
}

static void add_strings(site *s, const char *name, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char text[12];
        spell(&s->random, text, sizeof text);
        assert_ok(sampler_settings_add_string(s->settings, name, text, sizeof text, &error));
    }
}

static void stop_strings(site *s, size_t count) {
    add_strings(s, "stop", count);
}

static void breakers(site *s, size_t count) {
    assert_ok(recipe_apply(s->settings, "dry_multiplier=1", &error));
    add_strings(s, "dry_sequence_breakers", count);
}

/* Token 0 is all `a`, so each of these nearly matches everywhere. */
static void near_misses(site *s, size_t length) {
    static char text[SAMPLER_MAX_ENTRY_LENGTH];
    memset(text, 'a', length);
    for (size_t i = 0; i < 20; i++) {
        text[length - 1] = (char)('A' + i);
        assert_ok(sampler_settings_add_string(s->settings, "stop", text, length, &error));
        assert_ok(sampler_settings_add_string(s->settings, "dry_sequence_breakers", text, length,
                                              &error));
    }
    assert_ok(recipe_apply(s->settings, "dry_multiplier=1", &error));
    s->prompt_length = 50 * length;
    s->repeats_one_token = true;
}

static void bad_words(site *s, size_t count) {
    for (size_t i = 0; i < count; i++) {
        sampler_token ids[3] = {0};
        for (size_t k = 0; k < 3; k++) {
            ids[k] = any_token(s);
        }
        assert_ok(sampler_settings_add_ids(s->settings, "bad_words_ids", ids, 3, &error));
    }
}

static void stages(site *s, size_t count) {
    for (size_t i = 0; i < count; i++) {
        assert_ok(recipe_apply(s->settings, "presence_penalty=0.1 order+=penalties", &error));
    }
}

static void json(site *s, size_t count) {
    char *text = must_allocate(count + 2, 64);
    int length = sprintf(text, "{\"logit_bias\": {\"0\": 1");
    for (size_t i = 1; i < count; i++) {
        length += sprintf(text + length, ", \"%d\": -0.25", (int)i);
    }
    length += sprintf(text + length, "}, \"messages\": [{}");
    for (size_t i = 1; i < count; i++) {
        length += sprintf(text + length, ", {\"role\": \"user\", \"content\": \"Hi\"}");
    }
    length += sprintf(text + length, "]}");
    sampler_settings_destroy(s->settings);
    assert_ok(sampler_settings_from_json(text, (size_t)length, &s->ledger.allocator, &s->settings,
                                         &error));
    free(text);
}

static void history(site *s, size_t length) {
    assert_ok(recipe_apply(s->settings,
                           "dry_multiplier=1 repetition_penalty=1.1 penalty_window=-1 "
                           "no_repeat_ngram_size=9",
                           &error));
    s->prompt_length = length;
}

static void one_token_history(site *s, size_t length) {
    history(s, length);
    s->repeats_one_token = true;
}

static void snapshot(site *s, size_t length) {
    history(s, length);
    biases(s, length / 100);
    s->saves = true;
}

static void answer(site *s, const sampler_row *row) {
    test_rig rig = {NULL, NULL, NULL};
    assert_ok(sampler_chain_compile(s->settings, s->vocab, &rig.chain, &error));
    rig_restart(&rig);
    sampler_token *prompt = must_allocate(s->prompt_length, sizeof *prompt);
    for (size_t i = 0; i < s->prompt_length && !s->repeats_one_token; i++) {
        prompt[i] = any_token(s);
    }
    assert_ok(sampler_accept_prompt(rig.sampler, prompt, s->prompt_length, &error));
    free(prompt);
    if (s->saves) {
        size_t size = 0;
        uint8_t *bytes = snapshot_of(rig.sampler, &size);
        rig_close(&rig);
        assert_ok(sampler_restore(s->vocab, bytes, size, &rig.chain, &rig.sampler, &error));
        free(bytes);
    }
    for (size_t i = 0; i < STEPS; i++) {
        const sampler_token token = draw(rig.sampler, row);
        assert_ok(sampler_accept(rig.sampler, s->repeats_one_token ? 0 : token, &error));
    }
    rig_close(&rig);
}

typedef struct cost {
    double milliseconds, megabytes;
} cost;

static cost measure(site *s, void (*prepare)(site *, size_t), size_t count,
                    const sampler_row *row) {
    cost least = {INFINITY, 0};
    for (size_t i = 0; i < TRIES; i++) {
        const size_t before = s->ledger.peak_bytes = s->ledger.live_bytes;
        s->prompt_length = 1000;
        s->repeats_one_token = s->saves = false;
        const clock_t start = clock();
        assert_ok(sampler_settings_create(&s->ledger.allocator, &s->settings, &error));
        prepare(s, count);
        answer(s, row);
        sampler_settings_destroy(s->settings);
        least.milliseconds =
            fmin(least.milliseconds, 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC);
        least.megabytes = 1e-6 * (double)(s->ledger.peak_bytes - before);
    }
    return least;
}

static void open_site(site *s) {
    static char bytes[SIZE][PIECE + 1] = {"aaaaaa"};
    static const char *pieces[SIZE] = {bytes[0]};
    ledger_init(&s->ledger);
    s->random = chooser_init(1);
    for (size_t id = 1; id < SIZE; id++) {
        spell(&s->random, bytes[id], 1 + choose_below(&s->random, PIECE));
        pieces[id] = bytes[id];
    }
    sampler_vocab_def def = sampler_vocab_def_init(SIZE);
    def.pieces = pieces;
    def.piece_count = SIZE;
    def.allocator = &s->ledger.allocator;
    assert_ok(sampler_vocab_create(&def, &s->vocab, &error));
}

static void print_sampler_memory(site *s, sampler_workspace *workspace, const char *name,
                                 const char *recipe) {
    const size_t lengths[] = {100, 131072};
    test_rig rig = {NULL, chain_from(s->vocab, recipe), NULL};
    printf("| %s ", name);
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        const size_t before = s->ledger.live_bytes;
        sampler_state *sampler = NULL;
        assert_ok(sampler_create(rig.chain, 0, &sampler, &error));
        assert_ok(sampler_use_workspace(sampler, workspace, &error));
        assert_ok(sampler_reserve(sampler, lengths[i], &error));
        printf("| %.1f ", 1e-3 * (double)(s->ledger.live_bytes - before));
        sampler_destroy(sampler);
    }
    printf("|\n");
    rig_close(&rig);
}

static void print_memory(site *s) {
    const size_t vocab_bytes = s->ledger.live_bytes;
    sampler_workspace *workspace = NULL;
    assert_ok(sampler_workspace_create(s->vocab, &workspace, &error));
    printf("A workspace takes %.0f bytes for each token of the vocabulary.\n\n",
           (double)(s->ledger.live_bytes - vocab_bytes) / SIZE);
    printf("| A sampler that shares a workspace | KB for 100 tokens | KB for 131,072 "
           "|\n|---|---|---|\n");
    print_sampler_memory(s, workspace, "Filters and temperature",
                         "top_k=40 top_p=0.9 temperature=0.8");
    print_sampler_memory(s, workspace, "A penalty over 64 tokens", "repetition_penalty=1.1");
    print_sampler_memory(s, workspace, "A penalty over all of them",
                         "repetition_penalty=1.1 penalty_window=-1");
    print_sampler_memory(s, workspace, "DRY", "dry_multiplier=1");
    print_sampler_memory(s, workspace, "Mirostat", "mirostat=2");
    print_sampler_memory(s, workspace, "`loop_detection: auto`", "loop_detection=auto");
    print_sampler_memory(s, workspace, "That, `hide_loops` and spans", RECOMMENDED);
    printf("\n");
    sampler_workspace_destroy(workspace);
}

static double microseconds_since(clock_t start) {
    return 1e6 * (double)(clock() - start) / CLOCKS_PER_SEC;
}

/* The calls that must not read the prompt or the output again. */
static void print_stalls(site *s) {
    enum { PROMPT = 131072, OUTPUT = 30000, ROUNDS = 100 };
    static sampler_token prompt[PROMPT];
    test_rig rig = {NULL, chain_from(s->vocab, RECOMMENDED "loop_action=escape"), NULL};
    rig_restart(&rig);
    sampler_state *sampler = rig.sampler;
    sampler_state *copy = NULL;
    assert_ok(sampler_reserve(sampler, PROMPT + 2 * OUTPUT, &error));
    for (size_t i = 0; i < PROMPT; i++) {
        prompt[i] = i + 1 < PROMPT ? 3 + any_token(s) % 2000 : 1;
    }
    clock_t start = clock();
    assert_ok(sampler_accept_prompt(sampler, prompt, PROMPT, &error));
    printf("| With a prompt of 131,072 tokens and 30,000 of output | microseconds |\n|---|---|\n");
    printf("| Reading the prompt | %.0f |\n", microseconds_since(start));
    double slowest = 0;
    for (size_t i = 0; i < OUTPUT; i++) {
        start = clock();
        assert_ok(sampler_accept(sampler, prompt[i], &error));
        slowest = fmax(slowest, microseconds_since(start));
    }
    printf("| The slowest token | %.0f |\n", slowest);
    start = clock();
    for (size_t i = 0; i < ROUNDS; i++) {
        feed_output(sampler, "2 5");
        assert_ok(sampler_rewind(sampler, 2, &error));
    }
    printf("| Rewinding over a thought's end | %.0f |\n", microseconds_since(start) / ROUNDS);
    while (sampler_loop_count(sampler) == 0) {
        feed_output(sampler, "7 8 9");
    }
    assert_ok(sampler_clone(sampler, &copy, &error));
    start = clock();
    for (size_t i = 0; i < ROUNDS; i++) {
        assert_ok(sampler_copy(copy, sampler, &error));
    }
    printf("| Copying after a loop | %.0f |\n\n", microseconds_since(start) / ROUNDS);
    sampler_destroy(copy);
    rig_close(&rig);
}

int main(void) {
    static const struct {
        const char *name;
        void (*prepare)(site *, size_t);
        size_t usual;
    } jobs[] = {{"Biases", biases, 10000},
                {"Stop strings", stop_strings, 5000},
                {"String breakers", breakers, 5000},
                {"Bytes in stop strings and breakers that nearly match", near_misses, 400},
                {"Bad words", bad_words, 5000},
                {"Stages", stages, 25},
                {"Biases and messages in JSON", json, 10000},
                {"Tokens of history", history, 100000},
                {"Copies of one token", one_token_history, 100000},
                {"Tokens saved and restored", snapshot, 100000}};
    static site s;
    static float logits[SIZE];
    open_site(&s);
    print_memory(&s);
    print_stalls(&s);
    fill_row(logits, SIZE, ROW_MEDIUM, 1);
    const sampler_row row = sampler_row_f32(logits, SIZE);
    printf("| What grows | Size | ms | MB | Time at 10x | Memory at 10x "
           "|\n|---|---|---|---|---|---|\n");
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        const cost usual = measure(&s, jobs[i].prepare, jobs[i].usual, &row);
        const cost large = measure(&s, jobs[i].prepare, 10 * jobs[i].usual, &row);
        printf("| %s | %d | %.1f | %.1f | %.1fx | %.1fx |\n", jobs[i].name, (int)jobs[i].usual,
               usual.milliseconds, usual.megabytes, large.milliseconds / usual.milliseconds,
               large.megabytes / usual.megabytes);
    }
    sampler_vocab_destroy(s.vocab);
    return 0;
}
