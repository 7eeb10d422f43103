/* The public text detector: detect.h, with the checks at the edge, a list of loops, and a queue of
 * the text that the host has yet to take. */
#include "base/bits.h"
#include "base/error.h"
#include "base/sized_struct.h"
#include "detect/state.h"
#include "detect/text_queue.h"

#include <string.h>

/* No loop is found in fewer bytes than this after the last. */
enum { FEWEST_LOOP_BYTES = 32 };

/* Plain values, which a new reply zeroes. */
typedef struct text_reply {
    size_t length;  /* all that was fed */
    size_t skipped; /* of that, what the core has not read, since it came after a stop */
    size_t safe_length;
    size_t loop_count;
    sampler_span span; /* of the last chunk that had bytes */
    bool has_thought_ended;
    bool is_stopped;
    bool is_finished;
    sampler_loop stop;
} text_reply;

struct sampler_text_detector {
    sampler_allocator allocator;
    sampler_text_action action;
    bool keeps_text;
    smp_detect *core;
    size_t conversation_length;
    text_reply reply;
    smp_text_queue queue;
    sampler_loop *loops;
    size_t loop_capacity;
};

static sampler_status check_text_def(const sampler_text_detector_def *def, sampler_error *error) {
    if ((unsigned)def->action > SAMPLER_TEXT_IGNORE) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT, "unknown action %d", (int)def->action);
    }
    if ((unsigned)def->patience > SAMPLER_PATIENCE_LONG) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT, "unknown patience %d", (int)def->patience);
    }
    if ((def->options & ~(uint32_t)(SAMPLER_TEXT_FIND_STUCK | SAMPLER_TEXT_OFFSETS_ONLY)) != 0) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT, "unknown bits in options 0x%x",
                        (unsigned)def->options);
    }
    return SAMPLER_OK;
}

static sampler_text_detector *new_text_detector(const sampler_allocator *allocator,
                                                const smp_detect_config *config,
                                                sampler_text_action action, bool keeps_text) {
    sampler_text_detector *detector = smp_allocate(allocator, 1, sizeof *detector);
    if (detector == NULL) {
        return NULL;
    }
    *detector = (sampler_text_detector){.allocator = *allocator,
                                        .action = action,
                                        .keeps_text = keeps_text,
                                        .core = smp_detect_create(config, allocator)};
    if (detector->core == NULL) {
        sampler_text_detector_destroy(detector);
        return NULL;
    }
    return detector;
}

sampler_status sampler_text_detector_create(const sampler_text_detector_def *def,
                                            sampler_text_detector **detector,
                                            sampler_error *error) {
    SMP_REQUIRE(detector, error);
    *detector = NULL;
    sampler_text_detector_def given = sampler_text_detector_def_init();
    if (def != NULL) {
        SMP_TRY(SMP_READ_STRUCT(sampler_text_detector_def, allocator, def, &given,
                                "sampler_text_detector_def", error));
    }
    SMP_TRY(check_text_def(&given, error));
    sampler_allocator allocator;
    SMP_TRY(smp_allocator_adopt(given.allocator, &allocator, error));
    const smp_detect_config config = {.patience = given.patience,
                                      .finds_loops = given.action != SAMPLER_TEXT_IGNORE,
                                      .finds_stuck = given.options & SAMPLER_TEXT_FIND_STUCK};
    *detector = new_text_detector(&allocator, &config, given.action,
                                  (given.options & SAMPLER_TEXT_OFFSETS_ONLY) == 0);
    return *detector != NULL ? SAMPLER_OK : smp_out_of_memory(error, "a text detector");
}

static bool reserve_loops(sampler_text_detector *detector, size_t count) {
    return smp_grow(&detector->allocator, &detector->loops, &detector->loop_capacity,
                    detector->reply.loop_count, smp_min_size(count, SAMPLER_MAX_LOOPS),
                    sizeof *detector->loops);
}

sampler_status sampler_text_detector_clone(const sampler_text_detector *detector,
                                           sampler_text_detector **clone, sampler_error *error) {
    SMP_REQUIRE(clone, error);
    *clone = NULL;
    SMP_REQUIRE(detector, error);
    sampler_text_detector *copy = new_text_detector(&detector->allocator, &detector->core->config,
                                                    detector->action, detector->keeps_text);
    if (copy == NULL || !smp_detect_copy(copy->core, detector->core) ||
        !smp_text_queue_clone(&copy->queue, &detector->queue, &copy->allocator) ||
        !reserve_loops(copy, detector->loop_capacity)) {
        sampler_text_detector_destroy(copy);
        return smp_out_of_memory(error, "a text detector");
    }
    copy->conversation_length = detector->conversation_length;
    copy->reply = detector->reply;
    for (size_t index = 0; index < detector->reply.loop_count; index++) {
        copy->loops[index] = detector->loops[index];
    }
    *clone = copy;
    return SAMPLER_OK;
}

