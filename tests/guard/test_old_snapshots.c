/* Snapshots of format 2, with every kind of event in every state. format_2.snapshots has, for each
 * scene below, the snapshot that the last release of that format wrote, and an account of what that
 * release's sampler then did. The file may not change. This program, built against that release,
 * wrote it: test_old_snapshots FILE write. */
#include "guard/chat.h"
#include "support/seal.h"

#include <stdio.h>

#define LOOPS "max_pattern_size=9 min_count=4 "
#define ESCAPES LOOPS "loop_action=escape "
#define CAT " sat. The cat"
#define CATS CAT CAT CAT CAT
#define ENOUGH THINKS "reasoning_budget_message=Enough. "

/* In a script, '|' parts the steps. One that starts with '?' is prompt, "<" rewinds a loop, "!"
 * closes the thought, "=" accepts what is forced, and "$" cuts the output. */
static const struct {
    const char *recipe;
    const char *script;
    const char *sequel;
} SCENES[] = {
    {LOOPS "loop_action=report", "?Hi|" CATS " ok hm hm hm hm", " hm"},
    {LOOPS, CATS, "?a"},
    {LOOPS "hide_loops=1", CATS, "?a"},
    {LOOPS "hide_loops=1", CAT CAT CAT, CAT},
    {LOOPS "max_tokens=16", CATS, "?a"},
    {ESCAPES, CATS, " sat. ok"},
    {ESCAPES, CATS " sat.", " ok"},
    {ESCAPES "hide_loops=1", CATS " sat", ". ok"},
    {ESCAPES "hide_loops=1", CATS " sat. ok", " The cat"},
    {ESCAPES "hide_loops=1", CATS "|<", " ok"},
    {ESCAPES, CATS "|<| The cat" CAT CAT CAT "|<", " ok"},
    {ESCAPES "hide_loops=1 max_escapes=1", "?a|" CATS " sat. hm hm hm hm|?b|" CATS, " sat."},
    {ENOUGH LOOPS "hide_loops=1", "<think>" CATS, "=| ok"},
    {ENOUGH LOOPS "hide_loops=1", "<think>" CATS "Enough", "=| ok"},
    {ENOUGH LOOPS "hide_loops=1", "<think>" CATS "|<", "=| ok"},
    {ENOUGH LOOPS, "?<think>|" CATS "|=| ok|?b", " hm"},
    {ENOUGH, "?<think>|!", "=| ok"},
    {ENOUGH, "<think> hm|!|=| ok<|im_end|>|?<think>| hm|!|Enough", "=| ok"},
    {THINKS "reasoning_budget=2", "<think> hm hm", "=| ok"},
    {"spans=auto reasoning_budget=2", "<think> hm hm", "=| ok"},
    {"stop+=a stop+=Quercus stop+=er", " Q", "|u|e|r"},
    {"stop+=e stop+=The", "ok", " The"},
    {"stop+=Q:", "ok|$|?a|Q", ":"},
    {"mirostat=2 seed=5", " ok hm", " cat"},
};

static void play(sampler_state *sampler, const char *script) {
    char step[400];
    for (size_t length = 0; *script != '\0'; script += length + (script[length] == '|')) {
        for (length = 0; script[length] != '\0' && script[length] != '|'; length++) {
            length += strncmp(script + length, "<|im_end|>", 10) == 0 ? 9 : 0;
        }
        (void)snprintf(step, sizeof step, "%.*s", (int)length, script);
        size_t count = 0;
        if (step[0] == '?') {
            chat_prompt(sampler, step + 1);
        } else if (strcmp(step, "<") == 0) {
            assert_ok(sampler_rewind_loop(sampler, &count, &error));
        } else if (strcmp(step, "!") == 0) {
            assert_ok(sampler_close_thought(sampler, &error));
        } else if (strcmp(step, "$") == 0) {
            assert_ok(sampler_cut_output(sampler, &error));
        } else if (strcmp(step, "=") == 0) {
            accept_forced(sampler);
        } else {
            say(sampler, step);
        }
    }
}

typedef struct account {
    char text[4 * CHAT_TEXT];
    size_t length;
} account;

#define TELL(told, ...)                                                                            \
    ((told)->length += (size_t)snprintf((told)->text + (told)->length,                             \
                                        sizeof(told)->text - (told)->length, __VA_ARGS__))

static void tell_state(sampler_state *sampler, account *told) {
    TELL(told, "\nfinish %d, %d tokens of %s", (int)sampler_finish_reason(sampler),
         (int)sampler_safe_tokens(sampler), safe_spans(sampler));
    for (size_t at = 0; at < sampler_loop_count(sampler); at++) {
        const sampler_loop *loop = (const void *)sampler_loop_at(sampler, at);
        TELL(told, " loop %d+%dx%d at %d", (int)loop->start, (int)loop->count, (int)loop->period,
             (int)loop->found_at);
    }
    TELL(told, " %d escapes", (int)sampler_escape_count(sampler));
    if (!sampler_finish_reason(sampler)) {
        TELL(told, ", forces %d, allows %d", (int)forced_token(sampler),
             is_allowed(sampler, " The"));
    }
}

/* As it is, after its sequel, and on the way back through every turn. */
static void tell_all(sampler_state *sampler, const char *sequel, account *told) {
    told->length = 0;
    tell_state(sampler, told);
    play(sampler, sequel);
    tell_state(sampler, told);
    while (sampler_history_length(sampler) > 2) {
        assert_ok(sampler_rewind(sampler, 3, &error));
        tell_state(sampler, told);
    }
}

static void write_item(FILE *file, const void *bytes, size_t size) {
    const uint8_t head[2] = {(uint8_t)size, (uint8_t)(size >> 8)};
    assert_true(fwrite(head, 1, 2, file) == 2 && fwrite(bytes, 1, size, file) == size);
}

