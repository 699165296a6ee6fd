"""Each way to install works in a clean environment outside the checkout. Each builds it anew."""

import subprocess
import venv

import pytest

from support import ROOT

pytestmark = pytest.mark.packaging

SMOKE_TEST = """
import importlib.metadata, importlib.resources, sys, lowbit
assert lowbit.__file__.startswith(sys.prefix)
assert lowbit.__version__ == importlib.metadata.version("lowbit")
assert (importlib.resources.files(lowbit) / "py.typed").is_file()
x = lowbit.generate("bfloat16", (4, 64))
lowbit.testing.assert_matches("dynamic_mx_quant", x, lowbit.dynamic_mx_quant(x))
"""


@pytest.mark.parametrize("source", ["folder", "wheel", "git"])
def test_install(source, tmp_path):
    def python(*arguments):
        subprocess.run([tmp_path / "venv/bin/python", "-I", *arguments], cwd=tmp_path, check=True)

    venv.create(tmp_path / "venv", with_pip=True)
    requirement = f"git+{ROOT.as_uri()}" if source == "git" else ROOT
    if source == "wheel":
        python("-m", "pip", "wheel", "--no-deps", ROOT)
        (requirement,) = tmp_path.glob("lowbit-*.whl")
    python("-m", "pip", "install", requirement)
    python("-c", SMOKE_TEST)
