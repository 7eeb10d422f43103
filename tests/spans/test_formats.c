/* Every known chat format, as its template writes it: in any split into tokens, with markers
 * quoted, over several turns, and closed by force. */
#include "guard/chat.h"
#include "spans/model.h"

#include <stdio.h>

/* A reply is `opens`, "hm", `closes`, "ok" and `calls`. */
typedef struct format {
    const char *name;
    const char *end;       /* the end token, and any others that tell the format apart */
    const char *user;      /* what comes before a user's words */
    const char *assistant; /* and after them */
    const char *opens;     /* null if it has no thoughts */
    const char *closes;
    const char *calls;  /* a call of "f", or null */
    const char *forced; /* the closing text, if that is not `closes` */
    const char *spans;  /* if they are not plain "hm", "ok" and "f" */
} format;

#define CHATML "{<|im_end|>}", "{<|im_start|>}user\n", "{<|im_end|>}\n{<|im_start|>}assistant\n"
#define DEEPSEEK "{<｜end▁of▁sentence｜>}", "{<｜User｜>}", "{<｜Assistant｜>}"
#define GRANITE                                                                                    \
    "{<|end_of_text|>}", "{<|start_of_role|>}user{<|end_of_role|>}",                               \
        "\n{<|start_of_role|>}assistant{<|end_of_role|>}"
#define MINIMAX "{[e~[}", "{]~b]}user\n", "\n{]~b]}ai\n"
#define MISTRAL "{</s>}", "{[INST]}", "{[/INST]}"
#define HARMONY "{<|return|>}", "{<|start|>}user{<|message|>}", "{<|end|>}{<|start|>}assistant"
#define THINK "{<think>}", "{</think>}"
#define CALL "{<tool_call>}f{</tool_call>}"

