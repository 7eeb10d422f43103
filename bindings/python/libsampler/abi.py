"""The structs and prototypes of <sampler.h>, as ctypes sees them."""

from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_bool,
    c_char,
    c_char_p,
    c_double,
    c_float,
    c_int,
    c_int32,
    c_int64,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
    sizeof,
)
from typing import Any, ClassVar


class Error(Structure):
    _fields_ = [("status", c_int), ("reserved", c_uint32 * 7), ("message", c_char * 480)]


class Sized(Structure):
    """A struct that the caller fills."""

    _fields_: ClassVar[list[tuple[str, Any]]] = [("struct_size", c_size_t)]

    def __init__(self, **fields: object) -> None:
        super().__init__(struct_size=sizeof(self), **fields)


class VocabDef(Sized):
    _fields_ = [
        ("size", c_size_t),
        ("pieces", POINTER(c_char_p)),
        ("piece_lengths", POINTER(c_size_t)),
        ("piece_count", c_size_t),
        ("end_tokens", POINTER(c_int32)),
        ("end_token_count", c_size_t),
        ("allocator", c_void_p),
        ("piece_format", c_int),
        ("special_tokens", POINTER(c_int32)),
        ("special_token_count", c_size_t),
    ]


class Row(Sized):
    _fields_ = [
        ("logits", c_void_p),
        ("dtype", c_int),
        ("length", c_size_t),
        ("mask", c_void_p),
        ("mask_words", c_size_t),
        ("ids", c_void_p),
        ("scale", c_float),
        ("zero_point", c_int32),
    ]


class Logprobs(Sized):
    _fields_ = [
        ("top_capacity", c_size_t),
        ("top_ids", POINTER(c_int32)),
        ("top_logprobs", POINTER(c_double)),
        ("top_count", c_size_t),
        ("token_logprob", c_double),
        ("scored_ids", POINTER(c_int32)),
        ("scored_count", c_size_t),
        ("scored_logprobs", POINTER(c_double)),
        ("scored_ranks", POINTER(c_size_t)),
    ]


class Details(Sized):
    _fields_ = [
        ("raw_logprobs", POINTER(Logprobs)),
        ("final_logprobs", POINTER(Logprobs)),
        ("probabilities", c_void_p),
        ("probability_count", c_size_t),
        ("kept", POINTER(c_size_t)),
        ("kept_count", c_size_t),
    ]


class Batch(Sized):
    _fields_ = [
        ("samplers", POINTER(c_void_p)),
        ("count", c_size_t),
        ("first_row", POINTER(Row)),
        ("row_stride", c_size_t),
        ("mask_stride", c_size_t),
        ("workspace", c_void_p),
        ("skip_finished", c_bool),
        ("details", POINTER(POINTER(Details))),
    ]


class Loop(Structure):
    _fields_ = [
        ("start", c_size_t),
        ("period", c_size_t),
        ("count", c_size_t),
        ("keep", c_size_t),
        ("found_at", c_size_t),
        ("rule", c_int),
        ("exact", c_bool),
    ]


class LoopDetails(Structure):
    _fields_ = [
        ("loop", Loop),
        ("start_byte", c_uint64),
        ("keep_byte", c_uint64),
        ("found_byte", c_uint64),
        ("evidence", c_uint32),
        ("score", c_int32),
    ]


class Escape(Structure):
    _fields_ = [("loop", Loop), ("resumed_at", c_size_t)]


_object, _created, _tokens = c_void_p, POINTER(c_void_p), POINTER(c_int32)


class Value(Structure):
    _fields_ = [
        ("type", c_int),
        ("key", c_char_p),
        ("integer", c_int64),
        ("number", c_double),
        ("text", c_char_p),
        ("length", c_size_t),
        ("handle", c_void_p),
    ]


TreeReader = CFUNCTYPE(c_bool, c_void_p, c_void_p, c_size_t, POINTER(Value))

