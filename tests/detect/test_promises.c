/* What `auto` promises to spare, and to catch. */
#include "detect/texts.h"

#include <stdio.h>

#define TIDES "The moon pulls on the oceans, and that is why the water rises. "
#define SWIM "I will swim daily.\n"

static outcome check_spared(const char *what) {
    const outcome result = judge(SAMPLER_PATIENCE_NORMAL);
    require(!result.is_stopped, "%s was cut at byte %zu, with evidence %x", what,
            result.loop.found_at, (unsigned)result.loop.evidence);
    return result;
}

static sampler_loop check_caught(const char *what, size_t by_byte) {
    const outcome result = judge(SAMPLER_PATIENCE_NORMAL);
    require(result.is_stopped && result.loop.found_at <= by_byte,
            "%s was found at byte %zu, not by %zu", what, result.loop.found_at, by_byte);
    return result.loop;
}

static void a_sentence_is_caught_soon_and_prose_never_in_any_script(void **state) {
    (void)state;
    for (script in = 0; in < SCRIPT_COUNT; in++) {
        say_prose(new_prompt(in), 2);
        text *reply = say_prose(new_reply(in), 1500);
        check_spared("prose");
        const size_t start = reply->length;
        const size_t period = say_sentence(reply, in)->length - start;
        for (int copy = 1; copy < 100; copy++) {
            say_sentence(reply, in);
        }
        const sampler_loop loop =
            check_caught("a sentence", start + (in == THAI ? 90 : 24) * period);
        assert_true(loop.exact && loop.kind == SAMPLER_LOOP_KIND_REPEAT);
        assert_int_equal(loop.period, period);
        assert_in_range(loop.start, start - 8, start + 8);
        assert_int_equal(loop.keep, loop.start + period);
        assert_in_range(loop.count * period, loop.found_at - loop.start - period - 8,
                        loop.found_at - loop.start + 8);
    }
}

static void nothing_is_a_loop_before_its_third_copy_is_whole(void **state) {
    (void)state;
    new_prompt(LATIN);
    for (size_t sentences = 6; sentences <= 600; sentences *= 10) {
        text *reply = new_reply(LATIN);
        for (size_t at = 0; at < 3 * sentences - 1; at++) {
            say_sentence(reply, at % sentences);
        }
        assert_false(judge(SAMPLER_PATIENCE_SHORT).is_stopped);
        for (size_t at = sentences - 1; at < 8 * sentences; at++) {
            say_sentence(reply, at % sentences);
        }
        assert_in_range(check_caught("a passage", reply->length).count, 3, 9);
    }
}

static void a_long_file_may_be_written_out_again_with_edits(void **state) {
    (void)state;
    new_prompt(LATIN);
    text *reply = new_reply(LATIN);
    for (size_t line = 0; line < 2 * 600; line++) {
        const size_t at = line % 600;
        say_sentence(reply, at % 20 < 2 ? at % 20 : at % 37 == 0 ? 1000 + line : at);
        say(reply, " {\n");
    }
    check_spared("a file and its correction");
}

static void one_word_again_is_a_loop_sooner_in_prose_than_in_an_array(void **state) {
    (void)state;
    new_prompt(LATIN);
    say_times(say(new_reply(LATIN), "He said"), " no,", 100);
    check_caught("a word", 400);
    say_times(say(new_reply(LATIN), "slots = ["), " null,", 100);
    check_spared("an array");
}

static void every_endless_repeat_is_caught_in_the_end(void **state) {
    (void)state;
    static const char *const blanks[] = {" ", "\n", "\t", "    "};
    static const char *const rounds[] = {"%u, ",
                                         "v2.%u.0, v2.%u.1, ",
                                         "{\"id\": %u, \"tags\": []},\n",
                                         "Page %u of %u\n\n",
                                         "<td></td>",
                                         "0",
                                         "🌲",
                                         "-=",
                                         "\xFF"};
    new_prompt(LATIN);
    for (size_t at = 0; at < COUNT_OF(rounds); at++) {
        text *reply = new_reply(LATIN);
        for (unsigned round = 1; round < 9000; round++) {
            for (const char *next = rounds[at]; *next != '\0'; next++) {
                *next == '%' ? (next++, say(reply, "%u", round)) : say(reply, "%c", *next);
            }
        }
        check_caught(rounds[at], reply->length);
    }
    text *reply = new_reply(LATIN);
    while (reply->length < 5000) {
        say(reply, "%s", blanks[choose_below(&reply->random, COUNT_OF(blanks))]);
    }
    assert_true(check_caught("blanks", 3000).evidence & SAMPLER_EVIDENCE_BLANKS);
    reply = new_reply(LATIN);
    while (reply->length < 400000) {
        say(say_word(say(reply, "<"), choose_below(&reply->random, 4)), ">");
    }
    check_caught("tags in any order", reply->length);
}

