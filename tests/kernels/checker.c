/* Checks every kernel of every table that runs here against the scalar one, bit for bit, and times
 * it. `--time` takes long enough over each for the figures to mean something. */
#include "base/random.h"
#include "kernels/kernels.h"

#include <stdio.h>
#include <time.h>

enum { BLOCKS = 512, LENGTH = BLOCKS * SMP_BLOCK - 19, TRIALS = 12 };

typedef struct inputs {
    uint8_t bytes[LENGTH * sizeof(float) + 1];
    smp_row row;
    uint64_t words[BLOCKS];
    smp_part parts[BLOCKS];
    smp_selection selection;
    float maxima[BLOCKS];
    float low;
    float high;
} inputs;

/* Zeroed before each kernel, so that it can be compared whole. */
typedef struct outputs {
    smp_sums numbers;
    float maxima[BLOCKS];
    smp_part parts[BLOCKS];
    smp_entry entries[LENGTH];
    float weights[BLOCKS * SMP_BLOCK];
} outputs;

static inputs in;
static outputs expected;
static outputs found;

static uint64_t random_bits(void) {
    static uint64_t draws;
    return smp_random_at(1, draws++);
}

/* Any finite value of the type below 16, denormals included, or now and then -inf. */
static void put_logit(uint8_t *to, sampler_dtype dtype, bool may_ban) {
    const uint64_t bits = random_bits();
    if (smp_dtype_is_integer(dtype)) {
        memcpy(to, &bits, smp_dtype_size(dtype));
        return;
    }
    const bool is_banned = may_ban && bits % 16 == 0;
    const uint32_t wide =
        is_banned ? 0xFF800000U : smp_float_bits((float)(bits >> 40) / 0x1p19F - 16);
    const uint32_t half =
        is_banned ? 0xFC00 : (uint32_t)((bits >> 8) % 0x4C00 | (bits >> 32 & 0x8000));
    const uint16_t narrow = (uint16_t)(dtype == SAMPLER_F16 ? half : wide >> 16);
    memcpy(to, dtype == SAMPLER_F32 ? (const void *)&wide : &narrow, smp_dtype_size(dtype));
}

/* Trial 0, the one that is timed, is a plain row with every token selected. */
static void make_inputs(sampler_dtype dtype, unsigned trial) {
    uint8_t *logits = in.bytes + trial % 2;
    for (size_t id = 0; id < LENGTH; id++) {
        put_logit(logits + id * smp_dtype_size(dtype), dtype, trial % 3 == 1);
    }
    /* Every logit stays below 16, the origin of the sums. */
    const float scale = smp_dtype_size(dtype) == 1 ? 0.0571F : 0.000233F;
    const sampler_row given =
        sampler_row_quantized(logits, dtype, LENGTH, scale, (int32_t)trial - 3);
    smp_row_open(&in.row, &given, LENGTH);
    in.selection = (smp_selection){in.parts, 0};
    for (uint32_t block = 0; block < BLOCKS; block++) {
        const uint64_t kind = trial > 0 ? random_bits() % 4 : 0;
        in.words[block] = kind == 0 ? UINT64_MAX : kind == 1 ? 0 : random_bits();
        in.words[block] >>= block == BLOCKS - 1 ? BLOCKS * SMP_BLOCK - LENGTH : 0;
        if (in.words[block] != 0) {
            in.parts[in.selection.count++] = (smp_part){in.words[block], block};
        }
    }
    smp_scalar_kernels()->scan(&in.row, in.words, 0, BLOCKS, in.maxima);
    in.low = in.maxima[in.parts[trial].block];
    in.high = trial % 2 == 0 ? INFINITY : in.low + 0.25F;
}

static void run_scan(const smp_kernels *table, outputs *out) {
    out->numbers.first = table->scan(&in.row, NULL, 0, in.row.whole_blocks, out->maxima);
}

static void run_masked_scan(const smp_kernels *table, outputs *out) {
    out->numbers.first = table->scan(&in.row, in.words, 0, BLOCKS, out->maxima);
}

static void run_largest(const smp_kernels *table, outputs *out) {
    out->numbers.first = table->largest(in.maxima, BLOCKS);
}

static void run_count_reaching(const smp_kernels *table, outputs *out) {
    out->numbers.first = (double)table->count_reaching(in.maxima, BLOCKS, in.low);
}

