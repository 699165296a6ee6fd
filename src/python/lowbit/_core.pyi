import enum
from typing import Any, final

from ._arrays import Allocator, Array, Operand
from ._types import Scalar
from ._verdict import Verdict

VERSION: str
TYPES: dict[str, tuple[int, int]]  # name: CANN's code, bits

class Kind(enum.Enum):
    TENSOR = 0
    FLAG = 1
    INTEGER = 2
    REAL = 3
    TYPE = 4
    MODE = 5

@final
class Parameter:
    name: str
    kind: Kind
    required: bool
    default: Scalar | None
    choices: str

@final
class Operator:
    key: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    parameters: tuple[Parameter, ...]

    def run(
        self,
        inputs: dict[str, Operand],
        attributes: dict[str, Scalar],
        allocate: Allocator,
        threads: Scalar,
        reference: Scalar,
        /,
    ) -> list[Array]: ...
    def check(
        self,
        inputs: dict[str, Operand],
        attributes: dict[str, Scalar],
        outputs: dict[str, Operand],
        max_mismatches: int | None,
        /,
    ) -> Verdict: ...
    def save_case(
        self,
        inputs: dict[str, Operand],
        attributes: dict[str, Scalar],
        outputs: dict[str, Operand],
        path: bytes,
        /,
    ) -> None: ...

def operator_keys() -> list[str]: ...
def find_operator(key: str, /) -> Operator: ...
def generate(
    dtype: str,
    shape: tuple[Scalar, ...],
    allocate: Allocator,
    seed: Scalar | None,
    values: Scalar | None,
    magnitude: Scalar | None,
    non_finite: Scalar | None,
    /,
) -> Array: ...
def active_isa() -> str: ...
def pack(codes: Operand, dtype: str, /) -> Array: ...
def unpack(packed: Operand, /) -> Array: ...
def hans_histogram(
    input_tensor: Operand, allocate: Allocator, threads: Scalar, reference: Scalar, /
) -> Array: ...
def hans_compress(
    input_tensor: Operand, allocate: Allocator, threads: Scalar, reference: Scalar, /
) -> tuple[Any, ...]: ...
def hans_decompress(
    dtype: str,
    shape: tuple[Scalar, ...],
    buffers: dict[str, Operand],
    allocate: Allocator,
    threads: Scalar,
    reference: Scalar,
    /,
) -> Array: ...
def hans_sizes_to_keep(fixed: Operand, reshuff: Scalar, /) -> tuple[int, int]: ...