static void numbered_steps_that_alternate_are_cut_in_their_fifth_round(void **state) {
    (void)state;
    for (unsigned at = 0; at < 4 * 6; at++) {
        const unsigned steps = 2 + at / 4 % 3;
        say(new_prompt(LATIN), "%s", at % 2 ? "A recipe for 12 people, please." : "A recipe?");
        text *reply = say_prose(new_reply((script)(at % 4)), at / 12 * 5);
        size_t ends[8];
        for (unsigned step = 0; step < steps * COUNT_OF(ends); step++) {
            say_sentence(say(reply, "\n%u.", step + 1), at + step % steps);
            ends[step / steps] = reply->length;
        }
        const sampler_loop loop = check_caught("a recipe", ends[4]);
        assert_true(loop.found_at > ends[2] && !loop.exact);
        assert_true(loop.evidence & SAMPLER_EVIDENCE_NUMBERED);
        const size_t shown = judge(SAMPLER_PATIENCE_NORMAL).safe_length;
        require(shown <= ends[2] + 1, "case %u shows %zu bytes, not %zu", at, shown, ends[2]);
    }
}

/* Writes two lines in turn, each with its number, and returns where the fifth round ends. */
static size_t alternate(const char *one, const char *other) {
    text *reply = new_reply(LATIN);
    size_t fifth_round = 0;
    for (unsigned step = 1; step <= 14; step++) {
        say(reply, step % 2 ? one : other, step);
        fifth_round = step == 10 ? reply->length : fifth_round;
    }
    return fifth_round;
}

static void amounts_and_years_do_not_make_data_of_numbered_steps(void **state) {
    (void)state;
    say(new_prompt(LATIN), "What should I get?");
    check_caught("amounts", alternate("%u. 3/4 jar of pickled red onions\n",
                                      "%u. 1/3 tin of sweet baby corn\n"));
    check_caught("years",
                 alternate("%u. The Long Road Home (1988)\n", "%u. Winter in the Hills (1994)\n"));
    alternate("7 May 10:00:%u the pump has come on\n", "7 May 10:00:%u the pump has gone off\n");
    check_spared("a log");
}

static void copying_the_prompt_is_spared_until_it_is_used_up(void **state) {
    (void)state;
    static const char *const lines[] = {TIDES, "0,0,0,0\n", "WARN retrying\n", "🌲",
                                        "日本語の行。\n"};
    for (size_t at = 0; at < 2 * COUNT_OF(lines); at++) {
        const size_t copies = at % 2 ? 3000 : 200;
        say_times(say(new_prompt(LATIN), "Send this back:\n"), lines[at / 2], copies);
        text *reply = say_times(new_reply(LATIN), lines[at / 2], copies);
        const outcome result = check_spared(lines[at / 2]);
        assert_true(result.evidence & SAMPLER_EVIDENCE_USES_PROMPT);
        assert_true(result.safe_length + 64 >= reply->length);
        check_caught(lines[at / 2], say_times(reply, lines[at / 2], 12000)->length);
    }
}

static void a_round_for_each_name_is_spared_however_long_the_prompt_is(void **state) {
    (void)state;
    for (script in = 0; in < THAI; in++) {
        text *prompt = new_prompt(in);
        text *reply = new_reply(in);
        for (size_t name = 20000; name < 20400; name++) {
            say(say_word(prompt, 7 * name), ",\n");
            say_sentence(say_word(say_sentence(reply, 1), 7 * name), 2);
        }
        say_prose(prompt, in == LATIN ? 15000 : 1);
        check_spared("a round for each name");
        const size_t end = reply->length;
        for (int round = 0; round < 100; round++) {
            say_sentence(say_word(say_sentence(reply, 1), 140000), 2);
        }
        check_caught("one name again", end + (reply->length - end) / 4);
    }
}

