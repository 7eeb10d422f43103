/* What JavaScript cannot get from the library's own exports: where the fields of its structs lie,
 * and a callback that C can call. */
#include <libsampler/sampler.h>

/* src/native.js reads this as five 32-bit words. */
typedef struct glue_field {
    const char *owner;
    size_t owner_size;
    const char *name;
    size_t offset;
    const char *type; /* as in the names of DataView's methods */
} glue_field;

/* clang-format off */
#define FIELD(owner, name) {#owner, sizeof(owner), #name, offsetof(owner, name), \
    _Generic(((owner *)0)->name, bool: "Uint8", double: "Float64", int64_t: "BigInt64", \
             default: "Int32")}
/* clang-format on */

static const glue_field glue_fields[] = {
    FIELD(sampler_error, message),
    FIELD(sampler_vocab_def, struct_size),
    FIELD(sampler_vocab_def, size),
    FIELD(sampler_vocab_def, pieces),
    FIELD(sampler_vocab_def, piece_lengths),
    FIELD(sampler_vocab_def, piece_count),
    FIELD(sampler_vocab_def, piece_format),
    FIELD(sampler_vocab_def, end_tokens),
    FIELD(sampler_vocab_def, end_token_count),
    FIELD(sampler_vocab_def, special_tokens),
    FIELD(sampler_vocab_def, special_token_count),
    FIELD(sampler_setting_info, name),
    FIELD(sampler_setting_info, aliases),
    FIELD(sampler_setting_info, help),
    FIELD(sampler_setting_info, type),
    FIELD(sampler_value, type),
    FIELD(sampler_value, key),
    FIELD(sampler_value, integer),
    FIELD(sampler_value, number),
    FIELD(sampler_value, text),
    FIELD(sampler_value, length),
    FIELD(sampler_value, handle),
    FIELD(sampler_layers, struct_size),
    FIELD(sampler_layers, family),
    FIELD(sampler_layers, model_settings),
    FIELD(sampler_layers, operator_settings),
    FIELD(sampler_layers, request_settings),
    FIELD(sampler_layers, default_dialect),
    FIELD(sampler_row, struct_size),
    FIELD(sampler_row, logits),
    FIELD(sampler_row, dtype),
    FIELD(sampler_row, length),
    FIELD(sampler_row, mask),
    FIELD(sampler_row, mask_words),
    FIELD(sampler_details, struct_size),
    FIELD(sampler_details, probabilities),
    FIELD(sampler_details, probability_count),
    FIELD(sampler_details, kept),
    FIELD(sampler_details, kept_count),
    FIELD(sampler_draft, struct_size),
    FIELD(sampler_draft, tokens),
    FIELD(sampler_draft, count),
    FIELD(sampler_draft, rows),
    FIELD(sampler_step, token),
    FIELD(sampler_step, deltas),
    FIELD(sampler_step, delta_count),
    FIELD(sampler_delta, span),
    FIELD(sampler_delta, span_index),
    FIELD(sampler_delta, text),
    FIELD(sampler_delta, length),
    FIELD(sampler_loop, kind),
    FIELD(sampler_loop, span),
    FIELD(sampler_loop, start),
    FIELD(sampler_loop, period),
    FIELD(sampler_loop, count),
    FIELD(sampler_loop, keep),
    FIELD(sampler_loop, found_at),
    FIELD(sampler_loop, exact),
    FIELD(sampler_loop, evidence),
    FIELD(sampler_text_detector_def, struct_size),
    FIELD(sampler_text_detector_def, action),
    FIELD(sampler_text_detector_def, patience),
    FIELD(sampler_text_detector_def, options),
};

/* Null past the end. */
const glue_field *glue_field_at(size_t index) {
    return index < sizeof glue_fields / sizeof *glue_fields ? &glue_fields[index] : NULL;
}

/* Imported from JavaScript. */
sampler_tree_reader glue_read_item;

sampler_tree_reader *glue_tree_reader(void) {
    return glue_read_item;
}
