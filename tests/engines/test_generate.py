"""Guard and Sampling, as the one argument to transformers' generate(), on real models."""

import copy
import functools
import subprocess
import threading
import unittest
import warnings

import numpy
import torch
import transformers
from libsampler import Chain, Sampler, Vocab
from libsampler.for_transformers import Guard, Sampling

COUNTING, FERRY = "1, 2, 3,", "When the ferry finally came in, the passengers"
TICKING = "The clock went tick tock tick tock tick tock tick"
END = 50256


@functools.cache
def load(name="openai-community/gpt2", kind=transformers.AutoModelForCausalLM):
    transformers.logging.set_verbosity_error()
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, padding_side="left")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return kind.from_pretrained(name, dtype=torch.float32), tokenizer


@functools.cache
def vocab():
    return Vocab.from_tokenizer(load()[1])


def generate(prompts, method=None, **options):
    """The new ids of each row, or else generate()'s whole output."""
    model, tokenizer = load()
    inputs = tokenizer(prompts, padding=True, return_tensors="pt")
    output = model.generate(**inputs, custom_generate=method, **options)
    is_ids = isinstance(output, torch.Tensor)
    return output[:, inputs["input_ids"].shape[1] :].tolist() if is_ids else output


def streamed(prompt, method, **options):
    streamer = transformers.TextIteratorStreamer(load()[1], skip_prompt=True, timeout=600)
    options["streamer"] = streamer
    thread = threading.Thread(target=generate, args=([prompt], method), kwargs=options)
    thread.start()
    pieces = list(streamer)
    thread.join()
    return pieces


