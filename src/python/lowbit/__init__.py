"""Huawei Ascend's low-precision operators on the CPU, and an oracle for testing them.

The functions take numpy arrays or CPU torch tensors, and return the kind of their first input.
A type that the array library does not store as the device does is packed uint8, and `src_type=`
names it when it is an input. A refusal is a ValueError.
"""

from . import _core, testing
from ._operators import (
    DequantSwigluQuantOutputs,
    DynamicMxQuantOutputs,
    FlatQuantOutputs,
    HansEncodeOutputs,
    anti_mx_quant,
    anti_quantize,
    cast,
    dequant_swiglu_quant,
    dynamic_mx_quant,
    flat_quant,
    hans_decode,
    hans_encode,
)
from ._oracle import check, generate, save_case
from ._tools import (
    HansCompressed,
    HansSizes,
    active_isa,
    hans_compress,
    hans_decompress,
    hans_histogram,
    hans_sizes_to_keep,
    pack,
    unpack,
)
from ._verdict import Cause, Coded, InputValue, Mismatch, OutputVerdict, Verdict

__version__: str = _core.VERSION

__all__ = [
    "Cause",
    "Coded",
    "DequantSwigluQuantOutputs",
    "DynamicMxQuantOutputs",
    "FlatQuantOutputs",
    "HansCompressed",
    "HansEncodeOutputs",
    "HansSizes",
    "InputValue",
    "Mismatch",
    "OutputVerdict",
    "Verdict",
    "active_isa",
    "anti_mx_quant",
    "anti_quantize",
    "cast",
    "check",
    "dequant_swiglu_quant",
    "dynamic_mx_quant",
    "flat_quant",
    "generate",
    "hans_compress",
    "hans_decode",
    "hans_decompress",
    "hans_encode",
    "hans_histogram",
    "hans_sizes_to_keep",
    "pack",
    "save_case",
    "testing",
    "unpack",
]
