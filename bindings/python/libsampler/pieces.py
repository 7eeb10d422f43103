"""Each token's true bytes. Decoding tokens one at a time loses spaces and partial characters."""

import json
import re
from typing import Any

_BYTE_TOKEN = re.compile(r"<0x([0-9A-Fa-f]{2})>")


def token_bytes(tokenizer: Any) -> list[bytes]:
    """The bytes of every token of a Hugging Face tokenizer, by id. Special tokens have none.

    It takes a fast tokenizer of `transformers` or a `tokenizers.Tokenizer`, either byte-level
    (GPT-2, Llama 3, Qwen, SmolLM) or in SentencePiece's style (Llama 2, Gemma, T5).
    """
    backend = getattr(tokenizer, "backend_tokenizer", tokenizer)
    description = json.loads(backend.to_str())
    decoder = description["decoder"] or {"type": "none"}
    kinds = {step["type"] for step in decoder.get("decoders", [decoder])}
    if not kinds & {"ByteLevel", "Metaspace", "ByteFallback", "Replace"}:
        raise ValueError(f"a tokenizer with decoder {sorted(kinds)} has no fixed bytes per token")

    alphabet = _byte_level_alphabet()
    ids = backend.get_vocab(with_added_tokens=True)
    pieces = [b""] * (max(ids.values()) + 1)
    for name, token in ids.items():
        if "ByteLevel" in kinds:
            is_encoded = all(character in alphabet for character in name)
            pieces[token] = bytes(alphabet[c] for c in name) if is_encoded else name.encode()
        elif "ByteFallback" in kinds and (byte := _BYTE_TOKEN.fullmatch(name)):
            pieces[token] = bytes.fromhex(byte[1])
        else:
            pieces[token] = name.replace("\N{LOWER ONE EIGHTH BLOCK}", " ").encode()
    for added in description["added_tokens"]:
        if added["special"]:
            pieces[added["id"]] = b""
    return pieces


def _byte_level_alphabet() -> dict[str, int]:
    """Visible Latin-1 bytes stand for themselves, and the others take U+0100 onward, in order."""
    hidden = [byte for byte in range(256) if byte <= 0x20 or 0x7F <= byte <= 0xA0 or byte == 0xAD]
    alphabet = {chr(byte): byte for byte in range(256) if byte not in hidden}
    return alphabet | {chr(0x100 + rank): byte for rank, byte in enumerate(hidden)}
