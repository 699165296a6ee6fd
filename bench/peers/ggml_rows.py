"""ggml's row functions, through the small library that `./run peers` links against it."""

import ctypes
import os

import torch

BLOCK = 32

_library = ctypes.CDLL(os.environ["GGML_ROWS_LIBRARY"])
_library.ggml_version.restype = ctypes.c_char_p
_library.ggml_cpu_init()


def _call(name: str, x: torch.Tensor, y: torch.Tensor, *sizes: int) -> torch.Tensor:
    pointers = [ctypes.c_void_p(tensor.data_ptr()) for tensor in (x, y)]
    getattr(_library, name)(*pointers, *map(ctypes.c_int64, sizes))
    return y


def describe() -> str:
    """The version, and the widest instructions that it was built for."""
    built_for = (isa for isa in ("avx512", "avx2", "neon", "sse3") if _has(isa))
    return f"{_library.ggml_version().decode()} ({next(built_for, 'baseline')})"


def _has(isa: str) -> bool:
    return bool(getattr(_library, f"ggml_cpu_has_{isa}")())


def quantize_mxfp4(x: torch.Tensor) -> torch.Tensor:
    blocks = torch.empty(x.numel() // BLOCK, 1 + BLOCK // 2, dtype=torch.uint8)
    return _call("quantize_row_mxfp4", x, blocks, x.numel())


def dequantize_mxfp4(blocks: torch.Tensor) -> torch.Tensor:
    count = len(blocks) * BLOCK
    return _call("dequantize_row_mxfp4", blocks, torch.empty(count), count)


def mxfp4_blocks(codes: torch.Tensor, scales: torch.Tensor) -> torch.Tensor:
    """From a byte per code. A block is its scale, then codes i and i + 16 in each byte."""
    low, high = codes.reshape(-1, 2, BLOCK // 2).unbind(1)
    return torch.cat([scales.view(torch.uint8).reshape(-1, 1), low | high << 4], dim=1)


def swiglu_to_q8(x: torch.Tensor) -> torch.Tensor:
    rows, columns = x.shape[0], x.shape[1] // 2
    blocks = torch.empty(rows * columns // BLOCK, 2 + BLOCK, dtype=torch.uint8)
    return _call("SwigluToQ8", x, blocks, rows, columns)


def dequantize_q8(blocks: torch.Tensor) -> torch.Tensor:
    count = len(blocks) * BLOCK
    return _call("dequantize_row_q8_0", blocks, torch.empty(count), count)
