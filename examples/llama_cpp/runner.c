/* Generates text with llama.cpp, with every token drawn by libsampler, and says why it stopped. */
#include "decoder.h"
#include "pass_cost.h"
#include "sampler_llama.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char usage[] =
    "usage: llama-runner [--adapter] [--ids] [--compare] MODEL.gguf PROMPT [SETTING=VALUE...]\n"
    "  --adapter  sample through llama_sampler_sample, instead of straight from the logits\n"
    "  --ids      print the output's ids instead of its text\n"
    "  --compare  run the prompt twice: with nothing against loops, then with the settings\n"
    "Settings start from llama.cpp's defaults, max_tokens=256 and loop_detection=auto.\n"
    "draft_cost=0.5 turns on drafts, from that first guess; the runner measures the true cost.\n";

typedef struct output {
    bool as_ids;
    size_t shown;   /* tokens or bytes */
    size_t rewound; /* tokens */
    size_t passes;
    size_t drafted; /* tokens */
    double started; /* seconds */
} output;

static void show_more(output *out, const sampler_state *sampler) {
    if (out->as_ids) {
        size_t start = sampler_history_length(sampler) - sampler_output_length(sampler);
        for (; out->shown < sampler_safe_tokens(sampler); out->shown++) {
            if (!sampler_token_is_hidden(sampler, out->shown)) {
                printf("%d ", (int)sampler_history(sampler)[start + out->shown]);
            }
        }
    } else {
        char text[256];
        size_t count;
        while ((count = sampler_read_text(sampler, out->shown, text, sizeof text))) {
            fwrite(text, 1, count, stdout);
            out->shown += count;
        }
    }
    fflush(stdout);
}

/* Takes a loop's repeats or a banned string out of the history, if there is one. */
static void rewind_loop(sampler_state *sampler, output *out) {
    sampler_error error;
    size_t count;
    check(sampler_rewind_loop(sampler, &count, &error), &error);
    if (!count) {
        return;
    }
    out->rewound += count;

    /* Under hide_loops the reader has seen none of them. */
    size_t kept = out->as_ids ? sampler_output_length(sampler) : sampler_text_length(sampler);
    if (kept < out->shown) {
        out->shown = kept;
        printf("\n[took back %zu tokens of a loop]\n", count);
    }
}

/* Shows what is new. The model's cache is left with all of the history but its last token. */
static void catch_up(decoder *sequence, sampler_state *sampler, output *out) {
    sampler_error error;
    rewind_loop(sampler, out);
    decoder_rewind(sequence, sampler_history_length(sampler) - 1);
    if (!sequence->room) {
        check(sampler_cut_output(sampler, &error), &error);
    }
    show_more(out, sampler);
}

static sampler_token last_token(const sampler_state *sampler) {
    return sampler_history(sampler)[sampler_history_length(sampler) - 1];
}

static void report_finish(const sampler_state *sampler, const output *out) {
    putchar('\n');
    fflush(stdout);
    fprintf(stderr, "stopped: %s, after %zu tokens\n",
            sampler_finish_name(sampler_finish_reason(sampler), SAMPLER_WIRE_NATIVE),
            sampler_output_length(sampler));
    for (size_t i = 0; i < sampler_loop_count(sampler); i++) {
        const sampler_loop *loop = sampler_loop_at(sampler, i);
        fprintf(stderr, "loop: %zu copies of %zu tokens, from token %zu\n", loop->count,
                loop->period, loop->start);
    }
    if (out->rewound) {
        fprintf(stderr, "rewound: %zu tokens\n", out->rewound);
    }
    fprintf(stderr, "speed: %.2f tokens a second, in %zu passes with %zu drafted tokens\n",
            (double)sampler_output_length(sampler) / (seconds_now() - out->started), out->passes,
            out->drafted);
}

/* One pass of the model, over the last token and a draft of the next ones. The draft is empty
 * unless `draft_cost` is set, and then this is plain decoding. */