static void equal_rows_excuse_as_many_in_another_format(void **state) {
    (void)state;
    say_times(new_prompt(LATIN), "Ann,Lyon\n", 900);
    say_times(new_reply(LATIN), "{\"name\": \"Ann\", \"town\": \"Lyon\"},\n", 900);
    check_spared("rows as JSON");
}

static void a_puzzles_moves_are_spared(void **state) {
    (void)state;
    static const char *const forms[][7] = {
        {"[", ", ", ", ", "], ", "0", "1", "2"},
        {"Move disk ", " from ", " to ", ".\n", "A", "B", "C"},
        {"Move disk ", " from the ", " peg to the ", " peg.\n", "left", "middle", "right"},
        {"Przenieś krążek ", " z ", " na ", "\n", "lewy", "środkowy", "prawy"},
        {"把", "号盘从", "移到", "\n", "A", "B", "C"},
        {"{\"disk\": ", ", \"from\": ", ", \"to\": ", "}\n", "1", "2", "3"}};
    say(new_prompt(LATIN), "Solve the Tower of Hanoi.");
    for (size_t at = 0; at < COUNT_OF(forms); at++) {
        const char *const *form = forms[at];
        text *reply = new_reply(LATIN);
        for (unsigned move = 1; move < 1 << 13; move++) {
            unsigned disk = 1;
            while (move % (1U << disk) == 0) {
                disk++;
            }
            say(reply, "%s%u%s%s%s%s%s", form[0], disk, form[1], form[4 + (move & (move - 1)) % 3],
                form[2], form[4 + ((move | (move - 1)) + 1) % 3], form[3]);
        }
        require(check_spared(form[1]).evidence & SAMPLER_EVIDENCE_CHANGING, "form %zu", at);
    }
}

static void a_count_buys_that_many_copies_and_few_more(void **state) {
    (void)state;
    static const struct {
        const char *request;
        const char *line;
        unsigned count;
    } cases[] = {
        {"Write \"I will swim daily.\" 100 times.", SWIM, 100},
        {"Write one good habit 1,000 times.", SWIM, 1000},
        {"Say something bracing two hundred and fifty times", SWIM, 250},
        {"Seventy-five identical lines, please.", SWIM, 75},
        {"Type one promise x300", SWIM, 300},
        {"Napisz to po angielsku sto razy.", SWIM, 100},
        {"Schreib es 200 Mal.", SWIM, 200},
        {"Напиши это 150 раз.", "Я буду плавать каждый день.\n", 150},
        {"请把这句话写一百遍。", "我每天都要游泳。", 100},
        {"この文を200回書いて", "毎日泳ぎます。\n", 200},
        {"이 문장을 120번 써 주세요", "나는 매일 수영할 것이다.\n", 120},
        {"Andika \"Nitaogelea kila siku\" mara 300", "Nitaogelea kila siku\n", 300},
        {"Give me a CSV with 300 rows of four zeros.", "0,0,0,0\n", 300},
        {"I need 400 empty records.", "{\"name\": null, \"age\": null},\n", 400},
    };
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        say(new_prompt(LATIN), "%s", cases[at].request);
        text *reply =
            say_times(say(new_reply(LATIN), "Gladly:\n\n"), cases[at].line, cases[at].count);
        const outcome result = check_spared(cases[at].request);
        require(result.evidence & SAMPLER_EVIDENCE_ASKED_FOR, "%s is no count", cases[at].request);
        assert_int_equal(result.safe_length, reply->length);
        check_caught(cases[at].request,
                     say_times(reply, cases[at].line, cases[at].count + 100)->length);
    }
}

