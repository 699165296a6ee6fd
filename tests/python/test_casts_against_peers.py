"""Every conversion against ml_dtypes and en_dtypes, with the differences of docs/formats.md."""

import en_dtypes
import ml_dtypes
import numpy as np
import pytest

import lowbit
from support import BITS, codes_of

ML_DTYPES = {
    "float32": np.float32,
    "float16": np.float16,
    "bfloat16": ml_dtypes.bfloat16,
    "int8": np.int8,
    "int4": ml_dtypes.int4,
    "float8_e5m2": ml_dtypes.float8_e5m2,
    "float8_e4m3fn": ml_dtypes.float8_e4m3fn,
    "float8_e8m0": ml_dtypes.float8_e8m0fnu,
    "float6_e3m2": ml_dtypes.float6_e3m2fn,
    "float6_e2m3": ml_dtypes.float6_e2m3fn,
    "float4_e2m1": ml_dtypes.float4_e2m1fn,
}
EN_DTYPES = {
    name: getattr(en_dtypes, name)
    for name in "hifloat8 float8_e8m0 float6_e3m2 float6_e2m3 float4_e2m1 float4_e1m2".split()  # noqa: SIM905
}
TYPES = [
    pytest.param(name, dtype, id=f"{peer}.{name}")
    for peer, types in {"ml": ML_DTYPES, "en": EN_DTYPES}.items()
    for name, dtype in types.items()
]

pytestmark = pytest.mark.filterwarnings("ignore:(invalid value|overflow) encountered in cast")


def every_value(name, dtype):
    """All codes. For float32, every tie of every narrower type with its neighbours."""
    if name != "float32":
        return np.arange(2 ** BITS[name]).astype(f"u{np.dtype(dtype).itemsize}").view(dtype)
    # A float16 has 10 mantissa bits, so the finest ties are at bit 12.
    grid = np.arange(2**20, dtype=np.uint32) << 12
    return np.concatenate([grid - 1, grid, grid + 1]).view(np.float32)


def assert_casts_alike(x, name, dtype, compared=slice(None), **attributes):
    """Any NaN equals any other. The peer goes through float32, which is exact."""
    theirs = x.astype(np.float32).astype(dtype)[compared]
    their_codes = theirs.view(f"u{theirs.itemsize}")
    for reference in (False, True):
        y = lowbit.cast(x, dst_type=dtype, reference=reference, **attributes)
        codes = codes_of(y, name)[compared]
        differ = codes != their_codes
        assert np.isnan(codes[differ].view(dtype).astype(np.float32)).all()
        assert np.isnan(theirs[differ].astype(np.float32)).all()


@pytest.mark.parametrize(("name", "dtype"), TYPES)
@pytest.mark.parametrize(("source_name", "source"), TYPES)
def test_conversion(source_name, source, name, dtype):
    x = every_value(source_name, source)
    wide = x.astype(np.float32)
    if name == "int8":  # numpy truncates and wraps; beyond int32 it leaves the result to the CPU
        assert_casts_alike(x, name, dtype, abs(wide) < 2**31, round_mode="trunc", saturate=False)
    elif name == "int4":
        assert_casts_alike(x, name, dtype, (wide > -9) & (wide < 8), round_mode="trunc")
    elif dtype is en_dtypes.float8_e8m0:
        assert_casts_alike(x, name, dtype, ~(wide < 2.0**-127))
    elif name == "float8_e8m0":
        # ml_dtypes goes to the nearest among float32's subnormals too, where `rint` follows torch.
        assert_casts_alike(x, name, dtype, ~(wide <= 0), round_mode="round")
    elif BITS[name] < 8:
        assert_casts_alike(x, name, dtype, ~np.isnan(wide))
    else:
        assert_casts_alike(x, name, dtype)


@pytest.mark.parametrize(("name", "dtype"), [each for each in TYPES if "_e" in each.id])
def test_the_inputs_that_are_left_out_differ_as_documented(name, dtype):
    nans = np.array([0x7FC00000, 0xFFC00000] * 2, np.uint32).view(np.float32)
    if BITS[name] < 8:
        sign = 1 << (BITS[name] - 1)
        expected = [0, sign] if dtype in EN_DTYPES.values() else [sign, 0]
        assert nans.astype(dtype).view(np.uint8).tolist() == expected * 2
        assert not lowbit.cast(nans, dst_type=name).any()
    elif name == "float8_e8m0":
        x = np.array([0.0, -0.0, -1.0, -4.0], np.float32)
        assert x.astype(dtype).view(np.uint8).tolist() == [0xFF] * 4
        assert codes_of(lowbit.cast(x, dst_type=name), name).tolist() == [0, 0, 127, 129]
        tiny = np.float32([2.0**-128])
        assert tiny.astype(dtype).view(np.uint8) == (0xFF if dtype in EN_DTYPES.values() else 0)
        assert codes_of(lowbit.cast(tiny, dst_type=name), name) == 0
    else:
        assert_casts_alike(nans, name, dtype)


def test_int4_rounds_and_clamps_where_ml_dtypes_truncates_and_gives_zero():
    x = np.array([1.75, 9.0], np.float32)
    assert x.astype(ml_dtypes.int4).tolist() == [1, 0]
    assert codes_of(lowbit.cast(x, dst_type="int4"), "int4").tolist() == [2, 7]
