"""One piece of work, done by lowbit and by its peers: checked first, then timed."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch._inductor import config
from torch._inductor.utils import run_and_get_code

Call = Callable[[], Any]

ROUNDS = 5
SECONDS_PER_TURN = 0.03


@dataclass
class Contest:
    elements: int
    ours: Call
    peers: dict[str, Call]
    # Raises unless lowbit's result and a peer's, in this order, stand for the same values.
    check: Callable[[Any, Any], None]
    # Runs before every call, and is not timed.
    reset: Call = lambda: None

    def verify(self) -> None:
        for name, peer in self.peers.items():
            self.reset()
            try:
                self.check(self.ours(), peer())
            except AssertionError as error:
                raise AssertionError(f"{name} computes something else: {error}") from error

    def rates(self) -> dict[str, float]:
        """Elements a second at best. The sides take turns, so that they meet the same noise."""
        calls = {"lowbit": self.ours, **self.peers}
        turns = [{name: self._turn(call) for name, call in calls.items()} for _ in range(ROUNDS)]
        return {name: self.elements / min(turn[name] for turn in turns) for name in calls}

    def _turn(self, call: Call) -> float:
        times: list[float] = []
        while len(times) < 2 or sum(times) < SECONDS_PER_TURN:
            self.reset()
            start = time.perf_counter()
            call()
            times.append(time.perf_counter() - start)
        return min(times)


def eager_and_compiled(name: str, formula: Callable[..., Any], *inputs: Any) -> dict[str, Call]:
    # Inductor's own probe of the CPU can fail silently, and it then emits scalar code.
    config.cpp.vec_isa_ok = True
    compiled = torch.compile(formula, fullgraph=True, dynamic=False)
    _, sources = run_and_get_code(compiled, *inputs)
    if not any("at::vec" in source for source in sources):
        raise AssertionError(f"torch.compile did not vectorize {formula.__name__}")
    return {
        f"{name}, eager": lambda: formula(*inputs),
        f"{name}, compiled": lambda: compiled(*inputs),
    }


def require_same_bytes(ours: torch.Tensor, theirs: torch.Tensor) -> None:
    require_close(ours.view(torch.uint8), theirs.view(torch.uint8), step=0)


def require_close(
    ours: torch.Tensor, theirs: torch.Tensor, step: float, unequal_share: float = 1
) -> None:
    """No two elements are more than `step` apart, and at most `unequal_share` differ at all."""
    distance = (ours.flatten().float() - theirs.flatten().float()).abs()
    largest, share = distance.max().item(), (distance != 0).float().mean().item()
    if not (largest <= step and share <= unequal_share):
        raise AssertionError(f"{share:.2%} of the elements differ, by up to {largest}")
