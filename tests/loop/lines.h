/* Kinds of line, of which the tests make lists, tables and files. */
#ifndef TESTS_LOOP_LINES_H
#define TESTS_LOOP_LINES_H

#include "loop/texts.h"

/* These say nothing new. */
line_writer same_sentence, alternating_steps, template_with_a_word, template_with_a_number,
    sentences_in_any_order, counting_up, numbered_empty_row, mixed_blanks, mixed_emoji,
    same_tool_call, identical_row;

/* These do. */
line_writer new_sentence, counting_list, verse_and_chorus, ruled_table, box, digit_grid,
    times_table, switch_case, json_record, log_line;

/* The first is a prompt's row, and the others are made from it. */
line_writer csv_row, row_as_markdown, row_as_tool_call;

#endif
