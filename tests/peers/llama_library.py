"""llama.cpp's samplers through ctypes, and its defaults from its own --help."""

import ctypes as c
import os
import re
import subprocess
from pathlib import Path

import numpy as np

PREFIX = Path(os.environ["LLAMA_PREFIX"])
LIBRARY = c.CDLL(str(PREFIX / "lib/libllama.so"))
ENTRY = np.dtype([("id", np.int32), ("logit", np.float32), ("p", np.float32)])

# The public constructor takes breakers only as text, which needs a model.
DRY_WITH_IDS = "_Z30llama_sampler_init_dry_testingiffiiRKSt6vectorIS_IiSaIiEESaIS1_EE"

HELP = subprocess.check_output(
    [PREFIX / "bin/llama-server", "--help"], stderr=subprocess.DEVNULL, text=True
)
PACKAGES = PREFIX.glob("conda-meta/llama.cpp-*.json")
VERSION = next((package.name.split("-")[1] for package in PACKAGES), f"in {PREFIX}")


def default_of(flag):
    return re.search(rf"{flag} [A-Z]+\s.*?\(default:\s+([^,)]+)", HELP, re.DOTALL)[1]


class Candidates(c.Structure):
    _fields_ = (
        ("data", c.c_void_p),
        ("size", c.c_size_t),
        ("selected", c.c_int64),
        ("sorted", c.c_bool),
    )


class Vector(c.Structure):
    """A std::vector that borrows a ctypes array."""

    _fields_ = (("begin", c.c_void_p), ("end", c.c_void_p), ("limit", c.c_void_p))

    def __init__(self, array):
        end = c.addressof(array) + c.sizeof(array)
        super().__init__(c.addressof(array), end, end)
        self.array = array


class Stage:
    def __init__(self, constructor, *arguments):
        function = getattr(
            LIBRARY,
            constructor if constructor == DRY_WITH_IDS else f"llama_sampler_init_{constructor}",
        )
        function.restype = c.c_void_p
        self.handle = c.c_void_p(
            function(*(c.c_float(a) if isinstance(a, float) else a for a in arguments))
        )

    def free(self):
        LIBRARY.llama_sampler_free(self.handle)

    def accept(self, token):
        LIBRARY.llama_sampler_accept(self.handle, token)

    def apply(self, entries):
        """Returns the entries that are left, and the token if this stage drew one."""
        array = Candidates(entries.ctypes.data, len(entries), -1, False)
        LIBRARY.llama_sampler_apply(self.handle, c.byref(array))
        left = np.frombuffer(c.string_at(array.data, array.size * ENTRY.itemsize), ENTRY)
        token = int(left["id"][array.selected]) if array.selected >= 0 else None
        # llama.cpp leaves some banned tokens in the array, where they spoil later stages.
        return left[left["logit"] > -np.inf], token


def bias_stage(vocab_size, biases):
    pairs = np.array(list(biases.items()), [("token", np.int32), ("bias", np.float32)])
    return Stage("logit_bias", vocab_size, len(pairs), c.c_void_p(pairs.ctypes.data))


def dry_stage(context, multiplier, base, allowed_length, window, breakers):
    if not breakers or multiplier == 0 or window == 0:  # the other one assumes that DRY is on
        numbers = context, multiplier, base, allowed_length, window
        return Stage("dry", None, *numbers, None, c.c_size_t(0))
    runs = [Vector((c.c_int32 * len(run))(*run)) for run in breakers]
    vector = Vector((Vector * len(runs))(*runs))
    return Stage(DRY_WITH_IDS, context, multiplier, base, allowed_length, window, c.byref(vector))


def mass_error(entries):
    """How far llama.cpp's own softmax of these is from summing to 1."""
    softmax = Stage("xtc", 1.0, 0.5, c.c_size_t(len(entries)), 0)  # it can remove nothing
    left, _ = softmax.apply(entries.copy())
    softmax.free()
    return abs(1 - left["p"].sum(dtype=np.float64)) if len(left) > 1 else 0.0
