"""Assertions for pytest and unittest."""

import os
import shlex
from typing import Any

from ._oracle import Arrays, Operator, check, save_case

__all__ = ["assert_matches"]


def assert_matches(
    op: Operator,
    inputs: Arrays,
    outputs: Arrays,
    *,
    save_to: str | os.PathLike[str] | None = None,
    max_mismatches: int | None = None,
    **attributes: Any,
) -> None:
    """Raises AssertionError, with the verdict's text, unless `lowbit.check` passes `outputs`.

    save_to: where a failing call is saved, as a case file that `lowbit check` replays.
    """
    __tracebackhide__ = True  # pytest then points at the caller's line
    verdict = check(op, inputs, outputs, max_mismatches=max_mismatches, **attributes)
    if verdict:
        return
    message = str(verdict)
    if save_to is not None:
        try:
            save_case(save_to, op, inputs, outputs, **attributes)
            message += f"\nTo replay it: lowbit check {shlex.quote(os.fspath(save_to))}"
        except OSError as error:  # the mismatch is still the news
            message += f"\nThe case was not saved: {error}"
    raise AssertionError(message)