static size_t read_item(FILE *file, char *bytes) {
    uint8_t head[2] = {0, 0};
    assert_int_equal(fread(head, 1, 2, file), 2);
    const size_t size = (size_t)head[1] << 8 | head[0];
    assert_int_equal(fread(bytes, 1, size, file), size);
    bytes[size] = '\0';
    return size;
}

/* Texts that were no UTF-8, and a loop that had no event, are read as they are today. */
static const struct {
    const char *recipe;
    const char *script;
    const char *text;
    size_t loops;
} MIGRATED[] = {
    {"stop+=Q:", "\x80\xE2 okQ:", "\xEF\xBF\xBD\xEF\xBF\xBD ok", 0},
    {ESCAPES "hide_loops=1", "\x80" CATS " sat.\xFF<|im_end|>",
     "\xEF\xBF\xBD" CAT CAT " sat.\xEF\xBF\xBD", 1},
    {THINKS LOOPS, "<think>a|!| hm hm hm hm|!", "<think>a hm hm hm hm", 1},
};

static const char *path;

static test_rig write_scene(FILE *file, const char *recipe, const char *script) {
    test_rig rig = chat_open(recipe);
    play(rig.sampler, script);
    size_t size = 0;
    uint8_t *snapshot = snapshot_of(rig.sampler, &size);
    write_item(file, snapshot, size);
    free(snapshot);
    return rig;
}

static void write_scenes(void) {
    static account told;
    FILE *file = fopen(path, "wb");
    require(file != NULL, "cannot open %s", path);
    for (size_t i = 0; i < COUNT_OF(SCENES); i++) {
        test_rig rig = write_scene(file, SCENES[i].recipe, SCENES[i].script);
        tell_all(rig.sampler, SCENES[i].sequel, &told);
        write_item(file, told.text, told.length);
        rig_close(&rig);
    }
    for (size_t i = 0; i < COUNT_OF(MIGRATED); i++) {
        test_rig rig = write_scene(file, MIGRATED[i].recipe, MIGRATED[i].script);
        rig_close(&rig);
    }
    (void)fclose(file);
}

/* Also saves and restores it once more, in today's format. */
static test_rig restore_next(FILE *file, const sampler_vocab *vocab) {
    static char bytes[1 << 16];
    test_rig old = {NULL, NULL, NULL};
    test_rig rig = {NULL, NULL, NULL};
    size_t size = read_item(file, bytes);
    assert_int_equal(bytes[8], 2);
    assert_ok(sampler_restore(vocab, bytes, size, &old.chain, &old.sampler, &error));
    assert_ok(sampler_snapshot(old.sampler, bytes, sizeof bytes, &size, &error));
    assert_ok(sampler_restore(vocab, bytes, size, &rig.chain, &rig.sampler, &error));
    rig_close(&old);
    return rig;
}

static void each_opens_whole_and_goes_on_alike(void **state) {
    (void)state;
    static account told;
    static char wanted[1 << 16];
    FILE *file = fopen(path, "rb");
    require(file != NULL, "cannot open %s", path);
    test_rig home = chat_open("");
    for (size_t i = 0; i < COUNT_OF(SCENES); i++) {
        test_rig rig = restore_next(file, home.vocab);
        tell_all(rig.sampler, SCENES[i].sequel, &told);
        read_item(file, wanted);
        require(strcmp(told.text, wanted) == 0, "scene %d was%s\nand is%s", (int)i, wanted,
                told.text);
        rig_close(&rig);
    }
    for (size_t i = 0; i < COUNT_OF(MIGRATED); i++) {
        test_rig rig = restore_next(file, home.vocab);
        assert_string_equal(safe_text(rig.sampler), MIGRATED[i].text);
        assert_int_equal(sampler_loop_count(rig.sampler), MIGRATED[i].loops);
        rig_close(&rig);
    }
    rig_close(&home);
    (void)fclose(file);
}

/* The turns and events are a snapshot's last part, and each of their bytes is changed in turn. */
static void forged_turns_and_events_are_refused_or_harmless(void **state) {
    (void)state;
    static account told;
    static char bytes[1 << 16];
    FILE *file = fopen(path, "rb");
    require(file != NULL, "cannot open %s", path);
    test_rig home = chat_open("");
    size_t opened = 0;
    for (size_t i = 0; i < COUNT_OF(SCENES); i++) {
        const size_t size = read_item(file, bytes);
        for (size_t at = size - 1; at + 170 > size && at >= SEAL_BODY_AT; at--) {
            const int change = (int)((at + i) % 5) - 2;
            test_rig rig = {NULL, NULL, NULL};
            bytes[at] = (char)(bytes[at] + change);
            seal_snapshot((uint8_t *)bytes, size);
            const sampler_status status =
                sampler_restore(home.vocab, bytes, size, &rig.chain, &rig.sampler, NULL);
            assert_true(status == SAMPLER_OK || status == SAMPLER_ERROR_SNAPSHOT);
            if (status == SAMPLER_OK && change != 0) {
                tell_all(rig.sampler, "<| sat. ok|<", &told);
                opened++;
            }
            rig_close(&rig);
            bytes[at] = (char)(bytes[at] - change);
        }
        read_item(file, bytes);
    }
    assert_true(opened > 0);
    rig_close(&home);
    (void)fclose(file);
}

int main(int argc, char **argv) {
    path = argc > 1 ? argv[1] : "tests/guard/format_2.snapshots";
    if (argc > 2) {
        write_scenes();
        return 0;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_opens_whole_and_goes_on_alike),
        cmocka_unit_test(forged_turns_and_events_are_refused_or_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