class Drawing(unittest.TestCase):
    def test_greedy_tokens_and_scores_equal_transformers_own(self):
        options = {"repetition_penalty": 1.3, "max_new_tokens": 10, "output_scores": True}
        options |= {"return_dict_in_generate": True, "output_logits": True}
        ours = generate([COUNTING, FERRY], Sampling(load()[1]), **options)
        own = generate([COUNTING, FERRY], **options)
        self.assertEqual(ours.sequences.tolist(), own.sequences.tolist())
        torch.testing.assert_close(ours.scores, own.scores)
        torch.testing.assert_close(ours.logits, own.logits)

    def test_sampled_scores_are_the_distribution_that_transformers_would_draw_from(self):
        options = {"do_sample": True, "temperature": 0.7, "top_p": 0.8, "max_new_tokens": 4}
        options |= {"return_dict_in_generate": True, "output_scores": True}
        ours = generate([FERRY], Sampling(vocab(), seed=1), **options)
        own = generate([FERRY], **options)
        torch.testing.assert_close(ours.scores[0].softmax(-1), own.scores[0].softmax(-1))
        logprobs = load()[0].compute_transition_scores(ours.sequences, ours.scores)
        self.assertTrue(logprobs.isfinite().all() and logprobs.sum() < -1)
        options["output_scores"] = False
        unscored = generate([FERRY], Sampling(vocab(), seed=1), **options)
        self.assertEqual(unscored.sequences.tolist(), ours.sequences.tolist())

    def test_a_chain_replaces_generates_values_and_a_padded_row_draws_as_it_would_alone(self):
        chain = Chain(vocab(), {"top_k": 20, "frequency_penalty": 1.0, "max_tokens": 8})
        options = {"do_sample": True, "top_k": 1, "repetition_penalty": 5.0, "max_new_tokens": 30}
        ids = generate([FERRY, COUNTING], Sampling(chain, seed=5), **options)
        model, tokenizer = load()
        alone = Sampler(chain, 6)
        alone.accept_prompt(tokenizer.encode(COUNTING))
        while not alone.finish:
            alone.accept(alone.sample(model(torch.tensor([alone.history])).logits[0, -1]))
        self.assertEqual(ids[1], alone.output)

    def test_each_row_stops_for_its_own_reason_and_is_padded(self):
        sampling = Sampling(vocab(), {"stop": [", 7"], "loop_detection": "1,4,4"})
        ids = generate([COUNTING, FERRY, TICKING], sampling, max_new_tokens=16)
        finishes = [sampler.finish for sampler in sampling.samplers]
        self.assertEqual(finishes, ["stop_string", "length", "loop"])
        self.assertEqual(sampling.samplers[0].text, " 4, 5, 6")
        self.assertEqual(ids[0], load()[1].encode(" 4, 5, 6") + [END] * 11)
        self.assertEqual(set(ids[2][sampling.samplers[2].output_length :]), {END})

    def test_sequences_differ_under_one_seed_and_follow_torchs_without_one(self):
        options = {"do_sample": True, "num_return_sequences": 3, "max_new_tokens": 5}
        rows = generate([FERRY], Sampling(vocab(), {"seed": 1}), **options)
        self.assertEqual(len(set(map(tuple, rows))), 3)
        sampling, results = Sampling(vocab(), {"min_p": 0.02}), []
        for seed in (1, 1, 2):
            torch.manual_seed(seed)
            results.append(generate([FERRY], sampling, max_new_tokens=5))
        self.assertEqual(results[0], results[1])
        self.assertNotEqual(results[0], results[2])

    def test_max_tokens_overrides_a_default_limit_but_not_one_that_was_given(self):
        for method in (Sampling, Guard):
            with self.assertWarnsRegex(UserWarning, "max_length"):  # transformers' own
                self.assertEqual(len(generate([FERRY], method(vocab(), "max_tokens=24"))[0]), 24)
            ids = generate([FERRY], method(vocab(), "max_tokens=24"), max_length=9 + 20)
            self.assertEqual(len(ids[0]), 20)  # as long as the default, but given
            for limit, length in [(3, 3), (9, 5)]:
                ids = generate([COUNTING], method(vocab(), "max_tokens=5"), max_new_tokens=limit)
                self.assertEqual(len(ids[0]), length)

    def test_ignore_eos_goes_past_an_end_token(self):
        for method in (Sampling, Guard):
            for ignores, length, finish in [(False, 1, "end_token"), (True, 4, "length")]:
                each = method(load()[1], {"logit_bias": {END: 100}, "ignore_eos": ignores})
                self.assertEqual(generate([COUNTING], each, max_new_tokens=4), [[END] * length])
                self.assertEqual(each.samplers[0].finish, finish)

    def test_a_users_own_processors_and_criteria_run(self):
        four = load()[1].encode(" 4")
        for method in (Sampling(vocab()), Guard(vocab())):
            options = {
                "logits_processor": [transformers.SuppressTokensLogitsProcessor(four)],
                "stopping_criteria": [transformers.MaxLengthCriteria(9)],
                "max_new_tokens": 10,
            }
            ids = generate([COUNTING], method, **options)
            self.assertEqual(ids, generate([COUNTING], **options))
            self.assertEqual((len(ids[0]), method.samplers[0].finish), (3, "length"))
            self.assertNotIn(four[0], ids[0])
        narrow = {"logits_processor": [transformers.TopKLogitsWarper(1)], "max_new_tokens": 5}
        hot = generate([FERRY], Sampling(vocab(), {"temperature": 9}), **narrow)
        self.assertEqual(hot, generate([FERRY], max_new_tokens=5))

    def test_what_cannot_work_is_refused(self):
        for word, method, options in [
            ("beam search", Sampling(vocab()), {"num_beams": 2}),
            ("assisted", Guard(vocab()), {"assistant_model": load()[0]}),
            ("top_p needs Sampling", Guard(vocab(), {"top_p": 0.5}), {}),
        ]:
            with self.assertRaisesRegex(ValueError, word):
                generate([COUNTING], method, max_new_tokens=2, **options)


class Streaming(unittest.TestCase):
    def test_a_streamer_gets_no_part_of_a_stop_string(self):
        for method in (Sampling, Guard):
            for stop, text in [(", 7", " 4, 5, 6"), ("6, 7", " 4, 5, "), (", 6!", " 4, 5, 6, 7,")]:
                pieces = streamed(COUNTING, method(vocab(), {"stop": stop}), max_new_tokens=8)
                self.assertEqual("".join(pieces), text)
                self.assertGreater(len(list(filter(None, pieces))), 1)

    def test_a_batchs_streamer_gets_columns_with_padding(self):
        columns = []
        streamer = transformers.generation.BaseStreamer()
        streamer.put, streamer.end = columns.append, lambda: None
        sampling = Sampling(vocab(), {"stop": ", 6"})
        ids = generate([COUNTING, FERRY], sampling, streamer=streamer, max_new_tokens=7)
        self.assertEqual(torch.stack(columns[1:], 1).tolist(), [ids[0][:3] + [END] * 4, ids[1]])


