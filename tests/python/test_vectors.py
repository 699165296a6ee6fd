"""The conformance vectors, read by the safetensors library and run through the package."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors import safe_open

import lowbit
from support import CALLS, ROOT, as_tuple, to_numpy

FOLDER = Path(os.environ.get("LOWBIT_VECTORS", ROOT / "tests/vectors"))
VECTORS = sorted(FOLDER.glob("*/*.safetensors"))
NATIVE = {
    "float8_e5m2": torch.float8_e5m2,
    "float8_e4m3fn": torch.float8_e4m3fn,
    "float8_e8m0": torch.float8_e8m0fnu,
}


class Vector:
    def __init__(self, path):
        with safe_open(path, "pt") as file:
            self.metadata = file.metadata()
            self.tensors = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
        self.op = self.metadata["op"]
        self.dtypes = json.loads(self.metadata.get("dtypes", "{}"))
        self.rules = json.loads(self.metadata.get("compare", "{}"))
        self.keywords = {
            name: float(value) if value in ("inf", "-inf", "nan") else value
            for name, value in json.loads(self.metadata.get("attrs", "{}")).items()
        }
        for key, dtype in self.dtypes.items():
            if dtype in NATIVE:
                self.tensors[key] = self.tensors[key].view(NATIVE[dtype])
            elif key.startswith("in."):
                self.keywords["src_type"] = dtype

    def group(self, prefix, convert=lambda tensor: tensor):
        return {
            key.removeprefix(prefix): convert(tensor)
            for key, tensor in self.tensors.items()
            if key.startswith(prefix)
        }

    def values(self, key, array):
        dtype = "int4" if to_numpy(array).dtype == np.int32 else self.dtypes.get(key)
        wide = lowbit.cast(to_numpy(array), src_type=dtype, dst_type="float32", reference=True)
        return wide.astype(np.float64)

    def assert_admits(self, name, got):
        key = f"out.{name}"
        expected = to_numpy(self.tensors[key])
        assert (to_numpy(got).dtype, tuple(got.shape)) == (expected.dtype, expected.shape)
        rule = self.rules.get(key, {"rule": "exact"})
        if rule["rule"] == "exact":
            assert to_numpy(got).tobytes() == expected.tobytes()
            return
        mine, theirs = self.values(key, got), self.values(key, expected)
        if rule["rule"] == "between":
            low, high = (self.values(key, self.tensors[f"{end}.{name}"]) for end in ("lo", "hi"))
            admitted = np.where(np.isnan(low), np.isnan(mine), (low <= mine) & (mine <= high))
        elif rule["rule"] == "rel":
            admitted = np.isclose(mine, theirs, rtol=rule["tol"], atol=0, equal_nan=True)
        else:
            assert rule["rule"] == "nan_equal"
            admitted = mine.view(np.uint64) == theirs.view(np.uint64)
            admitted |= np.isnan(mine) & np.isnan(theirs)
        assert admitted.all()


def test_every_operator_has_vectors():
    assert {path.parent.name for path in VECTORS} == set(CALLS)


@pytest.mark.parametrize("path", VECTORS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_vector(path):
    vector = Vector(path)
    function = getattr(lowbit, vector.op)
    names = lowbit._core.find_operator(vector.op).outputs
    for inputs in (vector.group("in."), vector.group("in.", to_numpy)):
        for options in ({}, {"reference": True}):
            if "error" in vector.metadata:
                with pytest.raises(ValueError, match=r"\w"):
                    function(**inputs, **vector.keywords, **options)
                continue
            results = as_tuple(function(**inputs, **vector.keywords, **options))
            for name, got in zip(names, results, strict=True):
                assert type(got) is type(next(iter(inputs.values())))
                vector.assert_admits(name, got)
    if "error" not in vector.metadata:
        verdict = lowbit.check(
            vector.op, vector.group("in."), vector.group("out."), **vector.keywords
        )
        # An empty result leaves nothing to judge, and FlatQuant's page excuses some slices.
        excused = vector.op == "flat_quant" or not any(any(each.tobytes()) for each in results)
        assert verdict or (excused and verdict.outcome == "not_judged"), verdict