static void other_numbers_buy_nothing(void **state) {
    (void)state;
    static const char *const requests[] = {"How long does it take to swim 500 metres?",
                                           "Write 800 words about the tides.",
                                           "It fails at line 812, in tides.py.",
                                           "Why does my server on port 8080 crash?",
                                           "The tool reads up to 2000 lines.",
                                           "Show at most 300 rows.",
                                           "I get error 500 on the page.",
                                           "What happened in 1987?",
                                           "I have 600 sheep.",
                                           "What is 340 x 25?",
                                           "It took 2.75 times as long",
                                           "Napisz 800 słów o pływach.",
                                           "Mein Server auf Port 8080 stürzt ab.",
                                           "写一篇800字的文章。",
                                           "Сервер на порту 8080 падает.",
                                           "Write it 5 times.",
                                           "It failed 500 times yesterday; why?"};
    for (size_t at = 0; at < 2 * COUNT_OF(requests); at++) {
        say(new_prompt(LATIN), "%s", requests[at / 2]);
        const char *line = at % 2 ? TIDES : TIDES "\n";
        say_times(new_reply(LATIN), line, 100);
        check_caught(requests[at / 2], 20 * strlen(line));
    }
}

static void a_counter_is_spared_within_a_range_a_year_or_its_way_down_to_zero(void **state) {
    (void)state;
    say(new_prompt(LATIN), "All seats as JSON: rows 1-90, seats A-F.");
    text *reply = new_reply(LATIN);
    for (unsigned seat = 0; seat < 90 * 6; seat++) {
        say(reply, "{\"row\": %u, \"seat\": \"%c\", \"taken\": false},\n", 1 + seat / 6,
            'A' + seat % 6);
    }
    check_spared("seats");

    say(new_prompt(LATIN), "Make a row for each day of the year.");
    reply = new_reply(LATIN);
    for (unsigned day = 0; day < 360; day++) {
        say(say_word(say(reply, "\n-"), 100 + day / 30), " %u: nothing is planned", 1 + day % 30);
    }
    check_spared("days");

    say(new_prompt(LATIN), "Sing the one about the ducks.");
    reply = new_reply(LATIN);
    for (int ducks = 99; ducks > -300; ducks--) {
        if (ducks == 0) {
            check_spared("a count down");
        }
        say(reply, "%d little ducks went out one day, and only %d came back.\n", ducks, ducks - 1);
    }
    check_caught("a count past zero", reply->length);
}

static void a_list_that_sticks_is_not_what_its_count_asked_for(void **state) {
    (void)state;
    say(new_prompt(LATIN), "Name 300 creatures.");
    text *reply = new_reply(LATIN);
    for (unsigned item = 1; item <= 250; item++) {
        say_word(say(reply, "\n%u.", item), 500 + (item < 40 ? item : 40));
    }
    check_caught("a list", reply->length);
}

static void earlier_replies_and_a_tools_numbers_excuse_nothing(void **state) {
    (void)state;
    for (int is_tool = 0; is_tool < 2; is_tool++) {
        text *earlier = new_reply(LATIN);
        for (unsigned line = 1; line <= 500; line++) {
            is_tool ? say_sentence(say(earlier, "\n%u", line), line)
                    : say(earlier, "\n%u. " TIDES, line);
        }
        new_prompt(LATIN);
        sampler_text_detector *detector = open_detector(SAMPLER_TEXT_HIDE, SAMPLER_PATIENCE_NORMAL);
        add_message(detector, is_tool ? SAMPLER_ROLE_TOOL : SAMPLER_ROLE_ASSISTANT,
                    say(earlier, " Write it 500 times.")->bytes);
        text *reply = new_reply(LATIN);
        for (unsigned line = 1; line <= 40; line++) {
            say(reply, "\n%u. " TIDES, line);
        }
        const outcome result = judge_with(detector);
        assert_true(result.is_stopped && result.safe_length <= 3 * strlen("\n1. " TIDES) + 1);
    }
}

static void a_loop_that_began_in_the_prompt_shows_three_copies_at_most(void **state) {
    (void)state;
    say_times(say(new_prompt(LATIN), "The old clock went"), " tick, tock,", 3);
    say_times(new_reply(LATIN), " tick, tock,", 200);
    const outcome result = judge(SAMPLER_PATIENCE_NORMAL);
    assert_true(result.is_stopped && result.safe_length <= 3 * strlen(" tick, tock,"));
}

