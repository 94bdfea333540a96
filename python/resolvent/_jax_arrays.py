"""JAX's arrays and sparse matrices, read in place; and calls from a compiled computation back to Python.

JAX lays a matrix out by rows, and Resolvent by columns. So each crosses as a vector, column after column.
"""

import ctypes
import math
from collections.abc import Callable
from functools import cache
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental.buffer_callback import buffer_callback

from ._context import Context, require_reach
from ._dense import holding, zeros
from ._errors import DeviceError, InputError
from ._native import Block
from ._operands import NumpyOperand, Operand, Shape, is_tracer, operand
from ._scalars import DType, typed

_DLPACK_CUDA = 2


def gpu_of(array: Any) -> int | None:
    """For an array that has values, or a buffer in a computation."""
    kind, ordinal = array.__dlpack_device__()
    return int(ordinal) if kind == _DLPACK_CUDA else None


def can_hold(dtype: DType) -> bool:
    """Double precision needs the option jax_enable_x64."""
    return bool(jax.dtypes.canonicalize_dtype(dtype) == dtype)


def _flat(array: Any) -> Any:
    return array.T.reshape(-1)


def _view(flat: Any, shape: Shape, context: Context) -> Any:
    """An array of NumPy or of Resolvent on the same memory, whose entries must be ready."""
    gpu = gpu_of(flat)
    if gpu is None:
        return np.asarray(flat).reshape(shape, order="F")
    require_reach(context, gpu, "an array of JAX")
    dtype = np.dtype(flat.dtype)
    if math.prod(shape) == 0:
        return np.empty(shape, dtype)
    return holding(Block.from_gpu(context._native, flat).reshaped(*(*shape, 1)[:2]), shape, dtype, context)


def _view_of_array(array: Any, context: Context) -> Any:
    # Waiting here, and not in the context's turn, leaves that to any solve that the array waits for.
    with jax.ensure_compile_time_eval():
        return _view(_flat(array).block_until_ready(), array.shape, context)


def _to_jax(array: Any, device: Any) -> Any:
    """A copy of an array of NumPy or of Resolvent."""
    with jax.ensure_compile_time_eval():
        if isinstance(array, np.ndarray):
            return jax.device_put(array.copy(), device)
        size = math.prod(array.shape)
        flat = holding(array._block.reshaped(size, 1), (size,), array.dtype, array.context)
        # JAX may let go of shared memory while its stream still reads it. So it gets memory of its own.
        shared = jax.dlpack.from_dlpack(flat)
        own = jnp.array(shared, copy=True).block_until_ready()
        return own.reshape(array.shape[::-1]).T


def _device_of(array: Any) -> Any:
    devices = array.devices()
    if len(devices) != 1:
        raise InputError(f"an array of JAX is spread over {len(devices)} devices, but must be on one")
    return next(iter(devices))


class JaxOperand(Operand):
    def __init__(self, array: Any, name: str) -> None:
        if is_tracer(array):
            raise InputError(
                f"{name} is traced by JAX; only A, b and x0 of solve(), Solver and Factors can be"
            )
        self._device = _device_of(array)
        dtype = np.dtype(np.float32 if array.dtype == jnp.bfloat16 else array.dtype)
        super().__init__(array, name, dtype, gpu_of(array))

    def zeros(self, shape: Shape, dtype: DType) -> Operand:
        return _Result(shape, dtype, self.name, self.place, self._device)

    def _block(self, context: Context, dtype: DType) -> Block:
        if self.place is None:
            return NumpyOperand(np.asarray(self.array, dtype), self.name).block(context, dtype)
        with jax.enable_x64(True), jax.ensure_compile_time_eval():
            view = _view_of_array(self.array.astype(dtype), context)
        return operand(view, self.name).block(context, dtype)


class _Result(Operand):
    """JAX's arrays cannot be written to. So this is written in memory of ours, and the result is a copy."""

    def __init__(self, shape: Shape, dtype: DType, name: str, gpu: Any, device: Any) -> None:
        self._device = device
        on_host = gpu is None
        own = np.zeros(shape, dtype, "F") if on_host else zeros(shape, dtype, Context.default(f"gpu:{gpu}"))
        self._own = operand(own, name)
        super().__init__(own, name, dtype, gpu)

    def result(self) -> Any:
        """It stays as it is if JAX would round it to single precision."""
        return _to_jax(self.array, self._device) if can_hold(self.dtype) else self.array

    def zeros(self, shape: Shape, dtype: DType) -> Operand:
        return _Result(shape, dtype, self.name, self.place, self._device)

    def _block(self, context: Context, dtype: DType) -> Block:
        return self._own.block(context, dtype)


