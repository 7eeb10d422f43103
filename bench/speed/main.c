/* The speed benchmark: its options, and which section runs. */
#include "peer.h"
#include "sections.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: sampler-bench [OPTION VALUE]... [SECTION]...\n"
    "\n"
    "Sections: chains (the default), dialects, stages, cliffs, formats, operations.\n"
    "  --vocab N          the vocabulary's size; by default both 151936 and 32000\n"
    "  --isa NAME         the kernel table\n"
    "  --only TEXT        only the chains whose name holds TEXT\n"
    "  --llama LIBRARY    also time llama.cpp, from this libllama\n"
    "  --rows FILE        also time the chains on these recorded rows, a .npy file\n";

static const struct {
    const char *name;
    void (*run)(const bench_options *options);
} sections[] = {{"chains", bench_chains},   {"dialects", bench_dialects},
                {"stages", bench_stages},   {"cliffs", bench_cliffs},
                {"formats", bench_formats}, {"operations", bench_operations}};

static int refuse(const char *cause, const char *word) {
    (void)fprintf(stderr, "%s: %s\n\n%s", cause, word, usage);
    return 2;
}

static void run_at_each_size(void (*run)(const bench_options *), bench_options options) {
    const size_t sizes[] = {options.vocab_size > 0 ? options.vocab_size : SERVER_VOCAB_SIZE,
                            PHONE_VOCAB_SIZE};
    const size_t count = options.vocab_size > 0 ? 1 : COUNT_OF(sizes);
    for (size_t at = 0; at < count; at++) {
        options.vocab_size = sizes[at];
        printf("%zu logits\n\n", sizes[at]);
        run(&options);
        printf("\n");
    }
}

static int run_section(const char *name, const bench_options *options) {
    for (size_t at = 0; at < COUNT_OF(sections); at++) {
        if (strcmp(name, sections[at].name) == 0) {
            run_at_each_size(sections[at].run, *options);
            return 0;
        }
    }
    return refuse("no such section", name);
}

static int take_option(const char *name, const char *value, bench_options *options) {
    if (strcmp(name, "--vocab") == 0) {
        char *end = NULL;
        options->vocab_size = strtoul(value, &end, 10);
        const bool fits = *end == '\0' && options->vocab_size >= 10000 &&
                          options->vocab_size <= SAMPLER_MAX_VOCAB_SIZE;
        return fits ? 0 : refuse("not a size from 10000 to the library's limit", value);
    }
    if (strcmp(name, "--isa") == 0) {
        options->isa = value;
    } else if (strcmp(name, "--only") == 0) {
        options->only = value;
    } else if (strcmp(name, "--llama") == 0) {
        return load_peer(value) ? 0 : 1;
    } else if (strcmp(name, "--rows") == 0) {
        const char *fault = load_recorded_rows(value);
        return fault == NULL ? 0 : refuse(value, fault);
    } else {
        return refuse("no such option", name);
    }
    return 0;
}

int main(int argc, char **argv) {
    (void)setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    bench_options options = {0, "auto", ""};
    int status = 0;
    int at = 1;
    for (; status == 0 && at < argc && argv[at][0] == '-'; at += 2) {
        if (strcmp(argv[at], "--help") == 0) {
            return fputs(usage, stdout) < 0;
        }
        status = at + 1 < argc ? take_option(argv[at], argv[at + 1], &options)
                               : refuse("no value for", argv[at]);
    }
    if (status == 0 && at == argc) {
        return run_section("chains", &options);
    }
    for (; status == 0 && at < argc; at++) {
        status = run_section(argv[at], &options);
    }
    return status;
}
