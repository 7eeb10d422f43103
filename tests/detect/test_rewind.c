/* The core's rewinds and copies, against a detector that has read only what was kept. */
#include "detect/detect.h"
#include "detect/texts.h"
#include "support/ledger.h"

enum { MOST_PIECES = 60000, LONGEST_PIECE = 6 };

/* A piece of no length is an id. */
typedef struct piece {
    const uint8_t *bytes;
    size_t length;
    bool restarts; /* after it */
} piece;

static piece pieces[MOST_PIECES];
static memory_ledger ledger;

static smp_detect *open_core(const text *prompt, size_t room) {
    smp_detect *detect =
        smp_detect_create(&(smp_detect_config){.finds_loops = true}, &ledger.allocator);
    assert_true(smp_detect_prompt_bytes(detect, SAMPLER_SPAN_ANSWER, (const uint8_t *)prompt->bytes,
                                        prompt->length));
    assert_true(smp_detect_reserve(detect, room, LONGEST_PIECE));
    return detect;
}

/* Returns a digest of all that could be seen after each. */
static uint64_t push_pieces(smp_detect *detect, size_t from, size_t to) {
    uint64_t digest = 0;
    for (size_t at = from; at < to; at++) {
        if (at > 0 && pieces[at - 1].restarts) {
            smp_detect_restart(detect);
        }
        const bool is_found =
            pieces[at].length == 0
                ? smp_detect_push_id(detect, SAMPLER_SPAN_ANSWER, *pieces[at].bytes, 1)
                : smp_detect_push(detect, SAMPLER_SPAN_ANSWER, pieces[at].bytes, pieces[at].length);
        digest = digest * 1000003 + is_found + 2 * smp_detect_held_from(detect) +
                 ((uint64_t)smp_detect_score(detect) << 24) +
                 ((uint64_t)smp_detect_evidence(detect) << 32) +
                 (smp_detect_in_loop(detect) ? smp_detect_loop(detect)->start : 0);
    }
    return digest;
}

static void choose_pieces(chooser *random, const text *source, size_t from, size_t to) {
    size_t offset = choose_below(random, source->length);
    for (size_t at = from; at < to; at++) {
        offset = offset + LONGEST_PIECE > source->length ? 0 : offset;
        const size_t length =
            choose_one_in(random, 900) ? 0 : 1 + choose_below(random, LONGEST_PIECE);
        pieces[at] =
            (piece){(const uint8_t *)source->bytes + offset, length, choose_one_in(random, 1500)};
        offset += length;
    }
}

static void rewinds_and_copies_are_exact_and_allocate_nothing(void **state) {
    (void)state;
    for (unsigned seed = 0; seed < 24; seed++) {
        ledger_init(&ledger);
        chooser random = chooser_init(seed);
        const size_t room = seed < 2 ? MOST_PIECES : 3000;
        const text *prompt = say_anything(new_prompt(LATIN), 6000);
        const text *source =
            say_anything(say(new_reply(LATIN), "%s", prompt->bytes), seed < 2 ? 60000 : 10000);
        smp_detect *detect = open_core(prompt, room);
        smp_detect *other = open_core(prompt, room);
        const size_t calls = ledger.calls;
        size_t length = 0;
        for (int round = 0; round < 8; round++) {
            const size_t end = length + choose_below(&random, room - 400 - length);
            choose_pieces(&random, source, length, end);
            push_pieces(detect, length, end);
            length = end - choose_below(&random, 1 + (end >> choose_below(&random, 8)));
            push_pieces(detect, smp_detect_rewind(detect, length), length);
            if (choose_one_in(&random, 3)) {
                assert_true(smp_detect_copy(other, detect));
                smp_detect *copy = other;
                other = detect;
                detect = copy;
            }
        }
        assert_int_equal(ledger.calls, calls);
        smp_detect *fresh = open_core(prompt, length + 400);
        push_pieces(fresh, 0, length);
        choose_pieces(&random, source, length, length + 400);
        require(push_pieces(detect, length, length + 400) ==
                    push_pieces(fresh, length, length + 400),
                "seed %u differs", seed);
        smp_detect_destroy(detect);
        smp_detect_destroy(other);
        smp_detect_destroy(fresh);
    }
}

static void a_rewind_across_a_restart_reads_again_only_a_few_pieces(void **state) {
    (void)state;
    ledger_init(&ledger);
    chooser random = chooser_init(1);
    choose_pieces(&random, say_prose(new_reply(LATIN), 5000), 0, MOST_PIECES);
    pieces[MOST_PIECES - 100].restarts = true;
    smp_detect *detect = open_core(new_prompt(LATIN), MOST_PIECES);
    push_pieces(detect, 0, MOST_PIECES);
    assert_in_range(smp_detect_rewind(detect, MOST_PIECES - 2000), MOST_PIECES - 2032,
                    MOST_PIECES - 2000);
    smp_detect_destroy(detect);
}

static void a_token_of_room_takes_26_bytes_at_most(void **state) {
    (void)state;
    for (size_t tokens = 32768; tokens < 2000000; tokens = 2 * tokens + 16) {
        ledger_init(&ledger);
        smp_detect *detect = open_core(new_prompt(LATIN), tokens);
        assert_true(smp_detect_reserve_prompt(detect, tokens));
        assert_in_range(ledger.live_bytes, 0, 26 * tokens);
        smp_detect_destroy(detect);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rewinds_and_copies_are_exact_and_allocate_nothing),
        cmocka_unit_test(a_rewind_across_a_restart_reads_again_only_a_few_pieces),
        cmocka_unit_test(a_token_of_room_takes_26_bytes_at_most),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