class Guarding(unittest.TestCase):
    def test_tokens_and_scores_are_those_without_a_guard(self):
        options = {"do_sample": True, "top_p": 0.9, "max_new_tokens": 12, "output_scores": True}
        outputs = []
        for method in (None, Guard(load()[1])):
            torch.manual_seed(7)
            outputs.append(
                generate([FERRY, COUNTING], method, return_dict_in_generate=True, **options)
            )
        self.assertEqual(outputs[0].sequences.tolist(), outputs[1].sequences.tolist())
        torch.testing.assert_close(outputs[0].scores, outputs[1].scores, rtol=0, atol=0)

    def test_a_loop_is_stopped_and_kept_from_the_streamer(self):
        guard = Guard(load()[1])
        shown = "".join(streamed(TICKING, guard, max_new_tokens=500))
        sampler = guard.samplers[0]
        self.assertEqual((sampler.finish, shown), ("loop", sampler.text))
        self.assertGreater(sampler.output_length, 30)
        self.assertIn(shown.count("tick"), range(1, 7))

    def test_an_escape_gets_past_transformers_own_filters(self):
        guard = Guard(vocab(), {"loop_detection": "1,4,4", "loop_action": "escape"})
        options = {"do_sample": True, "top_k": 1, "max_new_tokens": 20}
        guarded, plain = generate([TICKING], guard, **options)[0], generate([TICKING], **options)[0]
        found_at = guard.samplers[0].escapes[0].found_at
        self.assertEqual(guard.samplers[0].output[:found_at], plain[:found_at])
        self.assertNotEqual(guarded, plain[: len(guarded)])

    def test_a_looping_thought_is_closed(self):
        markers = {"reasoning_start": "<think>", "reasoning_end": "</think>"}
        guard = Guard(vocab(), markers | {"loop_detection": "1,4,4"})
        ids = generate(["<think>" + TICKING], guard, max_new_tokens=34)
        self.assertIn("</think>", load()[1].decode(ids[0]))
        self.assertEqual([span for span, _ in guard.samplers[0].spans[:2]], ["reasoning", "answer"])


class Pipelines(unittest.TestCase):
    def test_a_pipeline_gets_the_safe_text_and_the_guard_knows_which_inputs_were_cut(self):
        texts = []
        guard = Guard(
            load()[1], "loop_detection=1,4,4", on_finish=lambda row: texts.append(row.text)
        )
        pipeline = transformers.pipeline("text-generation", model=load()[0], tokenizer=load()[1])
        options = {"do_sample": False, "max_new_tokens": 14, "return_full_text": False}
        prompts = [COUNTING, TICKING, FERRY, COUNTING, TICKING]
        results = pipeline(prompts, batch_size=2, custom_generate=guard, **options)
        self.assertEqual([each["generated_text"] for (each,) in results], texts)
        self.assertEqual(guard.cut, [1, 4])
        self.assertLess(texts[4].count("tick"), 4)

    def test_it_takes_the_tokenizers_markers_and_warns_if_there_are_none(self):
        with self.assertWarnsRegex(UserWarning, "spans"):
            generate([COUNTING], Guard(load()[1]), max_new_tokens=1)
        tokenizer = copy.copy(load()[1])
        tokenizer.response_template = {"fields": {"thinking": {"open": " 5", "close": " 7"}}}
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            generate([COUNTING], Guard(load()[1], "spans=off"), max_new_tokens=1)
            generate([COUNTING], guard := Guard(tokenizer), max_new_tokens=8)
        spans = [("answer", " 4,"), ("reasoning", ", 6,"), ("answer", ",")]
        self.assertEqual(guard.samplers[0].spans, spans)

    def test_a_pipeline_takes_it_and_an_encoders_text_counts_as_prompt(self):
        guard = Guard(load()[1], {"stop": ", 6"})
        pipeline = transformers.pipeline("text-generation", model=load()[0], tokenizer=load()[1])
        pipeline(COUNTING, custom_generate=guard, do_sample=False, max_new_tokens=9)
        self.assertEqual(guard.samplers[0].text, " 4, 5")

        model, tokenizer = load("google-t5/t5-small", transformers.AutoModelForSeq2SeqLM)
        inputs = tokenizer(["translate English to German: Good morning."], return_tensors="pt")
        own, guard = model.generate(**inputs, max_new_tokens=9).tolist(), Guard(tokenizer)
        for method in (Sampling(tokenizer), guard):  # its rows are longer than its tokenizer
            ids = model.generate(**inputs, max_new_tokens=9, custom_generate=method)
            self.assertEqual((ids.tolist(), method.samplers[0].finish), (own, "end_token"))
            self.assertEqual(method.samplers[0].text, "Guten Morgen.")
        self.assertEqual(guard.samplers[0].history, inputs["input_ids"][0].tolist() + own[0])


