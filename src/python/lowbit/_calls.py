"""Sorting a call's arguments into the inputs and attributes of an operator."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

from . import _core
from ._arrays import Operand, to_operand
from ._errors import ArgumentError
from ._types import Scalar, scalar, type_name

# torch_npu keeps e8m0 scales in uint8 tensors.
_E8M0_INPUTS = frozenset({"mxscale", "scale"})


class Binder:
    """An entry of the library's table of operators, and the conversion of its arguments."""

    def __init__(self, key: str) -> None:
        self.operator = _core.find_operator(key)
        self.key = key
        self.inputs = self.operator.inputs
        self.outputs = self.operator.outputs
        self._converters = {
            parameter.name: type_name if parameter.kind is _core.Kind.TYPE else scalar
            for parameter in self.operator.parameters
            if parameter.kind is not _core.Kind.TENSOR
        }

    def by_name(self, what: str, names: Sequence[str], values: Sequence[Any]) -> dict[str, Any]:
        if len(values) > len(names):
            raise ArgumentError(
                f"{self.key} got {len(values)} {what} by position, but has only "
                f"{', '.join(names)}; attributes go by keyword"
            )
        return dict(zip(names, values))  # noqa: B905 - a keyword doubles the cost of zip

    def take_inputs(self, keywords: dict[str, Any], inputs: dict[str, Any]) -> None:
        """Moves the inputs that were given by name to those that were given by position."""
        for name in self.inputs:
            if name in keywords:
                if name in inputs:
                    raise ArgumentError(f"{self.key} got {name} both by position and by name")
                inputs[name] = keywords.pop(name)

    def operands(self, inputs: Mapping[str, Any], src_type: Any) -> dict[str, Operand]:
        """`src_type` is about the first input. An input that is None is left out."""
        if src_type is not None:
            src_type = type_name("src_type", src_type)
        first = self.inputs[0]
        operands = {}
        for name, value in inputs.items():
            if value is not None:
                operand = to_operand(name, value, src_type if name == first else None)
                if name in _E8M0_INPUTS and operand[1] == "uint8":
                    operand = operand[0], "float8_e8m0"
                operands[name] = operand
        return operands

    def attributes(self, keywords: Mapping[str, Any]) -> dict[str, Scalar]:
        """An attribute that is None is left out, so that the library's default applies."""
        attributes = {}
        for name, value in keywords.items():
            convert = self._converters.get(name)
            if convert is None:
                raise ArgumentError(
                    f"{self.key} has no attribute {name!r}; its inputs are "
                    f"{', '.join(self.inputs)} and its attributes {', '.join(self._converters)}"
                )
            if value is not None:
                attributes[name] = convert(name, value)
        return attributes


binder_of = functools.cache(Binder)


def explain_bytes(error: ValueError, name: str) -> None:
    """Adds the remedy to a refusal of the first input, `name`, for being bare uint8."""
    if f"the type of {name} is uint8" in str(error):
        error.args = (f"{error}. If {name} holds packed codes, name their type with src_type=",)


def workers(threads: Any, reference: Any) -> tuple[Scalar, Scalar]:
    """The two options of every computing call. None means the default."""
    if type(threads) is int and type(reference) is bool:
        return threads, reference
    return (
        1 if threads is None else scalar("threads", threads),
        False if reference is None else scalar("reference", reference),
    )