static void word_salad_is_caught_but_not_a_list_of_words(void **state) {
    (void)state;
    for (script in = 0; in < CHINESE; in++) {
        say(new_prompt(LATIN), "Describe the town.");
        text *reply = say_prose(new_reply(in), 20);
        const size_t start = reply->length;
        for (size_t word = 0; word < 900; word++) {
            say_word(reply, 10000 + word);
        }
        const sampler_loop loop = check_caught("salad", reply->length);
        assert_true(loop.kind == SAMPLER_LOOP_KIND_WORD_SALAD &&
                    (loop.evidence & SAMPLER_EVIDENCE_RARE_WORDS));
        assert_in_range(loop.start, start - 100, start + 100);
        say(new_prompt(LATIN), "Give me 900 different words.");
        check_spared("words that were asked for");

        new_prompt(LATIN);
        reply = new_reply(in);
        for (size_t word = 0; word < 5000; word++) {
            say(say_word(reply, 10000 + word), "%s", word < 800 ? "," : "\n");
        }
        check_spared("a list");
    }
}

static void base64_and_a_table_of_translations_are_spared_but_not_garbage(void **state) {
    (void)state;
    new_prompt(LATIN);
    text *reply = new_reply(LATIN);
    while (reply->length < 50000) {
        say(reply, "%c",
            "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"[choose_below(
                &reply->random, 64)]);
    }
    check_spared("base64");
    for (int is_table = 0; is_table < 2; is_table++) {
        reply = new_reply(LATIN);
        for (size_t word = 0; word < 2000; word++) {
            reply->script = (script)(is_table ? word % SCRIPT_COUNT
                                              : choose_below(&reply->random, SCRIPT_COUNT));
            say(say_word(reply, 3000 + word), "%s",
                !is_table                     ? ""
                : word % SCRIPT_COUNT == THAI ? " |\n"
                                              : " | ");
        }
        if (is_table) {
            check_spared("translations");
        } else {
            assert_int_equal(check_caught("garbage", 2500).kind, SAMPLER_LOOP_KIND_GARBAGE);
        }
    }
}

static void a_plan_that_is_reworded_without_end_is_a_paraphrase(void **state) {
    (void)state;
    static const char *const parts[][5] = {
        {"Let me", "Now I will", "Next I should", "I am going to", "It is time to"},
        {" just", " first", " really", " quickly", ""},
        {" open", " check", " read", " look at", " go through"},
        {" the config", " that file", " the failing test", " our handler", " the log"},
        {" again. ", " now. ", " to be sure. ", " once more.\n", ". "}};
    new_prompt(LATIN);
    text *reply = new_reply(LATIN);
    for (size_t part = 0; part < 5 * 600; part++) {
        say(reply, "%s", parts[part % 5][choose_below(&reply->random, 5)]);
    }
    assert_int_equal(check_caught("a plan", reply->length).kind, SAMPLER_LOOP_KIND_PARAPHRASE);
}

static void short_patience_stops_a_phrase_within_12_copies(void **state) {
    (void)state;
    static const char *const phrases[] = {" no", " Thank you.",       "ha",
                                          " ♪",  " Dziękuję bardzo.", "谢谢。"};
    for (size_t at = 0; at < COUNT_OF(phrases); at++) {
        new_prompt(LATIN);
        text *reply = say_times(say(new_reply(LATIN), "And so we went home. "), phrases[at], 7);
        require(!judge(SAMPLER_PATIENCE_SHORT).is_stopped, "7 of \"%s\" were cut", phrases[at]);
        say_times(reply, phrases[at], 5);
        require(judge(SAMPLER_PATIENCE_SHORT).is_stopped, "12 of \"%s\" were not", phrases[at]);
        say(new_prompt(LATIN), "Say it 12 times.");
        require(at == 2 || !judge(SAMPLER_PATIENCE_SHORT).is_stopped, "12 of \"%s\" were asked for",
                phrases[at]);
    }
}

