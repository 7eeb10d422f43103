/* An n-gram's hash is a shift register: each unit moves the older ones up by 64 / n bits, so the
 * (n+1)th has left it. The table has buckets of four cells, and a new n-gram takes the place of the
 * one seen longest ago. It may thus forget an n-gram or, once in a thousand, mistake one, but it
 * does so in the same way on every platform. Runs are checked against the units themselves. */
#include "loop/auto/matches.h"

#include "base/bits.h"

/* A cell holds, from the top: a check, a count that is never 0, and a position. */
enum { GRAM_POSITION_BITS = 14, GRAM_COUNT_BITS = 6, GRAM_WAYS = 4 };
enum { GRAM_CHECK_SHIFT = GRAM_POSITION_BITS + GRAM_COUNT_BITS };
enum { GRAM_POSITION_MASK = (1 << GRAM_POSITION_BITS) - 1 };
enum { GRAM_MOST_COUNT = (1 << GRAM_COUNT_BITS) - 1 };

/* How far back a new run is measured, which bounds the cost of a unit. */
enum { RUN_PROBE = 64 };

static uint32_t gram_age(uint32_t cell, uint32_t position) {
    return cell == 0 ? GRAM_POSITION_MASK + 1 : (position - cell) & GRAM_POSITION_MASK;
}

static size_t bucket_of(uint64_t key) {
    return (size_t)(key >> 48) & (SMP_GRAM_CELLS - GRAM_WAYS);
}

static void enter_gram(smp_cells *cells, uint64_t key, uint32_t position, smp_gram gram,
                       smp_match *match) {
    const size_t first = bucket_of(key);
    const uint32_t bits = (uint32_t)(key >> 36) & 0xFFF;
    const uint32_t check = bits + (bits == 0);
    const uint32_t *bucket = cells->grams + first;

    /* The n-gram's own cell outranks any age. The way rides in the rank's low bits. */
    uint32_t best = 0;
    for (uint32_t way = 0; way < GRAM_WAYS; way++) {
        const uint32_t is_own = bucket[way] >> GRAM_CHECK_SHIFT == check;
        const uint32_t rank = (is_own << 16 | gram_age(bucket[way], position)) * GRAM_WAYS + way;
        best = rank > best ? rank : best;
    }
    const uint32_t cell = bucket[best % GRAM_WAYS];
    const uint32_t found = 0 - (best / GRAM_WAYS >> 16);
    const uint32_t count = cell >> GRAM_POSITION_BITS & GRAM_MOST_COUNT & found;
    match->counts[gram] = (uint8_t)count;
    match->distances[gram] = (uint16_t)(best / GRAM_WAYS & found);
    smp_cells_write(cells, first + best % GRAM_WAYS,
                    check << GRAM_CHECK_SHIFT |
                        (count + (count < GRAM_MOST_COUNT)) << GRAM_POSITION_BITS |
                        (position & GRAM_POSITION_MASK));
}

static bool units_match(const smp_trail_unit *one, const smp_trail_unit *other,
                        bool masks_numbers) {
    return one->kind == other->kind &&
           (one->value == other->value || (masks_numbers && one->kind == SMP_UNIT_NUMBER));
}

uint32_t smp_trail_match(const smp_trail *trail, uint32_t end, uint32_t distance, uint32_t most,
                         bool masks_numbers) {
    uint32_t length = 0;
    while (length < most && length + distance < end &&
           units_match(smp_trail_at(trail, end - 1 - length),
                       smp_trail_at(trail, end - 1 - length - distance), masks_numbers)) {
        length++;
    }
    return length;
}

/* A distance is kept for as long as it holds, so a row of zeros inside a longer loop does not end
 * the run. It yields only to a divisor that has held for a whole distance, and so explains all of
 * it. */
static void follow_run(smp_run *run, const smp_trail *trail, uint32_t end,
                       uint32_t offered_distance, bool masks_numbers) {
    if (run->distance != 0 && smp_trail_match(trail, end, run->distance, 1, masks_numbers) == 1) {
        run->length++;
        run->rival_length = offered_distance == run->rival_distance ? run->rival_length + 1 : 1;
        run->rival_distance = offered_distance;
        if (offered_distance != 0 && offered_distance < run->distance &&
            run->rival_length >= run->distance && run->distance % offered_distance == 0) {
            run->length += run->distance - offered_distance;
            run->distance = offered_distance;
        }
        return;
    }
    run->length = 0;
    run->rival_length = 0;
    if (offered_distance != 0 && offered_distance <= SMP_MAX_DISTANCE && offered_distance < end) {
        run->distance = offered_distance;
        run->length = smp_trail_match(trail, end, offered_distance, RUN_PROBE, masks_numbers);
    }
    if (run->distance != 0) {
        run->start_token = smp_trail_at(trail, end - run->length - run->distance)->token;
    }
}

