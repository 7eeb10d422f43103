/* The numbers that were chosen by measurement; the fitted ones are in weights.h. Lengths are in
 * words (text/words.h), of which English has about three for four tokens. */
#ifndef SMP_DETECT_TUNING_H
#define SMP_DETECT_TUNING_H

/* clang-format off */
enum {
    /* What repeats. */
    SMP_WINDOW_WORDS = 12288,     /* how far back a repeat is looked for: the longest period */
    SMP_NEAR_WORDS = 16,          /* a word is near if it was among so many before it */
    SMP_SHORTEST_ROUND = 4,       /* a shorter match may be an accident */
    SMP_LONGEST_CYCLE = 12,       /* in rounds, of a slot that counts; also of numbered steps */
    SMP_REPEATING_WORDS = 16,     /* the text counts as repeating for so many after a third copy */
    SMP_LOOP_OVER_WORDS = 24,     /* a loop is over after so many without one */

    /* The sum. It moves once a block, and a full one is emptied by so many words: */
    SMP_BLOCK_WORDS = 8,
    SMP_RECOVERY_WORDS = 256,     /* of new text */
    SMP_EXCUSED_WORDS = 1024,     /* of repeats that are excused */

    /* Whatever the scorer says, the sum is filled by so many words: */
    SMP_ENDLESS_BLANKS = 64,      /* of blanks */
    SMP_ENDLESS_WORD = 72,        /* of a few words, again and again */
    SMP_ENDLESS_PROSE = 128,      /* of exact copies of prose, or a list that has stuck */
    SMP_ENDLESS_STUTTER = 256,    /* of one syllable, digit or mark */
    SMP_ENDLESS_VERBATIM = 768,   /* of other exact copies */
    SMP_ENDLESS_EXPLAINED = 2048, /* of those, if the request is as repetitive */
    SMP_ENDLESS_COUNTING = 6144,  /* of copies whose numbers count */
    SMP_ENDLESS_PHRASES = 32768,  /* of old words in any order */
    SMP_NEW_ROWS_WORDS = 2048,    /* but by no fewer than so many of rows with a new word each */

    /* Unless a block comes round, each new phrase past the first so many earns words of patience. */
    SMP_LONG_REPLY = 400,
    SMP_WORDS_EARNED = 8,
    SMP_MOST_EARNED = 6144,

    /* A loop at once. */
    SMP_NUMBERED_HALF_ROUNDS = 9, /* of numbered steps that alternate */
    SMP_STEP_WORDS = 3,           /* a step of so many is no row of data, whatever its numbers */
    SMP_SHORT_COPIES = 10,        /* under `short`; the first two may differ, and 12 are promised */

    /* Patience: the sum that is enough, in percent of a full one. */
    SMP_SHORT_PERCENT = 75,
    SMP_THOUGHT_PERCENT = 150,
    SMP_LONG_PERCENT = 800,

    /* Excuses. */
    SMP_LONGEST_ROUND = 512,      /* a name from the prompt excuses one round, of at most this */
    SMP_LONGEST_MOVE = 32,        /* data that keeps changing has rounds of at most this */
    SMP_LONG_MATCH_WORDS = 40,    /* a recursion often has a match this long, */
    SMP_RECURSION_WORDS = 1024,   /* and no block twice in a row within so many */
    SMP_LABEL_WORDS = 4,          /* the longest label for each line of a request */
    SMP_LONGEST_COUNTDOWN = 1000, /* a count down from no higher is left to end by itself */
    SMP_PREAMBLE_WORDS = 64,      /* may come before the copies that a request asks for */
    SMP_REQUEST_HEAD = 64,        /* the request is so many of the last message's first words, */
    SMP_REQUEST_TAIL = 192,       /* and so many of the users' last words */
    SMP_FEW_NUMBERS = 4,          /* among more, or in a long message, a count needs a known noun */
    SMP_LARGEST_SMALL_NUMBER = 12, /* numbers up to this are not counted toward that */

    /* Hiding. */
    SMP_HELD_FROM_PROMPT = 8,     /* so many copies that the prompt excuses are no longer held */
    SMP_LONG_HOLD_WORDS = 16,     /* a hold this long outlasts a slip, */
    SMP_MOST_SLIPS = 6,           /* which is so many old words in a new order */

    /* Gibberish. */
    SMP_STRETCH_WORDS = 32,       /* scripts and gaps are remembered for one or two stretches */
    SMP_SALAD_REACH = 256,        /* a word is rare if it was not among so many before it */
    SMP_SALAD_JUMBLED = 24,       /* so many rare words fill the sum if their gaps are rare too, */
    SMP_SALAD_WORDS = 320,        /* if only blanks part them, */
    SMP_SALAD_LISTED = 1024,      /* or if commas do */
    SMP_SALAD_ENDED = 32,         /* so many common words, sentences or lines empty it */
    SMP_UNSPACED_WORDS = 16,      /* so many with no blank are an encoding or a path, not salad */
    SMP_GARBAGE_SCRIPTS = 4,      /* garbage has at least so many scripts */
    SMP_GARBAGE_JOINS = 32,       /* so many changes of script fill the sum if they have no gap, */
    SMP_GARBAGE_SPACED = 160,     /* or if only blanks part them */
    SMP_GARBAGE_ENDED = 512,      /* so many other words empty it */

    /* Stuck agents. */
    SMP_STUCK_SHARE = 10,    /* an idle step's calls have at most one new triple in so many */
    SMP_STUCK_STEPS = 5,     /* so many idle steps in a row are stuck, */
    SMP_STUCK_EARNING = 16,  /* and one more for each so many steps before them, */
    SMP_STUCK_MOST_STEPS = 8 /* up to this */
};
/* clang-format on */

#endif
