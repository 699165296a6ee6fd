"""From the arrays that callers hold to dense memory of a known type, and back.

torch is never imported for this: a caller who holds a tensor has imported it.
"""

import functools
import sys
from collections.abc import Callable
from typing import Any, TypeAlias

import ml_dtypes
import numpy as np

from . import _core
from ._errors import ArgumentError
from ._types import BITS, own_name

#: A numpy array or a CPU torch tensor.
Array: TypeAlias = Any
#: Dense memory, and the name of the type that it holds.
Operand: TypeAlias = tuple[Array, str]
#: Makes an array, given the name of a type, the shape as stored, and any bytes to use for it.
Allocator: TypeAlias = Callable[[str, tuple[int, ...], Array], Array]

# Python's numbers have no width. They become float32, but whole ones stay so for these inputs.
_INTEGER_INPUTS = {
    "group_index": np.int64,
    "group_list": np.int64,
    "pdf": np.int32,
    "bias": np.int32,
}

# The types that numpy, with ml_dtypes, stores as the device does. The rest come back as uint8.
_NUMPY_TYPES: dict[str, np.dtype[Any]] = {
    own_name(dtype): dtype
    for dtype in (
        *map(np.dtype, ["float32", "float16", "int8", "int32", "int64"]),
        np.dtype(ml_dtypes.bfloat16),
        np.dtype(ml_dtypes.float8_e5m2),
        np.dtype(ml_dtypes.float8_e4m3fn),
        np.dtype(ml_dtypes.float8_e8m0fnu),
    )
}

# torch's own classes, once a tensor has been seen. Looking them up for every argument is slow.
_plain_tensor_classes: set[type] = set()


def is_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def to_operand(name: str, value: Any, src_type: str | None = None) -> Operand:
    """The argument `name`, copied only if it is not dense. `src_type` says what its bytes hold."""
    kind = type(value)
    if kind in _plain_tensor_classes and _is_plain_tensor(value):
        array, held = value, own_name(value.dtype)
    elif kind is np.ndarray:
        array, held = _from_numpy(name, value)
    elif is_tensor(value):
        array, held = _from_torch(name, value)
    else:
        array, held = _from_numpy(name, _to_numpy(name, value))
    if held not in BITS:
        raise ArgumentError(
            f"{name} has the type {held}, which no operator takes; convert it to one of the "
            "operator's types, or view packed bytes as uint8"
        )
    if src_type is None or src_type == held:
        return array, held
    if held == "uint8" or (held, src_type) == ("int32", "int4"):
        return array, src_type
    raise ValueError(
        f"{name} is {held}, but src_type is {src_type}; only uint8 can stand for another type, "
        "and int32 for int4"
    )


def _from_numpy(name: str, array: np.ndarray[Any, Any]) -> Operand:
    dtype = array.dtype
    held = own_name(dtype)
    if held not in BITS:
        return array, held
    if not dtype.isnative:
        # ml_dtypes does not swap in every conversion, so the bytes are swapped as integers.
        unsigned = np.dtype(f"u{dtype.itemsize}")
        array = array.view(unsigned.newbyteorder()).astype(unsigned, order="C")
    elif not array.flags.c_contiguous:
        array = array.view(f"u{dtype.itemsize}").copy(order="C")
    if BITS[held] < 8:  # numpy spends a byte on each element
        try:
            array = _core.pack((array, "uint8"), held)
        except ValueError as error:
            raise ValueError(f"{name} cannot be packed as on the device. {error}") from None
    return array, held


def _is_plain_tensor(tensor: Any) -> bool:
    """The usual case, told in the fewest calls into torch. _from_torch is right for any tensor."""
    try:
        if not tensor.is_cpu or tensor.is_nested or not tensor.is_contiguous() or tensor.is_neg():
            return False
        offset = tensor.storage_offset()
        end: int = tensor.nbytes + (offset and offset * tensor.itemsize)
        stored: int = tensor.untyped_storage().nbytes()
    except RuntimeError:  # it has no storage
        return False
    return end <= stored


