"""Lets vLLM's V2 model runner, the one that GPUs use, run on a CPU without Triton's CPU backend.

Triton's own interpreter runs the runner's kernels. vLLM only looks for the backend's name.
"""

import os
from types import SimpleNamespace

os.environ["TRITON_INTERPRET"] = "1"

from triton.backends import backends  # noqa: E402 (it reads the variable)

backends["cpu"] = SimpleNamespace(driver=SimpleNamespace(is_active=lambda: False), compiler=None)
