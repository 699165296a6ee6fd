"""What calling from Python costs: build/python/venv/bin/python bench/python_overhead.py

Small: a whole call on tiny inputs, which is an upper bound on what Python adds.
Large: a call on 4 Mi elements, over the time of the bare binding writing to warm buffers.
"""

import functools
import itertools
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

import lowbit
from lowbit._arrays import allocate_torch
from lowbit._calls import binder_of

Call = tuple[tuple[Any, ...], dict[str, Any]]


def calls(rows: int, side: int, like: Any) -> dict[str, Call]:
    """A usual call of each operator, on `rows` rows of `side` squared elements."""

    def make(dtype: str, *shape: int, values: str = "weights", magnitude: float = 1) -> Any:
        return lowbit.generate(dtype, shape, values=values, magnitude=magnitude, like=like)

    def scales(*shape: int) -> Any:
        return make("float32", *shape, values="scales", magnitude=0.01)

    width = side * side
    x = make("bfloat16", rows, width)
    pdf, *buffers = lowbit.hans_encode(x, statistic=True)
    matmul = make("int32", rows, width, magnitude=5000)
    factor = make("bfloat16", side, side)
    groups = make("bfloat16", rows, width // 64, values="scales")
    halves = scales(width // 2), scales(width // 2)
    all_rows = np.array([rows]) if like is None else torch.tensor([rows])
    return {
        "cast": ((make("float32", rows, width),), {"dst_type": "float8_e4m3fn"}),
        "dynamic_mx_quant": ((x,), {"dst_type": "float4_e2m1"}),
        "anti_mx_quant": (lowbit.dynamic_mx_quant(x), {"src_type": "float4_e2m1"}),
        "dequant_swiglu_quant": ((matmul, scales(width), scales(rows)), {"quant_mode": "dynamic"}),
        "dequant_swiglu_quant, all inputs": (
            (matmul, scales(width), scales(rows), scales(width), *halves, all_rows),
            {},
        ),
        "flat_quant": ((x.reshape(rows, side, side), factor, factor), {}),
        "anti_quantize": (
            (make("int8", rows, width), groups, groups),
            {"policy": "per_group", "group_size": 64},
        ),
        "hans_encode": ((x,), {"statistic": True}),
        "hans_decode": ((*buffers, pdf), {"dtype": "bfloat16"}),
    }


def python_call(op: str, call: Call) -> Callable[[], Any]:
    return functools.partial(getattr(lowbit, op.partition(",")[0]), *call[0], **call[1])


def bare_call(op: str, call: Call) -> Callable[[], Any]:
    """The library's own call: the arguments are converted and the outputs allocated once."""
    binder = binder_of(op.partition(",")[0])
    keywords = dict(call[1])
    operands = binder.operands(
        dict(zip(binder.inputs, call[0], strict=False)), keywords.pop("src_type", None)
    )
    run = functools.partial(binder.operator.run, operands, binder.attributes(keywords))
    outputs = itertools.cycle(run(allocate_torch, 1, False))
    return lambda: run(lambda dtype, shape, memory: next(outputs), 1, False)


def best_seconds(function: Callable[[], Any], number: int) -> float:
    return min(timeit.repeat(function, number=number, repeat=15)) / number


def main() -> None:
    likes = (None, torch.empty(0))
    small = [calls(1, 8, like) for like in likes]
    large = [calls(1024, 64, like) for like in likes]
    print(f"Path: {lowbit.active_isa()}\n")
    print("| Operator | Small, numpy | Small, torch | Large, bare | Large, numpy | Large, torch |")
    print("|---|--:|--:|--:|--:|--:|")
    for op in small[0]:
        cells = [f"{best_seconds(python_call(op, each[op]), 300) * 1e6:.1f} us" for each in small]
        baseline = best_seconds(bare_call(op, large[1][op]), 3)
        cells.append(f"{baseline * 1e6:.0f} us")
        cells += [f"{best_seconds(python_call(op, each[op]), 3) / baseline:.2f}x" for each in large]
        print(f"| {op} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
