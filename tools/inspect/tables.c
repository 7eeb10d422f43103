#include "tables.h"

#include "scores.h"
#include "text.h"

#include <math.h>
#include <string.h>

enum { BAR_WIDTH = 24, EIGHTHS = 8 };

static long long integer_at(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static const char *string_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static void end_line_with_piece(const request *asked, long long id) {
    if (asked->pieces != NULL && (size_t)id < asked->piece_count) {
        (void)fputs("  ", stdout);
        print_quoted(stdout, asked->pieces[id], asked->piece_lengths[id]);
    }
    (void)putchar('\n');
}

static void print_stages(const request *asked, const json_t *stages) {
    (void)printf("%-16s %9s\n%-16s %9zu\n", "stage", "kept", "(vocabulary)", asked->vocab_size);
    for (size_t at = 0; at < json_array_size(stages); at++) {
        const json_t *stage = json_array_get(stages, at);
        (void)printf("%-16s %9lld\n", string_at(stage, "name"), integer_at(stage, "kept"));
    }
}

/* In eighths of a character, as long as the column where p is 1. */
static void print_bar(double p, bool is_padded) {
    long left = (long)(p * BAR_WIDTH * EIGHTHS + 0.5);
    (void)fputs(left > 0 || is_padded ? "  " : "", stdout);
    for (int cell = 0; cell < BAR_WIDTH && (left > 0 || is_padded); cell++, left -= EIGHTHS) {
        /* U+2588 is the full block, and the next seven are each an eighth narrower. */
        const char block[] = {'\xE2', '\x96', (char)(left < EIGHTHS ? 0x90 - left : 0x88), '\0'};
        (void)fputs(left > 0 ? block : " ", stdout);
    }
}

static void print_pairs(const request *asked, const char *heading, const json_t *pairs) {
    const bool has_bars = strcmp(heading, "p") == 0;
    if (json_array_size(pairs) == 0) {
        return;
    }
    (void)printf("\n%8s %17s", "id", heading);
    (void)printf(asked->pieces != NULL ? "%*s  text\n" : "\n", has_bars ? BAR_WIDTH + 2 : 0, "");
    for (size_t at = 0; at < json_array_size(pairs); at++) {
        const long long id = json_integer_value(json_array_get(json_array_get(pairs, at), 0));
        const json_t *value = json_array_get(json_array_get(pairs, at), 1);
        const double number = json_number_value(value);
        if (json_is_string(value)) {
            (void)printf("%8lld %17s", id, json_string_value(value));
        } else if (json_is_integer(value)) {
            (void)printf("%8lld %17.0f", id, number);
        } else {
            (void)printf(number != 0 && fabs(number) < 1e-5 ? "%8lld %17.2e" : "%8lld %17.6f", id,
                         number);
        }
        if (has_bars) {
            print_bar(number, asked->pieces != NULL);
        }
        end_line_with_piece(asked, id);
    }
}

static void print_sampling(const request *asked, const json_t *reply) {
    const json_t *logprobs = json_object_get(reply, "logprobs");
    print_stages(asked, json_object_get(reply, "stages"));
    print_pairs(asked, "p", json_object_get(reply, "candidates"));
    print_pairs(asked, "raw logprob", json_object_get(logprobs, "raw"));
    print_pairs(asked, "final logprob", json_object_get(logprobs, "final"));
    print_pairs(asked, "draws", json_object_get(reply, "counts"));
    (void)printf("\ntoken    %lld", integer_at(reply, "token"));
    end_line_with_piece(asked, integer_at(reply, "token"));
    if (json_object_get(reply, "ns_per_token") != NULL) {
        (void)printf("time     %lld ns per token, %s\n", integer_at(reply, "ns_per_token"),
                     string_at(reply, "isa"));
    }
}

static void print_spans(const json_t *reply) {
    const json_t *spans = json_object_get(reply, "spans");
    for (size_t at = 0; at < json_array_size(spans); at++) {
        const json_t *span = json_array_get(spans, at);
        const json_t *text = json_array_get(span, 1);
        (void)printf("span     %s ", json_string_value(json_array_get(span, 0)));
        print_quoted(stdout, json_string_value(text), json_string_length(text));
        (void)putchar('\n');
    }
    if (string_at(reply, "open_span") != NULL) {
        (void)printf("open     %s\n", string_at(reply, "open_span"));
    }
    const json_t *shown = json_object_get(reply, "shown");
    for (size_t at = 0; at < json_array_size(shown); at++) {
        (void)printf("%s %lld%s", at == 0 ? "shown   " : "",
                     json_integer_value(json_array_get(shown, at)),
                     at + 1 == json_array_size(shown) ? "\n" : "");
    }
}

static void print_loop(const json_t *loop, const json_t *details, const char *unit) {
    if (strcmp(string_at(details, "kind"), "repeat") != 0) {
        (void)printf("loop     %s", string_at(details, "kind"));
    } else {
        (void)printf("loop     %s%lld copies of period %lld",
                     json_is_true(json_object_get(details, "exact")) ? "" : "about ",
                     integer_at(loop, "count"), integer_at(loop, "period"));
    }
    (void)printf(" from output index %lld, by the %s detector; keep %lld %s\n",
                 integer_at(loop, "start"), string_at(details, "detector"),
                 integer_at(details, "keep"), unit);
}

static void print_stream(const request *asked, const json_t *reply) {
    const json_t *text = json_object_get(reply, "text");
    const json_t *loop = json_object_get(reply, "loop");
    const json_t *details = json_object_get(reply, "loop_details");
    if (asked->scores) {
        print_scores(asked, reply);
    }
    if (json_string_length(text) > 0 && !asked->is_from_text) {
        (void)fputs("text     ", stdout);
        print_quoted(stdout, json_string_value(text), json_string_length(text));
        (void)putchar('\n');
    }
    print_spans(reply);
    if (loop != NULL) {
        print_loop(loop, details, asked->messages != NULL ? "bytes" : "tokens");
    }
    if (json_object_get(reply, "stuck_at") != NULL) {
        (void)printf("stuck    after step %lld\n", integer_at(reply, "stuck_at"));
    }
    if (asked->replay_drafts) {
        (void)printf("drafts   %lld passes, with %lld drafted tokens\n",
                     integer_at(reply, "passes"), integer_at(reply, "drafted"));
    }
    const json_t *escapes = json_object_get(reply, "escapes");
    for (size_t at = 0; at < json_array_size(escapes); at++) {
        const json_t *escape = json_array_get(escapes, at);
        (void)printf("escape   from a loop of period %lld, at output length %lld\n",
                     integer_at(escape, "period"), integer_at(escape, "found_at"));
    }
    if (string_at(reply, "finish") != NULL) {
        (void)printf("finish   %s, at output length %lld\n", string_at(reply, "finish"),
                     integer_at(reply, "finished_at"));
    } else if (asked->output.count > 0 || (asked->rows.count == 0 && !asked->explain)) {
        (void)puts("finish   not yet");
    }
}

void print_tables(const request *asked, const json_t *reply) {
    for (const char *line = string_at(reply, "explain"); line != NULL && *line != '\0';) {
        const size_t length = strcspn(line, "\n");
        print_text(stdout, line, length);
        (void)putchar('\n');
        line += length + (line[length] == '\n');
    }
    if (json_object_get(reply, "token") != NULL) {
        (void)fputs(asked->explain ? "\n" : "", stdout);
        print_sampling(asked, reply);
    }
    print_stream(asked, reply);
    const json_t *warnings = json_object_get(reply, "warnings");
    for (size_t at = 0; at < json_array_size(warnings); at++) {
        const json_t *warning = json_array_get(warnings, at);
        (void)fputs("warning  ", stdout);
        print_text(stdout, json_string_value(warning), json_string_length(warning));
        (void)putchar('\n');
    }
}
