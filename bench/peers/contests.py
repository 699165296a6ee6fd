"""The work that lowbit and its peers are compared on, and the lead that lowbit must have."""

from collections.abc import Callable
from functools import partial
from typing import Any
from unittest import mock

import ml_dtypes
import numpy as np
import torch
from torch import Tensor
from torchao.prototype.mx_formats.mx_tensor import to_mx

import ggml_rows as ggml
import lowbit
from contest import Contest, eager_and_compiled, require_close, require_same_bytes

# ZipNN decorates helpers of its lossy mode, which is not used here, with a function that torch
# no longer has.
with mock.patch.object(torch.jit, "script", lambda function: function, create=True):
    from zipnn import ZipNN

ROWS, COLUMNS = SHAPE = (1024, 4096)
E2M1 = "float4_e2m1"
Pair = tuple[Tensor, Tensor]


def make(
    values: str, dtype: torch.dtype, shape: tuple[int, ...], magnitude: float = 1, seed: int = 0
) -> Tensor:
    return lowbit.generate(dtype, shape, values=values, magnitude=magnitude, seed=seed)


def mx_to_e2m1(dtype: torch.dtype) -> Contest:
    x = make("activations", dtype, SHAPE)
    wide = x.float()  # ggml takes nothing else, and is not charged for the conversion

    def check(ours: Pair, theirs: Tensor) -> None:
        back = lowbit.anti_mx_quant(*ours, src_type=E2M1, dst_type="float32").flatten()
        # ggml breaks ties toward zero, which leaves the size of the error as it is. Its log2f
        # rounds a peak just below a power of two up, which changes a block's scale.
        errors = [(each - wide.flatten()).abs() for each in (back, ggml.dequantize_mxfp4(theirs))]
        require_close(*errors, step=wide.abs().max().item() / 4, unequal_share=1e-4)

    peers = {"ggml": lambda: ggml.quantize_mxfp4(wide)}
    return Contest(x.numel(), lambda: lowbit.dynamic_mx_quant(x, dst_type=E2M1), peers, check)


def to_mx_with_byte_scales(x: Tensor, dtype: torch.dtype, blocksize: int) -> Pair:
    """Inductor cannot compile an e8m0 output for the CPU."""
    scales, y = to_mx(x, dtype, blocksize)
    return y, scales.view(torch.uint8)


def mx_to_e4m3() -> Contest:
    x = make("activations", torch.bfloat16, SHAPE)

    def check(ours: Pair, theirs: Pair) -> None:
        for mine, other in zip(ours, theirs, strict=True):
            require_same_bytes(mine, other)

    peers = eager_and_compiled("torchao", to_mx_with_byte_scales, x, torch.float8_e4m3fn, 32)
    ours = partial(lowbit.dynamic_mx_quant, x, dst_type="float8_e4m3fn")
    return Contest(x.numel(), ours, peers, check)


def anti_mx() -> Contest:
    y, scales = lowbit.dynamic_mx_quant(make("weights", torch.float32, SHAPE, 0.02), dst_type=E2M1)
    blocks = ggml.mxfp4_blocks(lowbit.unpack(y, E2M1), scales)
    return Contest(
        ROWS * COLUMNS,
        lambda: lowbit.anti_mx_quant(y, scales, src_type=E2M1, dst_type="float32"),
        {"ggml": lambda: ggml.dequantize_mxfp4(blocks)},
        partial(require_close, step=0),  # ggml has no -0
    )