static const format FORMATS[] = {
    {"Qwen", CHATML, THINK, CALL, "\n{</think>}\n\n", NULL},
    {"DeepSeek V3", DEEPSEEK, THINK, "{<｜tool▁calls▁begin｜>}f{<｜tool▁calls▁end｜>}", NULL, NULL},
    {"DeepSeek V3.2", DEEPSEEK, THINK, "<{｜DSML｜}function_calls>f</{｜DSML｜}function_calls>",
     NULL, NULL},
    {"DeepSeek V4", DEEPSEEK, THINK, "<{｜DSML｜}tool_calls>f</{｜DSML｜}tool_calls>", NULL, NULL},
    {"DeepSeek V4.1", DEEPSEEK, THINK, "<{｜DSML｜} calls>f</{｜DSML｜} calls>", NULL, NULL},
    {"Step 3", "{<|EOT|>}", "{<|BOT|>}user\n", "{<|BOT|>}assistant\n", THINK,
     "{<｜tool_calls_begin｜>}f{<｜tool_calls_end｜>}", NULL, NULL},
    {"GLM", "{<|endoftext|>}", "{<|user|>}", "{<|assistant|>}", THINK, CALL, NULL, NULL},
    {"Ling", "{<|endoftext|>}", "<role>HUMAN</role>", "{<|role_end|>}<role>ASSISTANT</role>", THINK,
     CALL, NULL, NULL},
    {"Laguna", "{</assistant>}", "<user>", "</user>\n{<assistant>}", THINK, CALL, NULL, NULL},
    {"Kimi K2", "{[EOS]}", "{<|im_user|>}user{<|im_middle|>}",
     "{<|im_end|>}{<|im_assistant|>}assistant{<|im_middle|>}", THINK,
     "{<|tool_calls_section_begin|>}f{<|tool_calls_section_end|>}", NULL, NULL},
    {"Kimi K3", "{<|end_of_msg|>}", "{<|open|>}message role=\"user\"{<|sep|>}",
     "{<|close|>}message{<|sep|>}{<|open|>}message role=\"assistant\"{<|sep|>}",
     "{<|open|>}think{<|sep|>}", "{<|close|>}think{<|sep|>}{<|open|>}response{<|sep|>}",
     "{<|close|>}response{<|sep|>}{<|open|>}tools{<|sep|>}f{<|close|>}tools{<|sep|>}{<|close|>}"
     "message{<|sep|>}",
     NULL, NULL},
    {"older Kimi", "{[EOS]}", "{<|im_user|>}", "{<|im_assistant|>}", "◁think▷", "◁/think▷", NULL,
     NULL, NULL},
    {"MiniMax M2", MINIMAX, THINK, "{<minimax:tool_call>}f{</minimax:tool_call>}",
     "\n{</think>}\n\n", NULL},
    {"MiniMax M3", MINIMAX, "{<mm:think>}", "{</mm:think>}",
     "{]<]minimax[>[}{<tool_call>}f{]<]minimax[>[}{</tool_call>}", NULL, NULL},
    {"gpt-oss", HARMONY, "{<|channel|>}analysis{<|message|>}",
     "{<|end|>}{<|start|>}assistant{<|channel|>}final{<|message|>}",
     "{<|end|>}{<|start|>}assistant{<|channel|>}commentary to=f{<|call|>}",
     "{<|end|>}{<|start|>}assistant{<|channel|>}", NULL},
    {"Muse", "{<|eot|>}", "{<|start|>}user{<|message|>}", "{<|start|>}assistant",
     " to=self{<|message|>}", "{<|eom|>}{<|start|>}assistant to=user{<|message|>}",
     "{<|eom|>}{<|start|>}assistant to=search{<|message|>}f{<|eom|>}", NULL, NULL},
    {"Gemma 4", "{<eos>}{<|think|>}", "{<|turn>}user\n", "{<turn|>}\n{<|turn>}model\n",
     "{<|channel>}thought\n", "{<channel|>}", "{<|tool_call>}f{<tool_call|>}", "\n{<channel|>}",
     NULL},
    {"Mistral", MISTRAL, "{[THINK]}", "{[/THINK]}", "{[TOOL_CALLS]}f{[TOOL_CALLS]}g", NULL,
     "reasoning:hm|answer:ok|tool_call:f|tool_call:g|"},
    {"Mistral v11", MISTRAL, "<think>", "</think>", "{[TOOL_CALLS]}f", NULL, NULL},
    {"Seed-OSS", "{<seed:eos>}", "{<seed:bos>}user\n", "{<seed:bos>}assistant\n", "{<seed:think>}",
     "{</seed:think>}", "{<seed:tool_call>}f{</seed:tool_call>}", "{</seed:think>}\n", NULL},
    {"Nemotron Nano v2", "{<SPECIAL_12>}", "{<SPECIAL_11>}User\n", "\n{<SPECIAL_11>}Assistant\n",
     "<think>", "</think>", "<TOOLCALL>f</TOOLCALL>", NULL, NULL},
    {"Llama 3", "{<|eot_id|>}", "{<|start_header_id|>}user{<|end_header_id|>}",
     "{<|start_header_id|>}assistant{<|end_header_id|>}", NULL, NULL, "{<|python_tag|>}f", NULL,
     NULL},
    {"Llama 4", "{<|eot|>}{<|eom|>}", "{<|header_start|>}user{<|header_end|>}",
     "{<|header_start|>}assistant{<|header_end|>}", NULL, NULL,
     "{<|python_start|>}f{<|python_end|>}", NULL, NULL},
    {"Granite 3", GRANITE,
     "Here is my thought process:", "Here is my response:", "{<|tool_call|>}f", NULL, NULL},
    {"Granite 4.2", GRANITE, THINK, CALL, "\n{</think>}\n", NULL},
    {"Hunyuan A13B", "{<|eos|>}", "{<|startoftext|>}", "{<|extra_0|>}", "<think>",
     "</think><answer>", "<tool_calls>f</tool_calls></answer>", "\n</think>\n<answer>\n", NULL},
    {"Hunyuan Hy3", "{<｜hy_eos:7a｜>}", "{<｜hy_User:7a｜>}", "{<｜hy_Assistant:7a｜>}",
     "{<think:7a>}", "{</think:7a>}", "{<tool_calls:7a>}f{</tool_calls:7a>}", NULL, NULL},
    {"Hunyuan Hy3 without a suffix", "{<｜hy_eos｜>}{<tool_call>}{</tool_call>}", "{<｜hy_User｜>}",
     "{<｜hy_Assistant｜>}", THINK, "{<tool_calls>}f{</tool_calls>}", NULL, NULL},
    {"Olmo 3", CHATML, "<think>", "</think>", "<function_calls>f</function_calls>", NULL, NULL},
    {"Cohere", "{<|END_OF_TURN_TOKEN|>}", "{<|START_OF_TURN_TOKEN|>}{<|USER_TOKEN|>}",
     "{<|START_OF_TURN_TOKEN|>}{<|CHATBOT_TOKEN|>}", "{<|START_THINKING|>}",
     "{<|END_THINKING|>}{<|START_TEXT|>}", "{<|END_TEXT|>}{<|START_ACTION|>}f{<|END_ACTION|>}",
     "{<|END_THINKING|>}", NULL},
    {"ERNIE 4.5", CHATML, "{<think>}", "{</think>}{<response>}",
     "{</response>}{<tool_call>}f</tool_call>", "\n{</think>}\n", NULL},
    {"ERNIE 5.5", CHATML, "{<ernie:think>}", "{</ernie:think>}",
     "{<ernie:tool_call>}f{</ernie:tool_call>}", NULL, NULL},
    {"Apertus", "{<|assistant_end|>}", "{<|user_start|>}", "{<|user_end|>}{<|assistant_start|>}",
     "{<|inner_prefix|>}", "{<|inner_suffix|>}", "{<|tools_prefix|>}f{<|tools_suffix|>}", NULL,
     NULL},
    {"ZAYA1", CHATML, THINK, "{<zyphra_tool_call>}f{</zyphra_tool_call>}", "\n{</think>}\n\n",
     NULL},
    {"LFM2", CHATML, THINK, "{<|tool_call_start|>}f{<|tool_call_end|>}", NULL, NULL},
    {"Inkling", "{<|content_model_end_sampling|>}", "{<|message_user|>}{<|content_text|>}",
     "{<|end_message|>}{<|message_model|>}", "{<|content_thinking|>}",
     "{<|end_message|>}{<|message_model|>}{<|content_text|>}",
     "{<|end_message|>}{<|message_model|>}name{<|content_invoke_tool_json|>}f{<|end_message|>}",
     NULL, NULL},
    {"K2 Horizon", "{<|ifm|im_end|>}{<ifm|think>}{</ifm|think>}", "{<|ifm|im_start|>}user\n",
     "{<|ifm|im_start|>}assistant\n", "{<ifm|think_fast>}", "{</ifm|think_fast>}",
     "{<ifm|tool_calls>}f{</ifm|tool_calls>}", NULL, NULL},
    {"Solar Open", "{<|calls|>}", "{<|begin|>}user{<|content|>}", "{<|end|>}{<|begin|>}assistant",
     "{<|think|>}", "{<|end|>}{<|begin|>}assistant{<|content|>}",
     "{<|end|>}{<|begin|>}assistant{<|tool_calls|>}f", NULL, NULL},
};

