#include "loop/lines.h"

static unsigned any_below(passage *to, unsigned bound) {
    return (unsigned)choose_below(&to->random, bound);
}

void same_sentence(passage *to, unsigned line) {
    (void)line;
    say_fixed_words(to, 0, 12);
    say(to, ".\n");
}

void alternating_steps(passage *to, unsigned line) {
    say(to, "%u.", line);
    say_fixed_words(to, line % 2, 12);
    say(to, ".\n");
}

void template_with_a_word(passage *to, unsigned line) {
    (void)line;
    say_fixed_words(to, 1, 7);
    say_new_words(to, 1);
    say_fixed_words(to, 2, 7);
    say(to, ".");
}

void template_with_a_number(passage *to, unsigned line) {
    say(to, "In the year %u the guild met again and voted to build a hall. ", 1200 + 7 * line);
}

void sentences_in_any_order(passage *to, unsigned line) {
    (void)line;
    say_fixed_words(to, any_below(to, 8), 6);
    say(to, ".\n\n");
}

void counting_up(passage *to, unsigned line) {
    say(to, "%u, ", line);
}

void numbered_empty_row(passage *to, unsigned line) {
    say(to, "| %u | | |\n", line);
}

void mixed_blanks(passage *to, unsigned line) {
    (void)line;
    static const char *const blanks[] = {" ", "\n", "\t", "    ", "\r\n"};
    say(to, "%s", blanks[any_below(to, COUNT_OF(blanks))]);
}

void mixed_emoji(passage *to, unsigned line) {
    (void)line;
    say(to, "\xF0\x9F\x98%c", 0x80 + any_below(to, 40));
}

void same_tool_call(passage *to, unsigned line) {
    (void)line;
    say(to, "<call>{\"name\": \"open\", \"arguments\": {\"path\": \"notes.txt\"}}</call>\n");
}

void identical_row(passage *to, unsigned line) {
    (void)line;
    say(to, "| n/a | n/a |\n");
}

void new_sentence(passage *to, unsigned line) {
    say_new_words(to, 5 + line % 9);
    say(to, line % 5 == 0 ? ".\n\n" : ".");
}

void counting_list(passage *to, unsigned line) {
    say(to, "%u.", line);
    say_new_words(to, 3);
    say(to, "\n");
}

void verse_and_chorus(passage *to, unsigned line) {
    for (unsigned verse = 0; verse < 4; verse++) {
        say_new_words(to, 6);
        say(to, "\n");
    }
    for (unsigned chorus = 0; chorus < (line == 4 ? 8U : 4U); chorus++) {
        say_fixed_words(to, chorus % 4, 6);
        say(to, "\n");
    }
}

void ruled_table(passage *to, unsigned line) {
    say(to, line % 10 == 1 ? "+--------------------+----------+----------+\n|" : "|");
    say_new_words(to, 1);
    say(to, any_below(to, 2) == 0 ? "      | yes      | " : "      | no       | ");
    say(to, "%u      |\n", any_below(to, 1000));
}

void box(passage *to, unsigned line) {
    say(to, line % 20 == 1 ? "+----------------------------------------+\n"
                           : "|                                        |\n");
}

void digit_grid(passage *to, unsigned line) {
    for (unsigned column = 0; column < 16; column++) {
        say(to, column < 15 ? "%u " : "%u\n", any_below(to, line > 30 ? 2 : 10));
    }
}

void times_table(passage *to, unsigned line) {
    const unsigned left = line / 12 + 1;
    const unsigned right = line % 12 + 1;
    say(to, "%u times %u is %u\n", left, right, left * right);
}

void switch_case(passage *to, unsigned line) {
    say(to, "    case %u:\n        name = lookup(table, \"", line);
    say_new_words(to, 1);
    say(to, "\");\n        break;\n");
}

void json_record(passage *to, unsigned line) {
    say(to, "  {\"id\": %u, \"name\": \"", line);
    say_new_words(to, 1);
    say(to, "\", \"score\": %u},\n", any_below(to, 1000));
}

void log_line(passage *to, unsigned line) {
    say(to, "%u %s worker", 120000 + 37 * line, any_below(to, 4) == 0 ? "WARN" : "INFO");
    say(to, " %u served /api/items/", any_below(to, 8));
    say(to, "%u in ", any_below(to, 10000));
    say(to, "%u ms\n", any_below(to, 500));
}

void csv_row(passage *to, unsigned line) {
    say_fixed_words(to, 100 + line, 1);
    say(to, ",handed to the customer at the door\n");
}

void row_as_markdown(passage *to, unsigned line) {
    say(to, "|");
    say_fixed_words(to, 100 + line, 1);
    say(to, " | handed to the customer at the door |\n");
}

void row_as_tool_call(passage *to, unsigned line) {
    say(to, "<call>{\"name\": \"notify\", \"arguments\": {\"who\": \"");
    say_fixed_words(to, 100 + line, 1);
    say(to, "\", \"text\": \"");
    say_fixed_words(to, 0, 60);
    say(to, "\"}}</call>\n");
}
