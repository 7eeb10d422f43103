"""Each token's true bytes. Decoding tokens one at a time loses spaces and partial characters."""

from typing import Any

from .vocab import Vocab


def token_bytes(tokenizer: Any) -> list[bytes]:
    """The bytes of every token of a Hugging Face tokenizer, by id. Special tokens have none."""
    vocab = Vocab.from_tokenizer(tokenizer, end_tokens=())
    return [
        b"" if token in vocab.special_tokens else vocab.piece(token) for token in range(vocab.size)
    ]
