"""Element types and attribute values, from the ways that Python programs spell them."""

import functools
import sys
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._errors import ArgumentError

#: A name, a numpy or torch dtype, or a torch_npu tag.
TypeLike: TypeAlias = Any
Scalar: TypeAlias = bool | int | float | str

BITS = {name: bits for name, (_, bits) in _core.TYPES.items()}

_TAG_OFFSET = 256  # torch_npu's tag is CANN's code plus this
_BY_TAG = {code + _TAG_OFFSET: name for name, (code, _) in _core.TYPES.items()}

# What ml_dtypes, torch and torch_npu call a type, where that is not its name here.
_ALIASES = {
    "float8_e8m0fnu": "float8_e8m0",
    "float6_e3m2fn": "float6_e3m2",
    "float6_e2m3fn": "float6_e2m3",
    "float4_e2m1fn": "float4_e2m1",
    "float4_e2m1fn_x2": "float4_e2m1",
    "float4_e1m2fn_x2": "float4_e1m2",
}


@functools.cache  # numpy takes microseconds to spell a dtype
def own_name(dtype: Any) -> str:
    """The name of a numpy or torch dtype: ours, if we have the type."""
    name: str = dtype.name if isinstance(dtype, np.dtype) else str(dtype)
    if name != "torch.int4":  # a placeholder in torch, with no layout
        name = name.removeprefix("torch.")
    return _ALIASES.get(name, name)


def type_name(name: str, value: TypeLike) -> str:
    """The name of the type that the argument `name` gives."""
    if isinstance(value, str):
        found = _ALIASES.get(value, value)
    elif isinstance(value, type):
        found = own_name(np.dtype(value))
    elif isinstance(value, np.dtype) or is_torch_dtype(value):
        found = own_name(value).removeprefix("torch.")
    else:
        found = _from_tag(name, scalar(name, value))
    if found not in BITS:
        raise ValueError(f"{name} is {value!r}; the types are {', '.join(BITS)}")
    return found


def is_torch_dtype(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.dtype)


def _from_tag(name: str, tag: Scalar) -> str:
    if isinstance(tag, bool) or not isinstance(tag, int):
        return ""
    if 0 <= tag < _TAG_OFFSET:
        raise ValueError(
            f"{name} is {int(tag)}, which is ambiguous: torch_npu reads an integer below "
            f"{_TAG_OFFSET} as PyTorch's number for a type and CANN as its own (1 is int8 to one "
            "and float16 to the other); give a name, a dtype or a torch_npu tag"
        )
    return _BY_TAG.get(tag, "")


def scalar(name: str, value: Any) -> Scalar:
    """An attribute as a plain value; it may be a numpy scalar, or an array of one element."""
    if isinstance(value, (int, str, float)):
        return value
    try:
        item = value.item()
    except (AttributeError, ValueError, RuntimeError):
        item = None
    if not isinstance(item, (int, str, float)):
        raise ArgumentError(f"{name} is a {type(value).__name__}; it must be one number or a name")
    return item
