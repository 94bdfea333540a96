"""What a user gives as a system's matrix, looked at once to choose the type and the device."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._context import Context, Device, Place, choose_context
from ._errors import InputError
from ._linear_operator import LinearOperator, declared_dtype, shape_of
from ._maps import Mapping, Matrix
from ._operands import Operand, operand
from ._operators import is_from_scipy, is_operator, unwrapped
from ._scalars import DType, complex_type, scalar_type
from ._sparse import SparseMatrix
from ._sparse_input import MatrixInput, matrix_input


@dataclass(frozen=True)
class SystemMatrix:
    source: Any  # A SparseMatrix, a MatrixInput or an operator.
    shape: tuple[int, int]
    dtype: DType | None
    place: Place

    @staticmethod
    def of(matrix: Any, name: str = "A") -> "SystemMatrix":
        if isinstance(matrix, SystemMatrix):
            return matrix
        if isinstance(matrix, Mapping) and not isinstance(matrix, Matrix):
            raise InputError(f"{name} must be a matrix, not its factors; those have a solve() of their own")
        matrix = unwrapped(matrix)
        if isinstance(matrix, SparseMatrix):
            return SystemMatrix(matrix, shape_of(matrix.shape, name), matrix.dtype, matrix.context)
        if is_operator(matrix):
            dtype = declared_dtype(matrix)
            known = None if dtype is None else scalar_type(dtype, name)
            return SystemMatrix(matrix, shape_of(matrix.shape, name), known, None)
        source = matrix_input(matrix, name)
        return SystemMatrix(source, source.shape, source.values.scalar_type, source.values.place)

    @property
    def is_operator(self) -> bool:
        return not isinstance(self.source, SparseMatrix | MatrixInput)

    @property
    def dense(self) -> Operand | None:
        is_dense = isinstance(self.source, MatrixInput) and self.source.layout == "dense"
        return self.source.values if is_dense else None

    def require_square(self, function: str) -> None:
        if self.shape[0] != self.shape[1]:
            raise InputError(f"{function} needs a square matrix, but the shape of A is {self.shape}")

    def require_constant(self) -> None:
        """For a call that computes no gradients."""
        if isinstance(self.source, SparseMatrix):
            self.source._require_constant()

    def probed(self, b: Operand | None = None) -> "SystemMatrix":
        """One product tells whether a LinearOperator that was given no type is complex."""
        if self.dtype is not None or not isinstance(self.source, LinearOperator):
            return self
        if b is None:
            found = self.source.dtype
        else:
            zeros = b.zeros((self.shape[1],), b.scalar_type).result()
            found = operand(self.source.matvec(zeros), "the result of A's matvec").dtype
        is_complex = found is not None and found.kind == "c"
        return replace(self, dtype=complex_type(self.dtype_with(None, b))) if is_complex else self

    def dtype_with(self, named: DTypeLike | None, b: Operand | None = None) -> DType:
        """Unless a type is named, A's and b's are promoted as in NumPy; but a SparseMatrix keeps its own."""
        if named is not None:
            return scalar_type(named, "dtype")
        if self.dtype is None:
            return b.scalar_type if b else np.dtype(np.float64)
        if b is None or isinstance(self.source, SparseMatrix):
            return self.dtype
        return np.promote_types(self.dtype, b.scalar_type)

    def is_on_host(self, b: Operand | None) -> bool:
        """Whether, with host data, its products are computed on the host. A solve is then best run there."""
        return self.is_operator and (b is not None or is_from_scipy(self.source))

    def context_with(self, device: Device, inverse: Any = None, b: Operand | None = None) -> Context:
        own = inverse.context if isinstance(inverse, Mapping) else None
        for_host = "cpu" if self.is_on_host(b) else "auto"
        return choose_context(device, self.place, b.place if b else None, own, for_host=for_host)
