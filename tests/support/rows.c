#include "support/rows.h"

#include "support/rig.h"

#include <stdio.h>

static double shaped_logit(row_shape shape, size_t index, size_t count, chooser *random) {
    static const double slopes[] = {3.0, 1.6, 1.15};
    const double along = (double)index / (double)count;
    switch (shape) {
    case ROW_UNIFORM:
        return choose_between(random, -3, 3);
    case ROW_FEW_VALUES:
        return (double)choose_below(random, 7) - 3;
    case ROW_CONSTANT:
        return 1.5;
    case ROW_ASCENDING:
        return 16 * along - 8;
    case ROW_DESCENDING:
        return 8 - 16 * along;
    case ROW_SPREAD:
        return choose_between(random, -300, 100);
    default:
        return 20 - slopes[shape] * log((double)index + 1) + choose_between(random, -0.5, 0.5);
    }
}

void fill_row(float *logits, size_t count, row_shape shape, uint64_t seed) {
    chooser random = chooser_init(seed);
    for (size_t i = 0; i < count; i++) {
        logits[i] = (float)shaped_logit(shape, i, count, &random);
    }
    /* Likely tokens are scattered, but lean toward low ids. */
    for (size_t i = 0; shape <= ROW_FLAT && i < count; i++) {
        const size_t reach = choose_one_in(&random, 4) || i >= count / 64 ? count : 64 * (i + 1);
        const size_t other = choose_below(&random, reach);
        const float logit = logits[i];
        logits[i] = logits[other];
        logits[other] = logit;
    }
}

/* Rounds toward zero. */
static uint16_t to_half(float value) {
    const unsigned sign = signbit(value) ? 0x8000 : 0;
    const double size = fabs((double)value);
    if (!isfinite(value)) {
        return (uint16_t)(sign | (isnan(value) ? 0x7E00 : 0x7C00));
    }
    if (size < 0x1p-14) {
        return (uint16_t)(sign | (unsigned)(size * 0x1p24));
    }
    int exponent = 0;
    const double fraction = frexp(size, &exponent);
    return (uint16_t)(sign | (unsigned)(exponent + 14) << 10 | (unsigned)(fraction * 2048 - 1024));
}

static double from_half(uint16_t bits) {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    const double size =
        exponent == 0 ? ldexp(fraction, -24) : ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 ? -size : size;
}

static size_t item_size(sampler_dtype dtype) {
    return dtype == SAMPLER_F32 ? 4 : dtype == SAMPLER_I8 || dtype == SAMPLER_U8 ? 1 : 2;
}

static double store_integer(uint8_t *logits, size_t index, const sampler_row *row, float value) {
    const double levels = item_size(row->dtype) == 1 ? 256 : 65536;
    const double least = row->dtype == SAMPLER_I8 || row->dtype == SAMPLER_I16 ? -levels / 2 : 0;
    const double nearest = round((double)value / (double)row->scale) + row->zero_point;
    const int32_t q = (int32_t)fmin(fmax(nearest, least), least + levels - 1);
    const uint8_t byte = (uint8_t)q;
    const uint16_t half = (uint16_t)q;
    memcpy(logits + index * item_size(row->dtype), levels == 256 ? (const void *)&byte : &half,
           item_size(row->dtype));
    const float meant = (float)(q - row->zero_point) * row->scale;
    return meant;
}

/* Returns the value that the stored bits stand for. */
static double store(uint8_t *logits, size_t index, const sampler_row *row, float value) {
    const sampler_dtype dtype = row->dtype;
    if (dtype >= SAMPLER_I8) {
        return store_integer(logits, index, row, value);
    }
    if (dtype == SAMPLER_F32) {
        memcpy(logits + 4 * index, &value, 4);
        return value;
    }
    uint32_t bits = 0;
    memcpy(&bits, &value, 4);
    const uint16_t narrow = dtype == SAMPLER_F16 ? to_half(value) : (uint16_t)(bits >> 16);
    memcpy(logits + 2 * index, &narrow, 2);
    if (dtype == SAMPLER_F16 && isfinite(value)) {
        return from_half(narrow);
    }
    bits &= 0xFFFF0000U;
    memcpy(&value, &bits, 4);
    return value;
}

static double choose_share(chooser *random, size_t size) {
    const double shares[] = {0.5, 0.02, 0.99, 10.0 / (double)size, 1000.0 / (double)size};
    return shares[choose_below(random, COUNT_OF(shares))];
}

static void sprinkle(float *values, size_t size, float value, double share, chooser *noise) {
    for (size_t i = 0; i < size; i++) {
        values[i] = choose_between(noise, 0, 1) < share ? value : values[i];
    }
}

static float *choose_values(chooser *random, chooser *noise, size_t size, row_shape shape) {
    float *values = must_allocate(size, sizeof *values);
    fill_row(values, size, shape, choose_bits(noise));
    const float shifts[] = {0, 0, 0, -18, -120, 500};
    const float shift = shifts[choose_below(random, COUNT_OF(shifts))];
    for (size_t i = 0; i < size; i++) {
        values[i] += shift;
        values[i] = values[i] == 0 && choose_one_in(noise, 2) ? -0.0F : values[i];
    }
    if (choose_one_in(random, 5)) {
        sprinkle(values, size, -INFINITY, 1 - fmin(choose_share(random, size), 0.9), noise);
    }
    if (choose_one_in(random, 30)) {
        sprinkle(values, size, INFINITY, choose_share(random, size), noise);
    }
    return values;
}

