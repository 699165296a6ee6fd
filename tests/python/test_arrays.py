"""Arrays as callers really hold them give the result of a clean copy, or say what is wrong."""

import pickle
import tracemalloc

import en_dtypes
import ml_dtypes
import numpy as np
import pytest
import torch
from torch._subclasses.fake_tensor import FakeTensorMode

import lowbit
from support import CALLS, as_tuple, assert_same, scales, to_numpy, to_torch, weights


class Subclass(np.ndarray):
    pass


def big_endian(array):
    swapped = array.view(f"u{array.itemsize}").byteswap()
    return swapped.view(array.dtype.newbyteorder(">")) if array.itemsize > 1 else array


def unaligned_and_read_only(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


def tracking_gradients(array):
    tensor = to_torch(array)
    return torch.nn.Parameter(tensor) if tensor.is_floating_point() else tensor


def lazily_negated(array):
    tensor = to_torch(array)
    return torch._neg_view(-tensor) if tensor.dtype == torch.float32 else tensor


DISGUISES = {
    "transposed": np.asfortranarray,
    "sliced": lambda array: np.repeat(array, 2, -1)[..., ::2],
    "reversed": lambda array: array[::-1].copy()[::-1],
    "big_endian": big_endian,
    "big_endian_transposed": lambda array: big_endian(np.asfortranarray(array)),
    "unaligned_and_read_only": unaligned_and_read_only,
    "subclass": lambda array: array.view(Subclass),
    "masked_nowhere": lambda array: np.ma.array(array, mask=False),
    "torch": to_torch,
    "torch_transposed": lambda array: to_torch(array.T.copy()).permute(*range(array.ndim)[::-1]),
    "torch_sliced": lambda array: to_torch(np.repeat(array, 2, -1))[..., 1::2],
    "torch_offset": lambda array: to_torch(np.stack([np.zeros_like(array), array]))[1],
    "torch_tracking_gradients": tracking_gradients,
    "torch_lazily_negated": lazily_negated,
}


@pytest.mark.parametrize("disguise", DISGUISES)
@pytest.mark.parametrize("op", CALLS)
def test_layout_does_not_matter(op, disguise):
    inputs, keywords = CALLS[op]
    function = getattr(lowbit, op)
    assert_same(
        function(*map(DISGUISES[disguise], inputs), **keywords), function(*inputs, **keywords)
    )


@pytest.mark.parametrize("op", CALLS)
def test_results_are_of_the_first_input_s_kind_and_are_the_caller_s_own(op):
    (first, *rest), keywords = CALLS[op]
    function = getattr(lowbit, op)
    arrays = function(first, *map(to_torch, rest), **keywords)
    for array in as_tuple(arrays):
        assert type(array) is np.ndarray
        assert array.flags.owndata
        assert array.flags.writeable
    tensors = function(tracking_gradients(first), *rest, **keywords)
    for tensor in as_tuple(tensors):
        assert type(tensor) is torch.Tensor
        assert not tensor.requires_grad
        assert tensor.untyped_storage().resizable()
    restored = pickle.loads(pickle.dumps(arrays))
    assert type(restored) is type(arrays)
    assert_same(restored, tensors)


def test_broadcast_views():
    row = weights("float16", 64)
    expected = lowbit.dynamic_mx_quant(np.tile(row, (3, 1)))
    assert_same(lowbit.dynamic_mx_quant(np.broadcast_to(row, (3, 64))), expected)
    assert_same(lowbit.dynamic_mx_quant(to_torch(row).expand(3, 64)), expected)


@pytest.mark.parametrize("convert", [np.asarray, to_torch])
@pytest.mark.parametrize("shape", [(), (0,), (3, 0, 2), (1,) * 8])
def test_ranks_and_empty_arrays(convert, shape):
    y = lowbit.cast(convert(np.full(shape, 1.5, np.float32)), dst_type="float16")
    assert_same(y, np.full(shape, 1.5, np.float16))


def test_dense_data_is_not_copied():
    x = weights("float32", 512, 1024)
    x.flags.writeable = False
    tracemalloc.start()
    lowbit.cast(x, dst_type="int8")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert x.size <= peak < 1.1 * x.size
    tensor = torch.nn.Parameter(to_torch(x))
    assert lowbit._arrays.to_operand("x", tensor)[0].data_ptr() == tensor.data_ptr()


def test_every_spelling_of_packed_elements():
    values = np.array([[0.5, -6, 3, 1], [0, 2, -1.5, 4]], np.float32)
    packed = np.array([[0xF1, 0x25], [0x40, 0x6B]], np.uint8)
    assert_same(lowbit.cast(values, dst_type="float4_e2m1"), packed)
    assert_same(lowbit.cast(packed, src_type="float4_e2m1", dst_type="float32"), values)
    for x in (
        values.astype(ml_dtypes.float4_e2m1fn),
        np.asfortranarray(values.astype(en_dtypes.float4_e2m1)),
        torch.from_numpy(packed).view(torch.float4_e2m1fn_x2),
        torch.from_numpy(packed.T.copy()).view(torch.float4_e2m1fn_x2).T,
    ):
        assert_same(lowbit.cast(x, dst_type="float32"), values)
        assert_same(lowbit.cast(x, src_type=296, dst_type="float32"), values)


def test_int32_words_hold_int4():
    inputs, _ = CALLS["flat_quant"]
    words, nibbles = (lowbit.flat_quant(*inputs, dst_dtype=each).out for each in ("int32", "int4"))
    assert_same(
        lowbit.cast(words, src_type="int4", dst_type="int8"),
        lowbit.cast(nibbles, src_type="int4", dst_type="int8"),
    )


def test_a_uint8_scale_is_e8m0():
    (y, mxscale), keywords = CALLS["anti_mx_quant"]
    assert mxscale.dtype == ml_dtypes.float8_e8m0fnu
    expected = lowbit.anti_mx_quant(y, mxscale, **keywords)
    assert_same(lowbit.anti_mx_quant(y, mxscale.view(np.uint8), **keywords), expected)
    dst = lowbit.anti_quantize(np.int8([3]), np.uint8([128]), policy="per_tensor")
    assert_same(dst, np.array([6], ml_dtypes.bfloat16))


@pytest.mark.parametrize("two", [2, 2.0, np.float64(2), np.float32(2), [2], torch.tensor(2.0)])
def test_numbers_as_inputs(two):
    dst = lowbit.anti_quantize(np.int8([1, 3]), two, -1, policy="per_tensor")
    assert_same(dst, np.float32([0, 4]))


def test_lists_as_counts_and_bytes_as_buffers():
    x = weights("float16", 4, 64)
    expected = lowbit.dequant_swiglu_quant(x, quant_scale=scales(2), group_index=np.int64([1, 2]))
    got = lowbit.dequant_swiglu_quant(x, quant_scale=scales(2).tolist(), group_index=[1, 2])
    assert_same(got, expected)
    (*buffers, pdf), keywords = CALLS["hans_decode"]
    output = lowbit.hans_decode(*(each.tobytes() for each in buffers), pdf.tolist(), **keywords)
    assert_same(output, CALLS["hans_encode"][0][0].ravel())
    with pytest.raises(ValueError, match="pdf holds a number that does not fit in int32"):
        lowbit.hans_decode(*buffers, [2**31] * 256, **keywords)


def test_results_stay_on_the_cpu_whatever_the_default_device():
    x = torch.ones(4)
    with torch.device("meta"):
        y = lowbit.cast(x, dst_type="int8")
    assert to_numpy(y).tolist() == [1] * 4


def freed():
    tensor = torch.ones(8)[4:]
    tensor.untyped_storage().resize_(16)
    return tensor


def fake():
    with FakeTensorMode():
        return torch.ones(4)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: np.ones(4), "x has the type float64"),
        (lambda: np.ones(4, bool), "x has the type bool"),
        (lambda: np.ones(4, np.uint16), "x has the type uint16"),
        (lambda: np.ones(4, ml_dtypes.float8_e4m3fnuz), "x has the type float8_e4m3fnuz"),
        (lambda: np.ones(4, np.uint8), "name their type with src_type="),
        (lambda: np.ones(3, ml_dtypes.int4), "x cannot be packed"),
        (lambda: np.ones((1,) * 9, np.float32), "rank"),
        (lambda: np.ma.array(np.ones(2, np.float32), mask=[0, 1]), "x has masked elements"),
        (lambda: [[1.0], [1.0, 2.0]], "x cannot be read as an array"),
        (lambda: "1.5", "x, of type str, cannot be read as numbers"),
        (lambda: None, "x is missing"),
        (lambda: torch.ones(4, dtype=torch.float64), "x has the type float64"),
        (lambda: torch.ones(4, dtype=torch.complex64).conj(), "x has the type complex64"),
        (lambda: torch.empty(4, dtype=torch.int4), "x has the type torch.int4"),
        (lambda: torch.ones(4, device="meta"), r"device meta; move it to the CPU with \.cpu\(\)"),
        (lambda: torch.ones(4).to_sparse(), "sparse_coo"),
        (lambda: torch.ones(2, 2).to_sparse_csr(), "sparse_csr"),
        (lambda: torch.ones(2, 2).to_mkldnn(), "mkldnn"),
        (lambda: torch.nested.nested_tensor([torch.ones(2)]), "nested"),
        (lambda: torch.nested.nested_tensor([torch.ones(2)], layout=torch.jagged), "nested"),
        (freed, "does not hold its own data"),
        (fake, "does not hold its own data"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*(beta state|prototype stage)")
def test_refusals_name_the_cause(make, cause):
    with pytest.raises(ValueError, match=cause):
        lowbit.cast(make(), dst_type="float16")


@pytest.mark.parametrize(
    ("x", "src_type", "cause"),
    [
        (np.ones(4, np.int8), "int4", "x is int8, but src_type is int4"),
        (np.ones(4, np.uint8), "float6_e2m3", "rows of 4 bytes"),
        (np.uint8(1), "int4", "rank 0"),
    ],
)
def test_src_type_must_fit(x, src_type, cause):
    with pytest.raises(ValueError, match=cause):
        lowbit.cast(x, src_type=src_type, dst_type="float16")


@pytest.mark.parametrize("like", [None, torch.empty(0)], ids=["numpy", "torch"])
@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "float8_e4m3fn", "float4_e2m1"])
def test_large_results_are_aligned_and_otherwise_like_small_ones(like, dtype):
    x = lowbit.generate("float16", (1024, 2048), like=like)
    large, small = lowbit.cast(x, dst_type=dtype), lowbit.cast(x[-2:], dst_type=dtype)
    assert (type(large), large.dtype) == (type(small), small.dtype)
    assert large.shape == (1024, small.shape[1])
    assert to_numpy(large).ctypes.data % 64 == 0
    large[:2] = large[-2:]
    assert to_numpy(large[:2]).tobytes() == to_numpy(small).tobytes()


def test_large_results_take_part_in_autograd_like_small_ones():
    class RoundThrough(torch.autograd.Function):
        forward = staticmethod(lambda _, x: lowbit.cast(x, dst_type="bfloat16"))
        backward = staticmethod(lambda _, gradient: gradient.float())

    x = torch.ones(1024, 1024, requires_grad=True)
    RoundThrough.apply(x).relu_().sum().backward()
    with torch.no_grad():
        y = lowbit.cast(x, dst_type="float32")
    y += x
    y.sum().backward()
    assert (x.grad == 2).all()
