"""Arrays with leading batch axes, and the ways in which a batch's matrices can be given."""

import math
import sys
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._context import Context, Place
from ._errors import InputError
from ._native import Block
from ._operands import Operand, OwnArray, Shape, is_jax, is_sparse, is_tensor, is_tracer, operand
from ._origins import detached
from ._scalars import DType, scalar_type
from ._sparse import SparseMatrix
from ._sparse_input import matrix_input


def _is_sparse_matrix(data: Any) -> bool:
    return isinstance(data, SparseMatrix) or is_sparse(data)


def is_batch(A: Any) -> bool:
    """Whether it has axes before a matrix's two, or is a list of sparse matrices."""
    if not isinstance(A, list | tuple):
        return len(getattr(A, "shape", ())) > 2
    return len(A) > 0 and (_is_sparse_matrix(A[0]) or np.ndim(A[0]) > 1)


def as_array(data: Any, name: str) -> Any:
    """An array of NumPy, CuPy, PyTorch or JAX."""
    if type(data) is np.ndarray:
        return data
    if _is_sparse_matrix(data):
        raise InputError(f"{name} is sparse, but must be a dense array")
    if isinstance(data, OwnArray):
        raise InputError(f"{name} is a {type(data).__name__}, but a batch takes NumPy's arrays or the like")
    if hasattr(data, "reshape") and not isinstance(data, np.ndarray):
        return data
    try:
        return np.asarray(data)
    except (ValueError, TypeError) as error:
        raise InputError(
            f"{name} must be one array, with the systems along its first axes: {error}"
        ) from None


def as_constants(*arrays: Any) -> Any:
    """A context in which JAX reshapes its arrays at once, even under jit."""
    return sys.modules["jax"].ensure_compile_time_eval() if any(map(is_jax, arrays)) else nullcontext()


def type_and_place(array: Any, name: str) -> tuple[DType, Place]:
    """Nothing is copied. An array that JAX traces has no place yet."""
    if is_tensor(array):
        return _type_and_place_of_tensors(array.dtype, array.device)
    if is_tracer(array):
        return scalar_type(np.float32 if array.dtype.name == "bfloat16" else array.dtype, name), None
    if type(array) is np.ndarray:
        return scalar_type(array.dtype, name), None
    with as_constants(array):
        nothing = operand(array[(slice(0),) * len(array.shape)].reshape(-1), name)
    return nothing.scalar_type, nothing.place


@cache
def _type_and_place_of_tensors(dtype: Any, device: Any) -> tuple[DType, Place]:
    nothing = operand(sys.modules["torch"].empty(0, dtype=dtype, device=device), "a tensor")
    return nothing.scalar_type, nothing.place


class _Unordered:
    """A tensor whose export leaves the streams as they are."""

    def __init__(self, tensor: Any) -> None:
        self._capsule = sys.modules["torch"].utils.dlpack.to_dlpack(tensor.detach())

    def __dlpack__(self, *, stream: int) -> Any:
        return self._capsule


def blocks_of(operands: tuple[Operand, ...], context: Context, dtype: DType) -> list[Block]:
    """Ordering PyTorch's stream before ours for each tensor takes as long as a small batch.

    The solve blocks anyway, so the host waits for that stream, once.
    """

    def is_ready_for_use(own: Operand) -> bool:
        tensor = own.array
        return (
            is_tensor(tensor)
            and tensor.is_cuda
            and (own.place, own.dtype, tensor.element_size()) == (context._gpu, dtype, dtype.itemsize)
            and tensor.is_contiguous()
            and not (tensor.is_conj() or tensor.is_neg())
        )

    if not all(map(is_ready_for_use, operands)):
        return [own.block(context, dtype) for own in operands]
    sys.modules["torch"].cuda.current_stream(context._gpu).synchronize()
    return [Block.from_gpu(context._native, _Unordered(own.array)) for own in operands]


def room_like(b: Operand, dtype: DType) -> Operand:
    """For a result, all of which will be written."""
    if is_tensor(b.array) and (b.dtype, b.array.element_size()) == (dtype, dtype.itemsize):
        return operand(b.array.new_empty(b.shape), "x")
    return b.zeros(b.shape, dtype)


def _is_contiguous(array: Any) -> bool:
    if is_tensor(array):
        return bool(array.is_contiguous())
    return not hasattr(array, "flags") or bool(array.flags.c_contiguous)


def flat(array: Any, name: str, holds_matrices: bool) -> tuple[Operand, bool]:
    """Its entries, and whether its matrices are row-major. It is copied only if it has gaps."""
    if holds_matrices and not _is_contiguous(array) and _is_contiguous(swapped := array.swapaxes(-1, -2)):
        return operand(swapped.reshape(-1), name), False
    return operand(array.reshape(-1), name), True


