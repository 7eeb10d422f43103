#include "detect/texts.h"

#include <stdio.h>

static text prompt;
static text reply;

static text *emptied(text *which, script in, uint64_t seed) {
    which->length = 0;
    which->bytes[0] = '\0';
    which->script = in;
    which->random = chooser_init(seed);
    return which;
}

text *new_prompt(script in) {
    return emptied(&prompt, in, 1);
}

text *new_reply(script in) {
    return emptied(&reply, in, 2);
}

text *say(text *to, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t room = TEXT_CAPACITY - to->length;
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it overlooks the va_start */
    const int length = vsnprintf(to->bytes + to->length, room, format, arguments);
    va_end(arguments);
    require(length >= 0 && (size_t)length < room, "the text is too long");
    to->length += (size_t)length;
    return to;
}

text *say_times(text *to, const char *phrase, size_t times) {
    while (times-- > 0) {
        say(to, "%s", phrase);
    }
    return to;
}

static void say_character(text *to, unsigned code) {
    if (code < 0x80) {
        say(to, "%c", code);
    } else if (code < 0x800) {
        say(to, "%c%c", 0xC0 | code >> 6, 0x80 | (code & 63));
    } else {
        say(to, "%c%c%c", 0xE0 | code >> 12, 0x80 | (code >> 6 & 63), 0x80 | (code & 63));
    }
}

text *say_word(text *to, size_t number) {
    static const unsigned letters[SCRIPT_COUNT][2] = {
        {'a', 13}, {0x430, 13}, {0xAC00, 150}, {0x4E00, 1500}, {0xE01, 13}};
    const size_t base = letters[to->script][1];
    say(to, "%s", to->script >= CHINESE ? "" : " ");
    for (number += base < 20 ? base : 1; number > 0; number /= base) {
        say_character(to, letters[to->script][0] + (unsigned)(number % base));
    }
    return to;
}

static text *say_sentence_from(text *to, chooser *random) {
    for (size_t left = 8 + choose_below(random, 8); left > 0; left--) {
        say_word(to, choose_below(random, (size_t)8 << choose_below(random, 11)));
    }
    return say(to, "%s", to->script == CHINESE ? "。" : to->script == THAI ? " " : ".");
}

text *say_prose(text *to, size_t sentences) {
    while (sentences-- > 0) {
        say_sentence_from(to, &to->random);
    }
    return to;
}

text *say_sentence(text *to, size_t number) {
    chooser random = chooser_init(1000 + number);
    return say_sentence_from(to, &random);
}

text *say_anything(text *to, size_t length) {
    static const char *const scraps[] = {"\n", " ",        "0",    "7, ", "| ", "-",
                                         "ha", "\xE2\x82", "\xFF", "🌲",   "é"};
    chooser *random = &to->random;
    while (to->length < length) {
        to->script = (script)choose_below(random, SCRIPT_COUNT);
        const size_t kind = choose_below(random, 6);
        const size_t which = choose_below(random, COUNT_OF(scraps));
        const size_t rounds = 1 + choose_below(random, (size_t)2 << choose_below(random, 7));
        for (size_t round = 0; round < rounds && to->length < length; round++) {
            if (kind == 0) {
                say_prose(to, 1);
            } else if (kind == 1) {
                say_sentence(say(to, "\n%zu.", round), which + round % 2);
            } else if (kind == 2) {
                say_sentence(to, choose_below(random, 1 + which));
            } else if (kind == 3) {
                say(say_word(say(to, "\n|"), round), " | %zu |", choose_below(random, 1 + which));
            } else {
                say_times(to, scraps[kind == 4 ? which : choose_below(random, COUNT_OF(scraps))],
                          5);
            }
        }
    }
    return to;
}

void add_message(sampler_text_detector *detector, sampler_role role, const char *content) {
    assert_ok(sampler_text_detector_begin_message(detector, role, &error));
    assert_ok(sampler_text_detector_add_text(detector, SAMPLER_SPAN_ANSWER, content,
                                             strlen(content), &error));
}

sampler_text_detector *open_detector(sampler_text_action action, sampler_patience patience) {
    sampler_text_detector_def def = sampler_text_detector_def_init();
    def.action = action;
    def.patience = patience;
    def.options = SAMPLER_TEXT_FIND_STUCK;
    sampler_text_detector *detector = NULL;
    assert_ok(sampler_text_detector_create(&def, &detector, &error));
    add_message(detector, SAMPLER_ROLE_USER, prompt.bytes);
    return detector;
}

void feed(sampler_text_detector *detector, sampler_span span, const char *chunk) {
    assert_ok(sampler_text_detector_feed(detector, span, chunk, strlen(chunk), &error));
}

const char *take_all(sampler_text_detector *detector) {
    static text taken;
    emptied(&taken, LATIN, 0);
    for (const char *piece = NULL;
         (piece = sampler_text_detector_take(detector, NULL, NULL)) != NULL;) {
        say(&taken, "%s", piece);
    }
    return taken.bytes;
}

outcome judge_with(sampler_text_detector *detector) {
    feed(detector, SAMPLER_SPAN_ANSWER, reply.bytes);
    const sampler_loop *loop = sampler_text_detector_stopped(detector);
    const outcome result = {loop != NULL, loop != NULL ? *loop : (sampler_loop){0},
                            sampler_text_detector_safe_length(detector),
                            sampler_text_detector_evidence(detector)};
    sampler_text_detector_destroy(detector);
    return result;
}

outcome judge(sampler_patience patience) {
    return judge_with(open_detector(SAMPLER_TEXT_HIDE, patience));
}
