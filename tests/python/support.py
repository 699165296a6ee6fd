"""What several test files use."""

import os
from pathlib import Path

import ml_dtypes
import numpy as np
import torch

import lowbit

ROOT = Path(__file__).resolve().parents[2]
COMMAND = Path(os.environ.get("LOWBIT_COMMAND", ROOT / "build/release/lowbit"))
BITS = {name: bits for name, (_, bits) in lowbit._core.TYPES.items()}


def to_torch(array):
    """The same bytes and type. torch cannot read the types of ml_dtypes by itself."""
    raw = torch.from_numpy(np.array(array.view(f"i{array.itemsize}")))
    return raw.view(getattr(torch, array.dtype.name))


def to_numpy(array):
    if not isinstance(array, torch.Tensor):
        return array
    name = str(array.dtype).removeprefix("torch.")
    raw = array.view(getattr(torch, f"int{8 * array.element_size()}")).numpy()
    return raw.view(getattr(ml_dtypes, name, name))


def codes_of(stored, name):
    """A numpy array with the code of each element, from a result of the type `name`."""
    array = to_numpy(lowbit.unpack(stored, name) if BITS[name] < 8 else stored)
    return array.view(f"u{array.itemsize}")


def as_tuple(results):
    return results if isinstance(results, tuple) else (results,)


def assert_same(got, expected):
    """Results of either library agree in type, shape and bytes."""
    for one, other in zip(as_tuple(got), as_tuple(expected), strict=True):
        one, other = to_numpy(one), to_numpy(other)
        assert (one.dtype, one.shape) == (other.dtype, other.shape)
        assert one.tobytes() == other.tobytes()


def weights(dtype, *shape, seed=0):
    return lowbit.generate(dtype, shape, values="weights", seed=seed)


def scales(*shape):
    return lowbit.generate("float32", shape, values="scales", magnitude=0.01)


def _sample_calls():
    x = weights("bfloat16", 8, 128)
    pdf, *buffers = lowbit.hans_encode(x, statistic=True)
    matmul = lowbit.generate("int32", (8, 128), values="weights", magnitude=5000)
    factors = weights("float16", 8, 8, seed=1), weights("float16", 16, 16, seed=2)
    return {
        "cast": ((x,), {"dst_type": "float8_e4m3fn"}),
        "dynamic_mx_quant": ((x,), {}),
        "anti_mx_quant": (tuple(lowbit.dynamic_mx_quant(x)), {"src_type": "float4_e2m1"}),
        "dequant_swiglu_quant": ((matmul, scales(128), scales(8)), {"quant_mode": "dynamic"}),
        "flat_quant": ((weights("float16", 4, 8, 16), *factors), {}),
        "anti_quantize": ((weights("int8", 8, 128), scales(8, 1)), {"policy": "per_token"}),
        "hans_encode": ((x,), {"statistic": True}),
        "hans_decode": ((*buffers, pdf), {"dtype": "bfloat16"}),
    }


#: For each operator, the inputs and keywords of a small valid call.
CALLS = _sample_calls()
