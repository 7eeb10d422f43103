/* The numbers that were chosen by measurement; the fitted ones are in weights.h. Lengths are in
 * words (text/words.h), of which English has about three for four tokens. */
#ifndef SMP_DETECT_TUNING_H
#define SMP_DETECT_TUNING_H

enum {
    /* Repeats. */
    SMP_WINDOW_WORDS = 12288,     /* how far back a repeat is looked for: the longest period */
    SMP_BLOCK_WORDS = 8,          /* the sum moves once for so many */
    SMP_REPEATING_WORDS = 16,     /* the text repeats itself for so many after a third copy */
    SMP_LOOP_OVER_WORDS = 24,     /* without one end a loop */
    SMP_RECOVERY_WORDS = 256,     /* of new text take a full sum back to 0 */
    SMP_EXCUSED_WORDS = 1024,     /* of excused repeats do the same */
    SMP_ENDLESS_BLANKS = 64,      /* of a flood of blanks fill the sum, whatever the scorer says */
    SMP_ENDLESS_WORD = 72,        /* so do so many in exact copies of a few words, */
    SMP_ENDLESS_PROSE = 128,      /* of other prose, */
    SMP_ENDLESS_STUTTER = 256,    /* of one syllable, digit or mark, */
    SMP_ENDLESS_VERBATIM = 768,   /* or of anything else; */
    SMP_ENDLESS_COUNTING = 6144,  /* in copies whose numbers count, */
    SMP_ENDLESS_PHRASES = 32768,  /* or in old phrases in any order */
    SMP_NEW_ROWS_WORDS = 2048,    /* rows that each have a new word take at least so many */
    SMP_SHORTEST_LOOP = 40,       /* anything briefer may be emphasis, and costs little */
    SMP_NUMBERED_HALF_ROUNDS = 9, /* numbered steps that alternate are a loop after so many */

    /* Patience: the sum that is enough, in percent of the normal one. */
    SMP_SHORT_PERCENT = 75,
    SMP_THOUGHT_PERCENT = 150,
    SMP_LONG_PERCENT = 800,
    SMP_SHORT_COPIES = 10, /* the first copy or two often differ, and 12 are promised */

    /* Excuses. */
    SMP_LONGEST_ROUND = 512,    /* a name from the prompt excuses one round, of at most this */
    SMP_LONGEST_MOVE = 32,      /* data that keeps changing is excused in rounds up to this long */
    SMP_RECURSION_WORDS = 1024, /* a recursion has had no block twice in a row for so many */
    SMP_PREAMBLE_WORDS = 64,    /* may come before the copies that a request asks for */
    SMP_REQUEST_HEAD = 64,      /* the request is so many of the last user message's first words, */
    SMP_REQUEST_TAIL = 192,     /* and so many of the users' last words */

    /* Gibberish. */
    SMP_SALAD_REACH = 256,    /* a word is rare if it was not among so many before it */
    SMP_SALAD_JUMBLED = 24,   /* so many rare words fill the sum if their gaps are rare too, */
    SMP_SALAD_WORDS = 320,    /* if only blanks part them, */
    SMP_SALAD_LISTED = 1024,  /* or if commas do */
    SMP_SALAD_ENDED = 32,     /* so many common words, sentences or lines empty it */
    SMP_GARBAGE_JOINS = 32,   /* so many changes of script fill the sum if they have no gap, */
    SMP_GARBAGE_SPACED = 160, /* or if only blanks part them */
    SMP_GARBAGE_ENDED = 512,  /* so many other words empty it */

    /* Stuck agents. */
    SMP_STUCK_SHARE = 10,    /* an idle step's calls have at most one new triple in so many */
    SMP_STUCK_STEPS = 5,     /* so many idle steps in a row are stuck, */
    SMP_STUCK_EARNING = 16,  /* and one more for each so many steps before them, */
    SMP_STUCK_MOST_STEPS = 8 /* up to this */
};

#endif
