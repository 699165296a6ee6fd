"""Judging someone else's outputs, saving a call as a case, and making inputs."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from ._arrays import Array, Operand, allocate_torch, allocator_like, to_operand
from ._calls import Binder, binder_of, explain_bytes
from ._core import generate as generate_into
from ._errors import ArgumentError
from ._types import Scalar, TypeLike, is_torch_dtype, scalar, type_name
from ._verdict import Verdict

#: An operator's name, or its function.
Operator: TypeAlias = str | Callable[..., Any]
#: One array, a tuple or list in the order of the operator's page, or a mapping by name.
Arrays: TypeAlias = Array | Sequence[Array | None] | Mapping[str, Array | None]


def check(
    op: Operator,
    inputs: Arrays,
    outputs: Arrays,
    *,
    src_type: TypeLike | None = None,
    max_mismatches: int | None = None,
    **attributes: Any,
) -> Verdict:
    """Judges `outputs` as the result of `op` on `inputs`. See docs/oracle.md.

    `inputs` and `outputs` are each one array, a tuple in the operator's order, or a dict by name.
    An input may also go by keyword, as in the operator's own call. An output may be None, and may
    hold its bytes as uint8, int8 or int32 in any shape.
    `max_mismatches` is how many wrong elements of each output are listed; all are counted.

    The verdict is true if the outputs pass. A call that cannot be made, or an output of the wrong
    type or size, is a ValueError.
    """
    binder, operands, values, candidate = _bind(op, inputs, outputs, src_type, attributes)
    try:
        return binder.operator.check(operands, values, candidate, max_mismatches)
    except ValueError as error:
        explain_bytes(error, binder.inputs[0])
        raise


def save_case(
    path: str | os.PathLike[str],
    op: Operator,
    inputs: Arrays,
    outputs: Arrays = (),
    *,
    src_type: TypeLike | None = None,
    **attributes: Any,
) -> None:
    """Writes a call, given as to `check`, as a case file for `lowbit check` and `lowbit run`.

    The file is written whole or not at all; a failure to write it is an OSError.
    """
    destination = os.fsencode(path)
    if b"\0" in destination:
        raise ValueError("path holds a null character")
    binder, operands, values, candidate = _bind(op, inputs, outputs, src_type, attributes)
    binder.operator.save_case(operands, values, candidate, destination)


def generate(
    dtype: TypeLike,
    shape: int | Iterable[int],
    *,
    seed: int | None = None,
    values: str | None = None,
    magnitude: float | None = None,
    non_finite: bool | None = None,
    like: Array | None = None,
) -> Array:
    """Makes a test input. The same arguments give the same bytes everywhere. See docs/oracle.md.

    shape: counts elements, also for a type that comes back as packed uint8.
    values: "edge_cases" (the default), "weights", "activations" or "scales".
    magnitude: that of the ordinary values.
    non_finite: plant NaN and both infinities.

    The result is a torch tensor if `dtype` or `like` is torch's, and otherwise a numpy array.
    """
    dims: Any = shape if np.iterable(shape) else (shape,)
    options = {"seed": seed, "values": values, "magnitude": magnitude, "non_finite": non_finite}
    return generate_into(
        type_name("dtype", dtype),
        tuple(scalar("a dimension", dim) for dim in dims),
        allocate_torch if is_torch_dtype(dtype) else allocator_like(like),
        *(None if value is None else scalar(name, value) for name, value in options.items()),
    )


def _bind(
    op: Operator, inputs: Arrays, outputs: Arrays, src_type: Any, keywords: dict[str, Any]
) -> tuple[Binder, dict[str, Operand], dict[str, Scalar], dict[str, Operand]]:
    binder = binder_of(op if isinstance(op, str) else getattr(op, "__name__", repr(op)))
    given = dict(_by_name(binder, "inputs", binder.inputs, inputs))
    binder.take_inputs(keywords, given)
    values = binder.attributes(keywords)
    operands = binder.operands(given, src_type)
    candidate = {
        name: to_operand(f"the output {name}", value)
        for name, value in _by_name(binder, "outputs", binder.outputs, outputs).items()
        if value is not None
    }
    return binder, operands, values, candidate


def _by_name(binder: Binder, what: str, names: Sequence[str], given: Arrays) -> Mapping[str, Any]:
    if not isinstance(given, Mapping):
        return binder.by_name(what, names, given if isinstance(given, (tuple, list)) else (given,))
    for name in given:
        if name not in names:
            raise ArgumentError(f"{binder.key} has no {name!r}; its {what} are {', '.join(names)}")
    return given