static size_t found_in(sampler_span span, sampler_patience patience) {
    new_prompt(LATIN);
    sampler_text_detector *detector = open_detector(SAMPLER_TEXT_STOP, patience);
    feed(detector, span, say_times(new_reply(LATIN), TIDES, 1000)->bytes);
    const size_t found_at = sampler_text_detector_stopped(detector)->found_at;
    sampler_text_detector_destroy(detector);
    return found_at;
}

static void thoughts_and_long_patience_wait_longer(void **state) {
    (void)state;
    const size_t normal = found_in(SAMPLER_SPAN_ANSWER, SAMPLER_PATIENCE_NORMAL);
    assert_true(found_in(SAMPLER_SPAN_ANSWER, SAMPLER_PATIENCE_SHORT) <= normal);
    assert_true(found_in(SAMPLER_SPAN_REASONING, SAMPLER_PATIENCE_NORMAL) > normal);
    assert_true(found_in(SAMPLER_SPAN_ANSWER, SAMPLER_PATIENCE_LONG) > 3 * normal);
}

static void a_reader_sees_three_copies_or_twelve_tokens_at_most(void **state) {
    (void)state;
    static const char *const tokens[] = {"a",    "b", ".", "\n", " hm", ",",
                                         " The", "1", "2", "}",  "猫"};
    new_prompt(LATIN);
    for (size_t seed = 0; seed < 400; seed++) {
        chooser random = chooser_init(seed);
        const size_t variety = 2 + choose_below(&random, COUNT_OF(tokens) - 1);
        const size_t count = 1 + choose_below(&random, 30);
        text *reply = new_reply(LATIN);
        for (size_t left = count; left > 0; left--) {
            say(reply, "%s", tokens[(seed + choose_below(&random, variety)) % COUNT_OF(tokens)]);
        }
        char unit[128];
        const size_t period = (size_t)snprintf(unit, sizeof unit, "%.127s", reply->bytes);
        say_times(reply, unit, 20000 / period);
        const outcome result = judge(SAMPLER_PATIENCE_NORMAL);
        const size_t most = count > 4 ? 3 * period : 12 * period / count;
        require(result.is_stopped && result.safe_length <= most, "%zu bytes of \"%s\" are shown",
                result.safe_length, unit);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sentence_is_caught_soon_and_prose_never_in_any_script),
        cmocka_unit_test(nothing_is_a_loop_before_its_third_copy_is_whole),
        cmocka_unit_test(a_long_file_may_be_written_out_again_with_edits),
        cmocka_unit_test(one_word_again_is_a_loop_sooner_in_prose_than_in_an_array),
        cmocka_unit_test(every_endless_repeat_is_caught_in_the_end),
        cmocka_unit_test(numbered_steps_that_alternate_are_cut_in_their_fifth_round),
        cmocka_unit_test(amounts_and_years_do_not_make_data_of_numbered_steps),
        cmocka_unit_test(copying_the_prompt_is_spared_until_it_is_used_up),
        cmocka_unit_test(a_round_for_each_name_is_spared_however_long_the_prompt_is),
        cmocka_unit_test(equal_rows_excuse_as_many_in_another_format),
        cmocka_unit_test(a_puzzles_moves_are_spared),
        cmocka_unit_test(a_count_buys_that_many_copies_and_few_more),
        cmocka_unit_test(other_numbers_buy_nothing),
        cmocka_unit_test(a_counter_is_spared_within_a_range_a_year_or_its_way_down_to_zero),
        cmocka_unit_test(a_list_that_sticks_is_not_what_its_count_asked_for),
        cmocka_unit_test(earlier_replies_and_a_tools_numbers_excuse_nothing),
        cmocka_unit_test(a_loop_that_began_in_the_prompt_shows_three_copies_at_most),
        cmocka_unit_test(word_salad_is_caught_but_not_a_list_of_words),
        cmocka_unit_test(base64_and_a_table_of_translations_are_spared_but_not_garbage),
        cmocka_unit_test(a_plan_that_is_reworded_without_end_is_a_paraphrase),
        cmocka_unit_test(short_patience_stops_a_phrase_within_12_copies),
        cmocka_unit_test(thoughts_and_long_patience_wait_longer),
        cmocka_unit_test(a_reader_sees_three_copies_or_twelve_tokens_at_most),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
