"""check, assert_matches, saved cases and generated inputs."""

import pickle
import subprocess

import numpy as np
import pytest
import torch

import lowbit
from lowbit.testing import assert_matches
from support import CALLS, COMMAND, as_tuple, assert_same, to_torch, weights

X = weights("bfloat16", 8, 128)


def replay(path):
    return subprocess.run([COMMAND, "check", path], capture_output=True, text=True, check=False)


@pytest.mark.parametrize("op", CALLS)
def test_a_right_result_passes_and_a_wrong_one_is_saved_for_the_command(op, tmp_path):
    inputs, keywords = CALLS[op]
    outputs = getattr(lowbit, op)(*inputs, **keywords)
    case = tmp_path / "a case.safetensors"
    assert_matches(op, inputs, outputs, save_to=case, **keywords)
    assert not case.exists()
    lowbit.save_case(case, op, inputs, outputs, **keywords)
    assert replay(case).returncode == 0

    as_tuple(outputs)[0].view(np.uint8).flat[1] ^= 0x44
    verdict = lowbit.check(op, inputs, outputs, **keywords)
    assert not verdict
    with pytest.raises(AssertionError) as failure:
        assert_matches(op, inputs, outputs, save_to=case, **keywords)
    assert str(failure.value) == f"{verdict}\nTo replay it: lowbit check '{case}'"
    replayed = replay(case)
    assert replayed.returncode == 1
    assert str(verdict).splitlines()[-1].strip() in replayed.stdout


def test_ways_to_pass_inputs_and_outputs():
    y, mxscale = lowbit.dynamic_mx_quant(to_torch(X))
    assert lowbit.check(lowbit.dynamic_mx_quant, X, (y, mxscale.view(torch.uint8))).passed
    assert lowbit.check("dynamic_mx_quant", {"x": X}, {"mxscale": mxscale, "y": y.view(torch.int8)})
    assert lowbit.check("dynamic_mx_quant", [X], [y.view(torch.int32).flatten(), mxscale])
    verdict = lowbit.check("dynamic_mx_quant", X, (y.view(torch.float4_e2m1fn_x2), None))
    assert verdict
    assert [each.left_out for each in verdict.outputs] == [False, True]


def test_inputs_by_keyword_as_in_the_kernel_s_own_call():
    op = "dequant_swiglu_quant"
    (x, weight_scale, activation_scale), attributes = CALLS[op]
    keywords = {"weight_scale": weight_scale, "activation_scale": activation_scale, **attributes}
    outputs = lowbit.dequant_swiglu_quant(x, **keywords)
    inputs = {"x": x}
    assert_matches(op, inputs, outputs, **keywords)
    assert list(inputs) == ["x"]
    with pytest.raises(ValueError, match="weight_scale both by position and by name"):
        lowbit.check(op, (x, weight_scale), outputs, **keywords)


def test_a_call_whose_type_is_the_candidate_s_is_saved_too(tmp_path):
    inputs, keywords = CALLS["hans_decode"]
    wrong = -lowbit.hans_decode(*inputs, **keywords)
    case = tmp_path / "case.safetensors"
    with pytest.raises(AssertionError, match="To replay it"):
        assert_matches("hans_decode", inputs, wrong, save_to=case)
    assert replay(case).returncode == 1
    with pytest.raises(ValueError, match="dtype is missing"):
        lowbit.save_case(case, "hans_decode", inputs)


def test_outputs_as_torch_npu_returns_them():
    inputs, _ = CALLS["flat_quant"]
    assert_matches("flat_quant", inputs, lowbit.flat_quant(*inputs, dst_dtype=torch.int32))
    pdf, *buffers = lowbit.hans_encode(
        to_torch(X), statistic=True, fixed_bytes=16384, var_bytes=1024
    )
    outputs = (pdf, *(each.view(torch.bfloat16) for each in buffers))
    assert_matches("hans_encode", (X, pdf), outputs, statistic=True)