class Whisper(unittest.TestCase):
    """Mostly on beeps and noise, where it makes up words, and so has every reason to fall back."""

    @classmethod
    def setUpClass(cls):
        name = "openai/whisper-tiny"
        cls.model, cls.tokenizer = load(name, transformers.WhisperForConditionalGeneration)
        seconds = numpy.arange(16000 * 40) / 16000
        beeps = numpy.sin(2 * numpy.pi * 440 * seconds) * (seconds % 1 < 0.3)
        noise = numpy.random.default_rng(0).normal(0, 0.1, 16000 * 20)
        cls.extractor = transformers.AutoFeatureExtractor.from_pretrained(name)
        cls.inputs = cls.extractor(
            [beeps, noise],
            sampling_rate=16000,
            truncation=False,
            padding="longest",
            return_attention_mask=True,
            return_tensors="pt",
        )

    def transcribe(self, method, **options):
        torch.manual_seed(0)
        options = {"language": "en", "return_timestamps": True, "max_new_tokens": 16} | options
        return self.model.generate(**self.inputs, custom_generate=method, **options).tolist()


class Transcripts(Whisper):
    def test_long_form_gives_the_same_transcript(self):
        own = self.transcribe(None, condition_on_prev_tokens=True)
        for method in (Guard, Sampling):
            rows = []
            each = method(self.tokenizer, on_finish=rows.append)
            self.assertEqual(self.transcribe(each, condition_on_prev_tokens=True), own)
            self.assertGreaterEqual(len(rows), 3)  # two windows of beeps, and one of noise

    def test_fallback_sees_true_scores_and_its_temperatures_hold(self):
        options = {"temperature": (0.0, 0.8), "logprob_threshold": -0.01}
        self.assertEqual(
            self.transcribe(Guard(self.tokenizer), **options), self.transcribe(None, **options)
        )
        for threshold, temperatures in [(-0.01, {0, 0.8}), (-50.0, {0})]:
            rows = []
            sampling = Sampling(self.tokenizer, on_finish=rows.append)
            self.transcribe(sampling, **options | {"logprob_threshold": threshold})
            self.assertEqual({row.chain.settings.get("temperature") for row in rows}, temperatures)


class Speech(Whisper):
    def test_a_looping_window_is_cut_and_the_next_one_follows(self):
        rows, you = [], self.tokenizer.encode(" you", add_special_tokens=False)[0]
        settings = {"loop_patience": "short", "loop_action": "stop", "logit_bias": {you: 100}}
        guard = Guard(self.tokenizer, settings, on_finish=rows.append)
        transcripts = self.transcribe(guard, max_new_tokens=200)
        self.assertEqual([row.finish for row in rows], ["loop"] * 3)
        self.assertEqual(guard.cut, [0, 1])  # recordings, and not windows
        self.assertLessEqual(transcripts[1].count(you), 12)
        self.assertLess(max(row.output_length for row in rows), 40)

    def test_speech_that_repeats_a_word_keeps_the_sentences_after_it(self):
        said = "The meeting began at nine. Then she said: " + "no, " * 12 + "no. "
        said += "The window was open. The train was late. We went home together."
        wave = subprocess.check_output(["espeak-ng", "-v", "en-us", "-s", "140", "--stdout", said])
        samples = numpy.frombuffer(wave[44:], "<i2") / 32768  # at 22,050 Hz
        times = numpy.arange(0, len(samples), 22050 / 16000)
        audio = numpy.interp(times, numpy.arange(len(samples)), samples)
        inputs = self.extractor(audio, sampling_rate=16000, return_tensors="pt")
        for action, keeps in [("", True), (" loop_action=stop", False)]:
            guard = Guard(self.tokenizer, "loop_patience=short" + action)
            ids = self.model.generate(**inputs, language="en", custom_generate=guard)
            text = self.tokenizer.decode(ids[0], skip_special_tokens=True)
            self.assertTrue(guard.samplers[0].loops, text)
            self.assertEqual(("went home" in text, not guard.cut), (keeps, keeps), text)
