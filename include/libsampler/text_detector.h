/* Finds runaway replies and stuck agents in plain text. It needs no vocabulary, tokenizer or chain.
 * Part of <libsampler/sampler.h>.
 *
 *     create -> begin_message, add_text ... -> feed ... -> finish
 *               the conversation               the reply
 *
 * The verdict is the one that `loop_detection: auto` gives the same text as tokens, and does not
 * depend on how the reply is split into chunks. Any bytes are valid input. An *offset* counts the
 * reply's bytes as they were fed, over all spans. A call that fails changes nothing. */
#ifndef LIBSAMPLER_TEXT_DETECTOR_H
#define LIBSAMPLER_TEXT_DETECTOR_H

#include "control.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The conversation and the reply together. Each message also counts as one byte. */
#define SAMPLER_MAX_CONVERSATION_BYTES 67108864

typedef enum sampler_role {
    SAMPLER_ROLE_USER = 0,
    SAMPLER_ROLE_ASSISTANT = 1,
    SAMPLER_ROLE_SYSTEM = 2, /* also OpenAI's "developer" */
    SAMPLER_ROLE_TOOL = 3    /* a call's result */
} sampler_role;

/* The values of `loop_patience`. */
typedef enum sampler_patience {
    SAMPLER_PATIENCE_NORMAL = 0,
    SAMPLER_PATIENCE_SHORT = 1, /* for transcripts and other brief outputs */
    SAMPLER_PATIENCE_LONG = 2   /* for bulk data */
} sampler_patience;

typedef enum sampler_text_action {
    SAMPLER_TEXT_HIDE = 0,   /* hold back what may be a loop's repeats, and stop at a loop */
    SAMPLER_TEXT_STOP = 1,   /* hold nothing back, and stop at a loop */
    SAMPLER_TEXT_REPORT = 2, /* hold nothing back, list the loops, and never stop */
    SAMPLER_TEXT_IGNORE = 3  /* look for no loops: for `stuck_detection` alone */
} sampler_text_action;

typedef enum sampler_text_option {
    SAMPLER_TEXT_FIND_STUCK = 0x1, /* `stuck_detection: auto` */

    /* Keep no copy of the reply, so that memory does not grow with it. For a host that has the
     * chunks itself, and goes by sampler_text_detector_safe_length. */
    SAMPLER_TEXT_OFFSETS_ONLY = 0x2
} sampler_text_option;

/* Zero is the default in every field. */
typedef struct sampler_text_detector_def {
    size_t struct_size;
    sampler_text_action action;
    sampler_patience patience;
    uint32_t options; /* sampler_text_option */
    const sampler_allocator *allocator;
} sampler_text_detector_def;

static inline sampler_text_detector_def sampler_text_detector_def_init(void) {
    sampler_text_detector_def def = {sizeof(sampler_text_detector_def), SAMPLER_TEXT_HIDE,
                                     SAMPLER_PATIENCE_NORMAL, 0, NULL};
    return def;
}

/* One conversation and one reply to it. One thread at a time may use it. */
typedef struct sampler_text_detector sampler_text_detector;

/* A null `def` means the defaults. */
SAMPLER_API sampler_status sampler_text_detector_create(const sampler_text_detector_def *def,
                                                        sampler_text_detector **detector,
                                                        sampler_error *error);

/* For several replies to one conversation: read it once, and clone. */
SAMPLER_API sampler_status sampler_text_detector_clone(const sampler_text_detector *detector,
                                                       sampler_text_detector **clone,
                                                       sampler_error *error);
SAMPLER_API void sampler_text_detector_destroy(sampler_text_detector *detector);

/* Forgets the conversation and the reply, and keeps the memory. */
SAMPLER_API void sampler_text_detector_reset(sampler_text_detector *detector);

/* ---- The conversation ---- */

/* Starts a message. Roles may come in any order. This and the next call discard the reply so far,
 * with its loops: to go on to the next turn, add that reply as an assistant's message. */