def arrays_of(matrix: Any, name: str) -> tuple[Any, ...]:
    """A sparse matrix's layout, values and two arrays of indices.

    Padding becomes zeros that repeat a true entry, and so adds nothing to the pattern.
    """
    if len(matrix.shape) != 2 or matrix.data.ndim != 1:
        raise InputError(f"{name} has batch or dense dimensions, but must be sparse in exactly two")
    rows, cols = matrix.shape
    kind = type(matrix).__name__
    if kind in ("BCOO", "COO"):
        i, j = map(_as_indices, matrix.indices.T if kind == "BCOO" else (matrix.row, matrix.col))
        is_entry = (i < rows) & (j < cols)
        if len(i) > 0:
            first = is_entry.argmax()
            i, j = (jnp.where(is_entry, own, own[first] * is_entry[first]) for own in (i, j))
        return "coo", jnp.where(is_entry, matrix.data, 0), i, j
    if kind not in ("BCSR", "CSR", "CSC"):
        raise InputError(f"{name} is a {kind}, but must be a BCOO, BCSR, COO, CSR or CSC")
    offsets, indices = _as_indices(matrix.indptr), _as_indices(matrix.indices)
    is_entry = jnp.arange(len(indices)) < offsets[-1]
    if len(indices) > 0:
        indices = jnp.where(is_entry, indices, indices[offsets[-1] - 1] * is_entry[0])
    offsets = offsets.at[1:].set(jnp.where(offsets[1:] == offsets[-1], len(indices), offsets[1:]))
    values = jnp.where(is_entry, matrix.data, 0)
    return "csc" if kind == "CSC" else "csr", values, offsets, indices


def _as_indices(array: Any) -> Any:
    array = jnp.asarray(array)
    return array if array.dtype in (np.int32, np.int64) else array.astype(int)


def constant_arrays_of(matrix: Any, name: str) -> tuple[Any, ...]:
    """The same for a matrix that has values, even inside jit."""
    with jax.ensure_compile_time_eval():
        return arrays_of(matrix, name)


# work(context, *arrays) gives an array of NumPy or of Resolvent. It must not call JAX, nor keep its arrays.
Work = Callable[..., Any]
# The context for data on that GPU, or with None on the host.
Contexts = Callable[[int | None], Context]


def call_now(work: Work, contexts: Contexts, arrays: Any) -> Any:
    """For arrays that have values. The result lies with the first."""
    arrays = [jnp.asarray(array) for array in arrays]
    device = _device_of(arrays[0])
    arrays = [jax.device_put(array, device) for array in arrays]
    context = contexts(gpu_of(arrays[0]))
    views = [_view_of_array(array, context) for array in arrays]
    return _to_jax(context._in_turn(lambda: work(context, *views)), device)


def call_compiled(work: Work, contexts: Contexts, arrays: Any, shape: Shape, dtype: DType) -> Any:
    """For traced arrays: the work is done when the computation runs, on its own buffers."""
    shapes = [array.shape for array in arrays]

    def callback(execution: Any, result: Any, *buffers: Any) -> None:
        gpu = gpu_of(result)
        if gpu is not None:
            _wait_for(execution)
        context = contexts(gpu)
        views = [_view(flat, own, context) for flat, own in zip(buffers, shapes, strict=True)]
        found = operand(context._in_turn(lambda: work(context, *views)), "the result")
        target = _view(result, shape, context)
        if gpu is None:
            target[...] = found.array
        elif math.prod(shape) > 0:
            # This waits for the device, so the result is ready for the computation's stream.
            typed(dtype).copy(context._native, found.block(context, dtype), target._block)

    call: Any = buffer_callback(callback, jax.ShapeDtypeStruct((math.prod(shape),), dtype))
    return call(*map(_flat, arrays)).reshape(shape[::-1]).T


@cache
def _driver() -> Any:
    return ctypes.CDLL("libcuda.so.1")


def _wait_for(execution: Any) -> None:
    """A buffer's __dlpack__ orders no streams, and the kernels that fill it may only have been queued."""
    if status := _driver().cuStreamSynchronize(ctypes.c_void_p(execution.stream)):
        raise DeviceError(f"waiting for JAX's stream failed with CUDA's error {status}")