static void run_select_reaching(const smp_kernels *table, outputs *out) {
    smp_selection selection = {out->parts, 0};
    table->select_reaching(in.maxima, BLOCKS, in.low, in.words, &selection);
    out->numbers.first = (double)selection.count;
}

static void run_contenders(const smp_kernels *table, outputs *out) {
    for (size_t first = 0; first < BLOCKS; first += 64) {
        out->parts[first].word =
            table->contenders(in.maxima, first, 7, 0.8F, in.low - 1, in.low + 1);
    }
}

static void run_narrow(const smp_kernels *table, outputs *out) {
    smp_selection selection = {out->parts, 0};
    out->numbers.first = (double)table->narrow(&in.row, &in.selection, in.low, in.high, &selection);
    out->numbers.second = (double)selection.count;
}

static void run_gather(const smp_kernels *table, outputs *out) {
    out->numbers.first = (double)table->gather(&in.row, &in.selection, out->entries);
}

static void run_mass(const smp_kernels *table, outputs *out) {
    out->numbers = table->sum(&in.row, &in.selection, SMP_TERMS_MASS, 16, 1.7F);
}

static void run_rough(const smp_kernels *table, outputs *out) {
    out->numbers = table->sum(&in.row, &in.selection, SMP_TERMS_ROUGH, 16, 1.7F);
}

static void run_entropy(const smp_kernels *table, outputs *out) {
    out->numbers = table->sum(&in.row, &in.selection, SMP_TERMS_ENTROPY, 16, 4.3F);
}

static void run_spread(const smp_kernels *table, outputs *out) {
    out->numbers = table->sum(&in.row, &in.selection, SMP_TERMS_SPREAD, 0.3F, 1);
}

static void run_write_weights(const smp_kernels *table, outputs *out) {
    for (size_t at = 0; at < in.selection.count; at++) {
        table->write_weights(&in.row, in.parts[at], 16, 1.7F, 0.3F, out->weights + at * SMP_BLOCK);
    }
}

static const struct kernel {
    const char *name;
    void (*run)(const smp_kernels *table, outputs *out);
} kernels[] = {
    {"scan", run_scan},
    {"scan, masked", run_masked_scan},
    {"largest", run_largest},
    {"count_reaching", run_count_reaching},
    {"select_reaching", run_select_reaching},
    {"contenders", run_contenders},
    {"narrow", run_narrow},
    {"gather", run_gather},
    {"sum, mass", run_mass},
    {"sum, rough", run_rough},
    {"sum, entropy", run_entropy},
    {"sum, spread", run_spread},
    {"write_weights", run_write_weights},
};

static bool agrees_with_scalar(const smp_kernels *table, const struct kernel *kernel) {
    memset(&expected, 0, sizeof expected);
    memset(&found, 0, sizeof found);
    kernel->run(smp_scalar_kernels(), &expected);
    kernel->run(table, &found);
    return memcmp((const char *)&expected, (const char *)&found, sizeof found) == 0;
}

static double nanoseconds_per_block(const smp_kernels *table, const struct kernel *kernel,
                                    double seconds) {
    const clock_t start = clock();
    double spent = 0;
    size_t runs = 0;
    do {
        for (const size_t end = 2 * runs + 1; runs < end; runs++) {
            kernel->run(table, &found);
        }
        spent = (double)(clock() - start) / CLOCKS_PER_SEC;
    } while (spent < seconds);
    return spent * 1e9 / (double)(runs * BLOCKS);
}

/* A NaN must be noticed in every lane, and not where the mask hides it. Five blocks take both the
 * path for four at once and the one for the rest. */
static bool notices_nan(const smp_kernels *table, sampler_dtype dtype) {
    enum { NAN_BLOCKS = 5, NAN_LENGTH = NAN_BLOCKS * SMP_BLOCK };
    bool is_right = true;
    for (size_t id = 0; id < NAN_LENGTH; id++) {
        uint8_t logits[NAN_LENGTH * sizeof(float)] = {0};
        memset(logits + id * smp_dtype_size(dtype), 0xFF, smp_dtype_size(dtype));
        smp_row row;
        const sampler_row given = sampler_row_init(logits, dtype, NAN_LENGTH);
        smp_row_open(&row, &given, NAN_LENGTH);
        const size_t block = id / SMP_BLOCK;
        uint64_t words[NAN_BLOCKS] = {0};
        float maxima[NAN_BLOCKS];
        words[block] = UINT64_C(1) << id % SMP_BLOCK;
        is_right &= table->scan(&row, NULL, 0, NAN_BLOCKS, maxima) &&
                    table->scan(&row, words, 0, NAN_BLOCKS, maxima);
        words[block] = ~words[block];
        is_right &= !table->scan(&row, words, 0, NAN_BLOCKS, maxima) && maxima[block] == 0;
    }
    return is_right;
}

