"""Chain.from_request, on what clients send."""

import json
import math
import random
import unittest

from libsampler import Chain, Sampler, SamplerError, Status, Vocab, setting_table
from support import PIECES, ROW, Case, draws

VOCAB = Vocab(len(PIECES), pieces=PIECES)
BODY = {
    "model": "any",
    "messages": [{"role": "user", "content": "Hello \ud800"}],
    "stream": True,
    "temperature": 0.5,
    "stop": None,
    "logit_bias": {"2": -1},
    "max_completion_tokens": 9,
}


def nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


class Requests(Case):
    def test_a_body_means_the_same_as_a_mapping_as_text_and_as_bytes(self):
        expected = Chain(
            VOCAB, {"dialect": "openai", "temperature": 0.5, "logit_bias": {2: -1}, "max_tokens": 9}
        )
        text = json.dumps(BODY)
        for body in (BODY, text, text.encode(), text.encode("utf-8-sig")):
            chain = Chain.from_request(VOCAB, body, ceilings=None)
            self.assertEqual(chain.settings.to_dict(), expected.settings.to_dict())
            self.assertEqual(chain.warnings, [])

    def test_a_body_is_openais_so_its_penalty_spares_the_prompt_and_forgets_nothing(self):
        body = {"temperature": 0, "presence_penalty": 2}
        for options, after_prompt, after_output in [({}, 2, 3), ({"dialect": "native"}, 3, 2)]:
            (sampler,) = Chain.from_request(VOCAB, body, **options).samplers([2])
            self.assertEqual(sampler.sample(ROW), after_prompt)
            sampler.sync(0, [2] + [5] * 70)
            self.assertEqual(sampler.sample(ROW), after_output)

    def test_the_request_lies_over_the_operator_the_model_and_the_family(self):
        settings = Chain.from_request(
            VOCAB,
            {"top_k": 1},
            operator="top_k=2 top_p=0.2",
            generation_config={"top_k": 3, "top_p": 0.3, "min_p": 0.3, "pad_token_id": 0},
            family="gemma4",
        ).settings
        names = "top_k", "top_p", "min_p", "loop_detection"
        self.assertEqual([settings.get(name) for name in names], [1, 0.2, 0.3, "auto"])

    def test_a_servers_ceilings_hold_unless_the_operator_changes_them(self):
        body = {"stop": [f"stop {number}" for number in range(200)]}
        self.assert_refused(Status.LIMIT, "stop", Chain.from_request, VOCAB, body)
        for options in ({"ceilings": None}, {"operator": {"ceilings": {"stop": 200}}}):
            self.assertEqual(
                len(Chain.from_request(VOCAB, body, **options).settings.get("stop")), 200
            )
        capped = {"ceilings": {"max_tokens": 5}}
        self.assertEqual(
            Chain.from_request(VOCAB, {}, operator=capped).settings.get("max_tokens"), 5
        )
        self.assert_refused(Status.LIMIT, "stop", Chain.from_request, VOCAB, body, operator=capped)
        lifting = body | {"ceilings": {"stop": 200}}
        self.assertRaises(SamplerError, Chain.from_request, VOCAB, lifting)

    def test_a_bad_value_is_a_sampler_error_that_names_its_key(self):
        for key, value in [
            ("stop", "\ud800"),
            ("stop", ["a", "\udfff"]),
            ("temperature", 10**400),
            ("temperature", math.nan),
            ("max_tokens", 10**5000),
            ("seed", 2**64),
            ("top_p", "much"),
            ("top_k", object()),
            ("logit_bias", {"1": 10**400}),
            ("logit_bias", {10**400: 1}),
            ("logit_bias", {"\ud800": 1}),
            ("stop_token_ids", [2**32]),
            ("bad_words_ids", nested(5000)),
            *(("n", value) for value in (0, 1.5, 129, "two", math.nan, math.inf, 10**400)),
        ]:
            with self.subTest(key), self.assertRaisesRegex(SamplerError, rf"\b{key}\b"):
                Chain.from_request(VOCAB, {key: value})

    def test_a_body_that_is_no_object_is_a_sampler_error(self):
        twice = '{"top_k": 1, "top_k": 2}'
        for body in (None, [], "", "{", b"\xff", "[" * 100000, twice, '{"a": %s}' % ("9" * 9999)):
            self.assertRaises(SamplerError, Chain.from_request, VOCAB, body)

    def test_any_value_under_any_key_gives_a_chain_or_a_sampler_error(self):
        cyclic = {}
        cyclic["options"] = cyclic["in_tool_call"] = cyclic
        leaves = [None, True, -1, 2, 0.5, 2**63, -(10**400), math.inf, "", "\0", "\ud800", b"\xff"]
        leaves += [1j, cyclic, {1}, "auto"]
        keys = [info.name for info in setting_table()] + ["n", "options", "\ud800", "\0", 7, (1, 2)]
        chance, made = random.Random(1), 0

        def value(depth):
            kind = chance.randrange(4) if depth else 0
            if kind < 2:
                return chance.choice(leaves)
            items = [value(depth - 1) for _ in range(chance.randrange(3))]
            return items if kind == 2 else {chance.choice(keys): item for item in items}

        for _ in range(4000):
            try:
                Chain.from_request(VOCAB, {chance.choice(keys): value(2)}).samplers([1])
                made += 1
            except SamplerError as error:
                str(error).encode()  # a server can send it
        self.assertIn(made, range(200, 3800))


class Choices(unittest.TestCase):
    def outputs(self, body, **options):
        return [draws(each) for each in Chain.from_request(VOCAB, body).samplers([1], **options)]

    def test_choices_under_one_seed_differ_and_repeat(self):
        outputs = self.outputs({"n": 8, "seed": 7})
        self.assertEqual(outputs, self.outputs({"n": 8, "seed": 7}, seed=1))
        self.assertEqual(outputs[0], draws(Sampler(Chain(VOCAB), 7)))
        neighbours = self.outputs({"n": 8, "seed": 8})
        self.assertEqual(len(set(map(tuple, outputs + neighbours))), 16)

    def test_n_counts_inside_a_wrapper(self):
        for body in ({"sampling_params": {"n": 3}}, {"generationConfig": {"candidateCount": 3}}):
            self.assertEqual(len(self.outputs(body)), 3)

    def test_without_a_seed_each_request_gets_its_own(self):
        self.assertNotEqual(self.outputs({}), self.outputs({"seed": -1}))
        self.assertEqual(self.outputs({}, seed=2**64 - 2), self.outputs({"seed": 2**64 - 2}))