def anti_quantize() -> Contest:
    group = 128
    src = make("weights", torch.int8, SHAPE, 40)
    scale = make("scales", torch.bfloat16, (ROWS, COLUMNS // group), 0.01)
    offset = make("weights", torch.bfloat16, (ROWS, COLUMNS // group), 4)

    def formula(src: Tensor, scale: Tensor, offset: Tensor) -> Tensor:
        groups = src.view(ROWS, -1, group).float()
        return ((groups + offset.float()[..., None]) * scale.float()[..., None]).bfloat16()

    return Contest(
        src.numel(),
        lambda: lowbit.anti_quantize(src, scale, offset, policy="per_group", group_size=group),
        eager_and_compiled("PyTorch", formula, src, scale, offset),
        require_same_bytes,
    )


def swiglu_formula(x: Tensor, by_column: Tensor, by_row: Tensor) -> Pair:
    gate, up = (x.float() * by_column * by_row[:, None]).chunk(2, dim=-1)
    activated = torch.nn.functional.silu(gate) * up
    scale = activated.abs().amax(dim=-1) / 127
    return (activated / scale[:, None]).round().clamp(-128, 127).to(torch.int8), scale


def swiglu(peer: str) -> Contest:
    x = make("activations", torch.int32, SHAPE, 1000)
    scales = [make("scales", torch.float32, (length,), 0.03) for length in (COLUMNS, ROWS)]
    ours = partial(
        lowbit.dequant_swiglu_quant, x, *scales, quant_mode="dynamic", activate_left=True
    )

    def check_torch(ours: Pair, theirs: Pair) -> None:
        require_close(ours[0], theirs[0], step=1, unequal_share=1e-3)
        torch.testing.assert_close(ours[1], theirs[1], rtol=1e-5, atol=0)

    def check_ggml(ours: Pair, theirs: Tensor) -> None:
        # Each side is within half of its own step, and ggml's steps are no larger.
        in_steps = ggml.dequantize_q8(theirs).view(ROWS, -1) / ours[1][:, None]
        require_close(ours[0], in_steps, step=1.1)

    if peer == "ggml":
        dequantized = x.float() * scales[0] * scales[1][:, None]  # ggml is spared this
        return Contest(x.numel(), ours, {peer: lambda: ggml.swiglu_to_q8(dequantized)}, check_ggml)
    peers = eager_and_compiled(peer, swiglu_formula, x, *scales)
    return Contest(x.numel(), ours, peers, check_torch)


def flat_quant_formula(x: Tensor, p1: Tensor, p2: Tensor, product_type: torch.dtype) -> Pair:
    right = (x.to(product_type) @ p2.to(product_type)).to(x.dtype)
    y = (p1.to(product_type) @ right.to(product_type)).half().float()
    peak = y.abs().amax(dim=(1, 2), keepdim=True)
    codes = (y * (7 / peak)).half().round().clamp(-8, 7).to(torch.int8)
    return codes, peak.flatten() / 7  # unpacked: packing would slow the compiled code down


def flat_quant(dtype: torch.dtype, shape: tuple[int, int, int]) -> Contest:
    x = make("activations", dtype, shape)
    factors = [make("weights", dtype, (shape[axis], shape[axis]), 0.1, axis) for axis in (1, 2)]

    def check(ours: Pair, theirs: Pair) -> None:
        codes = lowbit.cast(ours[0], src_type="int4", dst_type="int8")
        # A bfloat16 product rounds its result to 8 bits, where the operator keeps 11.
        require_close(codes, theirs[0], step=1, unequal_share=0.01)
        torch.testing.assert_close(ours[1], theirs[1], rtol=2**-7, atol=0)

    # Which type PyTorch multiplies faster depends on the CPU.
    peers = {
        **eager_and_compiled("PyTorch", flat_quant_formula, x, *factors, dtype),
        **eager_and_compiled("PyTorch in float32", flat_quant_formula, x, *factors, torch.float32),
    }
    return Contest(x.numel(), lambda: lowbit.flat_quant(x, *factors), peers, check)


def hans(direction: str) -> Contest:
    x = make("weights", torch.bfloat16, (1 << 24,), 0.02)
    scratch = x.clone()  # ZipNN reorders the bits of its input in place
    zipnn = ZipNN(input_format="torch", threads=1)
    encode = partial(lowbit.hans_encode, x, statistic=True)

    def decode(encoded: Any) -> Tensor:
        pdf, *streams = encoded
        return lowbit.hans_decode(*streams, pdf, dtype="bfloat16")

    def check_decoded(*results: Tensor) -> None:
        for result in results:
            require_same_bytes(result, x)

    if direction == "encode":
        return Contest(
            x.numel(),
            encode,
            {"ZipNN": lambda: zipnn.compress(scratch)},
            lambda ours, theirs: check_decoded(decode(ours), zipnn.decompress(theirs)),
            reset=lambda: scratch.copy_(x),
        )
    peers = {"ZipNN": partial(zipnn.decompress, bytes(zipnn.compress(scratch)))}
    return Contest(x.numel(), partial(decode, encode()), peers, check_decoded)


def cast() -> Contest:
    x = make("activations", torch.float32, SHAPE)
    peers = eager_and_compiled("PyTorch", lambda x: x.to(torch.float8_e4m3fn), x)
    peers["ml_dtypes"] = lambda: torch.from_numpy(
        x.numpy().astype(ml_dtypes.float8_e4m3fn).view(np.uint8)
    )
    ours = partial(lowbit.cast, x, dst_type="float8_e4m3fn")
    return Contest(x.numel(), ours, peers, require_same_bytes)


def _flat_quant_rows(dtype: str, bar: float) -> dict[str, tuple[float, Callable[[], Contest]]]:
    return {
        f"FlatQuant, {dtype} {list(shape)}": (
            bar,
            partial(flat_quant, getattr(torch, dtype), shape),
        )
        for shape in [(512, 64, 64), (256, 112, 128)]
    }


CONTESTS: dict[str, tuple[float, Callable[[], Contest]]] = {
    "DynamicMxQuant, bfloat16 to e2m1": (30, partial(mx_to_e2m1, torch.bfloat16)),
    "DynamicMxQuant, float32 to e2m1": (18, partial(mx_to_e2m1, torch.float32)),
    "DynamicMxQuant, bfloat16 to e4m3": (6, mx_to_e4m3),
    "AntiMxQuant, e2m1 to float32": (4, anti_mx),
    "AntiQuantize, int8 to bfloat16": (2, anti_quantize),
    "DequantSwigluQuant, int32 to int8": (3, partial(swiglu, "PyTorch")),
    "DequantSwigluQuant against SwiGLU and Q8_0": (2, partial(swiglu, "ggml")),
    **_flat_quant_rows("float16", 2.5),
    **_flat_quant_rows("bfloat16", 1.7),
    "HansEncode, bfloat16": (7, partial(hans, "encode")),
    "HansDecode, bfloat16": (7, partial(hans, "decode")),
    "Cast, float32 to e4m3": (5, cast),
}
