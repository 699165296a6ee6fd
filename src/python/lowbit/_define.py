"""Makes a Python function of an entry in the library's table of operators.

Names, order and defaults all come from that table, so none of them is repeated in Python.
"""

import collections
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _core
from ._arrays import allocator_like
from ._calls import binder_of, explain_bytes, workers

_ANNOTATIONS: dict[_core.Kind, Any] = {
    _core.Kind.TENSOR: "Array",
    _core.Kind.FLAG: "bool",
    _core.Kind.INTEGER: "int",
    _core.Kind.REAL: "float",
    _core.Kind.TYPE: "TypeLike",
    _core.Kind.MODE: "str | int",
}

_COMMON_HELP = """\
A mode is a name or a number; the page says which ones go with which type. A type is a name, a
numpy or torch dtype, or a torch_npu tag. None means the default.

src_type: the type that `{first}` holds, if it is packed uint8.
threads: how many to use. The result does not depend on it.
reference: take the plain scalar path, and not the vector kernels.

Results are numpy arrays or torch tensors, like `{first}`. A refusal is a ValueError."""


def outputs_type(key: str) -> type:
    """The named tuple of an operator with several outputs."""
    name = key.title().replace("_", "") + "Outputs"
    return collections.namedtuple(name, binder_of(key).outputs, module="lowbit")  # noqa: PYI024


def define(key: str, summary: str, outputs: Any = None) -> Callable[..., Any]:
    binder = binder_of(key)
    names = binder.inputs
    named = frozenset(names)
    run = binder.operator.run

    def call(
        *args: Any, src_type: Any = None, threads: Any = 1, reference: Any = False, **keywords: Any
    ) -> Any:
        inputs = binder.by_name("inputs", names, args)
        if not named.isdisjoint(keywords):
            binder.take_inputs(keywords, inputs)
        attributes = binder.attributes(keywords)
        operands = binder.operands(inputs, src_type)
        allocate = allocator_like(inputs.get(names[0]))
        try:
            results = run(operands, attributes, allocate, *workers(threads, reference))
        except ValueError as error:
            explain_bytes(error, names[0])
            raise
        return results[0] if outputs is None else outputs._make(results)

    parameters = binder.operator.parameters
    call.__name__ = call.__qualname__ = key
    call.__module__ = "lowbit"
    call.__doc__ = _help(summary, parameters)
    returned = "Array" if outputs is None else outputs.__name__
    call.__signature__ = _signature(parameters, returned)  # type: ignore[attr-defined]
    call.__annotations__ = {}
    return call


def _help(summary: str, parameters: tuple[_core.Parameter, ...]) -> str:
    modes = "\n".join(f"{each.name}: {each.choices}." for each in parameters if each.choices)
    paragraphs = [inspect.cleandoc(summary), modes, _COMMON_HELP.format(first=parameters[0].name)]
    return "\n\n".join(filter(None, paragraphs))


def _signature(parameters: tuple[_core.Parameter, ...], returned: str) -> inspect.Signature:
    shown = inspect.Parameter
    inputs = [each for each in parameters if each.kind is _core.Kind.TENSOR]
    last_required = max(index for index, each in enumerate(inputs) if each.required)
    listed = []
    for index, each in enumerate(parameters):
        # Python cannot show a default for an input that comes before a required one.
        default = shown.empty if each.required or index < last_required else _default(each)
        optional = " | None" if not each.required and each.default is None else ""
        kind = shown.POSITIONAL_OR_KEYWORD if index < len(inputs) else shown.KEYWORD_ONLY
        annotation = _ANNOTATIONS[each.kind] + optional
        listed.append(shown(each.name, kind, default=default, annotation=annotation))
    listed += [
        shown("src_type", shown.KEYWORD_ONLY, default=None, annotation="TypeLike | None"),
        shown("threads", shown.KEYWORD_ONLY, default=1, annotation="int"),
        shown("reference", shown.KEYWORD_ONLY, default=False, annotation="bool"),
    ]
    return inspect.Signature(listed, return_annotation=returned)


def _default(parameter: _core.Parameter) -> Any:
    if isinstance(parameter.default, float):  # as it was written: 1.702, not 1.7020000219
        return float(str(np.float32(parameter.default)))
    return parameter.default
