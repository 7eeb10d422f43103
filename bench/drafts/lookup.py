"""Drafts by plain n-gram lookup, as transformers and vLLM make them."""

from typing import NamedTuple


class Replay(NamedTuple):
    passes: int
    drafted: int


class Lookup(NamedTuple):
    """Finds the first earlier place of the longest ending that has one, and drafts what follows."""

    longest_match: int
    shortest_match: int
    draft_length: int

    def draft(self, tokens: str, end: int) -> str:
        for length in range(min(self.longest_match, end - 1), self.shortest_match - 1, -1):
            place = tokens.find(tokens[end - length : end], 0, end - 1)
            if place >= 0:
                return tokens[place + length : min(place + length + self.draft_length, end)]
        return ""

    def replay(self, prompt: list[int], output: list[int]) -> Replay:
        """Each pass yields the draft's right beginning, and one more token."""
        # With a character for each token, str.find does the search.
        tokens = "".join(map(chr, prompt + output))
        passes = drafted = 0
        end = len(prompt)
        while end < len(tokens):
            draft = self.draft(tokens, end)
            passes += 1
            drafted += len(draft)
            while not tokens.startswith(draft, end):
                draft = draft[:-1]
            end += len(draft) + 1
        return Replay(passes, drafted)


LOOKUPS = {
    # prompt_lookup_num_tokens=10, with the default max_matching_ngram_size
    "transformers' lookup": Lookup(2, 1, 10),
    # method="ngram", prompt_lookup_max=5, prompt_lookup_min=3, num_speculative_tokens=4
    "vLLM's n-gram": Lookup(5, 3, 4),
}
