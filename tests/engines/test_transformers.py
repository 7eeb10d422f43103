"""The package with torch and real models: tensors, tokenizers, a grammar, examples/run."""

import functools
import subprocess
import sys
import unittest

import torch
from json_grammar import PROMPT, SCHEMA, generate_json
from language_model import SMALL_CHAT_MODEL, LanguageModel
from libsampler import Chain, Sampler, SamplerError, Vocab, sample_batch
from tokenizers import Tokenizer, decoders, models
from transformers import AutoTokenizer

load = functools.cache(LanguageModel)


def text_of(tokenizer, ids):
    sampler = Sampler(Chain(Vocab.from_tokenizer(tokenizer)))
    sampler.sync(0, ids)
    return sampler.text


class Tensors(unittest.TestCase):
    def test_rows_of_each_dtype_with_strides_and_gradients(self):
        samplers = Chain(Vocab(64)).samplers(torch.tensor([1, 2]), n=3, seed=1)
        for dtype in (torch.float32, torch.float16, torch.bfloat16):
            logits = torch.randn(64, 2, 3, dtype=dtype, requires_grad=True).permute(2, 1, 0)
            floats = logits[:, -1].detach().float().contiguous().numpy()
            expected = samplers[0].sample_details(floats[1], top=64)
            for row in (logits[1, -1], logits[1:2, -1:], logits[1, -1].detach().contiguous()):
                self.assertEqual(samplers[0].sample_details(row, top=64), expected)
            self.assertEqual(sample_batch(samplers, logits[:, -1]), sample_batch(samplers, floats))
        samplers[0].accept(torch.tensor(5))
        self.assertEqual(samplers[0].history, [1, 2, 5])

    def test_a_tensor_without_dense_memory_is_refused(self):
        for row in (torch.empty(64, device="meta"), torch.ones(64).to_sparse()):
            self.assertRaises((SamplerError, TypeError), Sampler(Chain(Vocab(64))).sample, row)


class Vocabularies(unittest.TestCase):
    def test_a_rows_padding_is_never_drawn_and_a_longer_tokenizer_is_cut(self):
        tokenizer = AutoTokenizer.from_pretrained("google-t5/t5-small")
        for length, size in [(32128, 32100), (32000, 32000)]:
            vocab = Vocab.from_tokenizer(tokenizer, size=length)
            sampler = Sampler(Chain(vocab, {"temperature": 0}))
            self.assertEqual(sampler.sample(torch.arange(float(length))), size - 1)
        padded = Vocab.from_tokenizer(tokenizer, size=32128, keep_padding=True)
        self.assertEqual((padded.piece(32127), padded.end_tokens), (b"", {1}))

    def test_a_special_token_has_no_text_but_is_a_stop_string(self):
        tokenizer = AutoTokenizer.from_pretrained(SMALL_CHAT_MODEL)
        sampler = Sampler(Chain(Vocab.from_tokenizer(tokenizer), {"stop": "<|im_start|>"}))
        sampler.sync(0, tokenizer.encode("a<|endoftext|>b<|im_start|>"))
        self.assertEqual((sampler.text, sampler.finish), ("ab", "stop_string"))


class TokenBytes(unittest.TestCase):
    def test_pieces_join_into_the_text(self):
        text = "naïve  café\n\t灯台 🌊 \xad~"
        for name, expected in [
            ("openai-community/gpt2", text),
            (SMALL_CHAT_MODEL, text),
            ("google-t5/t5-small", "the café closed"),
        ]:
            tokenizer = AutoTokenizer.from_pretrained(name)
            self.assertEqual(text_of(tokenizer, tokenizer.encode(expected)), expected)

    def test_every_piece_decodes_as_its_tokenizer_does(self):
        for name in ["openai-community/gpt2", SMALL_CHAT_MODEL, "google-t5/t5-small"]:
            self.assert_decodes_alike(AutoTokenizer.from_pretrained(name).backend_tokenizer)

    def test_byte_fallback_decodes_as_tokenizers_does(self):
        names = ["<s>", "a", "\u2581a", *(f"<0x{byte:02X}>" for byte in range(256))]
        ids = {name: token for token, name in enumerate(names)}
        tokenizer = Tokenizer(models.BPE(ids, [], byte_fallback=True))
        tokenizer.decoder = decoders.Sequence(
            [decoders.Replace("\u2581", " "), decoders.ByteFallback(), decoders.Fuse()]
        )
        tokenizer.add_special_tokens(["<s>"])
        self.assert_decodes_alike(tokenizer)
        self.assertEqual(text_of(tokenizer, tokenizer.encode("a灯🌊").ids), "a灯🌊")

    def assert_decodes_alike(self, tokenizer):
        """Each token follows a letter, since decoders strip the first one's space."""
        vocab = Vocab.from_tokenizer(tokenizer)
        letter = tokenizer.token_to_id("a")
        pairs = [[letter, token] for token in range(vocab.size)]
        for token, text in enumerate(tokenizer.decode_batch(pairs, skip_special_tokens=False)):
            self.assertEqual("a" + vocab.piece(token).decode(errors="replace"), text)


