"""Sparse matrices that stay on a device."""

import re
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from ._context import Context, Device, choose_context
from ._dense import Vector, coefficient, zeros
from ._errors import InputError
from ._history import History
from ._maps import BlockMap, Matrix, Resident
from ._native import Block, Form
from ._operands import is_sparse, operand
from ._origins import Origin, detached, is_traced
from ._scalars import DType, scalar_type, typed
from ._sparse_input import MatrixInput, matrix_input

if TYPE_CHECKING:
    from ._native import _Sparse


def assemble(source: MatrixInput, dtype: DType, context: Context) -> "_Sparse":
    make, (rows, cols) = typed(dtype).Sparse, source.shape
    values = source.values.block(context, dtype)
    if source.layout == "dense":
        return make.from_dense(context._native, values)
    if source.layout == "diagonal":
        return make.from_diagonal(context._native, values)
    first, second = (array.indices(context) for array in source.indices)
    if source.layout == "coo":
        return make.from_triplets(context._native, rows, cols, first, second, values)
    if source.layout == "csr":
        return make.from_csr(context._native, rows, cols, first, second, values)
    try:
        return make.from_csr(context._native, cols, rows, first, second, values).duplicate(Form.transposed)
    except InputError as error:
        raise InputError(f"in the transpose of {source.values.name}, {error}") from None