def test_the_verdict_as_data():
    x = np.float32([[1, 2], [3, 4]])
    verdict = lowbit.check("cast", x, np.int8([[1, 2], [-3, 0]]), dst_type="int8", max_mismatches=1)
    assert (verdict.op, verdict.outcome, verdict.passed) == ("Cast", "fail", False)
    (y,) = verdict.outputs
    assert (y.name, y.dtype, y.shape, y.matched, y.mismatched) == ("y", "int8", (2, 2), 2, 2)
    three, source = lowbit.Coded(3, 3), lowbit.InputValue("x", (1, 0), 3, "")
    got = lowbit.Coded(0xFD, -3)
    assert y.first_mismatches == (lowbit.Mismatch((1, 0), got, three, three, (source,)),)
    assert pickle.loads(pickle.dumps(verdict)) == verdict


def test_a_usual_mistake_is_named():
    y, mxscale = lowbit.dynamic_mx_quant(X)
    verdict = lowbit.check("dynamic_mx_quant", X, (y << 4 | y >> 4, mxscale))
    assert [cause.mistake for cause in verdict.causes] == ["nibbles_swapped"]


def test_judging_nothing_is_no_pass():
    with pytest.raises(AssertionError, match="NOT JUDGED"):
        assert_matches("dynamic_mx_quant", X, {})


@pytest.mark.parametrize(
    ("op", "outputs", "cause"),
    [
        ("npu_cast", X, "there is no operator"),
        ("cast", {"out": X}, "cast has no 'out'; its outputs are y"),
        ("cast", (X, X), "2 outputs"),
        ("cast", X[:4], "the output y"),
        ("cast", X.astype(np.float32), "the output y is float32"),
        ("cast", torch.empty(8, 128, device="meta"), "the output y is on the device meta; move"),
    ],
)
def test_refusals(op, outputs, cause):
    with pytest.raises(ValueError, match=cause):
        lowbit.check(op, X, outputs, dst_type="bfloat16")


def test_a_case_that_cannot_be_saved(tmp_path):
    nowhere = tmp_path / "missing" / "case.safetensors"
    with pytest.raises(OSError, match="missing"):
        lowbit.save_case(nowhere, "cast", X, dst_type="int8")
    with pytest.raises(AssertionError, match="The case was not saved"):
        assert_matches("cast", X, -X, dst_type="bfloat16", save_to=nowhere)
    with pytest.raises(ValueError, match="dst_type is missing"):
        lowbit.save_case(tmp_path / "case.safetensors", "cast", X)
    assert not list(tmp_path.iterdir())


def test_generated_inputs():
    x = lowbit.generate("float16", (4, 1024), seed=2**64 - 1)
    assert np.isfinite(x).all()
    assert_same(lowbit.generate(np.float16, np.array([4, 1024]), seed=2**64 - 1), x)
    assert x.tobytes() != lowbit.generate("float16", (4, 1024)).tobytes()
    assert np.isnan(lowbit.generate("float32", 64, non_finite=True)).any()
    assert lowbit.generate("float32", 64, values="scales", magnitude=8).min() >= 4
    assert lowbit.generate(torch.bfloat16, 3).dtype == torch.bfloat16
    packed = lowbit.generate("int4", (2, 8), like=torch.empty(0))
    assert (packed.dtype, packed.shape) == (torch.uint8, (2, 4))


@pytest.mark.parametrize(
    ("shape", "keywords", "cause"),
    [
        (3, {}, "even|multiple"),
        ((2, -2), {}, r"\[2, -2\]"),
        ((2**40, 2), {}, "elements"),
        (2, {"seed": -1}, "seed must be an integer from 0"),
        (2, {"values": "normal"}, "edge_cases"),
    ],
)
def test_refusals_of_the_generator(shape, keywords, cause):
    with pytest.raises(ValueError, match=cause):
        lowbit.generate("int4", shape, **keywords)
