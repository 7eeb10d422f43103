"""What the operator can choose. The command line has a flag for each field."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Options:
    upstream: str  # with no trailing slash or /v1
    watch: bool = False
    patience: Literal["short", "normal", "long"] = "normal"
    retry: bool = False
    stuck: Literal["report", "note", "refuse"] = "report"
    log_text: bool = False
    max_body: int = 32 << 20
    idle_timeout: float | None = None