static void run_pass(decoder *sequence, sampler_state *sampler, size_t vocab_size, double guess,
                     pass_cost *cost, output *out) {
    sampler_error error;
    sampler_token fed[MOST_BATCHED] = {last_token(sampler)};
    size_t drafted = 0;
    if (guess >= 0 && cost->plain_seconds > 0) {
        const size_t room = sequence->room < MOST_BATCHED ? sequence->room : MOST_BATCHED;
        check(sampler_propose(sampler, pass_cost_of_draft(cost, guess), fed + 1, room - 1, &drafted,
                              &error),
              &error);
    }
    const double start = seconds_now();
    decoder_feed_batch(sequence, fed, drafted + 1);
    sampler_row rows[MOST_BATCHED];
    for (size_t i = 0; i <= drafted; i++) {
        rows[i] = sampler_row_f32(llama_get_logits_ith(sequence->context, (int32_t)i), vocab_size);
    }
    pass_cost_add(cost, drafted, seconds_now() - start);
    out->passes++;
    out->drafted += drafted;

    const sampler_draft draft = sampler_draft_init(fed + 1, drafted, rows);
    sampler_token accepted[MOST_BATCHED];
    size_t count;
    check(sampler_speculate(sampler, &draft, accepted, &count, &error), &error);
}

/* The `draft_cost` setting, or -1. */
static double guessed_draft_cost(const sampler_chain *chain) {
    char text[32];
    return sampler_settings_format(sampler_chain_settings(chain), "draft_cost", text, sizeof text)
               ? strtod(text, NULL)
               : -1;
}

static void generate_directly(decoder *sequence, const sampler_chain *chain, size_t vocab_size,
                              output *out) {
    sampler_error error;
    sampler_state *sampler;
    check(sampler_create(chain, (uint64_t)time(NULL), &sampler, &error), &error);
    check(sampler_accept_prompt(sampler, sequence->prompt, sequence->prompt_length, &error),
          &error);
    const sampler_row row =
        sampler_row_f32(llama_get_logits_ith(sequence->context, -1), vocab_size);
    sampler_token token;
    check(sampler_sample(sampler, &row, &token, &error), &error);
    check(sampler_accept(sampler, token, &error), &error);
    catch_up(sequence, sampler, out);

    const double guess = guessed_draft_cost(chain);
    pass_cost cost = {0};
    while (!sampler_finish_reason(sampler)) {
        run_pass(sequence, sampler, vocab_size, guess, &cost, out);
        catch_up(sequence, sampler, out);
    }
    report_finish(sampler, out);
    sampler_destroy(sampler);
}

static void generate_through_adapter(decoder *sequence, const sampler_chain *chain,
                                     const struct llama_vocab *model_vocab, output *out) {
    sampler_error error;
    struct llama_sampler *adapter;
    check(sampler_llama_create(chain, model_vocab, (uint64_t)time(NULL), &adapter, &error), &error);
    struct llama_sampler *host = llama_sampler_chain_init(llama_sampler_chain_default_params());
    llama_sampler_chain_add(host, adapter);
    for (size_t i = 0; i < sequence->prompt_length; i++) {
        llama_sampler_accept(host, sequence->prompt[i]);
    }
    sampler_state *sampler = sampler_llama_state(adapter);
    while (!sampler_finish_reason(sampler)) {
        llama_sampler_sample(host, sequence->context, -1);
        if (sampler_llama_error(adapter)) {
            die(sampler_llama_error(adapter)->message, "");
        }
        catch_up(sequence, sampler, out);
        if (!sampler_finish_reason(sampler)) {
            decoder_feed(sequence, last_token(sampler));
            out->passes++;
        }
    }
    report_finish(sampler, out);
    llama_sampler_free(host);
}

