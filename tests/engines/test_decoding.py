"""Rewinds, drafts and trimmed results in real transformers, on tiny models with random weights.

The judge is a loop that runs the model on the whole history for each token, with no cache.
"""

import functools
import random
import unittest
import warnings

import torch
import transformers
from libsampler import Sampler, Stream, Vocab
from libsampler.for_transformers import Guard, Sampling

PIECES = [b"<pad>", b"<end>", b" a", b" b", b" c", b" d", b".", b"\n", b" ab", b"b", b"a", b" "]
PIECES += [b" \xc3", b"\xa9", b"\xa9 a", b"\xc3", b"c", b"d"]
VOCAB = Vocab(len(PIECES), pieces=PIECES, special_tokens=[0, 1])
PROMPTS = [[2, 3, 4, 5, 6, 7], [5, 4], [8, 6, 3]]
ESCAPE = {"loop_detection": "1,3,6", "loop_action": "escape", "max_escapes": 9, "hide_loops": True}
BANNED = {"banned_strings": [" a b", "c c", "b.", " d d"]}
FOLLOWERS = [[[3, 3], 99.0], [[2, 4], 99.0], [[4, 2], 99.0]]  # 3 repeats, and 2 and 4 take turns
MARKERS = {"reasoning_start": " c", "reasoning_end": " d"}


@functools.cache
def tiny(kind):
    transformers.logging.set_verbosity_error()
    shared = {"vocab_size": len(PIECES), "pad_token_id": 0, "eos_token_id": 1, "bos_token_id": None}
    torch.manual_seed(1)
    if kind == "t5":
        sizes = {"d_model": 16, "d_kv": 4, "d_ff": 16, "num_layers": 1, "num_heads": 2}
        config = transformers.T5Config(**shared, **sizes, decoder_start_token_id=0)
        return transformers.T5ForConditionalGeneration(config).eval()
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2}
    sizes |= {"num_attention_heads": 2, "num_key_value_heads": 1, "initializer_range": 0.3}
    window = {"sliding_window": 4 if kind == "window" else None}
    config = transformers.MistralConfig(**shared, **sizes, **window, attn_implementation="eager")
    return transformers.MistralForCausalLM(config).eval()


def uncached(kind, prompt, output):
    with torch.no_grad():
        if kind == "t5":
            inputs = {"decoder_input_ids": torch.tensor([[0, *output]])}
            return tiny(kind)(torch.tensor([prompt]), **inputs).logits[0, -1].float()
        return tiny(kind)(torch.tensor([prompt + output]), use_cache=False).logits[0, -1].float()


def judged(kind, chain, prompt, seed):
    """The sampler, and how many tokens were rewound."""
    sampler, rewound = Sampler(chain, seed), 0
    sampler.accept_prompt([0] if kind == "t5" else prompt)
    stream = Stream(sampler)
    while not sampler.finish:
        rewound += stream.step(uncached(kind, prompt, sampler.output)).rewound
    return sampler, rewound


def generate(kind, prompts, method, **options):
    width = max(map(len, prompts))
    ids = torch.tensor([[0] * (width - len(prompt)) + prompt for prompt in prompts])
    options = {"max_new_tokens": 30, "suppress_tokens": None} | options
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*(markers|chat format)")
        return tiny(kind).generate(ids, attention_mask=ids > 0, custom_generate=method, **options)


def text_of(ids):
    return b"".join(PIECES[token] for token in ids if token > 1).decode(errors="replace")


class Columns(transformers.generation.BaseStreamer):
    def __init__(self):
        self.columns = []

    def put(self, value):
        self.columns.append(value)

    def end(self):
        self.rows = torch.stack(self.columns[1:], 1).tolist() if self.columns[1:] else []


class Passes:
    """Counts a model's passes."""

    def __init__(self, test, kind):
        self.count = 0
        test.addCleanup(tiny(kind).register_forward_hook(self.add).remove)

    def add(self, *_):
        self.count += 1


