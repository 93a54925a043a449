"""A workload's data, its right answer, and the ordinary ways to compute it in PyTorch and CuPy."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import cupy
import numpy as np
import torch
import torch._inductor.config
from numpy.typing import NDArray

# Compiles are shared between processes, but not the choices made by timing while they shared the GPU.
torch._inductor.config.autotune_local_cache = False
torch._inductor.config.compile_threads = 1

DEVICE = "cuda"
DTYPES = {"f16": torch.float16, "bf16": torch.bfloat16, "f32": torch.float32, "f64": torch.float64} | {
    f"{kind[0]}{bits}": getattr(torch, f"{kind}{bits}")
    for kind in ("int", "uint")
    for bits in (8, 16, 32, 64)
}
AXES = {"whole": None, "rows": 1, "columns": 0, "segments": None}

TORCH: dict[str, Callable[..., Any]] = {
    "sum": torch.sum,
    "count": torch.count_nonzero,
    "min": torch.amin,
    "max": torch.amax,
    "minmax": torch.aminmax,
    "argmin": torch.argmin,
    "argmax": torch.argmax,
    "mean": torch.mean,
    "var": partial(torch.var, correction=0),
    "norm": torch.linalg.vector_norm,
    "meanvar": partial(torch.var_mean, correction=0),
    "absmax": lambda data, **dim: torch.amax(torch.abs(data), **dim),
}
CUPY: dict[str, Callable[..., Any]] = {
    **{op: getattr(cupy, op) for op in ("sum", "min", "max", "argmin", "argmax", "mean", "var")},
    "count": cupy.count_nonzero,
    "minmax": lambda array, axis: (array.min(axis), array.max(axis)),
    "norm": cupy.linalg.norm,
    "meanvar": lambda array, axis: (array.var(axis), array.mean(axis)),  # In the order of torch.var_mean.
    "absmax": lambda array, axis: cupy.abs(array).max(axis),
}
SEGMENT_UFUNCS: dict[str, np.ufunc] = {"sum": np.add, "min": np.minimum, "max": np.maximum}

Call = Callable[[], Any]


def draw_offsets(law: str, elements: int) -> NDArray[np.int64]:
    kind, *bounds = law.split(":")
    low, high = int(bounds[0]), int(bounds[-1])
    if kind not in ("uniform", "equal", "pareto") or high == 0:
        raise ValueError(f"'{law}' is not uniform:MIN:MAX, equal:LEN or pareto:MIN:MAX")
    random = np.random.default_rng(1)
    chunks = [np.zeros(1, np.int64)]
    while chunks[-1][-1] < elements:
        if kind == "pareto":
            lengths = np.minimum(low / (1 - random.random(1 << 20)), high).astype(np.int64)
        else:
            lengths = random.integers(low, high + 1, 1 << 20)
        chunks.append(chunks[-1][-1] + np.cumsum(lengths))
    offsets = np.concatenate(chunks)
    return np.append(offsets[offsets < elements], elements)


def on_host(result: Any) -> NDArray[np.float64]:
    if isinstance(result, tuple):
        return np.concatenate([on_host(part) for part in result])
    array = result.double().cpu().numpy() if isinstance(result, torch.Tensor) else cupy.asnumpy(result)
    return np.asarray(array, np.float64).ravel()


def axis_of(workload: dict[str, Any]) -> int | tuple[int, ...] | None:
    if "axes" not in workload:
        return AXES[workload["layout"]]
    axes: list[int] = workload["axes"]
    return axes[0] if len(axes) == 1 else tuple(axes)  # argmin and argmax take no tuple.


def random_data(workload: dict[str, Any], shape: list[int]) -> Any:
    # Sums of -1, 0 and 1 are exact in any order. Extremes need more values than that.
    high = 128 if "min" in workload["op"] or "max" in workload["op"] else 2
    low = 0 if workload["type"].startswith("u") else 1 - high
    torch.manual_seed(1)

    def draw(extents: list[int]) -> Any:
        return torch.randint(low, high, extents, dtype=torch.int8, device=DEVICE).to(DTYPES[workload["type"]])

    if "strides" not in workload and "misalign" not in workload:
        return draw(shape)
    strides = workload.get("strides", [math.prod(shape[axis + 1 :]) for axis in range(len(shape))])
    start = workload.get("misalign", 0)
    last = start + sum((extent - 1) * stride for extent, stride in zip(shape, strides, strict=True))
    return draw([last + 1]).as_strided(shape, strides, start)


class Case:
    def __init__(self, workload: dict[str, Any]) -> None:
        self.op = workload["op"]
        self.axis = axis_of(workload)
        self.dim = {} if self.axis is None else {"dim": self.axis}
        shape = [math.prod(workload["shape"])] if self.axis is None else workload["shape"]
        self.data = random_data(workload, shape)
        self.is_half = workload["type"] in ("f16", "bf16")
        self.offsets = draw_offsets(workload["lengths"], shape[0]) if "lengths" in workload else None

    def expected(self) -> NDArray[np.float64]:
        """NaN where any result will do: the frameworks differ on the extremes of nothing."""
        if self.offsets is None:
            return on_host(TORCH[self.op](self.data.double(), **self.dim))
        filled = np.diff(self.offsets) > 0
        expected = np.full(filled.size, 0.0 if self.op == "sum" else np.nan)
        expected[filled] = SEGMENT_UFUNCS[self.op].reduceat(on_host(self.data), self.offsets[:-1][filled])
        return expected

    def is_right(self, result: Any, expected: NDArray[np.float64]) -> bool:
        dtype = str((result[0] if isinstance(result, tuple) else result).dtype)
        tolerance = 0.0
        if self.op in ("mean", "var", "meanvar", "norm") or (self.op == "sum" and "float16" in dtype):
            tolerance = 2e-2 if self.is_half else 1e-4
        values, known = on_host(result), ~np.isnan(expected)
        if values.shape != expected.shape:
            return False
        # A sum's rounding errors go with the size of its partial sums, not of its result.
        scale = math.sqrt(self.data.numel() / expected.size) if self.op == "sum" else 1e-2
        return bool(np.allclose(values[known], expected[known], rtol=tolerance, atol=tolerance * scale))

    def reduce_in_torch(self) -> Callable[[Any], Any]:
        function = TORCH[self.op]
        options = {**self.dim, **({"dtype": torch.float32} if self.op == "sum" and self.is_half else {})}
        return lambda data: function(data, **options)

    def pytorch_calls(self) -> dict[str, Call]:
        if self.offsets is None:
            plain: dict[str, Call] = {self.op: partial(self.reduce_in_torch(), self.data)}
            if (
                self.op == "absmax" and self.data.is_floating_point()
            ):  # One pass, where abs and amax make two.
                plain["vector_norm"] = partial(torch.linalg.vector_norm, self.data, math.inf, **self.dim)
            return plain
        offsets = torch.from_numpy(self.offsets).to(DEVICE)
        reduce = partial(torch.segment_reduce, reduce=self.op, offsets=offsets, unsafe=True)
        calls: dict[str, Call] = {"segment_reduce": partial(reduce, self.data)}
        # Given a column, PyTorch takes a thread a segment, which suits short ones and takes seconds on long.
        if np.diff(self.offsets).max() <= 4096:
            calls["segment_reduce of a column"] = partial(reduce, self.data[:, None])
        return calls

    def compiled_calls(self) -> dict[str, Call]:
        if self.offsets is not None:  # Inductor only hands segment_reduce back to eager PyTorch.
            return {}
        torch.compiler.reset()  # Past a few shapes of one function, it would stop compiling.
        compiled = torch.compile(self.reduce_in_torch(), dynamic=False, fullgraph=True)
        return {self.op: partial(compiled, self.data)}

    def cupy_calls(self) -> dict[str, Call]:
        data = cupy.from_dlpack(self.data)
        if self.offsets is not None:
            starts = cupy.asarray(self.offsets[:-1])
            # CuPy has reduceat only for sums, and it gives an empty segment the next element.
            usable = self.op == "sum" and np.diff(self.offsets).min() > 0
            return {"add.reduceat": partial(cupy.add.reduceat, data, starts)} if usable else {}
        calls: dict[str, Call] = {self.op: partial(CUPY[self.op], data, axis=self.axis)}
        if self.op == "sum" and self.is_half:
            calls["sum into f32"] = partial(cupy.sum, data, axis=self.axis, dtype=cupy.float32)
        return calls

    def frameworks(self) -> dict[str, Callable[[], dict[str, Call]]]:
        return {"PyTorch": self.pytorch_calls, "torch.compile": self.compiled_calls, "CuPy": self.cupy_calls}


def environment() -> dict[str, str]:
    return {"gpu": torch.cuda.get_device_name(), "torch": str(torch.__version__), "cupy": cupy.__version__}
