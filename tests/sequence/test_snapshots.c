/* A snapshot that is damaged, newer or for another vocabulary is refused with the cause. */
#include "support/exercise.h"
#include "support/likeness.h"
#include "support/rig.h"
#include "support/seal.h"

typedef struct saved {
    test_rig rig;
    uint8_t *bytes;
    size_t size;
} saved;

static int save(void **state) {
    saved *s = must_allocate(1, sizeof *s);
    s->rig = rig_open_words("dry_multiplier=1 logit_bias+=3:-1.5 stop+=STOP "
                            "max_consecutive_tokens=2 loop_action=escape seed=7  "
                            "bad_words_ids+=[1,1] stop_token_ids=[14]");
    add_stage_from(s->rig.chain, "mirostat", "mirostat_tau=3");
    rig_restart(&s->rig);
    feed_output(s->rig.sampler, "2 2");
    feed_prompt(s->rig.sampler, "0 1 2");
    const float logits[WORDS_SIZE] = {9};
    const sampler_row row = sampler_row_f32(logits, WORDS_SIZE);
    draw(s->rig.sampler, &row);
    feed_output(s->rig.sampler, "0 1 6");
    s->bytes = snapshot_of(s->rig.sampler, &s->size);
    *state = s;
    return 0;
}

static int discard(void **state) {
    saved *s = *state;
    rig_close(&s->rig);
    free(s->bytes);
    free(s);
    return 0;
}

/* The copy is exactly as long as it is said to be, so that a read past it is seen. */
static void assert_not_restored(const saved *s, const sampler_vocab *vocab, size_t size,
                                const char *words) {
    uint8_t *copy = must_allocate(size, 1);
    memcpy(copy, s->bytes, size < s->size ? size : s->size);
    test_rig restored = s->rig;
    assert_refused(sampler_restore(vocab, copy, size, &restored.chain, &restored.sampler, &error),
                   SAMPLER_ERROR_SNAPSHOT, words);
    assert_true(restored.chain == NULL && restored.sampler == NULL);
    free(copy);
}

static void restored_sampler_is_alike_and_saves_the_same_bytes(void **state) {
    const saved *s = *state;
    test_rig restored = {NULL, NULL, NULL};
    const sampler_vocab_def def = words_def();
    assert_ok(sampler_vocab_create(&def, &restored.vocab, &error));
    assert_ok(sampler_restore(restored.vocab, s->bytes, s->size, &restored.chain, &restored.sampler,
                              &error));
    size_t size = 0;
    uint8_t *again = snapshot_of(restored.sampler, &size);
    assert_int_equal(size, s->size);
    assert_memory_equal(again, s->bytes, size);
    assert_alike(restored.sampler, s->rig.sampler, WORDS_SIZE);
    free(again);
    rig_close(&restored);
}

static void buffer_that_is_too_short_is_not_overrun(void **state) {
    const saved *s = *state;
    uint8_t *buffer = must_allocate(s->size, 1);
    buffer[s->size - 1] = (uint8_t)~s->bytes[s->size - 1];
    size_t size = 0;
    assert_refused(sampler_snapshot(s->rig.sampler, buffer, s->size - 1, &size, &error),
                   SAMPLER_ERROR_ARGUMENT, "");
    assert_int_not_equal(buffer[s->size - 1], s->bytes[s->size - 1]);
    free(buffer);
}

static void every_truncation_and_extension_is_refused(void **state) {
    const saved *s = *state;
    for (size_t size = 0; size < s->size; size++) {
        assert_not_restored(s, s->rig.vocab, size, "truncated");
    }
    assert_not_restored(s, s->rig.vocab, s->size + 1, "snapshot");
}

static void every_flipped_bit_is_refused(void **state) {
    saved *s = *state;
    for (size_t bit = 0; bit < 8 * s->size; bit++) {
        s->bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
        assert_not_restored(s, s->rig.vocab, s->size, "snapshot");
        s->bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
    }
}

static void newer_format_is_refused(void **state) {
    saved *s = *state;
    s->bytes[SEAL_VERSION_AT] += 100;
    seal_snapshot(s->bytes, s->size);
    assert_not_restored(s, s->rig.vocab, s->size, "newer");
}

static void forged_contents_are_refused_or_harmless(void **state) {
    const saved *s = *state;
    const uint8_t changes[] = {1, 2, 0x10, 0x80, 0xFF};
    const size_t stride = 1 + 19 / scaled(20);
    uint8_t *forged = must_allocate(s->size, 1);
    size_t accepted = 0;
    for (size_t i = SEAL_BODY_AT * COUNT_OF(changes); i < s->size * COUNT_OF(changes);
         i += stride) {
        memcpy(forged, s->bytes, s->size);
        forged[i / COUNT_OF(changes)] ^= changes[i % COUNT_OF(changes)];
        seal_snapshot(forged, s->size);
        accepted += exercise_snapshot(forged, s->size);
    }
    assert_true(accepted > 0);
    for (size_t size = SEAL_SMALLEST; size < s->size; size++) {
        memcpy(forged, s->bytes, size);
        seal_snapshot(forged, size);
        assert_false(exercise_snapshot(forged, size));
    }
    free(forged);
}

static void another_vocabulary_is_refused(void **state) {
    const sampler_token other_end = 14;
    const char *pieces[WORDS_SIZE];
    sampler_vocab_def defs[4] = {words_def(), words_def(), words_def(), words_def()};
    memcpy((void *)pieces, defs[0].pieces, sizeof pieces);
    pieces[14] = "e";
    defs[0].size++;
    defs[1].pieces = pieces;
    defs[2].end_tokens = &other_end;
    defs[3].pieces = NULL;
    defs[3].piece_count = 0;
    for (size_t i = 0; i < COUNT_OF(defs); i++) {
        test_rig other = rig_open_def(&defs[i], "");
        assert_not_restored(*state, other.vocab, ((saved *)*state)->size, "vocabulary");
        rig_close(&other);
    }
}

#define WITH_SNAPSHOT(test) cmocka_unit_test_setup_teardown(test, save, discard)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_SNAPSHOT(restored_sampler_is_alike_and_saves_the_same_bytes),
        WITH_SNAPSHOT(buffer_that_is_too_short_is_not_overrun),
        WITH_SNAPSHOT(every_truncation_and_extension_is_refused),
        WITH_SNAPSHOT(every_flipped_bit_is_refused),
        WITH_SNAPSHOT(newer_format_is_refused),
        WITH_SNAPSHOT(forged_contents_are_refused_or_harmless),
        WITH_SNAPSHOT(another_vocabulary_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
