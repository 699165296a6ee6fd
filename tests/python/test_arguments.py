"""Signatures, and the ways to spell an attribute."""

import ast
import enum
import inspect
import pickle
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
import torch

import lowbit
from support import CALLS, assert_same, weights

X = weights("float16", 64, 64)


class TorchNpu(enum.IntEnum):
    float8_e4m3fn = 292


def test_every_operator_of_the_library_is_exported():
    assert set(lowbit._core.operator_keys()) == set(CALLS) <= set(lowbit.__all__)


@pytest.mark.parametrize(
    "spelling",
    [
        ml_dtypes.float8_e4m3fn,
        np.dtype(ml_dtypes.float8_e4m3fn),
        torch.float8_e4m3fn,
        292,
        np.int64(292),
        TorchNpu.float8_e4m3fn,
    ],
    ids=repr,
)
def test_spellings_of_a_type(spelling):
    assert_same(lowbit.cast(X, dst_type=spelling), lowbit.cast(X, dst_type="float8_e4m3fn"))


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"dst_type": 1}, "dst_type is 1, which is ambiguous"),
        ({"dst_type": 40}, "ambiguous"),
        ({"src_type": 24}, "src_type is 24, which is ambiguous"),
        ({"dst_type": 999}, "dst_type is 999; the types are float32, "),
        ({"dst_type": True}, "dst_type is True; the types are"),
        ({"dst_type": "fp4"}, "dst_type is 'fp4'; the types are"),
        ({"dst_type": torch.float64}, "dst_type is torch.float64; the types are"),
        ({"blocksize": 48}, "DynamicMxQuant: blocksize is 48"),
        ({"blocksize": 32.5}, "blocksize is 32.5; it must be an integer"),
        ({"blocksize": 2**70}, "blocksize does not fit in 64 bits"),
        ({"axis": [0]}, "axis is a list; it must be one number or a name"),
        ({"axis": torch.zeros(2)}, "axis is a Tensor; it must be one number"),
        ({"round_mode": "nearest\n"}, "the known names are rint, "),
        ({"round_mode": "é" * 200}, "the known names are rint, "),
        ({"block_size": 32}, "no attribute 'block_size'.* blocksize"),
        ({"x": X}, "x both by position and by name"),
        ({"threads": 0}, "threads is 0; it must be from 1 to 1024"),
        ({"threads": 2.5}, "threads is 2.5; it must be an integer"),
        ({"reference": "no"}, "it must be true or false"),
    ],
)
def test_refusals_name_the_cause(keywords, cause):
    with pytest.raises(ValueError, match=cause):
        lowbit.dynamic_mx_quant(X, **keywords)


def test_a_wrong_call_is_also_a_type_error():
    with pytest.raises(TypeError, match="attributes go by keyword"):
        lowbit.cast(X, "int8")


def test_scalars_of_the_array_libraries_as_attributes():
    expected = lowbit.dynamic_mx_quant(X, axis=0, round_mode="floor", scale_alg=2, dst_type_max=7.5)
    got = lowbit.dynamic_mx_quant(
        x=X,
        axis=torch.tensor(0),
        round_mode=np.uint8(2),
        scale_alg=np.str_("adjustable"),
        dst_type_max=ml_dtypes.bfloat16(7.5),
        threads=np.array(2),
        reference=np.True_,
    )
    assert_same(got, expected)
    assert got._fields == ("y", "mxscale")


@pytest.mark.parametrize("op", CALLS)
def test_the_signature_tells_the_truth(op):
    inputs, keywords = CALLS[op]
    function = getattr(lowbit, op)
    signature = inspect.signature(function)
    given = signature.bind(*inputs, **keywords).arguments
    expected = function(*inputs, **keywords)
    defaults = {name: each.default for name, each in signature.parameters.items()}
    assert_same(function(**defaults | given), expected)
    assert_same(function(**dict.fromkeys(defaults) | given), expected)
    for parameter in lowbit._core.find_operator(op).parameters:
        if parameter.required:
            with pytest.raises(ValueError, match=f"{parameter.name} is missing"):
                function(**given | {parameter.name: None})
    assert "docs/" in function.__doc__
    assert pickle.loads(pickle.dumps(function)) is function


def test_defaults_are_shown_as_written():
    parameters = inspect.signature(lowbit.dequant_swiglu_quant).parameters
    assert parameters["glu_alpha"].default == 1.702
    assert parameters["quant_mode"].default == "static"


def test_the_installed_stubs_agree_with_the_library():
    package = Path(lowbit.__file__).parent
    assert (package / "py.typed").exists()
    stubs = ast.parse((package / "_operators.pyi").read_text()).body
    functions = {each.name: each.args for each in stubs if isinstance(each, ast.FunctionDef)}
    assert set(functions) == set(CALLS)
    for op, stub in functions.items():
        first, *rest = inspect.signature(getattr(lowbit, op)).parameters.values()
        arguments = [
            (each.arg, ast.unparse(each.annotation)) for each in stub.args + stub.kwonlyargs
        ]
        assert arguments == [(first.name, "_A")] + [(each.name, each.annotation) for each in rest]
        optional = len(stub.defaults) + sum(each is not None for each in stub.kw_defaults)
        assert optional == sum(each.default is not each.empty for each in rest)
    for stub in (each for each in stubs if isinstance(each, ast.ClassDef)):
        assert tuple(field.target.id for field in stub.body) == getattr(lowbit, stub.name)._fields
