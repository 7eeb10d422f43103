"""The llama-cpp-python adapter, on a real GGUF model."""

import os
import pickle
import unittest

import llama_cpp
import numpy as np
from libsampler import SamplerError
from libsampler.for_llama_cpp_python import Llama
from llama_cpp.llama_speculative import LlamaPromptLookupDecoding
from steered import CASES, LOOPING, LOOPING_CHAT, SEED, STORY, judge

OPTIONS = {"model_path": os.environ["GGUF_MODEL"], "n_ctx": 256, "n_threads": 1, "verbose": False}
OPTIONS["n_threads_batch"] = 1
LLAMA = Llama(**OPTIONS)


class Completions(unittest.TestCase):
    def check(self, llama, case):
        rows = []

        def record(_, logits):
            rows.append(np.array(logits))
            return logits

        llama.set_libsampler(case.settings)
        reply = llama(
            case.prompt, max_tokens=case.tokens, temperature=0, seed=SEED, logits_processor=[record]
        )
        sampler, (choice,) = llama.sampler, reply["choices"]
        prompt, output = llama.tokenize(case.prompt.encode(), special=True), sampler.output
        judge(self, case, sampler.chain.vocab, prompt, output, rows, sampler.finish == "loop")
        self.assertEqual(choice["text"], llama.detokenize(output).decode())
        self.assertEqual(choice["finish_reason"], "length")

    def test_it_draws_the_librarys_tokens(self):
        for name, case in CASES.items():
            with self.subTest(name):
                self.check(LLAMA, case)

    def test_drafts_change_no_token(self):
        llama = Llama(**OPTIONS, draft_model=LlamaPromptLookupDecoding(num_pred_tokens=3))
        for name in ("dry", "pattern", "thought"):
            with self.subTest(name):
                self.check(llama, CASES[name])

    def test_a_streamed_chat_tells_a_cut_from_a_normal_end(self):
        def finish(question):
            messages = [{"role": "user", "content": question}]
            chunks = LLAMA.create_chat_completion(messages, temperature=0, stream=True)
            return list(chunks)[-1]["choices"][0]["finish_reason"], LLAMA.sampler.finish

        LLAMA.set_libsampler("loop_detection=on")
        self.assertEqual(finish(LOOPING_CHAT), ("length", "loop"))
        self.assertEqual(finish("What is the capital of France?"), ("stop", None))

    def test_guarding_changes_no_sampled_token(self):
        request = {"prompt": STORY, "temperature": 0.9, "seed": SEED}
        plain = llama_cpp.Llama(**OPTIONS)(**request)["choices"]
        for settings in ("loop_detection=auto", "loop_detection=on loop_action=escape"):
            self.assertEqual(Llama(**OPTIONS, libsampler=settings)(**request)["choices"], plain)

    def test_a_grammar_outranks_the_filters_and_does_not_hide_a_cut(self):
        LLAMA.set_libsampler("top_k=1 loop_detection=1,8,3")
        grammar = llama_cpp.LlamaGrammar.from_string('root ::= " zebra"{40}', verbose=False)
        (choice,) = LLAMA(LOOPING, max_tokens=100, temperature=0, grammar=grammar)["choices"]
        self.assertRegex(choice["text"], "^( zebra){3,5}")
        self.assertEqual((choice["finish_reason"], LLAMA.sampler.finish), ("length", "loop"))

    def test_generate_ends_a_loop_with_the_end_token(self):
        LLAMA.set_libsampler("loop_detection=1,8,3")
        tokens = list(LLAMA.generate(LLAMA.tokenize(LOOPING.encode()), 1))  # top_k
        self.assertEqual(tokens, [*LLAMA.tokenize(b" a b c d" * 3), LLAMA.token_eos()])

    def test_a_pickled_model_keeps_its_settings(self):
        LLAMA.set_libsampler("loop_detection=1,8,3")
        copy = pickle.loads(pickle.dumps(LLAMA))
        self.assertEqual(copy(LOOPING, temperature=0)["choices"][0]["text"], " a b c d" * 3)

    def test_bad_settings_are_named(self):
        for settings, cause in [("dry_multipler=1", "dry_multipler"), ("temp=2", "temperature")]:
            with self.assertRaisesRegex(SamplerError, cause):
                Llama(**OPTIONS, libsampler=settings)