static void add_mask(random_row *made, chooser *random, chooser *noise, size_t size) {
    const double share = choose_share(random, size);
    size_t words = (size + 31) / 32;
    words = choose_one_in(random, 4) ? 1 + choose_below(random, words + 2) : words;
    uint32_t *mask = must_allocate(words, sizeof *mask);
    for (size_t id = 0; id < 32 * words; id++) {
        mask[id / 32] |= (uint32_t)(choose_between(noise, 0, 1) < share) << id % 32;
    }
    made->storage[1] = mask;
    made->row.mask = mask;
    made->row.mask_words = words;
}

static void make_sparse(random_row *made, chooser *random, chooser *noise, size_t size) {
    sampler_token *ids = must_allocate(size, sizeof *ids);
    const double share = choose_share(random, size);
    size_t count = 0;
    for (size_t id = 0; id < size; id++) {
        if (choose_between(noise, 0, 1) < share || (count == 0 && id + 1 == size)) {
            const size_t place = choose_below(noise, count + 1);
            ids[count++] = ids[place];
            ids[place] = (sampler_token)id;
        }
    }
    made->storage[2] = ids;
    made->row.ids = ids;
    made->row.length = count;
}

static bool allows(const sampler_row *row, size_t id) {
    return !row->mask || (id / 32 < row->mask_words && (row->mask[id / 32] >> id % 32 & 1));
}

static void write_logits(random_row *made, uint8_t *logits, const float *values, size_t size,
                         bool hides_nan) {
    const sampler_row *row = &made->row;
    for (size_t id = 0; id < size; id++) {
        made->raw[id] = made->visible[id] = -INFINITY;
    }
    for (size_t i = 0; i < row->length; i++) {
        const size_t id = row->ids ? (size_t)row->ids[i] : i;
        if (id >= size) {
            store(logits, i, row, i % 2 ? NAN : INFINITY);
            continue;
        }
        const bool allowed = allows(row, id);
        const float value = !allowed && hides_nan && id % 3 == 0 ? NAN : values[id];
        made->raw[id] = store(logits, i, row, value);
        made->visible[id] = allowed ? made->raw[id] : -INFINITY;
    }
}

/* Picks an integer type, and a scale and zero point that put `typical` within its range. */
static void quantize(sampler_row *row, float typical, chooser *noise) {
    row->dtype = (sampler_dtype)(SAMPLER_I8 + choose_below(noise, 4));
    const double levels = item_size(row->dtype) == 1 ? 256 : 65536;
    const double middle = row->dtype == SAMPLER_U8 || row->dtype == SAMPLER_U16 ? levels / 2 : 0;
    row->scale = (float)(choose_between(noise, 20, 80) / levels);
    row->zero_point = (int32_t)(middle - fmin(fmax(typical, -600), 600) / (double)row->scale);
}

random_row random_row_create(chooser *random, size_t vocab_size, bool nan_is_banned) {
    static const sampler_dtype dtypes[] = {SAMPLER_F32, SAMPLER_F32, SAMPLER_F16, SAMPLER_BF16};
    chooser noise = chooser_init(choose_below(random, (size_t)1 << 30));
    const row_shape shape = (row_shape)(choose_below(random, ROW_SHAPES + 3) % ROW_SHAPES);
    float *values = choose_values(random, &noise, vocab_size, shape);
    if (nan_is_banned && choose_one_in(random, 2)) {
        sprinkle(values, vocab_size, NAN, fmin(choose_share(random, vocab_size), 0.3), &noise);
    }

    random_row made = {0};
    made.row = sampler_row_init(NULL, dtypes[choose_below(random, COUNT_OF(dtypes))], vocab_size);
    if (choose_one_in(&noise, 5)) {
        quantize(&made.row, values[0], &noise);
    }
    if (choose_one_in(random, 4)) {
        add_mask(&made, random, &noise, vocab_size);
    }
    if (choose_one_in(random, 7)) {
        make_sparse(&made, random, &noise, vocab_size);
    } else if (choose_one_in(random, 3)) {
        made.row.length += 1 + choose_below(random, 100);
    }

    /* The row ends where its block does, so that AddressSanitizer sees a read past it. */
    const size_t offset = choose_one_in(random, 2) ? choose_below(random, 8) : 0;
    uint8_t *block = must_allocate(offset + made.row.length * item_size(made.row.dtype), 1);
    made.storage[0] = block;
    made.row.logits = block + offset;
    made.raw = must_allocate(vocab_size, sizeof(double));
    made.visible = must_allocate(vocab_size, sizeof(double));
    write_logits(&made, block + offset, values, vocab_size, choose_one_in(random, 3));
    free(values);
    (void)snprintf(made.description, sizeof made.description,
                   "shape %d, dtype %d, length %d, %d mask words%s", (int)shape,
                   (int)made.row.dtype, (int)made.row.length, (int)made.row.mask_words,
                   made.row.ids ? ", sparse" : "");
    return made;
}

void random_row_destroy(random_row *row) {
    for (size_t i = 0; i < COUNT_OF(row->storage); i++) {
        free(row->storage[i]);
    }
    free(row->raw);
    free(row->visible);
}