typedef struct text {
    char bytes[MODEL_MOST_TOKENS];
} text;

static const char *or_empty(const char *string) {
    return string != NULL ? string : "";
}

static text reply_of(const format *f) {
    text reply;
    snprintf(reply.bytes, sizeof reply.bytes, "%s%s%sok%s", or_empty(f->opens),
             f->opens ? "hm" : "", or_empty(f->closes), or_empty(f->calls));
    return reply;
}

static void assert_usual_spans(const format *f, const sampler_state *sampler) {
    char usual[64];
    snprintf(usual, sizeof usual, "%sanswer:ok|%s", f->opens ? "reasoning:hm|" : "",
             f->calls ? "tool_call:f|" : "");
    const char *spans = safe_spans(sampler);
    require(strcmp(spans, f->spans ? f->spans : usual) == 0, "%s gave %s", f->name, spans);
}

static test_rig open_format(const format *f, bool flags_special, const char *recipe) {
    text sample;
    snprintf(sample.bytes, sizeof sample.bytes, "%s%s%s%s", f->end, f->user, f->assistant,
             reply_of(f).bytes);
    return model_open(sample.bytes, flags_special, recipe);
}

static void ask(const format *f, sampler_state *sampler, const char *words, chooser *random) {
    model_prompt(sampler, f->user, random);
    model_prompt(sampler, words, random);
    model_prompt(sampler, f->assistant, random);
}

static void a_reply_has_the_same_spans_in_any_split_and_in_every_turn(void **state) {
    (void)state;
    for (const format *f = FORMATS; f < FORMATS + COUNT_OF(FORMATS); f++) {
        for (size_t flags = 0; flags < 2; flags++) {
            test_rig rig = open_format(f, flags, "spans=auto");
            for (size_t turn = 0; turn < scaled(8); turn++) {
                chooser random = chooser_init(turn);
                ask(f, rig.sampler, "Hi", &random);
                model_say(rig.sampler, reply_of(f).bytes, turn > 0 ? &random : NULL);
                assert_usual_spans(f, rig.sampler);
            }
            rig_close(&rig);
        }
    }
}

