/* Whole-run tokens per second with llama.cpp's own sampler chain and with libsampler, on one
 * thread. The routes take short turns, so that a noisy machine slows them alike, and within a turn
 * the caches are as cold as in a real run. */
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier)
#include "decoder.h"
#include "sampler_llama.h"

#include <stdio.h>
#include <time.h>

enum { TOKENS_PER_PROMPT = 100, TOKENS_PER_TURN = 20, SEED = 1 };
enum { OWN_CHAIN, ADAPTER, DIRECT, ROUTE_COUNT };

static const char *const route_names[ROUTE_COUNT] = {"llama.cpp", "adapter", "direct"};
/* The adapter goes through llama_sampler_sample, and the direct route through sampler_llama_sample.
 */

static const char *const prompts[] = {
    "The harbour was quiet that morning, and",
    "A short history of the bicycle:", "Dear Sam,\n\nYou asked how the garden is doing."};
#define PROMPT_COUNT (sizeof prompts / sizeof *prompts)

typedef struct preset {
    const char *name;
    int32_t top_k;
    float top_p, min_p, temperature;
} preset;

typedef struct route {
    decoder sequence;
    struct llama_sampler *sampler;
    llama_token (*sample)(struct llama_sampler *, struct llama_context *, int32_t);
    double total_seconds, sampling_seconds;
} route;

static double seconds_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double cpu_seconds(void) {
    return seconds_on(CLOCK_PROCESS_CPUTIME_ID);
}

static struct llama_sampler *create_own_chain(const preset *values) {
    struct llama_sampler *chain = llama_sampler_chain_init(llama_sampler_chain_default_params());
    if (values->top_k > 0) {
        llama_sampler_chain_add(chain, llama_sampler_init_top_k(values->top_k));
    }
    llama_sampler_chain_add(chain, llama_sampler_init_top_p(values->top_p, 1));
    if (values->min_p > 0) {
        llama_sampler_chain_add(chain, llama_sampler_init_min_p(values->min_p, 1));
    }
    llama_sampler_chain_add(chain, llama_sampler_init_temp(values->temperature));
    llama_sampler_chain_add(chain, llama_sampler_init_dist(SEED));
    return chain;
}

static sampler_chain *compile_chain(const preset *values, const sampler_vocab *vocab) {
    sampler_error error;
    sampler_settings *settings;
    sampler_chain *chain;
    check(sampler_settings_create(NULL, &settings, &error), &error);
    check(sampler_settings_set_integer(settings, "top_k", values->top_k, &error), &error);
    check(sampler_settings_set_number(settings, "top_p", values->top_p, &error), &error);
    check(sampler_settings_set_number(settings, "min_p", values->min_p, &error), &error);
    check(sampler_settings_set_number(settings, "temperature", values->temperature, &error),
          &error);
    check(sampler_settings_set_integer(settings, "ignore_eos", 1, &error), &error);
    check(sampler_chain_compile(settings, vocab, &chain, &error), &error);
    sampler_settings_destroy(settings);
    return chain;
}

static void step(route *run) {
    double start = cpu_seconds();

    /* Reading the CPU clock takes microseconds after a forward pass, so sampling is timed by the
     * wall clock. That would count a wait for the CPU, so the lesser of the two is taken. */
    double wall_start = seconds_on(CLOCK_MONOTONIC);
    llama_token token = run->sample(run->sampler, run->sequence.context, -1);
    double wall = seconds_on(CLOCK_MONOTONIC) - wall_start;
    double cpu = cpu_seconds() - start;
    run->sampling_seconds += wall < cpu ? wall : cpu;
    decoder_feed(&run->sequence, token);
    run->total_seconds += cpu_seconds() - start;
}

static void run_prompt(route *routes, struct llama_model *model, const char *prompt) {
    for (size_t i = 0; i < ROUTE_COUNT; i++) {
        double start = cpu_seconds();
        routes[i].sequence = decoder_start(model, prompt, 1);
        routes[i].total_seconds += cpu_seconds() - start;
    }
    for (size_t i = 0; i < ROUTE_COUNT * TOKENS_PER_PROMPT; i++) {
        step(&routes[i / TOKENS_PER_TURN % ROUTE_COUNT]);
    }
    for (size_t i = 0; i < ROUTE_COUNT; i++) {
        decoder_close(&routes[i].sequence);
    }
}

static void measure(const preset *values, struct llama_model *model, const sampler_vocab *vocab) {
    sampler_error error;
    sampler_chain *chain = compile_chain(values, vocab);
    route routes[ROUTE_COUNT] = {
        [OWN_CHAIN] = {.sampler = create_own_chain(values), llama_sampler_sample},
        [ADAPTER] = {.sample = llama_sampler_sample},
        [DIRECT] = {.sample = sampler_llama_sample}};
    for (size_t i = ADAPTER; i <= DIRECT; i++) {
        check(sampler_llama_create(chain, llama_model_get_vocab(model), SEED, &routes[i].sampler,
                                   &error),
              &error);
        check(sampler_reserve(sampler_llama_state(routes[i].sampler),
                              PROMPT_COUNT * TOKENS_PER_PROMPT, &error),
              &error);
    }
    for (size_t i = 0; i < PROMPT_COUNT; i++) {
        run_prompt(routes, model, prompts[i]);
    }
    for (size_t i = ADAPTER; i <= DIRECT; i++) {
        if (sampler_llama_error(routes[i].sampler)) {
            die(sampler_llama_error(routes[i].sampler)->message, "");
        }
    }

    size_t tokens = PROMPT_COUNT * TOKENS_PER_PROMPT;
    for (size_t i = 0; i < ROUTE_COUNT; i++) {
        printf("%-8s %-10s %9.1f %8.3f %18.1f\n", values->name, route_names[i],
               (double)tokens / routes[i].total_seconds,
               routes[OWN_CHAIN].total_seconds / routes[i].total_seconds,
               routes[i].sampling_seconds * 1e6 / (double)tokens);
        llama_sampler_free(routes[i].sampler);
    }
    sampler_chain_destroy(chain);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: llama-speed MODEL.gguf\n", stderr);
        return 2;
    }
    struct llama_model *model = load_model(argv[1]);
    sampler_error error;
    sampler_vocab *vocab;
    check(sampler_llama_vocab_create(llama_model_get_vocab(model), &vocab, &error), &error);

    printf("%-8s %-10s %9s %8s %18s\n", "chain", "sampler", "tokens/s", "ratio",
           "sampling us/token");
    measure(&(preset){"default", 40, 0.95F, 0.05F, 0.8F}, model, vocab);
    measure(&(preset){"top-p", 0, 0.95F, 0.0F, 0.8F}, model, vocab);
    sampler_vocab_destroy(vocab);
    llama_model_free(model);
    return 0;
}
