/* Stop strings and streamed text against an oracle that searches the whole output at each step. */
#include "support/random.h"
#include "support/rig.h"

enum { MOST_TOKENS = 60, MOST_BYTES = 16 * MOST_TOKENS, PIECES = 40, MOST_STOPS = 5 };

typedef struct span {
    char bytes[MOST_BYTES];
    size_t length;
} span;

typedef struct stream {
    chooser random;
    span source; /* valid UTF-8, which the pieces cut anywhere */
    size_t cuts[PIECES + 1];
    span stops[MOST_STOPS];
    size_t stop_count, min_tokens;
    test_rig rig;
} stream;

static void add_characters(span *text, chooser *random, size_t count) {
    static const struct {
        const char *bytes;
        size_t length;
    } alphabet[] = {{"a", 1},
                    {"b", 1},
                    {"a", 1},
                    {"b", 1},
                    {"a", 1},
                    {"\0", 1},
                    {"\xC3\xA9", 2},
                    {"\xE2\x82\xAC", 3},
                    {"\xE2\x82\xAD", 3},
                    {"\xF0\x9F\x99\x82", 4}};
    for (size_t i = 0; i < count; i++) {
        const size_t pick = choose_below(random, COUNT_OF(alphabet));
        memcpy(text->bytes + text->length, alphabet[pick].bytes, alphabet[pick].length);
        text->length += alphabet[pick].length;
    }
}

static bool continues_character(const span *text, size_t at) {
    return at < text->length && (text->bytes[at] & 0xC0) == 0x80;
}

static void open_stream(stream *s) {
    add_characters(&s->source, &s->random, MOST_BYTES / 4);
    const char *pieces[PIECES];
    size_t lengths[PIECES];
    for (size_t i = 0; i < PIECES; i++) {
        pieces[i] = s->source.bytes + s->cuts[i];
        lengths[i] = choose_below(&s->random, 6);
        s->cuts[i + 1] = s->cuts[i] + lengths[i];
    }
    sampler_vocab_def def = sampler_vocab_def_init(PIECES);
    def.pieces = pieces;
    def.piece_lengths = lengths;
    def.piece_count = PIECES;
    assert_ok(sampler_vocab_create(&def, &s->rig.vocab, &error));

    sampler_settings *settings = settings_from("");
    s->min_tokens = choose_one_in(&s->random, 3) ? choose_below(&s->random, 20) : 0;
    assert_ok(sampler_settings_set_integer(settings, "min_tokens", (int64_t)s->min_tokens, &error));
    s->stop_count = choose_below(&s->random, MOST_STOPS + 1);
    for (span *stop = s->stops; stop < s->stops + s->stop_count; stop++) {
        add_characters(stop, &s->random, 2 + choose_below(&s->random, 5));
        assert_ok(sampler_settings_add_string(settings, "stop", stop->bytes, stop->length, &error));
    }
    assert_ok(sampler_chain_compile(settings, s->rig.vocab, &s->rig.chain, &error));
    sampler_settings_destroy(settings);
    rig_restart(&s->rig);
}

/* The safe length after `tokens` pieces. Only a stop string that the last of them completes
 * counts: an earlier one either finished the output or came before min_tokens. */
static size_t oracle(const stream *s, size_t tokens, bool *stopped) {
    const size_t end = s->cuts[tokens];
    size_t held_from = end;
    size_t stop_start = 0;
    size_t stop_end = SIZE_MAX;
    for (size_t start = 0; start < end; start++) {
        for (const span *stop = s->stops; stop < s->stops + s->stop_count; stop++) {
            const size_t to = start + stop->length;
            if (memcmp(s->source.bytes + start, stop->bytes, (to < end ? to : end) - start) != 0) {
                continue;
            }
            if (to <= end && to > s->cuts[tokens - 1] && to < stop_end) {
                stop_start = start;
                stop_end = to;
            }
            held_from = to > end && start < held_from ? start : held_from;
        }
    }
    *stopped = stop_end != SIZE_MAX && tokens >= s->min_tokens;
    if (*stopped) {
        return stop_start;
    }
    while (continues_character(&s->source, held_from)) {
        held_from--;
    }
    return held_from;
}