void sampler_text_detector_destroy(sampler_text_detector *detector) {
    if (detector != NULL) {
        const sampler_allocator allocator = detector->allocator;
        smp_detect_destroy(detector->core);
        smp_text_queue_release(&detector->queue, &allocator);
        smp_release(&allocator, detector->loops);
        smp_release(&allocator, detector);
    }
}

static void discard_text_reply(sampler_text_detector *detector) {
    memset(&detector->reply, 0, sizeof detector->reply);
    smp_text_queue_clear(&detector->queue);
}

void sampler_text_detector_reset(sampler_text_detector *detector) {
    if (detector != NULL) {
        smp_detect_reset(detector->core);
        detector->conversation_length = 0;
        discard_text_reply(detector);
    }
}

static sampler_status check_length(size_t so_far, size_t length, sampler_error *error) {
    if (length > SAMPLER_MAX_CONVERSATION_BYTES - so_far) {
        return SMP_FAIL(error, SAMPLER_ERROR_LIMIT,
                        "the conversation and its reply would be longer than %d bytes",
                        SAMPLER_MAX_CONVERSATION_BYTES);
    }
    return SAMPLER_OK;
}

static sampler_status check_text(sampler_span span, const char *text, size_t length, size_t so_far,
                                 sampler_error *error) {
    if ((unsigned)span > SAMPLER_SPAN_TOOL_CALL) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT, "unknown span %d", (int)span);
    }
    if (length > 0) {
        SMP_REQUIRE(text, error);
    }
    return check_length(so_far, length, error);
}

sampler_status sampler_text_detector_begin_message(sampler_text_detector *detector,
                                                   sampler_role role, sampler_error *error) {
    SMP_REQUIRE(detector, error);
    if ((unsigned)role > SAMPLER_ROLE_TOOL) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT, "unknown role %d", (int)role);
    }
    SMP_TRY(check_length(detector->conversation_length, 1, error));
    discard_text_reply(detector);
    smp_detect_begin_message(detector->core, role);
    detector->conversation_length++;
    return SAMPLER_OK;
}

sampler_status sampler_text_detector_add_text(sampler_text_detector *detector, sampler_span span,
                                              const char *text, size_t length,
                                              sampler_error *error) {
    SMP_REQUIRE(detector, error);
    SMP_TRY(check_text(span, text, length, detector->conversation_length, error));
    const uint8_t *bytes = (const uint8_t *)(length > 0 ? text : "");
    if (!smp_detect_reserve_part(detector->core, bytes, length) ||
        !smp_detect_prompt_bytes(detector->core, span, bytes, length)) {
        return smp_out_of_memory(error, "the conversation");
    }
    smp_detect_end_part(detector->core);
    discard_text_reply(detector);
    detector->conversation_length += length;
    return SAMPLER_OK;
}

size_t sampler_text_detector_stuck_at(const sampler_text_detector *detector) {
    return detector != NULL ? smp_detect_stuck_at(detector->core) : 0;
}

bool sampler_text_detector_is_stuck(const sampler_text_detector *detector) {
    return detector != NULL && smp_detect_is_stuck(detector->core);
}

static void note_text_loop(sampler_text_detector *detector, const smp_detect_report *found) {
    text_reply *reply = &detector->reply;
    const bool stops = detector->action != SAMPLER_TEXT_REPORT;
    sampler_loop loop = {.start = (size_t)found->start + reply->skipped,
                         .period = (size_t)found->period,
                         .count = found->count,
                         .keep = (size_t)found->keep + reply->skipped,
                         .found_at = (size_t)found->found_at + reply->skipped,
                         .rule = SAMPLER_LOOP_AUTO,
                         .exact = found->exact,
                         .kind = found->kind,
                         .action = stops ? SAMPLER_LOOP_STOPPED : SAMPLER_LOOP_REPORTED,
                         .span = found->span,
                         .evidence = found->evidence,
                         .score = found->score};
    loop.resumed_at = loop.found_at;
    loop.start_byte = loop.start;
    loop.keep_byte = loop.keep;
    loop.found_byte = loop.found_at;
    if (reply->loop_count < smp_min_size(detector->loop_capacity, SAMPLER_MAX_LOOPS)) {
        detector->loops[reply->loop_count++] = loop;
    }
    if (stops) {
        const bool hides = detector->action == SAMPLER_TEXT_HIDE;
        reply->safe_length = hides ? (size_t)found->hide_from + reply->skipped : loop.found_at;
        reply->stop = loop;
        reply->is_stopped = true;
    }
}

static size_t offset_read(const sampler_text_detector *detector) {
    const smp_reading *reading = &detector->core->reading;
    return (size_t)reading->position + smp_split_open_length(&reading->splitter) +
           detector->reply.skipped;
}