static sampler_chain *compile_chain(const struct llama_vocab *model_vocab,
                                    const sampler_vocab *vocab, char **assignments,
                                    bool lets_it_loop) {
    sampler_error error;
    sampler_settings *defaults;
    sampler_settings *request;
    check(sampler_settings_create(NULL, &defaults, &error), &error);
    check(sampler_settings_set_string(defaults, "dialect", "llama.cpp", &error), &error);
    check(sampler_settings_set_integer(defaults, "max_tokens", 256, &error), &error);
    check(sampler_settings_set_string(defaults, "loop_detection", "auto", &error), &error);
    check(sampler_settings_set_string(defaults, "host_rewinds", "true", &error), &error);
    check(sampler_settings_set_string(defaults, "ceilings", "none", &error), &error);
    check(sampler_llama_suppress_tokens(model_vocab, defaults, &error), &error);
    check(sampler_settings_create(NULL, &request, &error), &error);
    for (; *assignments; assignments++) {
        char *equals = strchr(*assignments, '=');
        if (!equals) {
            die("expected SETTING=VALUE, not ", *assignments);
        }
        *equals = '\0';
        check(sampler_settings_set_string(request, *assignments, equals + 1, &error), &error);
        *equals = '=';
    }
    for (size_t i = 0; lets_it_loop && sampler_setting_at(i); i++) {
        const sampler_setting_info *setting = sampler_setting_at(i);
        if (strcmp(setting->group, "loops") == 0) {
            check(sampler_settings_unset(defaults, setting->name, &error), &error);
            check(sampler_settings_unset(request, setting->name, &error), &error);
        }
    }
    sampler_layers layers = sampler_layers_init();
    layers.operator_settings = defaults;
    layers.request_settings = request;
    sampler_chain *chain;
    check(sampler_chain_compile_layers(&layers, vocab, &chain, &error), &error);
    for (size_t i = 0; i < sampler_chain_warning_count(chain); i++) {
        fprintf(stderr, "warning: %s\n", sampler_chain_warning(chain, i));
    }
    sampler_settings_destroy(request);
    sampler_settings_destroy(defaults);
    return chain;
}

int main(int argc, char **argv) {
    bool use_adapter = false;
    bool as_ids = false;
    bool compares = false;
    int next = 1;
    for (; next < argc && argv[next][0] == '-'; next++) {
        if (strcmp(argv[next], "--adapter") == 0) {
            use_adapter = true;
        } else if (strcmp(argv[next], "--ids") == 0) {
            as_ids = true;
        } else if (strcmp(argv[next], "--compare") == 0) {
            compares = true;
        } else if (strcmp(argv[next], "--help") == 0) {
            return fputs(usage, stdout) < 0;
        } else {
            fprintf(stderr, "error: unknown flag %s\n%s", argv[next], usage);
            return 2;
        }
    }
    if (argc - next < 2) {
        fputs(usage, stderr);
        return 2;
    }

    struct llama_model *model = load_model(argv[next]);
    const struct llama_vocab *model_vocab = llama_model_get_vocab(model);
    sampler_error error;
    sampler_vocab *vocab;
    check(sampler_llama_vocab_create(model_vocab, &vocab, &error), &error);
    for (int runs_left = compares ? 2 : 1; runs_left > 0; runs_left--) {
        if (compares) {
            puts(runs_left == 2 ? "== With nothing against loops" : "\n== With the settings");
        }
        sampler_chain *chain = compile_chain(model_vocab, vocab, argv + next + 2, runs_left == 2);
        decoder sequence = decoder_start(model, argv[next + 1], 1);
        output out = {.as_ids = as_ids, .started = seconds_now()};
        if (use_adapter) {
            generate_through_adapter(&sequence, chain, model_vocab, &out);
        } else {
            generate_directly(&sequence, chain, sampler_vocab_size(vocab), &out);
        }
        decoder_close(&sequence);
        sampler_chain_destroy(chain);
    }
    sampler_vocab_destroy(vocab);
    llama_model_free(model);
    return 0;
}
