# The defaults are the library's; help() and inspect.signature() show them.
from typing import Any, Generic, TypeVar

import numpy as np
import torch
from typing_extensions import NamedTuple

from ._arrays import Array
from ._types import TypeLike

# Results are of the kind of the first input.
_A = TypeVar("_A", np.ndarray[Any, Any], torch.Tensor)

class DynamicMxQuantOutputs(NamedTuple, Generic[_A]):
    y: _A
    mxscale: _A

class DequantSwigluQuantOutputs(NamedTuple, Generic[_A]):
    y: _A
    scale: _A

class FlatQuantOutputs(NamedTuple, Generic[_A]):
    out: _A
    quant_scale: _A

class HansEncodeOutputs(NamedTuple, Generic[_A]):
    pdf: _A
    mantissa: _A
    fixed: _A
    var: _A

def cast(
    x: _A,
    *,
    dst_type: TypeLike,
    round_mode: str | int | None = None,
    saturate: bool | None = None,
    src_type: TypeLike | None = None,
    threads: int = ...,
    reference: bool = ...,
) -> _A: ...
def dynamic_mx_quant(
    x: _A,
    *,
    axis: int = ...,
    round_mode: str | int = ...,
    dst_type: TypeLike = ...,
    blocksize: int = ...,
    scale_alg: str | int = ...,
    dst_type_max: float = ...,
    max_low_bound: float = ...,
    src_type: TypeLike | None = None,
    threads: int = ...,
    reference: bool = ...,
) -> DynamicMxQuantOutputs[_A]: ...
def anti_mx_quant(
    x: _A,
    mxscale: Array,
    *,
    axis: int = ...,
    dst_type: TypeLike = ...,
    blocksize: int = ...,
    src_type: TypeLike | None = None,
    threads: int = ...,
    reference: bool = ...,
) -> _A: ...
def dequant_swiglu_quant(
    x: _A,
    weight_scale: Array | None = None,
    activation_scale: Array | None = None,
    bias: Array | None = None,
    quant_scale: Array | None = None,
    quant_offset: Array | None = None,
    group_index: Array | None = None,
    *,
    activate_left: bool = ...,
    quant_mode: str | int = ...,
    dst_type: TypeLike = ...,
    round_mode: str | int = ...,
    activate_dim: int = ...,
    swiglu_mode: str | int = ...,
    clamp_limit: float = ...,
    glu_alpha: float = ...,
    glu_bias: float = ...,
    src_type: TypeLike | None = None,
    threads: int = ...,
    reference: bool = ...,
) -> DequantSwigluQuantOutputs[_A]: ...
def flat_quant(
    x: _A,
    kronecker_p1: Array,
    kronecker_p2: Array | None = None,
    group_list: Array | None = None,
    *,
    clip_ratio: float = ...,
    dst_dtype: TypeLike = ...,
    dst_type_max: float = ...,
    group_list_type: str | int = ...,
    src_type: TypeLike | None = None,
    threads: int = ...,
    reference: bool = ...,
) -> FlatQuantOutputs[_A]: ...
def anti_quantize(
    src: _A,
    scale: Array,
    offset: Array | None = None,
    *,
    policy: str | int,
    k_dim: int = ...,
    group_size: int = ...,
    dst_type: TypeLike | None = None,
    saturate: bool = ...,
    src_type: TypeLike | None = None,
    threads: int = ...,
    reference: bool = ...,
) -> _A: ...
def hans_encode(
    input_tensor: _A,
    pdf: Array | None = None,
    *,
    statistic: bool = ...,
    reshuff: bool = ...,
    max_cores: int | None = None,
    fixed_bytes: int | None = None,
    var_bytes: int | None = None,
    src_type: TypeLike | None = None,
    threads: int = ...,
    reference: bool = ...,
) -> HansEncodeOutputs[_A]: ...
def hans_decode(
    mantissa: _A,
    fixed: Array,
    var: Array | None,
    pdf: Array,
    *,
    dtype: TypeLike,
    reshuff: bool = ...,
    src_type: TypeLike | None = None,
    threads: int = ...,
    reference: bool = ...,
) -> _A: ...
