"""Runs seeded cases through a peer and through its dialect here, and compares the results."""

import argparse
import importlib
import random
import sys
from collections import Counter, defaultdict

import numpy as np
from libsampler import Chain, Sampler, SamplerError, Status, Vocab

PEERS = {"llama.cpp": "peer_llama_cpp", "transformers": "peer_transformers", "mlx": "peer_mlx"}
TOLERANCE = 1e-5

# A peer that sums probabilities in float32 cuts at a slightly different mass than it was asked for.
MASS_SETTINGS = {"typical": "typical_p", "top_p": "top_p"}
LARGEST_DRIFT = 5e-4

# Adaptive-p and dynamic temperature make logits of those probabilities, and so pass their error on.
# The steepest is adaptive-p, whose logit changes by up to 33 times the change in p.
AMPLIFICATION = 33


class Mismatch(Exception):
    pass


def softmax(logits):
    weights = np.exp(logits.astype(np.float64) - logits.max())
    return weights / weights.sum()


def start(case, settings):
    chain = Chain(Vocab(len(case.rows[0]), end_tokens=case.end_tokens), settings)
    sampler = Sampler(chain)
    sampler.accept_prompt(case.prompt)
    for token in case.output:
        sampler.accept(token)
    return sampler


def compare_step(sampler, row, step):
    """Returns whether equal logits were chosen differently, and the largest error in p."""
    theirs = np.flatnonzero(step.logits > -np.inf)
    try:
        top = sampler.sample_details(row, top=len(theirs) + 1).final_top
    except SamplerError as error:
        if error.status == Status.NO_CANDIDATES and len(theirs) == 0:
            return False, 0.0
        raise Mismatch(str(error)) from None
    if len(top) != len(theirs):
        raise Mismatch(f"the peer keeps {len(theirs)} candidates, and we keep more or fewer")
    ours = np.array([token for token, _ in top])
    only_ours, only_theirs = np.setdiff1d(ours, theirs), np.setdiff1d(theirs, ours)
    only_ours = only_ours[np.argsort(row[only_ours], kind="stable")]
    only_theirs = only_theirs[np.argsort(row[only_theirs], kind="stable")]
    if not np.array_equal(row[only_ours], row[only_theirs]):
        raise Mismatch(f"only we keep {only_ours[:5]}, and only the peer {only_theirs[:5]}")
    expected = softmax(step.logits)
    expected[only_ours] = expected[only_theirs]
    error = np.abs(np.exp([logprob for _, logprob in top]) - expected[ours]).max()
    return len(only_ours) > 0, error


def kept_by(stage, case, settings):
    sampler = start(case, settings)
    return sampler.sample_details(case.rows[0]).kept[sampler.chain.stages.index(stage)]


def follow_drift(case, settings, step):
    """Moves each mass setting just enough to keep what the peer kept. Returns the longest move."""
    longest = 0.0
    for stage, (given, wanted) in step.cuts.items():
        if stage not in start(case, settings).chain.stages:
            continue
        name, kept = MASS_SETTINGS[stage], kept_by(stage, case, settings)
        if kept == wanted:
            continue
        sign = np.sign(wanted - kept)
        near, far = 0.0, LARGEST_DRIFT
        for _ in range(20):
            middle = (near + far) / 2
            reached = kept_by(stage, case, settings | {name: given + sign * middle})
            near, far = (near, middle) if sign * (reached - wanted) >= 0 else (middle, far)
        settings[name] = given + sign * far
        longest = max(longest, far)
    return longest


def draw_as_the_peer_did(sampler, row, token):
    """A stage learns only from its own draw, so this looks for a seed that gives the token."""
    for seed in range(3000):
        sampler.reseed(seed)
        if sampler.sample(row) == token:
            sampler.accept(token)
            return True
    return False


def judge_step(sampler, case, settings, step, has_learned):
    """`case` ends with the step's history and starts with its row. Returns outcome and size."""
    outcome, drift = "same", 0.0
    try:
        tied, error = compare_step(sampler, case.rows[0], step)
    except Mismatch:
        outcome, drift = "cut moved by float32", follow_drift(case, settings, step)
        tied, error = compare_step(start(case, settings), case.rows[0], step)
        if drift == 0:
            raise
        if has_learned:  # a fresh sampler has not, so only its candidates can be compared
            return outcome, drift
    if not error <= TOLERANCE + AMPLIFICATION * step.mass_error:
        raise Mismatch(f"a probability differs by {error:.2g}")
    if error > TOLERANCE:
        return "p moved by float32", error
    return ("other ties" if tied and not drift else outcome), drift or error


def compare_case(peer, case, stages):
    settings = peer.our_settings(case)
    sampler = start(case, settings)
    stages.update(set(sampler.chain.stages))
    largest = 0.0
    for index, step in enumerate(peer.run(case)):
        outcome, size = judge_step(sampler, case, settings, step, has_learned=index > 0)
        if outcome != "same":
            return outcome, size
        largest = max(largest, size)
        row = case.rows.pop(0)
        if not case.rows or not draw_as_the_peer_did(sampler, row, step.token):
            break
        case.output.append(step.token)
    return "same", largest


def compare_peer(name, count, seed):
    peer = importlib.import_module(PEERS[name])
    sizes, stages, real = defaultdict(list), Counter(), 0
    for index in range(count):
        case = peer.make_case(random.Random(f"{name} {seed} {index}"))
        real += case.is_real
        try:
            outcome, size = compare_case(peer, case, stages)
        except Mismatch as mismatch:
            outcome, size = "WRONG", np.nan
            print(f"  case {index}: {mismatch}: {case.settings}")
        sizes[outcome].append(size)
    print(f"{name} {peer.VERSION}: {count} cases, {real} of them on real rows")
    for outcome, found in sorted(sizes.items(), key=lambda item: -len(item[1])):
        print(f"  {outcome}: {len(found)}, to within {max(found):.1e}")
    print("  stages: " + ", ".join(f"{stage} {n}" for stage, n in sorted(stages.items())))
    return "WRONG" not in sizes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("--cases", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    sys.exit(0 if compare_peer(options.peer, options.cases, options.seed) else 1)


if __name__ == "__main__":
    main()
