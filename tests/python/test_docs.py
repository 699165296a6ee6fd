"""The examples in docs/python.md run as they are printed."""

import re

from support import ROOT

PYTEST_EXAMPLE, OPERATOR_EXAMPLE = re.findall(
    r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL
)


def test_the_pytest_example(tmp_path):
    names = {}
    exec(PYTEST_EXAMPLE, names)
    test = names["test_mx_quant"]
    for shape in test.pytestmark[0].args[1]:
        test(shape, tmp_path)


def test_the_operator_example():
    exec(OPERATOR_EXAMPLE, {})
