"""Times lowbit beside its peers on one thread. `./run peers` installs them and runs this."""

import argparse
import json
import multiprocessing
import os
import re
import timeit
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from tables import peer_table

# ZipNN's rates can differ severalfold between processes, so it gets its best of these many.
ZIPNN_PROCESSES = 3

# Read when a process starts. Page faults of fresh outputs would swamp both sides, so malloc is
# told to keep what is freed.
ENVIRONMENT = {
    "MALLOC_MMAP_THRESHOLD_": str(1 << 30),
    "MALLOC_TRIM_THRESHOLD_": str(1 << 32),
    "MALLOC_ARENA_MAX": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "TORCHINDUCTOR_COMPILE_THREADS": "1",
}


def measure(pattern: str, timed: bool) -> dict[str, Any]:
    # Imported here, so that only the measuring processes load torch.
    import torch

    import ggml_rows as ggml
    import lowbit
    from contests import CONTESTS, make

    rows = {}
    for work, (bar, prepare) in CONTESTS.items():
        if re.search(pattern, work):
            contest = prepare()
            contest.verify()
            rows[work] = {"bar": bar, "per_second": contest.rates() if timed else {}}
    tiny = make("weights", torch.float32, (1, 64))
    call_seconds = {
        kind: min(timeit.repeat(partial(lowbit.cast, x, dst_type="int8"), number=1000)) / 1000
        for kind, x in (("numpy", tiny.numpy()), ("torch", tiny))
    }
    versions = {name: version(name) for name in ("torch", "torchao", "ml_dtypes", "zipnn")}
    return {
        "target": lowbit.active_isa(),
        "versions": {**versions, "ggml": ggml.describe()},
        "call_seconds": call_seconds,
        "rows": rows,
    }


def measure_in_new_process(pattern: str, timed: bool) -> dict[str, Any]:
    os.environ.update(ENVIRONMENT)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, pattern, timed).result()


def repeat_zipnn(rows: dict[str, Any]) -> None:
    pattern = "|".join(re.escape(work) for work in rows if "ZipNN" in rows[work]["per_second"])
    for _ in range(ZIPNN_PROCESSES - 1 if pattern else 0):
        for work, row in measure_in_new_process(pattern, timed=True)["rows"].items():
            best = rows[work]["per_second"]
            best.update({side: max(best[side], rate) for side, rate in row["per_second"].items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("regex", nargs="?", default="", help="only the rows that match")
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    parser.add_argument("--check", action="store_true", help="compile and compare, without timing")
    options = parser.parse_args()

    results = measure_in_new_process(options.regex, timed=not options.check)
    if not results["rows"]:
        parser.error(f"no row matches {options.regex!r}")
    if options.check:
        print(f"lowbit and its peers agree on {len(results['rows'])} rows")
        return
    repeat_zipnn(results["rows"])
    print(peer_table(results))
    if options.json:
        options.json.write_text(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