def _from_torch(name: str, tensor: Any) -> Operand:
    torch = sys.modules["torch"]
    _plain_tensor_classes.update((torch.Tensor, torch.nn.Parameter))
    if not tensor.is_cpu:
        raise ValueError(f"{name} is on the device {tensor.device}; move it to the CPU with .cpu()")
    if tensor.layout is not torch.strided or tensor.is_nested:
        kind = "nested" if tensor.is_nested else tensor.layout
        raise ValueError(f"{name} is a {kind} tensor; it must be a plain dense one")
    held = own_name(tensor.dtype)
    if held not in BITS:
        return tensor, held
    if not _has_memory(tensor):
        raise ValueError(
            f"{name} is a {type(tensor).__name__} that does not hold its own data; it must be a "
            "plain tensor whose storage is allocated"
        )
    tensor = tensor.detach().resolve_neg()  # a negated view has left the memory as it was
    if tensor.element_size() == 1:  # torch cannot copy all of its one-byte types
        tensor = tensor.view(torch.uint8)
    return tensor.contiguous(), held


def _has_memory(tensor: Any) -> bool:
    """Fake tensors, wrappers and parameters whose storage was freed have a shape, but no data."""
    if tensor.numel() == 0:
        return True
    dims = zip(tensor.shape, tensor.stride(), strict=True)
    last = tensor.storage_offset() + sum((size - 1) * step for size, step in dims)
    try:
        storage = tensor.untyped_storage()
        fits = storage.nbytes() >= (last + 1) * tensor.element_size()
        return bool(fits and storage.device.type == "cpu" and storage.data_ptr())
    except RuntimeError:
        return False


def _to_numpy(name: str, value: Any) -> np.ndarray[Any, Any]:
    if isinstance(value, float):
        return np.array(value, np.float32)
    if isinstance(value, (bytes, bytearray)):
        return np.frombuffer(value, np.uint8)
    if isinstance(value, np.ndarray) and np.ma.is_masked(value):
        raise ValueError(f"{name} has masked elements; choose their values with .filled()")
    try:
        array = np.asarray(value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise ArgumentError(f"{name} cannot be read as an array: {error}") from None
    if array.dtype.kind in "OSU":
        raise ArgumentError(
            f"{name}, of type {type(value).__name__}, cannot be read as numbers; it must be a "
            "numpy array, a torch tensor, a number or a list of numbers"
        )
    if not isinstance(value, (int, list, tuple, range)) or array.dtype.kind not in "iuf":
        return array
    if name not in _INTEGER_INPUTS or (array.dtype.kind == "f" and array.size > 0):
        return array.astype(np.float32)
    whole = array.astype(_INTEGER_INPUTS[name])
    if (whole != array).any():
        raise ValueError(f"{name} holds a number that does not fit in {whole.dtype}")
    return whole


def allocate_numpy(dtype: str, shape: tuple[int, ...], memory: Array | None) -> Array:
    return np.ndarray(shape, _NUMPY_TYPES.get(dtype, np.uint8), memory)


def allocate_torch(dtype: str, shape: tuple[int, ...], memory: Array | None) -> Array:
    torch, torch_type, cpu = _torch_factory(dtype)
    if memory is not None:  # detached, or autograd would restrict it as a view
        return torch.frombuffer(memory, dtype=torch_type).view(shape).detach()
    # The program may have made an accelerator the default device. `size` parses faster by name.
    return torch.empty(size=shape, dtype=torch_type, device=cpu)


@functools.cache
def _torch_factory(dtype: str) -> tuple[Any, Any, Any]:
    """torch calls the types as ml_dtypes does. Before 2.7 it has no e8m0."""
    torch = sys.modules["torch"]
    name = _NUMPY_TYPES[dtype].name if dtype in _NUMPY_TYPES else "uint8"
    return torch, getattr(torch, name, torch.uint8), torch.device("cpu")


def allocator_like(value: object) -> Allocator:
    return allocate_torch if is_tensor(value) else allocate_numpy


def bytes_like(array: np.ndarray[Any, Any], value: object) -> Array:
    """A uint8 numpy array, as the kind of array that `value` is."""
    return sys.modules["torch"].from_numpy(array) if is_tensor(value) else array