static void no_marker_shows_while_streaming_and_a_rewind_finds_the_same(void **state) {
    (void)state;
    static text seen[MODEL_MOST_TOKENS];
    for (const format *f = FORMATS; f < FORMATS + COUNT_OF(FORMATS); f++) {
        test_rig rig = open_format(f, true, "spans=auto");
        ask(f, rig.sampler, "Hi", NULL);
        sampler_token tokens[MODEL_MOST_TOKENS];
        const size_t count = model_split(reply_of(f).bytes, NULL, tokens);
        for (size_t at = 0; at < count; at++) {
            snprintf(seen[at].bytes, sizeof seen->bytes, "%s", safe_spans(rig.sampler));
            assert_ok(sampler_accept(rig.sampler, tokens[at], &error));
            const size_t shown = strlen(seen[at].bytes);
            require(strncmp(seen[at].bytes, safe_spans(rig.sampler), shown - (shown > 0)) == 0,
                    "%s took back some of %s", f->name, seen[at].bytes);
        }
        for (size_t at = count; at-- > 0;) {
            assert_ok(sampler_rewind(rig.sampler, 1, &error));
            assert_string_equal(safe_spans(rig.sampler), seen[at].bytes);
        }
        rig_close(&rig);
    }
}

static void a_marker_in_the_users_message_opens_nothing(void **state) {
    (void)state;
    for (const format *f = FORMATS; f < FORMATS + COUNT_OF(FORMATS); f++) {
        const text reply = reply_of(f);
        test_rig rig = open_format(f, true, "spans=auto");
        /* Every beginning of a reply is quoted, so that each marker is left open once. */
        for (size_t length = 1; reply.bytes[length - 1] != '\0'; length++) {
            text quoted = reply;
            quoted.bytes[length] = '\0';
            const char *brace = strrchr(quoted.bytes, '{');
            if (brace == NULL || strchr(brace, '}') != NULL) {
                ask(f, rig.sampler, quoted.bytes, NULL);
                model_say(rig.sampler, reply.bytes, NULL);
                assert_usual_spans(f, rig.sampler);
            }
        }
        rig_close(&rig);
    }
}

static void markers_that_an_answer_spells_out_are_its_text(void **state) {
    (void)state;
    for (const format *f = FORMATS; f < FORMATS + COUNT_OF(FORMATS); f++) {
        text letters = {"answer:Write "};
        const text reply = reply_of(f);
        for (size_t at = 0, used = strlen(letters.bytes); reply.bytes[at] != '\0'; at++) {
            letters.bytes[used] = reply.bytes[at];
            used += reply.bytes[at] != '{' && reply.bytes[at] != '}';
            letters.bytes[used] = '\0';
        }
        if (strstr(letters.bytes, "]<]minimax") != NULL) {
            continue; /* MiniMax M3 does write its markers in pieces */
        }
        test_rig rig = open_format(f, false, "spans=auto");
        ask(f, rig.sampler, "Hi", NULL);
        model_say(rig.sampler, letters.bytes + strlen("answer:"), NULL);
        assert_ok(sampler_cut_output(rig.sampler, &error));
        const char *spans = safe_spans(rig.sampler);
        require(strlen(spans) == strlen(letters.bytes) + 1 &&
                    strncmp(spans, letters.bytes, strlen(letters.bytes)) == 0,
                "%s gave %s", f->name, spans);
        rig_close(&rig);
    }
}

static void a_spent_budget_closes_as_the_template_does_and_opens_no_other(void **state) {
    (void)state;
    for (const format *f = FORMATS; f < FORMATS + COUNT_OF(FORMATS); f++) {
        for (size_t in_prompt = 0; f->opens != NULL && in_prompt < 2; in_prompt++) {
            test_rig rig =
                open_format(f, in_prompt, "reasoning_budget=2 reasoning_budget_message=");
            ask(f, rig.sampler, "Hi", NULL);
            if (in_prompt) {
                model_prompt(rig.sampler, f->opens, NULL);
            }
            require(model_can_say(rig.sampler, in_prompt ? "" : f->opens) &&
                        model_can_say(rig.sampler, "hm"),
                    "%s closed too soon", f->name);
            const char *forced = model_say_forced(rig.sampler);
            require(strcmp(forced, f->forced ? f->forced : f->closes) == 0, "%s forced %s", f->name,
                    forced);
            /* Text markers open nothing once Hunyuan's answer has begun. */
            if (strstr(forced, "<answer>") == NULL) {
                model_say(rig.sampler, f->opens[0] == ' ' ? "{<|start|>}assistant" : "", NULL);
                require(!model_can_say(rig.sampler, f->opens), "%s thought again", f->name);
            }
            rig_close(&rig);
        }
    }
}