class SparseMatrix(Matrix):
    """A copy of a matrix in CSR form, kept on a device. Its pattern is fixed, and its values can change.

    It is made from a sparse matrix of SciPy, CuPy, PyTorch or JAX in any format, or from a dense array's
    entries that are not zero. Indices may be unsorted, and repeated entries add up. If its values came from a
    tensor that requires a gradient, solves with it pass their gradients back to that tensor.

    `A @ x` gives the same kind of array as x. Sparse matrices have +, − and @, and × by a number.
    """

    _keeps_order: bool  # Whether the user knows the order of the values.
    _origin: Origin | None

    def __init__(self, matrix: Any, *, dtype: DTypeLike | None = None, device: Device = "auto") -> None:
        if isinstance(matrix, SparseMatrix):
            scalar = matrix.dtype if dtype is None else scalar_type(dtype, "dtype")
            matrix._require_match(scalar, choose_context(device, matrix.context), "the matrix")
            matrix._require_values()
            self._hold(matrix._native.duplicate(Form.plain), matrix.dtype, matrix.context)
            self._keeps_order, self._origin = matrix._keeps_order, matrix._origin
            return
        source = matrix_input(detached(matrix), "the matrix")
        scalar = source.values.scalar_type if dtype is None else scalar_type(dtype, "dtype")
        context = choose_context(device, source.values.place)
        self._hold(assemble(source, scalar, context), scalar, context)
        self._keeps_order = source.layout == "csr" and source.is_as_given
        self._origin = Origin.of(matrix)

    @property
    def nnz(self) -> int:
        """The number of stored entries."""
        return self._native.entries()

    @property
    def T(self) -> "SparseMatrix":
        """A transposed copy."""
        return self._like(self._native.duplicate(Form.transposed))

    def diagonal(self) -> Vector:
        """Entry (i, i), for each i below the smaller dimension."""
        self._require_values()
        diagonal: Vector = zeros((min(self._shape),), self._dtype, self._context)
        self._native.copy_diagonal(diagonal._block)
        return diagonal

    def update(self, new: Any) -> None:
        """Take new values. Solvers and factors of this matrix follow them, without analysing it again.

        `new` is a matrix, in any format, with no entry outside this one's pattern. If this one was made from
        CSR with sorted indices and no repeated entry, it may also be the values alone, in their order there.
        """
        if new is self:
            return
        if self._origin is not None and self._origin.scope is not None:
            self._origin.scope.require_replaceable()
        if is_traced(new):
            self._require_fit(new)
            # A function that was traced with the old values as a constant must not run with them again.
            self._history.change(lambda: None)
            self._origin = Origin.of_traced(new, self._context)
            return
        is_values = _is_vector(new)
        if is_values:
            self._require_fit(operand(detached(new), "the update"))
        if isinstance(new, SparseMatrix):
            new._require_values()
        self._take_values(detached(new))
        self._origin = Origin.of(new, self._native) if is_values else origin_of(new)

    def to_scipy(self) -> Any:
        """A copy on the host, as a `scipy.sparse.csr_array`."""
        self._require_values()
        return self._on_host()

    def matvec(self, x: Any) -> Any:
        """A x, for a vector or the columns of a matrix. The result is the same kind of array as x."""
        self._require_constant()
        return super().matvec(x)

    def rmatvec(self, x: Any) -> Any:
        """Aᴴ x, in the same way."""
        self._require_constant()
        return super().rmatvec(x)

    def __getstate__(self) -> dict[str, Any]:
        from ._pickles import state_of_sparse

        return state_of_sparse(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        from ._pickles import restore_sparse

        restore_sparse(self, state)

    def __matmul__(self, other: Any) -> Any:
        if not isinstance(other, SparseMatrix) and not is_sparse(other):
            return self.matvec(other)
        return self._like(self._native.times(self._partner(other)))

    def __add__(self, other: Any) -> "SparseMatrix":
        return self._like(self._native.plus(1, self._partner(other)))

    def __sub__(self, other: Any) -> "SparseMatrix":
        return self._like(self._native.plus(-1, self._partner(other)))

    def __mul__(self, factor: complex) -> "SparseMatrix":
        return self._like(self._native.scaled(coefficient(factor, self._dtype)))

    def __neg__(self) -> "SparseMatrix":
        return self * -1

    __rmul__ = __mul__

    def _hold(self, native: "_Sparse", dtype: DType, context: Context) -> None:
        Resident.__init__(self, native.shape(), dtype, context)
        self._native = native
        self._keeps_order, self._origin = True, None
        self._history = History(native, dtype, context)

    def _like(self, native: "_Sparse") -> "SparseMatrix":
        self._require_constant()
        return holding_sparse(native, self._dtype, self._context)

    def _on_host(self) -> Any:
        from scipy.sparse import csr_array

        offsets = np.empty(self._shape[0] + 1, np.int64)
        columns, values = np.empty(self.nnz, np.int32), np.empty(self.nnz, self._dtype)
        self._native.copy_csr(offsets, columns, Block.from_host(values))
        is_small = self.nnz <= np.iinfo(np.int32).max
        return csr_array((values, columns, offsets.astype(np.int32) if is_small else offsets), self._shape)

    def _map(self) -> BlockMap:
        return BlockMap(self._native.shape(), self._dtype, self._context, self._native.multiply)

    def _partner(self, other: Any) -> "_Sparse":
        name = "the other operand"
        if not isinstance(other, SparseMatrix):
            other = matrix_input(other, name)
            other.values.require_precision(self._dtype, "this matrix")
        else:
            other._require_constant()
        return as_sparse(other, name, self._dtype, self._context)._native

    def _require_match(self, dtype: DType, context: Context, name: str) -> None:
        if dtype != self._dtype:
            raise InputError(f"{name} is a SparseMatrix of {self._dtype}, but the work is in {dtype}")
        if context is not self._context:
            raise InputError(
                f"{name} is a SparseMatrix on {self._context.device}, but the work is in another context, on "
                f"{context.device}"
            )

    @cached_property
    def _is_canonical(self) -> bool:
        """Judged from the copy, since the source's own flag may be stale or missing."""
        return bool(self._on_host().has_canonical_format)

    def _require_values(self) -> None:
        if self._origin is not None and self._origin.is_traced:
            raise InputError(
                "this matrix was last updated with values that JAX traces, and with those it can only be "
                "solved with; update() it with others first"
            )

    def _require_constant(self) -> None:
        self._require_values()
        if self._origin is not None and self._origin.is_followed:
            raise InputError(
                "this matrix's values require a gradient, which only solve(), a Solver and Factors compute; "
                "use PyTorch's own operations, or torch.no_grad()"
            )

    def _require_fit(self, new: Any) -> None:
        """That an update's shape is the matrix's, or that of its values in a known order."""
        if len(new.shape) != 1:
            if tuple(new.shape) != self._shape:
                raise InputError(f"the update has the shape {new.shape}, but the matrix has {self._shape}")
            return
        if not self._keeps_order:
            raise InputError("values alone would be out of order, as the matrix was not CSR; give a matrix")
        if not self._is_canonical:
            # SciPy and CuPy sort a matrix in place, even in calls that seem only to read it.
            raise InputError(
                "values alone may be out of order, as the matrix had unsorted or repeated indices; give a "
                "matrix, or call sum_duplicates() on the first one before it is copied"
            )
        if new.shape[0] != self.nnz:
            raise InputError(f"the update has {new.shape[0]} values, but the matrix has {self.nnz} entries")

    def _take_values(self, new: Any) -> None:
        """From a matrix, or from values that are known to be in order."""
        if _is_vector(new):
            values = operand(new, "the update")
            values.require_precision(self._dtype, "the matrix")
            block = values.block(self._context, self._dtype)
            self._history.change(lambda: self._native.set_values(block))
            return
        source = new if isinstance(new, SparseMatrix) else matrix_input(new, "the update")
        self._require_fit(source)
        if isinstance(source, MatrixInput):
            source.values.require_precision(self._dtype, "the matrix")
        matrix = as_sparse(source, "the update", self._dtype, self._context)
        try:
            self._history.change(lambda: self._native.assign(matrix._native))
        except InputError as error:
            if entry := re.search(r"the entry \(\d+, \d+\)", str(error)):
                raise InputError(
                    f"the update has {entry.group()}, which is outside the matrix's pattern; a new pattern "
                    "needs a new Solver or SparseMatrix"
                ) from None
            raise


def _is_vector(new: Any) -> bool:
    if isinstance(new, SparseMatrix | MatrixInput) or is_sparse(new):
        return False
    return len(operand(detached(new), "the update").shape) == 1


def origin_of(matrix: Any, is_kept: bool = True) -> Origin | None:
    return matrix._origin if isinstance(matrix, SparseMatrix) else Origin.of(matrix, is_kept=is_kept)


def holding_sparse(native: "_Sparse", dtype: DType, context: Context) -> SparseMatrix:
    matrix = object.__new__(SparseMatrix)
    matrix._hold(native, dtype, context)
    return matrix


def as_sparse(matrix: Any, name: str, dtype: DType, context: Context) -> SparseMatrix:
    """The matrix itself if it is a SparseMatrix, else a copy."""
    if isinstance(matrix, SparseMatrix):
        matrix._require_match(dtype, context, name)
        return matrix
    source = matrix_input(matrix, name)
    return SparseMatrix(source, dtype=dtype, device=context)
