#include "loop/texts.h"

#include "base/bits.h"
#include "chain/chain.h"
#include "guard/stopping.h"
#include "loop/detectors.h"
#include "support/rig.h"

#include <stdio.h>

static passage the_prompt;
static passage the_output;

static passage *empty_text(passage *to, script in, uint64_t seed) {
    to->random = chooser_init(seed);
    to->script = in;
    to->length = 0;
    return to;
}

passage *new_prompt(script in) {
    return empty_text(&the_prompt, in, 2);
}

passage *new_output(script in) {
    new_prompt(in);
    return empty_text(&the_output, in, 1);
}

void say(passage *to, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *end = to->bytes + to->length;
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): va_start is just above */
    const int length = vsnprintf(end, TEXT_CAPACITY - to->length, format, arguments);
    va_end(arguments);
    require(to->length + (size_t)length < TEXT_CAPACITY, "the text is too long");
    to->length += (size_t)length;
}

void say_times(passage *to, const char *words, unsigned count) {
    for (unsigned copy = 0; copy < count; copy++) {
        say(to, "%s", words);
    }
}

static void say_letter(passage *to, chooser *random) {
    static const unsigned polish[] = {0x105, 0x107, 0x119, 0x142, 0x144, 0xF3, 0x15B, 0x17C};
    const unsigned draw = (unsigned)choose_below(random, 2048);
    if (to->script == HAN) {
        say(to, "%c%c%c", 0xE5, 0x80 + draw / 64, 0x80 + draw % 64);
    } else if (to->script == CYRILLIC || (to->script == POLISH && draw % 32 < 8)) {
        const unsigned code = to->script == POLISH ? polish[draw % 8] : 0x430 + draw % 32;
        say(to, "%c%c", 0xC0 | code >> 6, 0x80 | (code & 0x3F));
    } else {
        say(to, "%c", 'a' + draw % 26);
    }
}

static void say_words(passage *to, chooser *random, unsigned count) {
    for (unsigned word = 0; word < count; word++) {
        say(to, "%s", to->script == HAN ? "" : " ");
        for (size_t left = to->script == HAN ? 2 : 3 + choose_below(random, 4); left > 0; left--) {
            say_letter(to, random);
        }
    }
}

void say_new_words(passage *to, unsigned count) {
    say_words(to, &to->random, count);
}

void say_fixed_words(passage *to, unsigned key, unsigned count) {
    chooser random = chooser_init(1000 + key);
    say_words(to, &random, count);
}

passage *say_lines(passage *to, line_writer *write, unsigned count) {
    for (unsigned line = 1; line <= count; line++) {
        write(to, line);
    }
    return to;
}

static bool is_letter(char byte) {
    return (uint8_t)byte >= 0x80 || (unsigned)((byte | 0x20) - 'a') < 26;
}

/* A word or six bytes of one, with the space before it; or up to four of one other byte. */
static size_t piece_length(const char *bytes) {
    const size_t space = bytes[0] == ' ' && is_letter(bytes[1]) ? 1 : 0;
    size_t length = space + 1;
    if (is_letter(bytes[space])) {
        while (length < space + 6 && is_letter(bytes[length])) {
            length++;
        }
    } else if (bytes[0] < '0' || bytes[0] > '9') {
        while (length < 4 && bytes[length] == bytes[0]) {
            length++;
        }
    }
    return length;
}

enum { PIECE_COUNT = 1 << 15 };

typedef struct tokenizer {
    const char *pieces[PIECE_COUNT];
    size_t lengths[PIECE_COUNT];
    size_t count;
    sampler_token ids[2 * PIECE_COUNT]; /* a hash table of each piece's id, plus 1 */
} tokenizer;

static sampler_token id_of(tokenizer *table, const char *piece, size_t length) {
    uint64_t hash = 0;
    for (size_t at = 0; at < length; at++) {
        hash = smp_mix(hash + (uint8_t)piece[at]);
    }
    for (;; hash++) {
        sampler_token *id = &table->ids[hash % COUNT_OF(table->ids)];
        if (*id == 0) {
            require(table->count < PIECE_COUNT, "the text has too many pieces");
            table->pieces[table->count] = piece;
            table->lengths[table->count] = length;
            *id = (sampler_token)++table->count;
        }
        if (table->lengths[*id - 1] == length &&
            memcmp(table->pieces[*id - 1], piece, length) == 0) {
            return *id - 1;
        }
    }
}

static size_t tokenize(tokenizer *table, const passage *from, size_t size, sampler_token *tokens) {
    size_t count = 0;
    for (size_t at = 0, length = 0; at < from->length; at += length) {
        length = size > 0 ? smp_min_size(size, from->length - at) : piece_length(from->bytes + at);
        tokens[count++] = id_of(table, from->bytes + at, length);
    }
    return count;
}

/* Suspicion and later firings are not public, so this drives the detectors as a sampler does. */
static void follow_tokens(const test_rig *rig, smp_loop_view view, scan_result *result) {
    smp_detectors *detectors = smp_detectors_create(&rig->chain->stopping->loops, rig->vocab);
    assert_true(smp_detectors_reserve(detectors, &view, view.prompt_length + result->length));
    for (view.length = 1; view.length <= result->length; view.length++) {
        if (smp_detectors_push(detectors, &view)) {
            if (result->last_firing + 1 != view.length) {
                result->firings++;
                result->latest_onset = view.length;
            }
            result->last_firing = view.length;
        }
        if (smp_detectors_suspect(detectors) && result->suspect_tokens++ == 0) {
            result->first_suspect = view.length;
        }
        const uint64_t score = (uint64_t)smp_detectors_score(detectors);
        result->digest =
            smp_mix(result->digest + (score << 32) + smp_detectors_evidence(detectors));
    }
    smp_detectors_destroy(detectors);
}

scan_result scan(scan_options options) {
    tokenizer *table = must_allocate(1, sizeof *table);
    sampler_token *tokens = must_allocate(the_prompt.length + the_output.length, sizeof *tokens);
    smp_loop_view view = {.prompt = tokens};
    view.prompt_length = tokenize(table, &the_prompt, options.token_bytes, tokens);
    view.output = tokens + view.prompt_length;
    scan_result result = {
        .length = tokenize(table, &the_output, options.token_bytes, tokens + view.prompt_length)};

    sampler_vocab_def def = sampler_vocab_def_init(table->count);
    if (!options.ids_alone) {
        def.pieces = table->pieces;
        def.piece_lengths = table->lengths;
        def.piece_count = table->count;
    }
    char recipe[100];
    snprintf(recipe, sizeof recipe, "loop_detection=auto %s",
             options.settings != NULL ? options.settings : "");
    test_rig rig = rig_open_def(&def, recipe);
    follow_tokens(&rig, view, &result);

    sampler_detector *detector = NULL;
    const sampler_loop *found = NULL;
    assert_ok(sampler_detector_create(rig.chain, &detector, &error));
    assert_ok(sampler_detector_set_prompt(detector, view.prompt, view.prompt_length, &error));
    assert_ok(sampler_detector_scan(detector, view.output, result.length, &found, &error));
    if (found != NULL) {
        result.first = *sampler_detector_report(detector);
        result.digest = smp_mix(result.digest + ((uint64_t)found->start << 32) + found->period);
    }
    result.evidence = sampler_detector_evidence(detector);
    sampler_detector_destroy(detector);
    rig_close(&rig);
    free(tokens);
    free(table);
    return result;
}
