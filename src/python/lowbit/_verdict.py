"""What the oracle found. The fields are those of include/lowbit/verdict.h."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Coded:
    """An element as it is stored, and what that stands for."""

    code: int
    value: float


@dataclass(frozen=True)
class InputValue:
    """A value that an element was computed from."""

    name: str
    index: tuple[int, ...]
    value: float
    role: str


@dataclass(frozen=True)
class Mismatch:
    """A wrong element. `low` and `high` are equal where the bytes are determined."""

    index: tuple[int, ...]
    got: Coded
    low: Coded
    high: Coded
    inputs: tuple[InputValue, ...]


@dataclass(frozen=True)
class OutputVerdict:
    """One output. Each element of the logical `shape` is in exactly one of the four counts."""

    name: str
    dtype: str
    shape: tuple[int, ...]
    left_out: bool
    matched: int
    mismatched: int
    undefined: int
    not_judged: int
    misfit: str
    first_mismatches: tuple[Mismatch, ...]
    pattern: str


@dataclass(frozen=True)
class Cause:
    """A usual mistake that reproduces every judged element."""

    mistake: str
    description: str


@dataclass(frozen=True, repr=False)
class Verdict:
    """True if the outputs passed. It prints as the oracle's explanation."""

    op: str
    outcome: Literal["pass", "fail", "not_judged"]
    outputs: tuple[OutputVerdict, ...]
    causes: tuple[Cause, ...]
    text: str

    @property
    def passed(self) -> bool:
        return self.outcome == "pass"

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.text
