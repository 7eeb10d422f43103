/* sampler-inspect: shows what a set of settings does to a row of logits or a stream of tokens. */
#include "help.h"
#include "options.h"
#include "reply.h"
#include "tables.h"
#include "text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { TABLE_LENGTH = 20 };

static void print_to_stderr(const sampler_error *error) {
    (void)fputs("sampler-inspect: ", stderr);
    print_text(stderr, error->message, strlen(error->message));
    (void)fputc('\n', stderr);
}

static void print_json(const json_t *reply) {
    (void)json_dumpf(reply, stdout, JSON_ENSURE_ASCII);
    (void)putchar('\n');
}

static void print_failure(const options *chosen, const sampler_error *error) {
    if (!chosen->as_json) {
        print_to_stderr(error);
        return;
    }
    json_t *reply =
        json_pack("{so}", "error", text_to_json(error->message, strlen(error->message)));
    print_json(reply);
    json_decref(reply);
}

static bool serve(const options *chosen, json_t *json, sampler_error *error) {
    json_object_update_missing(json, chosen->keys);
    request asked;
    json_t *reply = NULL;
    if (request_read(json, chosen->layers, &asked, error)) {
        asked.top = asked.top == ABSENT && !chosen->as_json ? TABLE_LENGTH : asked.top;
        reply = reply_to(&asked, error);
    }
    const bool served = reply != NULL;
    if (served && chosen->as_json) {
        print_json(reply);
    } else if (served) {
        print_tables(&asked, reply);
    }
    json_decref(reply);
    request_release(&asked);
    return served;
}

static bool serve_line(const options *chosen, const byte_buffer *line, size_t number,
                       size_t lines) {
    sampler_error error;
    json_t *json = NULL;
    const bool parsed = !sampler_json_parse(line->data, line->length, &json, &error);
    const bool served = parsed && serve(chosen, json, &error);
    json_decref(json);
    if (!served) {
        char place[64];
        (void)snprintf(place, sizeof place, "%sline %zu", lines > 1 ? "the request from " : "",
                       number);
        /* A JSON reply to a request that could be read is the same wherever the request stands. */
        if (!parsed || !chosen->as_json) {
            complain_of(place, &error);
        }
        print_failure(chosen, &error);
    }
    return served;
}

static bool is_blank(const byte_buffer *line) {
    static const char mark[] = "\xEF\xBB\xBF";
    size_t at = line->length >= strlen(mark) && memcmp(line->data, mark, strlen(mark)) == 0
                    ? strlen(mark)
                    : 0;
    while (at < line->length && (line->data[at] == ' ' || line->data[at] == '\t')) {
        at++;
    }
    return at == line->length;
}

static int serve_file(const options *chosen, sampler_error *error) {
    const bool is_named = chosen->path != NULL && strcmp(chosen->path, "-") != 0;
    FILE *file = is_named ? fopen(chosen->path, "rb") : stdin;
    int status = EXIT_SUCCESS;
    byte_buffer line = {0};
    size_t served = 0;
    for (size_t number = 1, lines = 0;
         file != NULL && !ferror(stdout) &&
         (lines = read_request(file, SAMPLER_MAX_JSON_BYTES, &line)) > 0;
         number += lines) {
        if (!is_blank(&line)) {
            (void)fputs(served++ > 0 && !chosen->as_json ? "\n" : "", stdout);
            status = serve_line(chosen, &line, number, lines) ? status : EXIT_REQUEST_FAILED;
            (void)fflush(stdout); /* a program at the other end may be waiting for this reply */
        }
    }
    if (file == NULL || ferror(file)) {
        set_complaint(error, "cannot read %.300s: %s", is_named ? chosen->path : "the input",
                      strerror(errno));
        status = EXIT_WRONG_CALL;
    }
    if (is_named && file != NULL) {
        (void)fclose(file);
    }
    free(line.data);
    return status;
}

static bool flags_are_the_request(const options *chosen) {
    const json_t *keys = chosen->keys;
    return chosen->path == NULL &&
           (json_object_get(keys, "logits") || json_object_get(keys, "logits_file") ||
            json_object_get(keys, "output") || json_object_get(keys, "messages") ||
            json_object_get(keys, "text_file") || json_object_get(keys, "prompt_text") ||
            json_object_get(keys, "prompt_file") ||
            (json_object_get(keys, "explain") && !chosen->as_json));
}

static int run(const options *chosen, sampler_error *error) {
    if (chosen->task == TASK_HELP) {
        print_help();
    } else if (chosen->task == TASK_VERSION) {
        (void)printf("sampler-inspect %s\n", sampler_version());
    } else if (chosen->task == TASK_LIST_SETTINGS) {
        print_settings_table();
    } else if (!flags_are_the_request(chosen)) {
        return serve_file(chosen, error);
    } else if (!serve(chosen, chosen->keys, error)) {
        print_failure(chosen, error);
        return EXIT_REQUEST_FAILED;
    }
    return EXIT_SUCCESS;
}

int main(int count, char **arguments) {
    json_set_alloc_funcs(allocate_or_exit, free);
    sampler_error error;
    options chosen;
    int status = options_parse(arguments + (count > 0), &chosen, &error) ? run(&chosen, &error)
                                                                         : EXIT_WRONG_CALL;
    options_release(&chosen);
    if (status == EXIT_WRONG_CALL) {
        print_to_stderr(&error);
    } else if (fflush(stdout) != 0 || ferror(stdout)) {
        set_complaint(&error, "cannot write the replies: %s", strerror(errno));
        print_to_stderr(&error);
        status = EXIT_REQUEST_FAILED;
    }
    return status;
}