@dataclass(frozen=True, eq=False)
class SharedPattern:
    """In CSR form, on the host."""

    offsets: NDArray[Any]
    columns: NDArray[Any]

    @staticmethod
    def of(A: Any) -> "SharedPattern":
        if not isinstance(A, SparseMatrix):
            source = matrix_input(detached(A), "A")
            A = SparseMatrix(source, device="cpu" if source.values.place is None else "auto")
        if not A._keeps_order:
            raise InputError("A must be in CSR form, so that the order of the values is known")
        _require_square(A.shape)
        offsets, columns = np.empty(A.shape[0] + 1, np.int64), np.empty(A.nnz, np.int32)
        A._native.copy_csr(offsets, columns, operand(np.empty(A.nnz, A.dtype), "A").block(A.context, A.dtype))
        return SharedPattern(offsets, columns)

    @cached_property
    def rows(self) -> NDArray[Any]:
        """Of each entry."""
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))

    def equals(self, other: "SharedPattern") -> bool:
        return np.array_equal(self.offsets, other.offsets) and np.array_equal(self.columns, other.columns)


@dataclass(frozen=True)
class Matrices:
    """The values have the shape (*batch, rows, rows), or with a pattern (*batch, entries)."""

    values: Any
    pattern: SharedPattern | None = None

    def __post_init__(self) -> None:
        shape = tuple(self.values.shape)
        if self.pattern is None:
            if len(shape) < 3:
                raise InputError(f"A has the shape {shape}, but a batch needs (systems, rows, rows)")
            _require_square(shape)
        elif len(shape) < 2 or shape[-1] != len(self.pattern.columns):
            raise InputError(
                f"the values have the shape {shape}, but the pattern needs "
                f"(systems, {len(self.pattern.columns)})"
            )

    @staticmethod
    def of(A: Any, values: Any = None) -> "Matrices":
        if values is not None:
            if not _is_sparse_matrix(A):
                raise InputError("values go with one sparse matrix A, which gives their pattern")
            return Matrices(as_array(values, "values"), SharedPattern.of(A))
        if holds_sparse_matrices(A):
            return _of_list(A) if isinstance(A, list | tuple) else _of_sparse_tensor(A)
        return Matrices(as_array(A, "A"))

    @property
    def batch(self) -> Shape:
        return tuple(self.values.shape[: -2 if self.pattern is None else -1])

    @property
    def rows(self) -> int:
        return int(self.values.shape[-1]) if self.pattern is None else len(self.pattern.offsets) - 1

    def columns_of(self, b: Any) -> int:
        """The number of right-hand sides for each system."""
        shape, wanted = tuple(b.shape), (*self.batch, self.rows)
        if shape[: len(wanted)] != wanted or len(shape) > len(wanted) + 1:
            raise InputError(
                f"b has the shape {shape}, but must have {wanted}, or that and an axis of columns"
            )
        if shape[len(wanted) :] == (0,):
            raise InputError("b has no columns")
        return math.prod(shape[len(wanted) :])


def holds_sparse_matrices(A: Any) -> bool:
    return _is_sparse_matrix(A[0] if isinstance(A, list | tuple) and A else A)


def _require_square(shape: Shape) -> None:
    if shape[-1] != shape[-2]:
        raise InputError(f"a batch needs square matrices, but the shape of A is {shape}")


def _of_list(matrices: Any) -> Matrices:
    """Of SciPy's matrices, in any format."""
    if not all(hasattr(own, "tocsr") and type(own).__module__.startswith("scipy") for own in matrices):
        raise InputError("a list must hold SciPy's sparse matrices; else give BatchSolver(pattern, values)")
    _require_square(matrices[0].shape)
    copies = [own.tocsr(copy=True) for own in matrices]
    for own in copies:
        own.sum_duplicates()
    pattern = SharedPattern(copies[0].indptr, copies[0].indices)
    for number, own in enumerate(copies):
        if own.shape != copies[0].shape or not pattern.equals(SharedPattern(own.indptr, own.indices)):
            raise InputError(f"matrix {number} has another pattern than matrix 0, but a batch shares one")
    return Matrices(np.stack([own.data for own in copies]), pattern)


def _of_sparse_tensor(A: Any) -> Matrices:
    """PyTorch's batched CSR tensors repeat the indices for each system."""
    if not is_tensor(A) or str(A.layout) != "torch.sparse_csr" or A.ndim < 3 or A.dense_dim() != 0:
        raise InputError(
            "a sparse batch is BatchSolver(pattern, values), a list of SciPy's matrices, or a CSR tensor "
            f"with batch dimensions; but A is one {type(A).__name__} of the shape {tuple(A.shape)}"
        )
    _require_square(tuple(A.shape))
    offsets, columns = (own.flatten(0, -2) for own in (A.crow_indices(), A.col_indices()))
    if len(offsets) == 0 or not ((offsets == offsets[0]).all() and (columns == columns[0]).all()):
        raise InputError("the matrices of A do not share one pattern, as a batch's must")
    return Matrices(A.values(), SharedPattern(*(own[0].cpu().numpy().copy() for own in (offsets, columns))))
