/* The prompt's index: what a reply can draw on without repeating itself.
 *
 * It counts each word, and each *phrase* of three words. The reply uses those counts up, so a line
 * that the prompt has 300 times excuses 300 copies, and no more. The reply's phrases pass over the
 * words that it cannot draw, so a row keeps its phrases when it goes from CSV to JSON:
 *
 *     prompt   Ann,Lyon \n Ann,Lyon                  (Ann Lyon Ann) (Lyon Ann Lyon)
 *     reply    {"name": "Ann", "town": "Lyon"} ...   the same, with name and town passed over
 *
 * A phrase that ends in a word's first appearance is left out, since that word stands for it. Each
 * word thus adds one entry at most. The assistant's own earlier words count once each, and its
 * phrases and numbers not at all: it may go through a list that it made, but not through a loop
 * again. */
#ifndef SMP_DETECT_PROMPT_H
#define SMP_DETECT_PROMPT_H

#include "detect/key_table.h"
#include "libsampler/text_detector.h"
#include "text/words.h"

/* Zero it to start. */
typedef struct smp_prompt_index {
    smp_key_table table;
    uint64_t triple;
    uint32_t words;
    bool is_drawn_on;
} smp_prompt_index;

/* What one word of the reply drew. The first three bits are all that a refund needs. */
enum {
    SMP_DREW_WORD = 0x1,
    SMP_USED_WORD = 0x2, /* the entry's `used` was raised */
    SMP_USED_PHRASE = 0x4,
    SMP_DREW_PHRASE = 0x8,
    SMP_DREW_FIRST = 0x10, /* the word or the phrase was drawn for the first time */
    SMP_IS_IN_PROMPT = 0x20
};

/* Where a reply has got to. Zero it to start. */
typedef struct smp_drawing {
    uint64_t triple;
    uint32_t words;     /* drawn since the last restart */
    bool has_restarted; /* which of an entry's two `used` counts it raises */
} smp_drawing;

/* Returns how often the prompt had the word's phrase before, or -1 if there is no memory. */
SMP_INTERNAL int smp_prompt_index_add(smp_prompt_index *index, const sampler_allocator *allocator,
                                      uint32_t value, sampler_role role);

/* `needs_user` limits the word to what a user wrote. Returns SMP_DREW_WORD and the rest. */
SMP_INTERNAL unsigned smp_prompt_index_draw(smp_prompt_index *index, smp_drawing *drawing,
                                            uint32_t value, bool needs_user);

/* Takes back one draw. Refund a stretch of words oldest first, from the drawing before them. */
SMP_INTERNAL void smp_prompt_index_refund(smp_prompt_index *index, smp_drawing *drawing,
                                          uint32_t value, unsigned drew);
SMP_INTERNAL void smp_prompt_index_refund_all(smp_prompt_index *index);

#endif