static void assert_reads(const char *sample, const char *recipe, const char *prompt,
                         const char *output, const char *spans) {
    text all;
    snprintf(all.bytes, sizeof all.bytes, "%s%s%s", sample, prompt, output);
    test_rig rig = model_open(all.bytes, true, recipe);
    for (size_t seed = 0; seed < scaled(8); seed++) {
        chooser random = chooser_init(seed);
        assert_ok(sampler_reset(rig.sampler, 0, &error));
        model_prompt(rig.sampler, prompt, &random);
        model_say(rig.sampler, output, &random);
        assert_string_equal(safe_spans(rig.sampler), spans);
    }
    rig_close(&rig);
}

static void a_call_ends_a_thought_unless_the_format_nests_them(void **state) {
    (void)state;
    assert_reads("{<e>}{</think>}", "spans=auto", "", "{<think>}a{<tool_call>}f{</tool_call>}b",
                 "reasoning:a|tool_call:f|answer:b|");
    assert_reads("{<e>}", "spans=auto", "",
                 "{<|inner_prefix|>}a{<|tools_prefix|>}f{<|tools_suffix|>}b{<|inner_suffix|>}c",
                 "reasoning:a|tool_call:f|reasoning:b|answer:c|");
    assert_reads("{<e>}", "spans=auto", "",
                 "{<tool_calls>}{<tool_call>}f{</tool_call>}g{</tool_calls>}", "tool_call:fg|");
}

static void a_headers_words_count_only_in_a_header(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"{<|channel|>}final {<|constrain|>}yaml{<|message|>}a", "answer:a|"},
        {"{<|channel|>}final{<|message|>} to=f analysis", "answer: to=f analysis|"},
        {"{<|channel|>}analysis{<|message|>}go to=f", "reasoning:go to=f|"},
        {"{<|channel|>}analysis to=python {<|message|>}1", "tool_call:python 1|"},
        {" to=f {<|channel|>}analysis {<|message|>}1", "tool_call:f analysis 1|"},
        {"{<|channel|>}analysis{<|message|>}a{<|channel|>}final{<|message|>}b",
         "reasoning:a|answer:b|"},
        {"{<|channel|>}a header that\nnever ends", "answer:a header that\nnever ends|"},
        {"No header", "answer:No header|"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_reads("{<|return|>}{<|channel|>}{<|message|>}{<|end|>}", "spans=auto",
                     "{<|start|>}assistant", cases[i][0], cases[i][1]);
    }
}

static void gemmas_thought_needs_no_newline(void **state) {
    (void)state;
    assert_reads("{<e>}", "spans=auto", "", "{<|channel>}thought{<channel|>}a", "answer:a|");
    assert_reads("{<e>}", "spans=auto", "", "{<|channel>}thought a{<channel|>}", "reasoning: a|");
    assert_reads("{<e>}", "spans=auto", "{<|channel>}", "though{<channel|>}", "reasoning:though|");
}

static void text_markers_count_only_where_a_reply_begins(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"Q: <think>\n", "a</think>b", "reasoning:a|answer:b|"},
        {"Q: <think> is what?", "a</think>b", "answer:a</think>b|"},
        {"{<|im_start|>}assistant\n<think>So", "a</think>b", "reasoning:a|answer:b|"},
        {"Q:", "\n<think>a</think>b", "answer:\n|reasoning:a|answer:b|"},
        {"Q:", "Use the <think> tag <", "answer:Use the <think> tag <|"},
        {"<think>", "a</think>Use <think> so", "reasoning:a|answer:Use <think> so|"},
        {"Q:", "<tool_call>f</tool_call>\n<tool_call>g", "tool_call:f|answer:\n|tool_call:g|"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_reads("{<e>}", "spans=auto", cases[i][0], cases[i][1], cases[i][2]);
    }
    assert_reads("{<e>}{<|tool_call|>}", "spans=auto", "", "<tool_call>f", "tool_call:f|");
    assert_reads("{<e>}", "spans=auto", "", "Here is my thought process: a",
                 "answer:Here is my thought process: a|");
    assert_reads("{<e>}{<mm:think>}{</mm:think>}", "spans=auto", "", "<mm:think>a</mm:think>b",
                 "reasoning:a|answer:b|");
}