class Rewinds(unittest.TestCase):
    def check(self, kind, settings, prompts, **options):
        method = Sampling(VOCAB, settings | {"ignore_eos": True}, seed=3, **options)
        streamer = Columns()
        ids = generate(kind, prompts, method, streamer=streamer)
        total = 0
        for row, (prompt, sampler) in enumerate(zip(prompts, method.samplers, strict=True)):
            expected, rewound = judged(kind, sampler.chain, prompt, 3 + row)
            self.assertEqual((sampler.output, sampler.text), (expected.output, expected.text))
            new = ids[row, 1 if kind == "t5" else max(map(len, prompts)) :].tolist()
            self.assertEqual((text_of(new), streamer.rows[row]), (sampler.text, new))
            for banned in settings.get("banned_strings", ()):
                self.assertNotIn(banned, sampler.text)
            total += rewound
        return total

    def test_each_row_of_a_batch_gets_the_tokens_that_it_would_alone_and_without_a_cache(self):
        for kind in ("full", "window", "t5"):
            for settings in (ESCAPE | {"logit_bias": {2: 5}}, BANNED | {"temperature": 2}):
                with self.subTest(kind=kind, settings=settings):
                    self.assertGreater(self.check(kind, settings, PROMPTS), 0)

    def test_a_loop_that_reaches_max_new_tokens_is_rewound_too(self):
        settings = {"loop_action": "escape", "logit_bias": {2: 50}}
        method = Sampling(VOCAB, settings)
        generate("full", PROMPTS[:1], method)
        self.assertEqual(method.samplers[0].escapes[0].found_at, 30)
        self.assertGreater(self.check("full", settings, PROMPTS), 0)

    def test_a_rewind_to_the_first_token_works_after_embeddings(self):
        settings = {"banned_strings": [" a a"], "logit_bias": {2: 50}, "ignore_eos": True}
        embeddings = tiny("full").get_input_embeddings()(torch.tensor(PROMPTS[:1]))
        method = Sampling(VOCAB, settings)
        tiny("full").generate(inputs_embeds=embeddings, custom_generate=method, max_new_tokens=6)
        expected, _ = judged("full", method.samplers[0].chain, PROMPTS[0], 0)
        self.assertEqual(method.samplers[0].output, expected.output)
        self.assertNotEqual(expected.output[0], 2)

    def test_drafts_change_no_token_and_save_passes(self):
        for kind in ("full", "window", "t5"):
            for settings in (ESCAPE | {"logit_bias": {2: 5}}, BANNED | {"temperature": 0.5}):
                self.check(kind, settings, PROMPTS[:1], drafts=True)
            passes = Passes(self, kind)
            method = Sampling(VOCAB, {"draft_cost": 0.05, "logit_bias": {2: 50}})
            generate(kind, PROMPTS[:1], method)
            self.assertEqual((method.samplers[0].output, passes.count < 15), ([2] * 30, True))

    def test_where_it_cannot_go_back_it_bans_the_last_token(self):
        seen = []

        def own(input_ids, logits):
            seen.append(input_ids.shape[1])
            return logits

        settings = BANNED | {"logit_bias": {5: 50}, "ignore_eos": True}
        for options in ({"logits_processor": [own]}, {"cache_implementation": "static"}):
            method = Sampling(VOCAB, settings, drafts=True)
            generate("full", PROMPTS[:1], method, **options)
            self.assertEqual(method.samplers[0].output[0], 5)
            self.assertNotIn(" d d", method.samplers[0].text)
        self.assertEqual(seen, list(range(6, 36)))
        with self.assertRaisesRegex(ValueError, "host_rewinds"):
            generate("full", PROMPTS, Sampling(VOCAB, "host_rewinds=true"), **options)


