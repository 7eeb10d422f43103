#include "spans/chat_formats.h"

/* DeepSeek's tokens have U+FF5C for a bar, and U+2581 for a space. */
#define SMP_BAR "\xEF\xBD\x9C"
#define SMP_GAP "\xE2\x96\x81"
#define SMP_BARRED(name) "{<" SMP_BAR name SMP_BAR ">}"
#define SMP_DSML "{" SMP_BAR "DSML" SMP_BAR "}"
#define SMP_DSML_TAGS(open)                                                                        \
    open SMP_DSML "function_calls>, " open SMP_DSML "tool_calls>, " open SMP_DSML                  \
                  " calls>, " open SMP_DSML " tool_calls>"

#define SMP_THINK .thought_start = "{<think>}", .thought_end = "{</think>}"
#define SMP_TEXT_THINK .thought_start = "^<think>", .thought_end = "</think>", .is_fallback = true
#define SMP_GRANITE_PHRASES                                                                        \
    .thought_start = "^Here is my thought process:, ^Here's my thought process:",                  \
    .thought_end = "Here is my response:, Here's my response:", .is_fallback = true

static const smp_chat_format CHAT_FORMATS[] = {
    /* ---- Formats with tokens of their own for thoughts ---- */

    /* gpt-oss. A call's text begins with its recipient, which may come before the channel. */
    {.needs = "{<|channel|>}{<|message|>}",
     .thought_start = "*analysis{<|message|>}",
     .thought_end = "{<|end|>}, {<|channel|>}*",
     .after_end = "{<|start|>}assistant{<|channel|>}",
     .call_start = "^ to=, * to=",
     .call_end = "{<|call|>}",
     .framing = "{<|channel|>}*, *{<|message|>}, {<|end|>}",
     .turn = "{<|start|>}"},
    /* Muse */
    {.needs = "{<|eom|>}{<|message|>}",
     .thought_start = "^ to=self{<|message|>}",
     .thought_end = "{<|eom|>}",
     .after_end = "{<|start|>}assistant to=user{<|message|>}",
     .call_start = "*{<|message|>}",
     .call_end = "{<|eom|>}",
     .framing = "^ to=*, ^ to=user{<|message|>}, ^ to=commentary{<|message|>}, {<|eom|>}",
     .turn = "{<|start|>}"},
    /* Solar Open. Gemma 4 has a <|think|> too, which means something else. */
    {.needs = "{<|think|>}{<|end|>}",
     .thought_start = "{<|think|>}",
     .thought_end = "{<|end|>}",
     .after_end = "{<|begin|>}assistant{<|content|>}",
     .call_start = "{<|tool_calls|>}",
     .framing = "{<|content|>}, {<|end|>}",
     .turn = "{<|begin|>}"},
    /* Gemma 4. A tool's result lies within the model's turn. */
    {.thought_start = "{<|channel>}, {<|channel>}thought, {<|channel>}thought\n",
     .thought_end = "{<channel|>}",
     .before_end = "\n",
     .call_start = "{<|tool_call>}",
     .call_end = "{<tool_call|>}",
     .turn = "{<|turn>}",
     .assistant = "{<tool_response|>}",
     .tool = "{<|tool_response>}"},
    /* Mistral */
    {.thought_start = "{[THINK]}",
     .thought_end = "{[/THINK]}",
     .call_start = "{[TOOL_CALLS]}",
     .user = "{[INST]}",
     .assistant = "{[/INST]}, {[/TOOL_RESULTS]}",
     .system = "{[SYSTEM_PROMPT]}, {[AVAILABLE_TOOLS]}",
     .tool = "{[TOOL_RESULTS]}"},
    /* Kimi K3. At times it begins the response without closing the thought. */
    {.needs = "{<|open|>}{<|close|>}{<|sep|>}",
     .thought_start = "{<|open|>}think{<|sep|>}",
     .thought_end = "{<|close|>}think{<|sep|>}, {<|open|>}response{<|sep|>}",
     .after_end = "{<|open|>}response{<|sep|>}",
     .call_start = "{<|open|>}tools{<|sep|>}",
     .call_end = "{<|close|>}tools{<|sep|>}",
     .framing = "{<|open|>}response{<|sep|>}, {<|close|>}response{<|sep|>}, "
                "{<|close|>}message{<|sep|>}",
     .turn = "{<|open|>}message role=\""},
    /* MiniMax M3, which also writes its markers in pieces */
    {.needs = "{</mm:think>}",
     .thought_start = "{<mm:think>}, ^<mm:think>",
     .thought_end = "{</mm:think>}, </mm:think>",
     .call_start = "]<]minimax[>[{<tool_call>}, ]<]minimax[>[<tool_call>",
     .call_end = "]<]minimax[>[{</tool_call>}"},
    /* Seed-OSS */
    {.thought_start = "{<seed:think>}",
     .thought_end = "{</seed:think>}",
     .after_end = "\n",
     .call_start = "{<seed:tool_call>}",
     .call_end = "{</seed:tool_call>}",
     .turn = "{<seed:bos>}"},
    /* Hunyuan Hy3 and Hy4, whose tokens have a suffix that varies, or none */
    {.thought_start = "{<think:*>}",
     .thought_end = "{</think:*>}",
     .call_start = "{<tool_calls:*>}, {<tool_calls>}",
     .call_end = "{</tool_calls:*>}, {</tool_calls>}",
     .user = SMP_BARRED("hy_User*"),
     .assistant = SMP_BARRED("hy_Assistant*"),
     .tool = "{<tool_responses*>}"},
    /* Cohere */
    {.thought_start = "{<|START_THINKING|>}",
     .thought_end = "{<|END_THINKING|>}",
     .call_start = "{<|START_ACTION|>}",
     .call_end = "{<|END_ACTION|>}",
     .framing = "{<|START_TEXT|>}, {<|END_TEXT|>}, {<|START_RESPONSE|>}, {<|END_RESPONSE|>}",
     .user = "{<|START_OF_TURN_TOKEN|>}, {<|USER_TOKEN|>}",
     .assistant = "{<|CHATBOT_TOKEN|>}",
     .system = "{<|SYSTEM_TOKEN|>}",
     .tool = "{<|START_TOOL_RESULT|>}"},
    /* ERNIE 5.5 */
    {.thought_start = "{<ernie:think>}",
     .thought_end = "{</ernie:think>}",
     .call_start = "{<ernie:tool_call>}",
     .call_end = "{</ernie:tool_call>}"},
    /* Apertus */
    {.thought_start = "{<|inner_prefix|>}",
     .thought_end = "{<|inner_suffix|>}",
     .call_start = "{<|tools_prefix|>}",
     .call_end = "{<|tools_suffix|>}",
     .user = "{<|user_start|>}",
     .assistant = "{<|assistant_start|>}",
     .system = "{<|system_start|>}, {<|developer_start|>}",
     .calls_lie_in_thoughts = true},
    /* Inkling. A call's header may name its function. */
    {.needs = "{<|content_thinking|>}",
     .thought_start = "{<|content_thinking|>}",
     .thought_end = "{<|end_message|>}",
     .after_end = "{<|message_model|>}{<|content_text|>}",
     .call_start = "{<|content_invoke_tool_json|>}",
     .call_end = "{<|end_message|>}",
     .framing = "{<|content_text|>}, {<|end_message|>}",
     .user = "{<|message_user|>}",
     .assistant = "{<|message_model|>}*",
     .system = "{<|message_system|>}",
     .tool = "{<|message_tool|>}"},
    /* K2 Horizon, with a thought for each level of effort */
    {.thought_start = "{<ifm|think>}",
     .thought_end = "{</ifm|think>}",
     .call_start = "{<ifm|tool_calls>}",
     .call_end = "{</ifm|tool_calls>}",
     .turn = "{<|ifm|im_start|>}"},
    {.thought_start = "{<ifm|think_fast>}", .thought_end = "{</ifm|think_fast>}"},
    {.thought_start = "{<ifm|think_faster>}", .thought_end = "{</ifm|think_faster>}"},

    /* ---- Formats that share <think> and </think>, and differ in how they close ---- */

    /* DeepSeek. Its distilled models keep Qwen's tokens too, so it comes first. */
    {.needs = SMP_BARRED("Assistant"),
     SMP_THINK,
     .user = SMP_BARRED("User"),
     .assistant = SMP_BARRED("Assistant"),
     .tool = SMP_BARRED("tool" SMP_GAP "output" SMP_GAP "begin")},
    /* LFM2 */
    {.needs = "{<|tool_call_start|>}",
     SMP_THINK,
     .call_start = "{<|tool_call_start|>}",
     .call_end = "{<|tool_call_end|>}"},
    /* MiniMax M2 */
    {.needs = "{<minimax:tool_call>}",
     SMP_THINK,
     .before_end = "\n",
     .after_end = "\n\n",
     .call_start = "{<minimax:tool_call>}",
     .call_end = "{</minimax:tool_call>}"},
    /* Granite */
    {.needs = "{<|start_of_role|>}",
     SMP_THINK,
     .before_end = "\n",
     .after_end = "\n",
     .turn = "{<|start_of_role|>}"},
    /* ERNIE 4.5 */
    {.needs = "{<response>}{</think>}",
     SMP_THINK,
     .before_end = "\n",
     .after_end = "\n",
     .framing = "{<response>}, {</response>}"},
    /* Qwen, and the others that use ChatML: Nemotron 3, Step 3.5, LFM3, SmolLM3 */
    {.needs = "{<|im_start|>}",
     SMP_THINK,
     .before_end = "\n",
     .after_end = "\n\n",
     .turn = "{<|im_start|>}"},
    /* GLM, Kimi K2, Ling, Laguna, Step 3, and any other vocabulary with these tokens */
    {SMP_THINK, .call_start = "{<tool_call>}", .call_end = "{</tool_call>}",
     .tool = "{<tool_response>}"},

    /* ---- Calls and turns that go with any of those thoughts, or with none ---- */

    /* DeepSeek R1 and V3.1; V3.2 and later */
    {.call_start = SMP_BARRED("tool" SMP_GAP "calls" SMP_GAP "begin"),
     .call_end = SMP_BARRED("tool" SMP_GAP "calls" SMP_GAP "end")},
    {.call_start = SMP_DSML_TAGS("<"), .call_end = SMP_DSML_TAGS("</")},
    /* Step 3 */
    {.call_start = SMP_BARRED("tool_calls_begin"), .call_end = SMP_BARRED("tool_calls_end")},
    /* Kimi K2 */
    {.call_start = "{<|tool_calls_section_begin|>}",
     .call_end = "{<|tool_calls_section_end|>}",
     .user = "{<|im_user|>}",
     .assistant = "{<|im_assistant|>}",
     .system = "{<|im_system|>}"},
    /* Nemotron Nano v2 */
    {.call_start = "{<TOOLCALL>}",
     .call_end = "{</TOOLCALL>}",
     .user = "{<SPECIAL_11>}User",
     .assistant = "{<SPECIAL_11>}Assistant",
     .system = "{<SPECIAL_10>}System"},
    /* Llama 3; Llama 4. Calls that are bare JSON or Python have no marker to go by. */
    {.call_start = "{<|python_tag|>}", .turn = "{<|start_header_id|>}"},
    {.call_start = "{<|python_start|>}",
     .call_end = "{<|python_end|>}",
     .turn = "{<|header_start|>}"},
    /* Granite 3 */
    {.needs = "{<|tool_call|>}", .call_start = "{<|tool_call|>}, ^<tool_call>"},
    /* ZAYA1 */
    {.call_start = "{<zyphra_tool_call>}", .call_end = "{</zyphra_tool_call>}"},
    /* Olmo 3 */
    {.call_start = "{<function_calls>}", .call_end = "{</function_calls>}"},
    /* GLM and Phi */
    {.user = "{<|user|>}",
     .assistant = "{<|assistant|>}",
     .system = "{<|system|>}",
     .tool = "{<|observation|>}"},
    /* Laguna */
    {.user = "{<user>}", .assistant = "{<assistant>}", .system = "{<system>}"},
    /* Ling */
    {.user = "{<role>}, {<|role_end|>}",
     .assistant = "{<role>}ASSISTANT",
     .system = "{<role>}SYSTEM",
     .tool = "{<role>}OBSERVATION"},
    /* MiniMax; Step 3; Gemma 2 and 3 */
    {.turn = "{]~b]}, {<|BOT|>}, {<start_of_turn>}"},

    /* ---- Formats whose markers are ordinary text ---- */

    /* Granite 3. Any model may begin an answer with these words, so they need one of its tokens. */
    {.needs = "{<|start_of_role|>}", SMP_GRANITE_PHRASES},
    {.needs = "{<|tool_call|>}", SMP_GRANITE_PHRASES},
    /* Hunyuan A13B */
    {.needs = "{<|extra_0|>}{<|eos|>}",
     SMP_TEXT_THINK,
     .before_end = "\n",
     .after_end = "\n<answer>\n",
     .framing = "^<answer>, ^</answer>",
     .user = "{<|startoftext|>}",
     .assistant = "{<|extra_0|>}"},
    /* Olmo 3, Mistral before its tokenizer v13, and models that were only tuned to think */
    {SMP_TEXT_THINK, .call_start = "^<function_calls>, ^<tool_calls>, ^<tool_call>, ^<TOOLCALL>",
     .call_end = "</function_calls>, </tool_calls>, </tool_call>, </TOOLCALL>"},
    /* Older Kimi models, with U+25C1 and U+25B7 for brackets */
    {.thought_start = "^\xE2\x97\x81think\xE2\x96\xB7",
     .thought_end = "\xE2\x97\x81/think\xE2\x96\xB7",
     .is_fallback = true},
};

const smp_chat_format *smp_chat_format_at(size_t index) {
    return index < SMP_COUNT_OF(CHAT_FORMATS) ? &CHAT_FORMATS[index] : NULL;
}