static void read_on(stream *s, size_t *offset, size_t safe) {
    for (;;) {
        char chunk[12];
        const size_t capacity = 4 + choose_below(&s->random, 8);
        const size_t count = sampler_read_text(s->rig.sampler, *offset, chunk, capacity);
        if (count == 0) {
            break;
        }
        assert_true(count <= capacity);
        assert_memory_equal(chunk, s->source.bytes + *offset, count);
        *offset += count;
        assert_false(continues_character(&s->source, *offset));
    }
    assert_int_equal(*offset, safe);
}

/* Returns whether a stop string ended it. */
static bool check_stream(uint64_t seed) {
    stream *s = must_allocate(1, sizeof *s);
    s->random = chooser_init(seed);
    open_stream(s);
    size_t offset = 0;
    bool stopped = false;
    for (size_t tokens = 1; tokens <= PIECES && !stopped; tokens++) {
        assert_ok(sampler_accept(s->rig.sampler, (sampler_token)tokens - 1, &error));
        const size_t safe = oracle(s, tokens, &stopped);
        require(sampler_text_length(s->rig.sampler) == safe &&
                    (sampler_finish_reason(s->rig.sampler) == SAMPLER_FINISH_STOP_STRING) ==
                        stopped,
                "seed %d, token %d: %d bytes are safe; wanted %d", (int)seed, (int)tokens,
                (int)sampler_text_length(s->rig.sampler), (int)safe);
        read_on(s, &offset, safe);
        if (choose_one_in(&s->random, 8)) {
            const size_t count = 1 + choose_below(&s->random, tokens < 4 ? tokens : 4);
            assert_ok(sampler_rewind(s->rig.sampler, count, &error));
            tokens -= count;
            offset = 0;
            read_on(s, &offset, oracle(s, tokens, &stopped));
        }
    }
    rig_close(&s->rig);
    free(s);
    return stopped;
}

static void streamed_text_matches_the_oracle(void **state) {
    (void)state;
    const size_t streams = scaled(1500);
    size_t stopped = 0;
    for (size_t seed = 0; seed < streams; seed++) {
        stopped += check_stream(seed);
    }
    assert_in_range(stopped, streams / 5, streams - streams / 5);
}

static void bytes_that_can_never_be_a_character_are_not_held(void **state) {
    (void)state;
    test_rig rig = rig_open_words("");
    feed_output(rig.sampler, "11 11 11 11 11");
    assert_int_equal(sampler_text_length(rig.sampler), 5 * 3);
    feed_output(rig.sampler, "10 0");
    assert_int_equal(sampler_text_length(rig.sampler), 6 * 3 + 1);
    char chunk[4];
    size_t offset = 0;
    for (size_t count = 1; count > 0; offset += count) {
        count = sampler_read_text(rig.sampler, offset, chunk, sizeof chunk);
    }
    assert_int_equal(offset, 6 * 3 + 1);
    rig_close(&rig);
}

static void tiny_buffer_still_makes_progress(void **state) {
    (void)state;
    test_rig rig = rig_open_words("");
    feed_output(rig.sampler, "10 11 12");
    char text[4] = "";
    for (size_t offset = 0; offset < 3; offset++) {
        assert_int_equal(sampler_read_text(rig.sampler, offset, text + offset, 1), 1);
    }
    assert_string_equal(text, "\xE2\x82\xAC");
    assert_int_equal(sampler_read_text(rig.sampler, SIZE_MAX, text, 4), 0);
    rig_close(&rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(streamed_text_matches_the_oracle),
        cmocka_unit_test(bytes_that_can_never_be_a_character_are_not_held),
        cmocka_unit_test(tiny_buffer_still_makes_progress),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