class Results(unittest.TestCase):
    def test_without_settings_the_whole_result_is_transformers_own(self):
        options = {"return_dict_in_generate": True, "max_new_tokens": 5}
        for name in ("scores", "logits", "attentions", "hidden_states"):
            options[f"output_{name}"] = True
        for kind in ("window", "t5"):
            own, ours = (generate(kind, PROMPTS, how, **options) for how in (None, Sampling(VOCAB)))
            self.assertEqual(list(own), list(ours))
            for name in set(own) - {"cache"}:
                torch.testing.assert_close(ours[name], own[name])
            self.assertEqual(ours.cache.get_seq_length(), own.cache.get_seq_length())

    def test_ids_spell_the_text_whatever_is_hidden_or_stopped(self):
        chance, trimmed = random.Random(1), 0
        for seed in range(40):
            stop = chance.choice(["b", "a b", "é", " a.", "é a", "\nz"])
            settings = {"stop": stop, "loop_detection": "1,3,4", "hide_loops": True}
            settings |= {"logit_bias": dict.fromkeys(chance.sample(range(2, 18), 2), 5)}
            settings |= chance.choice([{}, {"loop_action": "escape"}, MARKERS])
            method, streamer = chance.choice([Guard, Sampling])(VOCAB, settings), Columns()
            torch.manual_seed(seed)
            ids = generate("full", PROMPTS, method, do_sample=True, streamer=streamer)[:, 6:]
            texts = [sampler.text for sampler in method.samplers]
            self.assertEqual(list(map(text_of, ids.tolist())), texts, seed)
            self.assertEqual(list(map(text_of, streamer.rows)) or texts, texts, seed)
            trimmed += sum(text_of(each.output) != each.text for each in method.samplers)
        self.assertGreater(trimmed, 40)

    def test_logits_follow_their_tokens_and_the_cache_goes_on_from_the_result(self):
        options = {"return_dict_in_generate": True, "output_scores": True, "output_logits": True}
        settings = ESCAPE | {"logit_bias": {2: 12}, "ignore_eos": True}
        for kind, make in [("full", Guard), ("full", Sampling), ("window", Guard)]:
            method = make(VOCAB, settings)
            result = generate(kind, PROMPTS, method, output_attentions=True, **options)
            ids = result.sequences
            self.assertEqual(len(result.attentions), ids.shape[1] - 6)
            for row, sampler in enumerate(method.samplers):
                self.assertTrue(sampler.escapes)
                shown = [i for i in range(sampler.output_length) if not sampler.token_is_cut(i)]
                for column, index in enumerate(shown):
                    expected = uncached(kind, PROMPTS[row], sampler.output[:index])
                    torch.testing.assert_close(result.logits[column][row], expected)
            mask = torch.cat([ids[:, :6] > 0, torch.ones_like(ids[:, 6:])], 1)
            more = functools.partial(tiny(kind).generate, ids, attention_mask=mask, **options)
            warm, cold = more(cache=result.cache, max_new_tokens=1), more(max_new_tokens=1)
            torch.testing.assert_close(warm.logits, cold.logits)

    def test_cut_counts_inputs_over_calls_and_sequences(self):
        guard = Guard(VOCAB, {"max_consecutive_tokens": 3, "sequence_bias": FOLLOWERS})
        for prompts in ([[5, 2], [5, 3]], [[5, 3], [5, 4], [5, 3]]):
            options = {"do_sample": True, "top_k": 1, "num_return_sequences": 2}
            generate("full", prompts, guard, max_new_tokens=4, **options)
        self.assertEqual(guard.cut, [1, 2, 4])
        guard.reset()
        self.assertEqual(guard.cut, [])

    def test_an_answer_gets_its_room_within_generates_limit(self):
        settings = MARKERS | {"answer_tokens": 4, "reasoning_budget_message": ""}
        for make in (Guard, Sampling):
            method = make(VOCAB, settings | {"logit_bias": {2: 50}})
            ids = generate("full", [[4]], method, max_new_tokens=10)
            self.assertEqual(ids[0, 1:].tolist(), [2] * 5 + [5] + [2] * 4)
