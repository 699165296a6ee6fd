"""The library's calls that are not operators."""

from typing import NamedTuple

from . import _core
from ._arrays import Array, allocator_like, bytes_like, to_operand
from ._calls import workers
from ._types import TypeLike, scalar, type_name


def active_isa() -> str:
    """The path that calls take on this CPU, such as "avx2". The variable LOWBIT_ISA caps it."""
    return _core.active_isa()


def pack(codes: Array, dtype: TypeLike) -> Array:
    """Packs uint8 `codes`, one 4-bit or 6-bit element of `dtype` in each, as the device does."""
    return bytes_like(_core.pack(to_operand("codes", codes), type_name("dtype", dtype)), codes)


def unpack(packed: Array, dtype: TypeLike) -> Array:
    """The inverse of `pack`. ml_dtypes can view the uint8 result as its own type."""
    operand = to_operand("packed", packed, type_name("dtype", dtype))
    return bytes_like(_core.unpack(operand), packed)


class HansCompressed(NamedTuple):
    """All that it takes to get a tensor back, and no unused byte."""

    dtype: str
    shape: tuple[int, ...]
    pdf: Array
    mantissa: Array
    fixed: Array
    var: Array

    @property
    def nbytes(self) -> int:
        return sum(each.nbytes for each in (self.pdf, self.mantissa, self.fixed, self.var))


class HansSizes(NamedTuple):
    """How many leading bytes of `fixed` and `var` the decoder needs."""

    fixed_bytes: int
    var_bytes: int


def hans_compress(
    input_tensor: Array, *, threads: int = 1, reference: bool = False
) -> HansCompressed:
    """Compresses a float32, float16 or bfloat16 tensor without loss. See docs/hans.md."""
    dtype, shape, pdf, *buffers = _core.hans_compress(
        to_operand("input_tensor", input_tensor),
        allocator_like(input_tensor),
        *workers(threads, reference),
    )
    return HansCompressed(dtype, shape, pdf, *(bytes_like(each, input_tensor) for each in buffers))


def hans_decompress(
    compressed: HansCompressed, *, threads: int = 1, reference: bool = False
) -> Array:
    """The tensor that `hans_compress` was given, in its type and shape."""
    names = ("pdf", "mantissa", "fixed", "var")
    return _core.hans_decompress(
        type_name("dtype", compressed.dtype),
        tuple(scalar("a dimension", dim) for dim in compressed.shape),
        {name: to_operand(name, getattr(compressed, name)) for name in names},
        allocator_like(compressed.mantissa),
        *workers(threads, reference),
    )


def hans_histogram(input_tensor: Array, *, threads: int = 1, reference: bool = False) -> Array:
    """The `pdf` that `statistic` would use, so that several tensors can share one."""
    operand = to_operand("input_tensor", input_tensor)
    return _core.hans_histogram(operand, allocator_like(input_tensor), *workers(threads, reference))


def hans_sizes_to_keep(fixed: Array, *, reshuff: bool) -> HansSizes:
    """Reads from the header in `fixed` how much of `hans_encode`'s buffers is worth storing."""
    sizes = _core.hans_sizes_to_keep(to_operand("fixed", fixed), scalar("reshuff", reshuff))
    return HansSizes(*sizes)
