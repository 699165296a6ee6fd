"""Packing, and HANS in one call."""

import pickle

import numpy as np
import pytest

import lowbit
from support import assert_same, to_torch, weights

libraries = pytest.mark.parametrize("convert", [np.asarray, to_torch])


@libraries
def test_packing(convert):
    codes, packed = convert(np.uint8([1, 2, 3, 0x3F])), convert(np.uint8([0x81, 0x30, 0xFC]))
    assert_same(lowbit.pack(codes, "float6_e2m3"), packed)
    assert_same(lowbit.unpack(packed, "float6_e2m3"), codes)
    assert type(lowbit.unpack(packed, "int4")) is type(packed)


@libraries
@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_hans_round_trip(convert, dtype):
    x = convert(weights(dtype, 256, 1024))
    compressed = lowbit.hans_compress(x, threads=2)
    assert compressed.nbytes < x.nbytes or dtype == "float16"  # its top byte varies too much
    assert_same(compressed.pdf, lowbit.hans_histogram(x))
    restored = lowbit.hans_decompress(pickle.loads(pickle.dumps(compressed)))
    assert type(restored) is type(x)
    assert_same(restored, x)


def test_damaged_hans_data_is_refused():
    compressed = lowbit.hans_compress(weights("bfloat16", 256, 1024))
    with pytest.raises(ValueError, match="fixed"):
        lowbit.hans_decompress(compressed._replace(fixed=compressed.fixed[:1000]))
    with pytest.raises(ValueError, match="output"):
        lowbit.hans_decompress(compressed._replace(shape=(64,)))


def test_the_sizes_to_keep_suffice():
    x = weights("bfloat16", 65536)
    pdf, mantissa, fixed, var = lowbit.hans_encode(x, statistic=True, reshuff=True)
    keep = lowbit.hans_sizes_to_keep(fixed, reshuff=True)
    assert keep.fixed_bytes < fixed.size
    kept = fixed[: keep.fixed_bytes], var[: keep.var_bytes]
    assert_same(lowbit.hans_decode(mantissa, *kept, pdf, dtype=x.dtype, reshuff=True), x)