# Functions that return a status, by their arguments before the final `sampler_error *`.
FALLIBLE: dict[str, tuple[Any, ...]] = {
    "sampler_vocab_create": (POINTER(VocabDef), _created),
    "sampler_settings_create": (c_void_p, _created),
    "sampler_settings_unset": (_object, c_char_p),
    "sampler_settings_from_tree": (TreeReader, c_void_p, c_void_p, c_void_p, _created),
    "sampler_chain_compile": (_object, _object, _created),
    "sampler_create": (_object, c_uint64, _created),
    "sampler_accept_prompt": (_object, _tokens, c_size_t),
    "sampler_accept": (_object, c_int32),
    "sampler_rewind": (_object, c_size_t),
    "sampler_rewind_loop": (_object, POINTER(c_size_t)),
    "sampler_reset": (_object, c_uint64),
    "sampler_reseed": (_object, c_uint64),
    "sampler_clone": (_object, _created),
    "sampler_cut_output": (_object,),
    "sampler_close_thought": (_object,),
    "sampler_sample": (_object, POINTER(Row), _tokens),
    "sampler_sample_details": (_object, POINTER(Row), POINTER(Details), _tokens),
    "sampler_sample_batch": (POINTER(Batch), _tokens, c_void_p),
    "sampler_score": (_object, POINTER(Row), POINTER(Logprobs)),
    "sampler_detector_create": (_object, _created),
    "sampler_detector_set_prompt": (_object, _tokens, c_size_t),
    "sampler_detector_accept": (_object, c_int32),
    "sampler_detector_rewind": (_object, c_size_t),
    "sampler_detector_reset": (_object,),
    "sampler_detector_scan": (_object, _tokens, c_size_t, POINTER(POINTER(Loop))),
}

# The others: the result, then the arguments.
INFALLIBLE: dict[str, tuple[Any, ...]] = {
    "sampler_vocab_destroy": (None, _object),
    "sampler_vocab_piece": (c_void_p, _object, c_int32, POINTER(c_size_t)),
    "sampler_setting_find": (c_void_p, c_char_p),
    "sampler_settings_destroy": (None, _object),
    "sampler_chain_destroy": (None, _object),
    "sampler_chain_stage_count": (c_size_t, _object),
    "sampler_chain_stage_name": (c_char_p, _object, c_size_t),
    "sampler_chain_warning_count": (c_size_t, _object),
    "sampler_chain_warning": (c_char_p, _object, c_size_t),
    "sampler_chain_isa": (c_char_p, _object),
    "sampler_chain_explain": (c_size_t, _object, c_char_p, c_size_t),
    "sampler_destroy": (None, _object),
    "sampler_history": (_tokens, _object),
    "sampler_history_length": (c_size_t, _object),
    "sampler_output_length": (c_size_t, _object),
    "sampler_finish_reason": (c_int, _object),
    "sampler_finish_name": (c_char_p, c_int, c_int),
    "sampler_text_length": (c_size_t, _object),
    "sampler_read_text": (c_size_t, _object, c_size_t, c_char_p, c_size_t),
    "sampler_loop_report": (POINTER(Loop), _object),
    "sampler_loop_count": (c_size_t, _object),
    "sampler_loop_at": (POINTER(LoopDetails), _object, c_size_t),
    "sampler_safe_tokens": (c_size_t, _object),
    "sampler_text_offset": (c_size_t, _object, c_size_t),
    "sampler_token_is_hidden": (c_bool, _object, c_size_t),
    "sampler_open_span": (c_int, _object),
    "sampler_span_tokens": (c_size_t, _object, c_int),
    "sampler_span_count": (c_size_t, _object),
    "sampler_span_at": (c_int, _object, c_size_t),
    "sampler_read_span": (c_size_t, _object, c_size_t, c_size_t, c_char_p, c_size_t),
    "sampler_escape_count": (c_size_t, _object),
    "sampler_escape_at": (POINTER(Escape), _object, c_size_t),
    "sampler_detector_destroy": (None, _object),
    "sampler_detector_report": (POINTER(Loop), _object),
    "sampler_detector_details": (POINTER(LoopDetails), _object),
    "sampler_detector_score": (c_int32, _object),
    "sampler_detector_evidence": (c_uint32, _object),
}
