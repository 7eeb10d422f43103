/* The one table that describes every setting. A row is
 *
 *     ROW(ID, name, aliases, group, what it takes, its default, help)
 *
 * and gives the setting its constant SMP_SET_ID, its parsing and range check, its line in the
 * manual and its place in snapshots. Those store names, so the order is free. `group` is the name
 * of the stage that reads it, or else chain, stopping, loops or spans. table.c defines the SMP_A_*
 * kinds.
 *
 * The last four rows are not listed to users:
 *     RULES_REVISION  which release's edge rules a chain follows; see config/dialect.c
 *     ORDER_REPEATS   a ceiling on the entries of `order` that name a stage again
 *     XTC_CHOICES     a ceiling on the tokens that can reach xtc_threshold, which is 1 over it
 *     CEILING_PRESET  the ceilings that lie under the operator's own */
#ifndef SMP_SETTINGS_ROWS_H
#define SMP_SETTINGS_ROWS_H

/* clang-format off */
#define SMP_EACH_SETTING(ROW)                                                                      \
    ROW(DIALECT, "dialect", "", "chain",                                                           \
        SMP_ONE_OF("native, llama.cpp, transformers, vllm, mlx, openai"), SMP_SHOWN("native", 0),  \
        "Whose order, defaults and edge rules apply")                                              \
    ROW(ORDER, "order", "samplers sampler_seq sampling_seq general.sampling.sequence", "chain",    \
        SMP_LIST_OF("stage names", SMP_TAKES_STRINGS), SMP_NO_DEFAULT,                             \
        "The stages to run, in place of the dialect's order")                                      \
    ROW(SEED, "seed", "random_seed", "chain", SMP_INTEGERS("a 64-bit integer", -DBL_MAX, DBL_MAX), \
        SMP_IS(-1), "Overrides the seed that a sampler is given; -1 is absent")                    \
    ROW(N, "n", "n_cmpl candidate_count num_return_sequences", "chain",                            \
        SMP_INTEGERS("an integer, 1 or more", 1, DBL_MAX), SMP_IS(1),                              \
        "How many choices are wanted, for the host to read")                                       \
    ROW(ISA, "isa", "", "chain", SMP_ONE_OF("auto, scalar, avx2, avx512, neon, wasm"),             \
        SMP_SHOWN("auto", 0), "The highest instruction set to use")                                \
    ROW(NAN_POLICY, "nan_policy", "", "chain", SMP_ONE_OF("error, ban"), SMP_SHOWN("error", 0),    \
        "What a NaN logit does")                                                                   \
    ROW(MIN_KEEP, "min_keep", "min_tokens_to_keep", "chain", SMP_A_COUNT, SMP_IS(1),               \
        "The fewest candidates that a filter leaves; 0 reads as 1")                                \
    ROW(DO_SAMPLE, "do_sample", "", "chain", SMP_A_FLAG, SMP_SHOWN("true", 1),                     \
        "False takes the best token and skips the filters")                                        \
    ROW(CEILINGS, "ceilings", "", "chain", SMP_OBJECT_OF("an object of numbers, server or none"),  \
        SMP_NO_DEFAULT, "The operator's most for any number or list's length")                     \
    ROW(HOST_REWINDS, "host_rewinds", "", "chain", SMP_A_FLAG, SMP_SHOWN("false", 0),              \
        "The host calls sampler_rewind_loop after each accept")                                    \
    ROW(DRAFT_COST, "draft_cost", "", "chain", SMP_A_SIZE, SMP_NO_DEFAULT,                         \
        "Turns drafts on: what a drafted token costs, as a share of a model pass")                 \
    ROW(ALLOWED_TOKEN_IDS, "allowed_token_ids", "", "chain", SMP_SOME_IDS, SMP_NO_DEFAULT,         \
        "A mask, joined with the row's")                                                           \
    ROW(FORCED_BOS_TOKEN_ID, "forced_bos_token_id", "", "chain", SMP_SOME_IDS, SMP_NO_DEFAULT,     \
        "Forced after a prompt of one token")                                                      \
    ROW(FORCED_EOS_TOKEN_ID, "forced_eos_token_id", "", "chain", SMP_SOME_IDS, SMP_NO_DEFAULT,     \
        "Forced as the last token that the length allows")                                         \
    ROW(LOGIT_BIAS, "logit_bias", "", "bias", SMP_BIASES_FOR("token ids, each with a bias"),       \
        SMP_NO_DEFAULT, "Added to the tokens' logits; -inf bans")                                  \
    ROW(SEQUENCE_BIAS, "sequence_bias", "", "bias",                                                \
        SMP_BIASES_FOR("lists of token ids, each with a bias"), SMP_NO_DEFAULT,                    \
        "Added to a sequence's last id after its others")                                          \
    ROW(SUPPRESS_TOKENS, "suppress_tokens", "", "bias", SMP_SOME_IDS, SMP_NO_DEFAULT,              \
        "Tokens that are always banned")                                                           \
    ROW(BEGIN_SUPPRESS_TOKENS, "begin_suppress_tokens", "", "bias", SMP_SOME_IDS, SMP_NO_DEFAULT,  \
        "Banned as the first output token")                                                        \
    ROW(BAD_WORDS_IDS, "bad_words_ids", "bad_words_token_ids", "bad_words",                        \
        SMP_LIST_OF("lists of token ids", SMP_TAKES_RUNS), SMP_NO_DEFAULT,                         \
        "Sequences that may not be completed")                                                     \
    ROW(BAD_WORDS, "bad_words", "", "bad_words", SMP_LIST_OF("strings", SMP_TAKES_STRINGS),        \
        SMP_NO_DEFAULT, "Words that whole tokens may not spell, with or without a space before")   \
    ROW(BANNED_STRINGS, "banned_strings", "", "banned_strings", SMP_STRINGS_OR_IDS,                \
        SMP_NO_DEFAULT, "Text that the output never contains; ASCII letters match in either case") \
    ROW(NO_REPEAT_NGRAM_SIZE, "no_repeat_ngram_size", "", "no_repeat_ngram", SMP_A_COUNT,          \
        SMP_IS(0), "No n-gram of this size may come twice; 0 is off")                              \
    ROW(NO_REPEAT_NGRAM_WINDOW, "no_repeat_ngram_window", "", "no_repeat_ngram", SMP_A_WINDOW,     \
        SMP_IS(-1), "Only n-grams in so many last tokens count; -1 is all")                        \
    ROW(NO_REPEAT_NGRAM_EXEMPT, "no_repeat_ngram_exempt", "", "no_repeat_ngram", SMP_SOME_IDS,     \
        SMP_NO_DEFAULT, "Tokens that it never bans")                                               \
    ROW(MIN_TOKENS, "min_tokens", "min_new_tokens", "min_tokens", SMP_A_COUNT, SMP_IS(0),          \
        "The output may not end before it has this many tokens")                                   \
    ROW(MIN_LENGTH, "min_length", "", "min_tokens", SMP_A_COUNT, SMP_IS(0),                        \
        "As min_tokens, but the prompt counts too")                                                \
    ROW(REPETITION_PENALTY, "repetition_penalty", "repeat_penalty penalty_repeat", "penalties",    \
        SMP_NUMBERS("a finite number above 0", 0, DBL_MAX) | SMP_REFUSES_0_LATE, SMP_IS(1),        \
        "Scales down the logit of each token in the window, once; 1 is off")                       \
    ROW(FREQUENCY_PENALTY, "frequency_penalty", "penalty_freq", "penalties", SMP_A_NUMBER,         \
        SMP_IS(0), "Subtracted for each time that a token is in the window")                       \
    ROW(PRESENCE_PENALTY, "presence_penalty", "penalty_present", "penalties", SMP_A_NUMBER,        \
        SMP_IS(0), "Subtracted once from each token in the window")                                \
    ROW(PENALTY_WINDOW, "penalty_window", "repeat_last_n penalty_last_n", "penalties",             \
        SMP_A_WINDOW, SMP_IS(64),                                                                  \
        "How many of the last tokens the penalties see; 0 is off, -1 all")                         \
    ROW(REPETITION_CONTEXT_SIZE, "repetition_context_size", "", "penalties", SMP_A_WINDOW,         \
        SMP_NO_DEFAULT, "As penalty_window, but in the mlx dialect for that penalty alone")        \
    ROW(FREQUENCY_WINDOW, "frequency_window", "frequency_context_size", "penalties", SMP_A_WINDOW, \
        SMP_SHOWN("penalty_window", 64), "A window for the frequency penalty alone")               \
    ROW(PRESENCE_WINDOW, "presence_window", "presence_context_size", "penalties", SMP_A_WINDOW,    \
        SMP_SHOWN("penalty_window", 64), "A window for the presence penalty alone")                \
    ROW(PENALIZE_PROMPT, "penalize_prompt", "", "penalties", SMP_A_FLAG, SMP_SHOWN("true", 1),     \
        "Whether the penalties and DRY see the prompt")                                            \
    ROW(PENALTY_EXEMPT, "penalty_exempt", "", "penalties", SMP_SOME_IDS, SMP_NO_DEFAULT,           \
        "Tokens that the three penalties spare")                                                   \
    ROW(DRY_MULTIPLIER, "dry_multiplier", "", "dry", SMP_A_SIZE, SMP_IS(0),                        \
        "The penalty for extending a repeat of the allowed length; 0 is off")                      \
    ROW(DRY_BASE, "dry_base", "", "dry", SMP_NUMBERS("a finite number, 1 or more", 1, DBL_MAX),    \
        SMP_IS(1.75), "The penalty's growth with each further token")                              \
    ROW(DRY_ALLOWED_LENGTH, "dry_allowed_length", "", "dry", SMP_A_COUNT, SMP_IS(2),               \
        "The length of repeat at which the penalty starts")                                        \
    ROW(DRY_WINDOW, "dry_window", "dry_penalty_last_n", "dry", SMP_A_WINDOW, SMP_IS(-1),           \
        "How many of the last tokens DRY sees; 0 is off, -1 all")                                  \
    ROW(DRY_SEQUENCE_BREAKERS, "dry_sequence_breakers", "dry_sequence_breaker", "dry",             \
        SMP_SOME_PHRASES, SMP_SHOWN("[\"\\n\", \":\", \"\\\"\", \"*\"]", 0),                       \
        "No repeat reaches across one; the default needs the vocabulary's bytes")                  \
    ROW(TOP_N_SIGMA, "top_n_sigma", "top_nsigma", "top_n_sigma", SMP_A_NUMBER, SMP_IS(0),          \
        "Keeps logits within this many deviations of the best; 0 or less is off")                  \
    ROW(TOP_H, "top_h", "", "top_h", SMP_A_SHARE, SMP_IS(0),                                       \
        "Keeps the best tokens within this share of the entropy; 0 is off")                        \
    ROW(TOP_K, "top_k", "", "top_k", SMP_A_LIMIT("an integer", -DBL_MAX), SMP_IS(0),               \
        "Keeps this many of the best tokens; 0 or less is off")                                    \
    ROW(TYPICAL_P, "typical_p", "typ_p typical", "typical", SMP_A_SHARE, SMP_IS(1),                \
        "Keeps this mass of the most typical tokens; 1 is off")                                    \
    ROW(TOP_P, "top_p", "", "top_p", SMP_A_SHARE, SMP_IS(1),                                       \
        "Keeps this mass of the best tokens; 1 is off")                                            \
    ROW(MIN_P, "min_p", "", "min_p", SMP_A_SHARE, SMP_IS(0),                                       \
        "Keeps tokens with at least this share of the best one's p")                               \
    ROW(TOP_A, "top_a", "", "top_a", SMP_A_SHARE, SMP_IS(0),                                       \
        "Keeps tokens with at least this share of the best p squared")                             \
    ROW(EPSILON_CUTOFF, "epsilon_cutoff", "", "epsilon", SMP_A_CUTOFF, SMP_IS(0),                  \
        "Keeps tokens with at least this p")                                                       \
    ROW(ETA_CUTOFF, "eta_cutoff", "", "eta", SMP_A_CUTOFF, SMP_IS(0),                              \
        "As epsilon_cutoff, but lower where the entropy is high")                                  \
    ROW(XTC_PROBABILITY, "xtc_probability", "", "xtc", SMP_A_SHARE, SMP_IS(0),                     \
        "How often the top choices are removed")                                                   \
    ROW(XTC_THRESHOLD, "xtc_threshold", "", "xtc", SMP_A_SHARE, SMP_IS(0.1),                       \
        "The p that makes a token a top choice")                                                   \
    ROW(XTC_PROTECTED, "xtc_protected", "xtc_special_tokens", "xtc", SMP_SOME_IDS, SMP_NO_DEFAULT, \
        "Tokens that XTC never removes, such as newline and end-of-text")                          \
    ROW(TEMPERATURE, "temperature", "temp", "temperature", SMP_A_SIZE, SMP_IS(1),                  \
        "Divides the logits; 0 keeps the best token")                                              \
    ROW(DYNATEMP_RANGE, "dynatemp_range", "", "temperature", SMP_A_SIZE, SMP_IS(0),                \
        "How far the entropy may move the temperature either way")                                 \
    ROW(DYNATEMP_EXPONENT, "dynatemp_exponent", "dynatemp_exp", "temperature", SMP_A_SIZE,         \
        SMP_IS(1), "The power to which the relative entropy is raised")                            \
    ROW(MIROSTAT, "mirostat", "mirostat_mode", "mirostat",                                         \
        SMP_INTEGERS("0, 1 or 2", 0, 2) | SMP_SAME_IN_EVERY_SPAN, SMP_IS(0),                       \
        "Mirostat's version; 0 is off")                                                            \
    ROW(MIROSTAT_TAU, "mirostat_tau", "mirostat_ent", "mirostat",                                  \
        SMP_A_SIZE | SMP_SAME_IN_EVERY_SPAN, SMP_IS(5), "The surprise to aim for, in bits")        \
    ROW(MIROSTAT_ETA, "mirostat_eta", "mirostat_lr", "mirostat",                                   \
        SMP_A_SIZE | SMP_SAME_IN_EVERY_SPAN, SMP_IS(0.1), "The learning rate")                     \
    ROW(ADAPTIVE_TARGET, "adaptive_target", "", "adaptive_p",                                      \
        SMP_NUMBERS("a finite number, 1 or less", -DBL_MAX, 1) | SMP_SAME_IN_EVERY_SPAN,           \
        SMP_IS(-1), "Favours tokens near this p; below 0 is off")                                  \
    ROW(ADAPTIVE_DECAY, "adaptive_decay", "", "adaptive_p", SMP_A_SHARE | SMP_SAME_IN_EVERY_SPAN,  \
        SMP_IS(0.9), "The weight of the past in the running mean of p")                            \
    ROW(MAX_TOKENS, "max_tokens",                                                                  \
        "max_new_tokens max_completion_tokens max_output_tokens n_predict num_predict",            \
        "stopping", SMP_A_LIMIT("an integer, -2 or more", -2), SMP_SHOWN("-1", 0),                 \
        "Finishes the output at this length; -1 is no limit")                                      \
    ROW(MAX_LENGTH, "max_length", "", "stopping", SMP_A_LIMIT("an integer, -1 or more", -1),       \
        SMP_IS(0), "Likewise with the prompt, unless max_tokens is set")                           \
    ROW(STOP, "stop", "stop_strings stop_sequences", "stopping", SMP_STRINGS_OR_IDS,               \
        SMP_NO_DEFAULT, "Finishes the output at any of these")                                     \
    ROW(INCLUDE_STOP_STR_IN_OUTPUT, "include_stop_str_in_output", "", "stopping", SMP_A_FLAG,      \
        SMP_SHOWN("false", 0), "Ends the text after the stop string")                              \
    ROW(STOP_TOKEN_IDS, "stop_token_ids", "", "stopping", SMP_SOME_IDS, SMP_NO_DEFAULT,            \
        "Tokens that finish the output, even under ignore_eos")                                    \
    ROW(EOS_TOKEN_ID, "eos_token_id", "eos_token_ids", "stopping", SMP_SOME_IDS, SMP_NO_DEFAULT,   \
        "End tokens, beside the vocabulary's")                                                     \
    ROW(IGNORE_EOS, "ignore_eos", "", "stopping", SMP_A_FLAG, SMP_SHOWN("false", 0),               \
        "Goes on past end tokens")                                                                 \
    ROW(LOOP_DETECTION, "loop_detection", "", "loops", SMP_A_LOOP_STRING, SMP_SHOWN("off", 0),     \
        "Replaces every detector of the layers below; on is 1,20,4")                               \
    ROW(LOOP_PATIENCE, "loop_patience", "", "loops", SMP_ONE_OF("normal, short, long"),            \
        SMP_SHOWN("normal", 0), "How long auto waits: short for transcripts, long for data")       \
    ROW(MAX_PATTERN_SIZE, "max_pattern_size", "repetition_detection.max_pattern_size", "loops",    \
        SMP_A_COUNT, SMP_IS(0), "The pattern detector's longest block; 0 is off")                  \
    ROW(MIN_PATTERN_SIZE, "min_pattern_size", "repetition_detection.min_pattern_size", "loops",    \
        SMP_A_COUNT, SMP_IS(0), "Its shortest block; 0 reads as 1")                                \
    ROW(MIN_COUNT, "min_count", "repetition_detection.min_count", "loops", SMP_COPIES_FROM(0),     \
        SMP_IS(0), "The copies of a block at which it fires; 0 is off")                            \
    ROW(MIN_LAYOUT_RUN, "min_layout_run", "", "loops", SMP_A_COUNT, SMP_IS(0),                     \
        "The tokens that a block without letters must span; 0 is off")                             \
    ROW(MAX_CONSECUTIVE_TOKENS, "max_consecutive_tokens", "", "loops", SMP_A_COUNT_OR_OFF,         \
        SMP_IS(0), "Fires at this many of one token in a row; 0 is off, 1 reads as 2")             \
    ROW(MAX_NGRAM_REPEATS, "max_ngram_repeats", "", "loops", SMP_COPIES_FROM(-1), SMP_IS(0),       \
        "Fires at this many copies of an n-gram in a row; 0 is off")                               \
    ROW(NGRAM_SIZE, "ngram_size", "", "loops", SMP_A_COUNT_OR_OFF, SMP_IS(0),                      \
        "The longest such n-gram; 0 is off")                                                       \
    ROW(LOOP_ACTION, "loop_action", "", "loops", SMP_ONE_OF("stop, report, escape"),               \
        SMP_SHOWN("stop", 0), "What happens when a detector fires")                                \
    ROW(MAX_ESCAPES, "max_escapes", "", "loops", SMP_A_COUNT, SMP_IS(3),                           \
        "How many escapes may fail before the output is stopped")                                  \
    ROW(HIDE_LOOPS, "hide_loops", "", "loops", SMP_A_FLAG, SMP_SHOWN("false", 0),                  \
        "Holds back text that may be a loop's repeats")                                            \
    ROW(STUCK_DETECTION, "stuck_detection", "", "loops", SMP_ONE_OF("off, auto"),                  \
        SMP_SHOWN("off", 0), "Reports a conversation whose steps bring nothing new")               \
    ROW(SPANS, "spans", "", "spans", SMP_ONE_OF("off, auto"), SMP_SHOWN("off", 0),                 \
        "Whether to look for the known chat formats' markers")                                     \
    ROW(REASONING_START, "reasoning_start", "reasoning_start_str", "spans", SMP_SOME_PHRASES,      \
        SMP_NO_DEFAULT, "Markers that open a thought")                                             \
    ROW(REASONING_END, "reasoning_end", "reasoning_end_str", "spans", SMP_SOME_PHRASES,            \
        SMP_NO_DEFAULT, "Markers that close it; the first is the one to force")                    \
    ROW(TOOL_CALL_START, "tool_call_start", "", "spans", SMP_SOME_PHRASES, SMP_NO_DEFAULT,         \
        "Markers that open a tool call")                                                           \
    ROW(TOOL_CALL_END, "tool_call_end", "", "spans", SMP_SOME_PHRASES, SMP_NO_DEFAULT,             \
        "Markers that close it")                                                                   \
    ROW(REASONING_BUDGET, "reasoning_budget", "", "spans", SMP_A_BUDGET, SMP_IS(-1),               \
        "Closes a thought after this many tokens; -1 is none")                                     \
    ROW(REASONING_SOFT_BUDGET, "reasoning_soft_budget", "", "spans", SMP_A_BUDGET, SMP_IS(-1),     \
        "Closes it at the first sentence's or line's end after this many; -1 is none")             \
    ROW(ANSWER_TOKENS, "answer_tokens", "", "spans", SMP_A_COUNT, SMP_IS(0),                       \
        "Closes it in time to leave this many of max_tokens for the answer; 0 is off")             \
    ROW(REASONING_BUDGET_MESSAGE, "reasoning_budget_message", "", "spans", SMP_A_TEXT,             \
        SMP_NO_DEFAULT, "Forced before the end marker; the native dialect has a default")          \
    ROW(STOP_IN_REASONING, "stop_in_reasoning", "", "spans", SMP_A_FLAG, SMP_SHOWN("false", 0),    \
        "Whether stop strings apply in a thought")                                                 \
    ROW(IN_REASONING, "in_reasoning", "", "spans", SMP_OBJECT_OF("an object of stage settings"),   \
        SMP_NO_DEFAULT, "Laid over the other settings in a thought")                               \
    ROW(IN_TOOL_CALL, "in_tool_call", "", "spans", SMP_OBJECT_OF("an object of stage settings"),   \
        SMP_NO_DEFAULT, "Laid over them in a tool call")                                           \
    ROW(RULES_REVISION, "stops_as_dialect", "", "stopping", SMP_INTEGERS("0, 1 or 2", 0, 2),       \
        SMP_IS(0), "")                                                                             \
    ROW(ORDER_REPEATS, "order_repeats", "", "chain", SMP_A_COUNT, SMP_IS(0), "")                   \
    ROW(XTC_CHOICES, "xtc_choices", "", "chain", SMP_A_COUNT, SMP_IS(0), "")                       \
    ROW(CEILING_PRESET, "preset", "", "chain", SMP_ONE_OF("server, none"), SMP_NO_DEFAULT, "")
/* clang-format on */

#endif
