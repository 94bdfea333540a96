"""Sparse matrices that stay on a device."""

import re
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from ._context import Context, Device, choose_context
from ._dense import Vector, coefficient, zeros
from ._errors import InputError
from ._maps import BlockMap, Matrix, Resident
from ._native import Block, Form
from ._operands import is_sparse, operand
from ._scalars import DType, scalar_type, typed
from ._sparse_input import MatrixInput, matrix_input

if TYPE_CHECKING:
    from ._native import _Sparse


def _assemble(source: MatrixInput, dtype: DType, context: Context) -> "_Sparse":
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

    It is made from a sparse matrix of SciPy, CuPy or PyTorch in any format, or from a dense array's entries
    that are not zero. Indices may be unsorted, and repeated entries add up.

    `A @ x` gives the same kind of array as x. Sparse matrices have +, − and @, and × by a number.
    """

    _keeps_order: bool  # Whether the user knows the order of the values.

    def __init__(self, matrix: Any, *, dtype: DTypeLike | None = None, device: Device = "auto") -> None:
        if isinstance(matrix, SparseMatrix):
            scalar = matrix.dtype if dtype is None else scalar_type(dtype, "dtype")
            matrix._require_match(scalar, choose_context(device, matrix.context), "the matrix")
            self._hold(matrix._native.duplicate(Form.plain), matrix.dtype, matrix.context)
            self._keeps_order = matrix._keeps_order
            return
        source = matrix if isinstance(matrix, MatrixInput) else matrix_input(matrix, "the matrix")
        scalar = source.values.scalar_type if dtype is None else scalar_type(dtype, "dtype")
        context = choose_context(device, source.values.place)
        self._hold(_assemble(source, scalar, context), scalar, context)
        self._keeps_order = source.layout == "csr" and source.is_as_given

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
        if (
            not isinstance(new, SparseMatrix)
            and not is_sparse(new)
            and len(operand(new, "the update").shape) == 1
        ):
            self._set_values(new)
            return
        source = new if isinstance(new, SparseMatrix) else matrix_input(new, "the update")
        if source.shape != self._shape:
            raise InputError(f"the update has the shape {source.shape}, but the matrix has {self._shape}")
        if isinstance(source, MatrixInput):
            source.values.require_precision(self._dtype, "the matrix")
        matrix = as_sparse(source, "the update", self._dtype, self._context)
        try:
            self._native.assign(matrix._native)
        except InputError as error:
            if entry := re.search(r"the entry \(\d+, \d+\)", str(error)):
                raise InputError(
                    f"the update has {entry.group()}, which is outside the matrix's pattern; a new pattern "
                    "needs a new Solver or SparseMatrix"
                ) from None
            raise

    def to_scipy(self) -> Any:
        """A copy on the host, as a `scipy.sparse.csr_array`."""
        from scipy.sparse import csr_array

        offsets = np.empty(self._shape[0] + 1, np.int64)
        columns, values = np.empty(self.nnz, np.int32), np.empty(self.nnz, self._dtype)
        self._native.copy_csr(offsets, columns, Block.from_host(values))
        is_small = self.nnz <= np.iinfo(np.int32).max
        return csr_array((values, columns, offsets.astype(np.int32) if is_small else offsets), self._shape)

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
        self._keeps_order = True

    def _like(self, native: "_Sparse") -> "SparseMatrix":
        return holding_sparse(native, self._dtype, self._context)

    def _map(self) -> BlockMap:
        return BlockMap(self._native.shape(), self._dtype, self._context, self._native.multiply)

    def _partner(self, other: Any) -> "_Sparse":
        name = "the other operand"
        if not isinstance(other, SparseMatrix):
            other = matrix_input(other, name)
            other.values.require_precision(self._dtype, "this matrix")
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
        return bool(self.to_scipy().has_canonical_format)

    def _set_values(self, new: Any) -> None:
        values = operand(new, "the update")
        if not self._keeps_order:
            raise InputError("values alone would be out of order, as the matrix was not CSR; give a matrix")
        if not self._is_canonical:
            # SciPy and CuPy sort a matrix in place, even in calls that seem only to read it.
            raise InputError(
                "values alone may be out of order, as the matrix had unsorted or repeated indices; give a "
                "matrix, or call sum_duplicates() on the first one before it is copied"
            )
        if values.shape[0] != self.nnz:
            raise InputError(
                f"the update has {values.shape[0]} values, but the matrix has {self.nnz} entries"
            )
        values.require_precision(self._dtype, "the matrix")
        self._native.set_values(values.block(self._context, self._dtype))


def holding_sparse(native: "_Sparse", dtype: DType, context: Context) -> SparseMatrix:
    matrix = object.__new__(SparseMatrix)
    matrix._hold(native, dtype, context)
    return matrix


def as_sparse(matrix: Any, name: str, dtype: DType, context: Context) -> SparseMatrix:
    """The matrix itself if it is a SparseMatrix, else a copy."""
    if isinstance(matrix, SparseMatrix):
        matrix._require_match(dtype, context, name)
        return matrix
    source = matrix if isinstance(matrix, MatrixInput) else matrix_input(matrix, name)
    return SparseMatrix(source, dtype=dtype, device=context)
