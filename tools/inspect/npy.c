#include "npy.h"

#include <string.h>

enum { MAGIC_LENGTH = 6, LONGEST_HEADER = 4095 };

static const char MALFORMED[] = "its header is malformed";

static size_t value_size(const npy_rows *rows) {
    const bool is_byte = rows->dtype == SAMPLER_I8 || rows->dtype == SAMPLER_U8;
    return rows->is_float64 ? 8 : rows->dtype == SAMPLER_F32 ? 4 : is_byte ? 1 : 2;
}

static const char *skip_spaces(const char *text) {
    return text + strspn(text, " \t");
}

/* The header is a Python dictionary. Gives the text of a key's value, which is empty if none. */
static const char *value_of(const char *header, const char *key) {
    const char *at = strstr(header, key);
    if (at == NULL || (at[strlen(key)] != '\'' && at[strlen(key)] != '"')) {
        return "";
    }
    at = skip_spaces(at + strlen(key) + 1);
    return *at == ':' ? skip_spaces(at + 1) : "";
}

static const char *read_dtype(const char *text, npy_rows *rows) {
    if (*text == '\0') {
        return MALFORMED;
    }
    static const struct {
        char code[3];
        sampler_dtype dtype;
    } known[] = {{"f8", SAMPLER_F32}, {"f4", SAMPLER_F32}, {"f2", SAMPLER_F16}, {"i1", SAMPLER_I8},
                 {"u1", SAMPLER_U8},  {"i2", SAMPLER_I16}, {"u2", SAMPLER_U16}};
    const bool is_quoted_code = strlen(text) >= sizeof "'<f4'" - 1 && text[4] == text[0];
    for (size_t at = 0; is_quoted_code && at < sizeof known / sizeof *known; at++) {
        if (memcmp(text + 2, known[at].code, 2) == 0) {
            rows->dtype = known[at].dtype;
            rows->is_float64 = text[3] == '8';
            return text[1] == '<' || text[3] == '1'
                       ? NULL
                       : "its values are not little-endian; save them with astype('<f4')";
        }
    }
    return "its values are neither floats nor 8- or 16-bit integers; save them with "
           "astype('float32')";
}

/* `most` is how many values the file has room for, which also keeps the product from wrapping. */
static const char *read_shape(const char *text, size_t most, npy_rows *rows) {
    if (*text != '(') {
        return MALFORMED;
    }
    rows->count = 1;
    rows->length = 1;
    text = skip_spaces(text + 1);
    do {
        if (*text < '0' || *text > '9') {
            return *text == ')' ? "it holds one number, not a row" : MALFORMED;
        }
        uint64_t dimension = 0;
        for (; *text >= '0' && *text <= '9'; text++) {
            dimension = dimension > most ? dimension : dimension * 10 + (uint64_t)(*text - '0');
        }
        rows->count *= rows->length;
        if (dimension == 0 || dimension > most / rows->count) {
            return dimension == 0 ? "it holds no values" : "it is shorter than its shape says";
        }
        rows->length = (size_t)dimension;
        text = skip_spaces(text + (*text == 'L'));
        if (*text != ',' && *text != ')') {
            return MALFORMED;
        }
        text = skip_spaces(text + (*text == ','));
    } while (*text != ')');
    return NULL;
}

static const char *read_header(const char *header, size_t data_size, npy_rows *rows) {
    const char *fault = read_dtype(value_of(header, "descr"), rows);
    if (fault == NULL) {
        fault = read_shape(value_of(header, "shape"), data_size / value_size(rows), rows);
    }
    if (fault != NULL) {
        return fault;
    }
    const char *order = value_of(header, "fortran_order");
    if (strncmp(order, "True", strlen("True")) == 0) {
        return rows->count == 1 ? NULL : "it is in Fortran order; save it with ascontiguousarray";
    }
    return strncmp(order, "False", strlen("False")) == 0 ? NULL : MALFORMED;
}

const char *npy_read(const uint8_t *bytes, size_t size, npy_rows *rows) {
    if (size < MAGIC_LENGTH + 2 || memcmp(bytes, "\x93NUMPY", MAGIC_LENGTH) != 0) {
        return "it is not a .npy file";
    }
    const unsigned version = bytes[MAGIC_LENGTH];
    if (version < 1 || version > 3) {
        return "its .npy version is not 1, 2 or 3";
    }
    const size_t length_at = MAGIC_LENGTH + 2;
    const size_t header_at = length_at + (version == 1 ? 2 : 4);
    size_t header_length = 0;
    for (size_t at = header_at; at > length_at && header_at <= size; at--) {
        header_length = header_length << 8 | bytes[at - 1];
    }
    if (size < header_at || header_length > size - header_at) {
        return "it ends inside its header";
    }
    if (header_length > LONGEST_HEADER) {
        return "its header is longer than 4095 bytes";
    }
    char header[LONGEST_HEADER + 1] = "";
    memcpy(header, bytes + header_at, header_length);
    *rows = (npy_rows){.values = bytes + header_at + header_length, .scale = 1};
    return read_header(header, size - header_at - header_length, rows);
}

void npy_narrow(uint8_t *bytes, npy_rows *rows) {
    if (!rows->is_float64) {
        return;
    }
    for (size_t at = 0; at < rows->count * rows->length; at++) {
        double wide = 0;
        memcpy(&wide, rows->values + at * sizeof wide, sizeof wide);
        const float narrow = (float)wide;
        memcpy(bytes + at * sizeof narrow, &narrow, sizeof narrow);
    }
    rows->values = bytes;
    rows->is_float64 = false;
}

sampler_row npy_row(const npy_rows *rows, size_t index) {
    return sampler_row_quantized(rows->values + index * rows->length * value_size(rows),
                                 rows->dtype, rows->length, rows->scale, rows->zero_point);
}
