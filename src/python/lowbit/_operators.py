"""The eight operators. _operators.pyi has their signatures for type checkers."""

from ._define import define, outputs_type

DynamicMxQuantOutputs = outputs_type("dynamic_mx_quant")
DequantSwigluQuantOutputs = outputs_type("dequant_swiglu_quant")
FlatQuantOutputs = outputs_type("flat_quant")
HansEncodeOutputs = outputs_type("hans_encode")

cast = define(
    "cast",
    """Converts `x` to `dst_type`, with one rounding. See docs/formats.md.

    The defaults of `round_mode` and `saturate` depend on `dst_type`.
    """,
)

dynamic_mx_quant = define(
    "dynamic_mx_quant",
    """Quantizes blocks along `axis`, each with a power-of-two scale. See docs/dynamic_mx_quant.md.

    `x` is float32, float16 or bfloat16. Returns `y`, of `dst_type`, and the e8m0 `mxscale`, which
    has pairs of blocks along `axis` and then a last dimension of 2.
    """,
    DynamicMxQuantOutputs,
)

anti_mx_quant = define(
    "anti_mx_quant",
    """Multiplies each block of `x` by its scale. See docs/anti_mx_quant.md.

    `x` and `mxscale` are the results of dynamic_mx_quant. A uint8 `mxscale` is read as e8m0.
    """,
)

dequant_swiglu_quant = define(
    "dequant_swiglu_quant",
    """Dequantizes `x`, applies a gated activation and quantizes. See docs/dequant_swiglu_quant.md.

    `x` is int32, which needs `weight_scale`, or float16 or bfloat16. `group_index` holds row
    counts, not running totals. Returns `y`, with `activate_dim` halved, and a `scale` for each row.
    """,
    DequantSwigluQuantOutputs,
)

flat_quant = define(
    "flat_quant",
    """Quantizes P1 @ (X @ P2) to 4 bits for each slice X of `x`. See docs/flat_quant.md.

    `x` is float16 or bfloat16 [K, M, N], and the factors are [M, M] and [N, N] of that type.
    Returns `out` and `quant_scale`: float32 for each slice, or e8m0 for each block of float4.
    """,
    FlatQuantOutputs,
)

anti_quantize = define(
    "anti_quantize",
    """Computes (src + offset) * scale in float32. See docs/anti_quantize.md.

    `policy` says which elements share a scale and an offset. A uint8 `scale` is read as e8m0.
    """,
)

hans_encode = define(
    "hans_encode",
    """Compresses a float tensor without loss, into the device's buffers. See docs/hans.md.

    `pdf` may be left out with `statistic`, and is never written to. Returns the `pdf` that was
    used and the uint8 buffers `mantissa`, `fixed` and `var`. hans_compress is the simpler call.
    """,
    HansEncodeOutputs,
)

hans_decode = define(
    "hans_decode",
    """Restores what hans_encode compressed, with rank 1. See docs/hans.md.

    The buffers may have any type, and `var` may be None if none of it is needed. `dtype` and
    `reshuff` must be those of the encoding, which does not record them.
    """,
)