class Grammar(unittest.TestCase):
    def test_masked_output_fits_the_schema_even_when_hot(self):
        model = load(SMALL_CHAT_MODEL)
        for seed, settings in enumerate([{"top_k": 1}, {"top_p": 0.9}, {"temperature": 5}]):
            sampler = Sampler(Chain(model.vocab, settings), seed)
            sampler.accept_prompt(model.encode(PROMPT, as_chat=True))
            value = generate_json(model, sampler, SCHEMA)
            self.assertEqual(sampler.finish, "end_token")
            self.assertEqual(list(value), SCHEMA["required"])
            self.assertIn(value["height_m"], range(5, 131))
            self.assertIn(value["colour"], SCHEMA["properties"]["colour"]["enum"])


class Examples(unittest.TestCase):
    def run_program(self, *command):
        return subprocess.run(command, capture_output=True, text=True)

    def test_a_chat_model_answers_and_ends_its_turn(self):
        question = ["--prompt", "What is the capital of France?", "--set", "temperature=0"]
        result = self.run_program("examples/run", "--model", "SmolLM2-135M-Instruct", *question)
        self.assertRegex(result.stdout, r"(?s)Paris.*\[stopped: end_token")

    def test_an_escape_rewinds_and_leaves_the_loop(self):
        settings = ["temperature=0", "loop_detection=on", "loop_action=escape", "max_tokens=30"]
        flags = ["--prompt=" + "tick tock " * 4 + "tick", *(f"--set={each}" for each in settings)]
        result = self.run_program("examples/run", "--model", "gpt2", *flags)
        self.assertIn("[escape: took back", result.stdout)
        self.assertIn("[stopped: ", result.stdout)
        self.assertNotIn(
            "tick tock " * 4, result.stdout.rpartition("[escape: ")[2].partition("]")[2]
        )

    def test_a_looping_thought_is_hidden_and_closed(self):
        settings = ["temperature=0", "loop_detection=1,20,6", "hide_loops=true", "max_tokens=30"]
        settings += ["reasoning_start=<think>", "reasoning_end=</think>"]
        flags = ["--prompt=<think>" + " tick tock" * 6, *(f"--set={each}" for each in settings)]
        shown = self.run_program("examples/run", "--model", "gpt2", *flags).stdout
        closed = r"\[reasoning\]\n( tick tock){1,3}\n\nI have thought enough.*\n\[answer\]\n"
        self.assertRegex(shown, closed)
        self.assertRegex(shown, r"tokens rewound: [1-9]")

    def test_a_full_context_ends_the_output(self):
        result = self.run_program("examples/run", "--model", "gpt2", "--prompt", " one two" * 511)
        self.assertIn("[stopped: length, after 3 tokens]", result.stdout)

    def test_a_folder_without_a_model_is_named(self):
        result = self.run_program("examples/run", "--model", "./docs")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, r"^error: cannot load the model './docs'")

    def test_the_batch_example_finishes_both_rows(self):
        result = self.run_program(sys.executable, "examples/python/generate_batch.py")
        self.assertRegex(result.stdout, r"^The tide.+\[\w+\]\nWhen the ferry.+\[\w+\]\n$")