/* An answer may repeat the drafts of the first thought. */
static void follow_text_span(sampler_text_detector *detector, sampler_span span) {
    text_reply *reply = &detector->reply;
    if (reply->span == SAMPLER_SPAN_REASONING && span != reply->span && !reply->has_thought_ended) {
        reply->has_thought_ended = true;
        smp_detect_restart(detector->core);
    }
    reply->span = span;
}

static void read_chunk(sampler_text_detector *detector, sampler_span span, const uint8_t *at,
                       const uint8_t *end) {
    text_reply *reply = &detector->reply;
    follow_text_span(detector, span);
    while (!reply->is_stopped && smp_detect_read(detector->core, span, &at, end)) {
        note_text_loop(detector, smp_detect_loop(detector->core));
    }
    if (!reply->is_stopped) {
        reply->safe_length = detector->action == SAMPLER_TEXT_HIDE
                                 ? (size_t)smp_detect_held_from(detector->core) + reply->skipped
                                 : offset_read(detector);
    }
}

sampler_status sampler_text_detector_feed(sampler_text_detector *detector, sampler_span span,
                                          const char *text, size_t length, sampler_error *error) {
    SMP_REQUIRE(detector, error);
    text_reply *reply = &detector->reply;
    SMP_TRY(check_text(span, text, length, detector->conversation_length + reply->length, error));
    if (reply->is_finished) {
        return SMP_FAIL(error, SAMPLER_ERROR_FINISHED, "the reply has already finished");
    }
    if (length > 0 && !reply->is_stopped) {
        const size_t most_loops =
            detector->action == SAMPLER_TEXT_REPORT ? 1 + length / FEWEST_LOOP_BYTES : 1;
        if (!smp_detect_reserve(detector->core, 1, reply->length + length) ||
            !reserve_loops(detector, reply->loop_count + most_loops) ||
            (detector->keeps_text &&
             !smp_text_queue_push(&detector->queue, &detector->allocator, span, text, length))) {
            return smp_out_of_memory(error, "the reply");
        }
        read_chunk(detector, span, (const uint8_t *)text, (const uint8_t *)text + length);
    }
    reply->length += length;
    return SAMPLER_OK;
}

sampler_status sampler_text_detector_finish(sampler_text_detector *detector, bool was_cut,
                                            sampler_error *error) {
    SMP_REQUIRE(detector, error);
    text_reply *reply = &detector->reply;
    smp_detect_report held;
    if (!reply->is_finished && !reply->is_stopped && was_cut &&
        detector->action == SAMPLER_TEXT_HIDE && smp_detect_holds_loop(detector->core, &held)) {
        note_text_loop(detector, &held);
    }
    reply->safe_length = reply->is_stopped ? reply->safe_length : reply->length;
    reply->is_finished = true;
    return SAMPLER_OK;
}

const sampler_loop *sampler_text_detector_stopped(const sampler_text_detector *detector) {
    return detector != NULL && detector->reply.is_stopped ? &detector->reply.stop : NULL;
}

void sampler_text_detector_resume(sampler_text_detector *detector) {
    if (detector == NULL || !detector->reply.is_stopped) {
        return;
    }
    text_reply *reply = &detector->reply;
    smp_text_queue_skip(&detector->queue, reply->safe_length, reply->length);
    smp_detect_restart(detector->core);
    reply->skipped += reply->length - offset_read(detector);
    reply->safe_length = reply->length;
    reply->has_thought_ended |= reply->span == SAMPLER_SPAN_REASONING;
    reply->is_stopped = false;
    reply->is_finished = false;
}

size_t sampler_text_detector_safe_length(const sampler_text_detector *detector) {
    return detector != NULL ? detector->reply.safe_length : 0;
}

const char *sampler_text_detector_take(sampler_text_detector *detector, sampler_span *span,
                                       size_t *length) {
    smp_text_piece piece = {0};
    if (detector != NULL && detector->keeps_text) {
        piece = smp_text_queue_take(&detector->queue, detector->reply.safe_length);
    }
    if (span != NULL) {
        *span = piece.span;
    }
    if (length != NULL) {
        *length = piece.length;
    }
    return piece.text;
}

size_t sampler_text_detector_loop_count(const sampler_text_detector *detector) {
    return detector != NULL ? detector->reply.loop_count : 0;
}

const sampler_loop *sampler_text_detector_loop_at(const sampler_text_detector *detector,
                                                  size_t index) {
    return index < sampler_text_detector_loop_count(detector) ? &detector->loops[index] : NULL;
}

int32_t sampler_text_detector_score(const sampler_text_detector *detector) {
    return detector != NULL ? smp_detect_score(detector->core) : 0;
}

uint32_t sampler_text_detector_evidence(const sampler_text_detector *detector) {
    return detector != NULL ? smp_detect_evidence(detector->core) : 0;
}
