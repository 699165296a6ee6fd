"""DynamicMxQuant against torchao's to_mx, with the differences of docs/dynamic_mx_quant.md."""

import numpy as np
import pytest
import torch
from torchao.prototype.mx_formats.config import ScaleCalculationMode
from torchao.prototype.mx_formats.constants import DTYPE_FP6_E2M3, DTYPE_FP6_E3M2
from torchao.prototype.mx_formats.mx_tensor import to_dtype, to_mx

import lowbit
from support import BITS, codes_of, to_numpy

TORCHAO_TYPES = {
    "float8_e5m2": torch.float8_e5m2,
    "float8_e4m3fn": torch.float8_e4m3fn,
    "float6_e3m2": DTYPE_FP6_E3M2,
    "float6_e2m3": DTYPE_FP6_E2M3,
    "float4_e2m1": torch.float4_e2m1fn_x2,
}
LARGEST = {"float8_e5m2": 57344, "float8_e4m3fn": 448, "float4_e2m1": 6}

sources = pytest.mark.parametrize("source", [torch.bfloat16, torch.float32], ids=str)


class Blocks:
    """Both libraries' results for the same hard inputs, with a row for each block."""

    def __init__(self, source, name, mode, **attributes):
        hard = lowbit.generate(source, (512, 1024), non_finite=True)
        tiny = lowbit.generate(source, (16, 1024), values="weights", magnitude=2.0**-126)
        x = torch.cat([hard, tiny, lowbit.generate(source, (64, 1024), values="activations")])
        y, mxscale = lowbit.dynamic_mx_quant(x, dst_type=name, **attributes)
        their_scale, their_y = to_mx(x, TORCHAO_TYPES[name], 32, mode)
        # torchao packs 4-bit elements as the device does, and spends a byte on a 6-bit one.
        their_codes = their_y.view(torch.uint8) if BITS[name] == 6 else codes_of(their_y, name)

        self.peak = x.float().abs().reshape(-1, 32).amax(1).numpy()
        self.finite = np.isfinite(self.peak)
        self.scale = codes_of(mxscale, "float8_e8m0").ravel().astype(int)
        self.their_scale = codes_of(their_scale, "float8_e8m0").ravel().astype(int)
        self.codes = codes_of(y, name).reshape(-1, 32)
        self.same_codes = (self.codes == to_numpy(their_codes).reshape(-1, 32)).all(1)
        self.zeroed = (self.codes & (2 ** (BITS[name] - 1) - 1) == 0).all(1)

    def assert_non_finite_blocks_as_documented(self):
        nan, inf = np.isnan(self.peak), np.isinf(self.peak)
        assert nan.any()
        assert inf.any()
        assert (self.scale[~self.finite] == 0xFF).all()
        assert not self.codes[~self.finite].any()
        assert (self.their_scale[nan] == 0xFF).all()
        assert (self.their_scale[inf] < 0xFF).all()


@sources
@pytest.mark.parametrize("name", TORCHAO_TYPES)
def test_exponent_rule_is_floor(source, name):
    blocks = Blocks(source, name, ScaleCalculationMode.FLOOR)
    blocks.assert_non_finite_blocks_as_documented()
    assert (blocks.scale == blocks.their_scale)[blocks.finite].all()
    lowest = (blocks.scale == 0) & (blocks.peak > 0)
    assert blocks.same_codes[blocks.finite & ~lowest].all()
    assert blocks.zeroed[lowest].all()
    assert not blocks.same_codes[lowest].all()


@sources
@pytest.mark.parametrize(
    ("name", "scale_alg"), [("float8_e5m2", 1), ("float8_e4m3fn", 1), ("float4_e2m1", 2)]
)
def test_rounded_up_rules_are_rceil(source, name, scale_alg):
    blocks = Blocks(source, name, ScaleCalculationMode.RCEIL, scale_alg=scale_alg)
    blocks.assert_non_finite_blocks_as_documented()
    same_scale = blocks.scale == blocks.their_scale
    # How far the peak is above the largest value that the lower of the two scales can hold.
    lower = np.minimum(blocks.scale, blocks.their_scale)
    with np.errstate(invalid="ignore"):
        excess = blocks.peak / (LARGEST[name] * 2.0 ** (lower - 127)) - 1
    # torchao takes a float32 logarithm, which loses the last bits of a peak.
    lost_by_torchao = (blocks.their_scale == blocks.scale - 1) & (excess >= 0) & (excess < 2**-16)
    # The adjustable rule looks at the peak as a bfloat16.
    lost_by_device = (blocks.their_scale == blocks.scale + 1) & (excess > 0) & (excess < 2**-7)
    excused = lost_by_torchao | (lost_by_device & (scale_alg == 2))
    assert (same_scale | (excused & (source == torch.float32)))[blocks.finite].all()
    assert blocks.same_codes[blocks.finite & same_scale & (blocks.scale > 0)].all()
    assert same_scale.mean() > 0.9


@pytest.mark.parametrize("name", TORCHAO_TYPES)
def test_the_inverse_reads_torchao_s_results(name):
    x = lowbit.generate(torch.bfloat16, (64, 256), values="activations")
    scale, y = to_mx(x, TORCHAO_TYPES[name], 32)
    theirs = to_dtype(y, scale, TORCHAO_TYPES[name], 32, torch.float32)
    packed = lowbit.pack(y, name) if BITS[name] == 6 else y
    ours = lowbit.anti_mx_quant(packed, scale.view(64, 4, 2), src_type=name, dst_type="float32")
    assert torch.equal(ours, theirs)
