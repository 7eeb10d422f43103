"""The detector for plain text, which needs no tokenizer and no chain."""

from collections.abc import Iterable
from typing import Any, Literal

from . import _core
from .messages import message_parts


class TextDetector(_core.TextDetector):
    """Reads a conversation, and then a reply to it in chunks. See <libsampler/text_detector.h>.

    At a loop, "hide" and "stop" stop the reply, and "hide" holds back what may be repeats until
    then. "report" only lists loops, and "ignore" looks for none. With `offsets_only` it keeps no
    text to `take`, for a host that has the chunks and goes by `safe_length`.
    """

    def __init__(
        self,
        messages: Iterable[Any] = (),
        *,
        action: Literal["hide", "stop", "report", "ignore"] = "hide",
        patience: Literal["normal", "short", "long"] = "normal",
        find_stuck: bool = False,
        offsets_only: bool = False,
    ) -> None:
        super().__init__(action, patience, find_stuck, offsets_only)
        self.add_messages(messages)

    def add_messages(self, messages: Iterable[Any]) -> None:
        """Takes OpenAI's `messages`. If one is malformed, none is added."""
        turns = [
            turn
            for index, message in enumerate(messages)
            for turn in message_parts(message, f"messages[{index}]")
        ]
        for role, parts in turns:
            self.begin_message(role)
            for span, text in parts:
                self.add_text(text, span)

    def clone(self) -> "TextDetector":
        clone = type(self).__new__(type(self))
        _core.TextDetector.__init__(clone, self)
        vars(clone).update(vars(self))
        return clone

    __copy__ = clone