static unsigned check_table(const smp_kernels *table, sampler_dtype dtype, double seconds) {
    static const char *const dtype_names[] = {"f32", "f16", "bf16", "i8", "u8", "i16", "u16"};
    bool is_wrong[SMP_COUNT_OF(kernels)] = {!smp_dtype_is_integer(dtype) &&
                                            !notices_nan(table, dtype)};
    /* The scalar table cannot differ from itself; its one trial makes the inputs for timing. */
    for (unsigned trial = table == smp_scalar_kernels() ? 1 : TRIALS; trial-- > 0;) {
        make_inputs(dtype, trial);
        for (size_t at = 0; at < SMP_COUNT_OF(kernels); at++) {
            is_wrong[at] |= !agrees_with_scalar(table, &kernels[at]);
        }
    }
    unsigned wrong = 0;
    for (size_t at = 0; at < SMP_COUNT_OF(kernels); at++) {
        printf("%-7s %-5s %-16s %-5s %8.2f ns a block\n", table->name, dtype_names[dtype],
               kernels[at].name, is_wrong[at] ? "WRONG" : "ok",
               nanoseconds_per_block(table, &kernels[at], seconds));
        wrong += is_wrong[at];
    }
    return wrong;
}

/* Deferred filters are exact only if a rough term is never too small, nor too large by more than
 * SMP_ROUGH_RATIO. */
static bool rough_terms_are_within_bounds(void) {
    bool is_right = true;
    for (unsigned step = 0; step < 60000; step++) {
        const float block[SMP_BLOCK] = {(float)step / -1024};
        const smp_row row = {.bytes = (const uint8_t *)block, .whole_blocks = 1};
        smp_part first_token = {1, 0};
        const smp_selection selection = {&first_token, 1};
        const double rough =
            smp_scalar_kernels()->sum(&row, &selection, SMP_TERMS_ROUGH, 0, 1).first;
        const double ratio = rough / smp_exp((double)block[0] * SMP_LN2);
        is_right &= ratio >= 1 && ratio <= SMP_ROUGH_RATIO;
    }
    printf("rough terms within bounds: %s\n", is_right ? "ok" : "WRONG");
    return is_right;
}

/* The draw is exact only if no block is ruled out that its true noise would lift far enough. */
static bool contenders_include_every_block_in_reach(void) {
    static const float maxima[128];
    bool is_right = true;
    for (uint64_t key = 0; key < 100000; key++) {
        const size_t block = key % SMP_COUNT_OF(maxima);
        const float temperature = (float)(1 + key % 7) / 3;
        const double noise = -smp_log(smp_random_uniform(smp_random_at(key, block)));
        const float reach = (float)((double)temperature * noise);
        const uint64_t near =
            smp_scalar_kernels()->contenders(maxima, block / 64 * 64, key, temperature, 0, reach);
        is_right &= near >> block % 64 & 1;
    }
    printf("contenders within bounds: %s\n", is_right ? "ok" : "WRONG");
    return is_right;
}

int main(int argc, char **argv) {
    const double seconds = argc > 1 && strcmp(argv[1], "--time") == 0 ? 0.03 : 0;
#ifdef SMP_AVX512_EMULATED
    const unsigned features = smp_cpu_features() | SMP_CPU_AVX512;
    const size_t first_table = 2;
#else
    const unsigned features = smp_cpu_features();
    const size_t first_table = 0;
#endif
    unsigned wrong = !rough_terms_are_within_bounds();
    wrong += !contenders_include_every_block_in_reach();
    const smp_kernels *table = NULL;
    for (size_t at = first_table; (table = smp_kernels_at(features, at)) != NULL; at++) {
        for (int dtype = SAMPLER_F32; dtype <= SAMPLER_U16; dtype++) {
            wrong += check_table(table, (sampler_dtype)dtype, seconds);
        }
    }
    return wrong > 0;
}
