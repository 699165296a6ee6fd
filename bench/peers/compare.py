"""Times lowbit beside its peers on one thread. `./run peers` installs them and runs this."""

import argparse
import json
import multiprocessing
import os
import re
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Any

from tables import peer_table

# ZipNN's rates can differ severalfold between processes, so it gets its best of these many.
ZIPNN_PROCESSES = 3
GGML_BUILDS = sorted((Path(__file__).resolve().parents[2] / "build/ggml").glob("*.so"))

# Read when a process starts. Page faults of fresh outputs would swamp both sides, so malloc is
# told to keep what is freed. Without its caches of small blocks, it also gives torch the same warm
# block for each call.
ENVIRONMENT = {
    "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0",
    "MALLOC_MMAP_THRESHOLD_": str(1 << 30),
    "MALLOC_TRIM_THRESHOLD_": str(1 << 32),
    "MALLOC_ARENA_MAX": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "TORCHINDUCTOR_COMPILE_THREADS": "1",
}


def measure(pattern: str, timed: bool) -> dict[str, Any]:
    # Imported here, so that only the measuring processes load torch.
    import ggml_rows as ggml
    import lowbit
    from contests import CONTESTS

    rows = {}
    for work, (bar, prepare) in CONTESTS.items():
        if re.search(pattern, work):
            contest = prepare()
            contest.verify()
            if "ggml" in contest.peers:
                contest.peers = {f"ggml {ggml.describe()}": contest.peers["ggml"]}
            rates = contest.rates() if timed else dict.fromkeys(contest.peers, 0.0)
            rows[work] = {"bar": bar, "per_second": rates}
    versions = {name: version(name) for name in ("torch", "torchao", "ml_dtypes", "zipnn")}
    return {"target": lowbit.active_isa(), "versions": versions, "rows": rows}


def measure_in_new_process(pattern: str, timed: bool, ggml_build: Path) -> dict[str, Any]:
    os.environ.update(ENVIRONMENT, GGML_ROWS_LIBRARY=str(ggml_build))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, pattern, timed).result()


def fastest_peer(row: dict[str, Any]) -> float:
    return float(max(rate for side, rate in row["per_second"].items() if side != "lowbit"))


def repeat(rows: dict[str, Any], peer: str, timed: bool, ggml_build: Path) -> None:
    """Runs the rows of `peer` again. Each keeps the whole run in which the peer did better."""
    works = [work for work, row in rows.items() if any(peer in side for side in row["per_second"])]
    if works:
        again = measure_in_new_process("|".join(map(re.escape, works)), timed, ggml_build)["rows"]
        rows.update({work: max(rows[work], again[work], key=fastest_peer) for work in works})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("regex", nargs="?", default="", help="only the rows that match")
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    parser.add_argument("--check", action="store_true", help="compile and compare, without timing")
    options = parser.parse_args()

    results = measure_in_new_process(options.regex, not options.check, GGML_BUILDS[0])
    if not results["rows"]:
        parser.error(f"no row matches {options.regex!r}")
    for build in GGML_BUILDS[1:]:
        repeat(results["rows"], "ggml", not options.check, build)
    if options.check:
        print(f"lowbit and its peers agree on {len(results['rows'])} rows")
        return
    for _ in range(ZIPNN_PROCESSES - 1):
        repeat(results["rows"], "ZipNN", True, GGML_BUILDS[0])
    print(peer_table(results))
    if options.json:
        options.json.write_text(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