static bool number_counts_on(const smp_trail *trail, uint32_t position, const smp_run *run) {
    if (run->length <= run->distance || 2 * run->distance > SMP_MAX_DISTANCE) {
        return false;
    }
    const uint32_t last = smp_trail_at(trail, position - run->distance)->value;
    const uint32_t step = smp_trail_at(trail, position)->value - last;
    return step != 0 && step == last - smp_trail_at(trail, position - 2 * run->distance)->value;
}

static uint32_t first_distance(uint32_t preferred, uint32_t other) {
    return preferred != 0 ? preferred : other;
}

static void roll_grams(smp_matches *matches, const smp_trail *trail, const smp_unit *unit) {
    const uint64_t exact = smp_mix((uint64_t)(unit->kind + 1) << 32 | unit->value);
    const uint64_t masked = unit->kind == SMP_UNIT_NUMBER ? SMP_GOLDEN_RATIO : exact;
    uint64_t *hashes = matches->hashes;
    hashes[SMP_GRAM_WORD] = masked;
    if (unit->kind == SMP_UNIT_IDEOGRAPH && matches->length > 0) {
        /* It takes two to make a word. */
        const smp_trail_unit *before = smp_trail_at(trail, matches->length - 1);
        hashes[SMP_GRAM_WORD] += before->kind == SMP_UNIT_IDEOGRAPH ? before->value : 0;
    }
    hashes[SMP_GRAM_4] = (hashes[SMP_GRAM_4] << 16) + exact;
    hashes[SMP_GRAM_16] = (hashes[SMP_GRAM_16] << 4) + exact;
    hashes[SMP_GRAM_64] = (hashes[SMP_GRAM_64] << 1) + exact;
    hashes[SMP_GRAM_MASKED_6] = (hashes[SMP_GRAM_MASKED_6] << 11) + masked;
    hashes[SMP_GRAM_MASKED_32] = (hashes[SMP_GRAM_MASKED_32] << 2) + masked;
}

smp_match smp_matches_push(smp_matches *matches, smp_cells *cells, smp_trail *trail,
                           const smp_unit *unit) {
    roll_grams(matches, trail, unit);
    const uint32_t position = matches->length++;

    /* The buckets are seldom in the cache, so all are asked for before any is read. */
    uint64_t keys[SMP_GRAM_COUNT];
    for (smp_gram gram = 0; gram < SMP_GRAM_COUNT; gram++) {
        const uint64_t hash = matches->hashes[gram];
        keys[gram] = ((hash ^ hash >> 29) + gram) * SMP_GOLDEN_RATIO;
#ifdef SMP_GNU_C
        __builtin_prefetch(cells->grams + bucket_of(keys[gram]), 1);
#endif
    }
    smp_match match;
    for (smp_gram gram = 0; gram < SMP_GRAM_COUNT; gram++) {
        enter_gram(cells, keys[gram], position, gram, &match);
    }
    const uint16_t *distances = match.distances;
    const uint32_t exact_distance = first_distance(
        distances[SMP_GRAM_64], first_distance(distances[SMP_GRAM_16], distances[SMP_GRAM_4]));
    const uint32_t masked_distance =
        first_distance(distances[SMP_GRAM_MASKED_32], distances[SMP_GRAM_MASKED_6]);
    smp_trail_unit *kept = &trail->units[position % SMP_TRAIL_LENGTH];
    *kept = (smp_trail_unit){unit->value, unit->token, 0, unit->kind};

    const uint32_t exact_before = matches->exact.distance;
    const uint32_t masked_before = matches->masked.distance;
    follow_run(&matches->exact, trail, position + 1, exact_distance, false);
    follow_run(&matches->masked, trail, position + 1, masked_distance, true);

    const bool is_number = unit->kind == SMP_UNIT_NUMBER;
    match.counts_on = is_number && number_counts_on(trail, position, &matches->masked);
    match.is_foreseen =
        match.counts_on || (matches->exact.distance == exact_before && matches->exact.length > 0) ||
        (masked_before != 0 && smp_trail_match(trail, position + 1, masked_before, 1, false) == 1);
    kept->distance = (uint16_t)first_distance(first_distance(masked_distance, exact_distance),
                                              match.is_foreseen ? masked_before : 0);
    return match;
}
