"""Imports, memory, threads and forks."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import lowbit
from support import assert_same, weights

X = weights("bfloat16", 1024, 1024)


def run_python(code, **environment):
    return subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )


def test_torch_is_not_imported_and_the_exit_is_quiet():
    result = run_python(
        "import sys, lowbit\n"
        "x = lowbit.generate('float16', 64)\n"
        "outputs = lowbit.dynamic_mx_quant(x, threads=2)\n"
        "lowbit.testing.assert_matches('dynamic_mx_quant', x, outputs)\n"
        "print('torch' in sys.modules, lowbit.active_isa())",
        LOWBIT_ISA="reference",
    )
    assert (result.returncode, result.stdout, result.stderr) == (0, "False reference\n", "")


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_a_large_call_takes_no_memory_beyond_its_result(library):
    result = run_python(
        f"""
import re, lowbit, {library} as arrays

def peak():
    return 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])

x = arrays.ones(1 << 26, dtype=arrays.float32)
before = peak()
y = lowbit.cast(x, dst_type="float16")
print((peak() - before) / y.nbytes)
"""
    )
    assert result.returncode == 0, result.stderr
    assert 0.9 < float(result.stdout) < 1.1


def test_concurrent_calls_with_any_number_of_threads_agree():
    expected = lowbit.dynamic_mx_quant(X)
    with ThreadPoolExecutor(4) as callers:
        for got in callers.map(lambda n: lowbit.dynamic_mx_quant(X, threads=n), [*range(1, 9)] * 3):
            assert_same(got, expected)


def test_the_pool_is_kept_and_a_forked_child_starts_its_own():
    result = run_python(
        """
import os, sys, lowbit
x = lowbit.generate("bfloat16", (1024, 1024))

def call(threads):
    before = len(os.listdir("/proc/self/task"))
    y = lowbit.dynamic_mx_quant(x, threads=threads).y
    print(len(os.listdir("/proc/self/task")) - before, end=" ", flush=True)
    return y.tobytes()

expected = call(3)
assert call(2) == call(3) == expected
if os.fork() == 0:
    sys.exit(call(2) != expected)
sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    )
    assert (result.returncode, result.stdout) == (0, "2 0 0 1 "), result.stderr


def test_the_gil_is_released():
    # With switching off, this thread runs again only when the other lets go or ends.
    calls, stop = [], []

    def compute():
        while not stop and len(calls) < 100:
            calls.append(lowbit.cast(X, dst_type="hifloat8", reference=True).size)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread = threading.Thread(target=compute)
        thread.start()
        stop.append(True)
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert 0 < len(calls) < 100