static void given_markers_keep_the_formats_tokens_and_turns(void **state) {
    (void)state;
    static const char qwen[] = "{<e>}{<|im_start|>}{<think>}{</think>}";
    test_rig rig = model_open(qwen, false, "spans=auto reasoning_budget=9 " THINKS);
    model_prompt(rig.sampler, "{<think>}?{<|im_start|>}assistant\n", NULL);
    model_say(rig.sampler, "<think>{<think>}</think>.", NULL);
    assert_string_equal(safe_spans(rig.sampler), "answer:<think>|reasoning:</think>.|");
    assert_string_equal(model_say_forced(rig.sampler),
                        "\n\nI have thought enough, and will answer now.\n{</think>}\n\n");
    rig_close(&rig);

    assert_reads(qwen, THINKS, "{<think>}{<|im_start|>}", "<think>{<think>}a",
                 "answer:<think>|reasoning:a|");
    assert_reads("{<e>}{<|end|>}", "spans=auto reasoning_start=<|channel|>analysis<|message|>",
                 "{<|start|>}assistant",
                 "{<|channel|>}analysis{<|message|>}a{<|end|>}{<|start|>}assistant{<|channel|>}"
                 "final{<|message|>}b",
                 "reasoning:a|answer:b|");
    assert_reads(qwen, "spans=auto reasoning_start=<r> reasoning_end=</r>", "",
                 "{<think>}a<r>b{</think>}c</r>", "answer:a|reasoning:bc|");
    assert_reads("{<e>}{<|end|>}",
                 "reasoning_start=<|channel|>analysis<|message|> "
                 "reasoning_end=<|end|><|start|>assistant<|channel|>final<|message|>",
                 "{<|start|>}assistant",
                 "{<|channel|>}analysis{<|message|>}a{<|end|>}{<|start|>}assistant{<|channel|>}"
                 "final{<|message|>}b",
                 "reasoning:a|answer:b|");
}

static void a_given_end_is_forced_whole_and_its_marker_alone_ends_a_thought(void **state) {
    (void)state;
    static const char *const cases[][3] = {{"Done.</think>So:", "{</think>}", "Done.{</think>}So:"},
                                           {"Done.[/THINK]", "[/THINK]", "Done.[/THINK]"},
                                           {"Done.<stop>", "{<stop>}", "Done.{<stop>}"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char recipe[128];
        snprintf(recipe, sizeof recipe, "reasoning_budget=20 reasoning_start=< reasoning_end=%s",
                 cases[i][0]);
        test_rig rig = model_open("{<e>}{</think>}{<stop>}", true, recipe);
        model_say(rig.sampler, "<a", NULL);
        model_say(rig.sampler, cases[i][1], NULL);
        assert_string_equal(model_say_forced(rig.sampler), "");
        assert_string_equal(safe_spans(rig.sampler), "reasoning:a|");
        model_say(rig.sampler, "<", NULL);
        assert_ok(sampler_close_thought(rig.sampler, &error));
        assert_string_equal(model_say_forced(rig.sampler), cases[i][2]);
        rig_close(&rig);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reply_has_the_same_spans_in_any_split_and_in_every_turn),
        cmocka_unit_test(no_marker_shows_while_streaming_and_a_rewind_finds_the_same),
        cmocka_unit_test(a_marker_in_the_users_message_opens_nothing),
        cmocka_unit_test(markers_that_an_answer_spells_out_are_its_text),
        cmocka_unit_test(a_spent_budget_closes_as_the_template_does_and_opens_no_other),
        cmocka_unit_test(a_call_ends_a_thought_unless_the_format_nests_them),
        cmocka_unit_test(a_headers_words_count_only_in_a_header),
        cmocka_unit_test(gemmas_thought_needs_no_newline),
        cmocka_unit_test(text_markers_count_only_where_a_reply_begins),
        cmocka_unit_test(given_markers_keep_the_formats_tokens_and_turns),
        cmocka_unit_test(a_given_end_is_forced_whole_and_its_marker_alone_ends_a_thought),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