SAMPLER_API sampler_status sampler_text_detector_begin_message(sampler_text_detector *detector,
                                                               sampler_role role,
                                                               sampler_error *error);

/* Adds one whole part to the message: its content (the answer span), its reasoning, or a tool
 * call's name or arguments. Leave out a call's id. Text before any message is a user's. */
SAMPLER_API sampler_status sampler_text_detector_add_text(sampler_text_detector *detector,
                                                          sampler_span span, const char *text,
                                                          size_t length, sampler_error *error);

/* With SAMPLER_TEXT_FIND_STUCK: the first step after whose results the conversation was stuck, or
 * 0. A step is an assistant's message with the results that follow, and they count from 1. */
SAMPLER_API size_t sampler_text_detector_stuck_at(const sampler_text_detector *detector);

/* Whether it is stuck at its last step. An agent that has since done something new is not. */
SAMPLER_API bool sampler_text_detector_is_stuck(const sampler_text_detector *detector);

/* ---- The reply ---- */

/* Reads the reply's next chunk, which may be empty or end inside a character. Feed parallel tool
 * calls as one stream: each one's name and arguments, as they arrive. Once the detector has
 * stopped, chunks are passed over. After sampler_text_detector_finish this is an error. */
SAMPLER_API sampler_status sampler_text_detector_feed(sampler_text_detector *detector,
                                                      sampler_span span, const char *text,
                                                      size_t length, sampler_error *error);

/* Ends the reply, which makes held text safe. But if the reply `was_cut`, by a length limit, and
 * the held text is four or more copies that the conversation does not account for, they stay hidden
 * and the detector stops with that loop. A second call does nothing. */
SAMPLER_API sampler_status sampler_text_detector_finish(sampler_text_detector *detector,
                                                        bool was_cut, sampler_error *error);

/* The loop that has stopped the reply, or null. The host should then end the generation. */
SAMPLER_API const sampler_loop *
sampler_text_detector_stopped(const sampler_text_detector *detector);

/* Goes on after a stop, as when the host has closed a looping thought and the answer follows. What
 * was fed past the safe length is dropped for good, and the next chunks are judged afresh. Offsets
 * go on from all that was fed. It does nothing unless the detector has stopped, and it also takes
 * back sampler_text_detector_finish. */
SAMPLER_API void sampler_text_detector_resume(sampler_text_detector *detector);

/* The offset up to which the reply is safe to show, or was dropped by a resume. It never falls, and
 * lies between characters. A proxy may pass on, unchanged, each chunk that ends at or before it. */
SAMPLER_API size_t sampler_text_detector_safe_length(const sampler_text_detector *detector);

/* Takes the next piece of safe text, all of one span, or returns null if there is none yet. It is
 * valid UTF-8, with U+FFFD for other bytes, is NUL-terminated, and lasts until the next call that
 * changes the detector. `span` and `length` may be null. */
SAMPLER_API const char *sampler_text_detector_take(sampler_text_detector *detector,
                                                   sampler_span *span, size_t *length);

/* The reply's loops, oldest first, SAMPLER_MAX_LOOPS at most. Their positions and periods are in
 * bytes. The pointer is null past the end, and lasts until the detector next changes. */
SAMPLER_API size_t sampler_text_detector_loop_count(const sampler_text_detector *detector);
SAMPLER_API const sampler_loop *sampler_text_detector_loop_at(const sampler_text_detector *detector,
                                                              size_t index);

/* How near the reply, as it now ends, is to being a loop: 0 for no sign of one, and
 * SAMPLER_LOOP_SCORE_ENOUGH or more for a loop. With bits of sampler_evidence that say why. */
SAMPLER_API int32_t sampler_text_detector_score(const sampler_text_detector *detector);
SAMPLER_API uint32_t sampler_text_detector_evidence(const sampler_text_detector *detector);

#ifdef __cplusplus
}
#endif
#endif
