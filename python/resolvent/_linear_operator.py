"""SciPy's LinearOperator, for any library's arrays. SciPy's own class turns them all into NumPy's."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._errors import InputError
from ._operands import is_sparse, operand
from ._scalars import DType

Function = Callable[[Any], Any]


class LinearOperator:
    """A matrix given by `matvec(x)` = A x and, for least squares, `rmatvec(x)` = Aᴴ x.

    It has the arguments, methods and algebra of SciPy's class, and a subclass defines `_matvec` or `_matmat`
    in the same way. But arrays pass through unconverted: in a solve, the functions get vectors of b's kind,
    on b's device. SciPy's and CuPy's solvers take it as it is.
    """

    ndim = 2
    __array_ufunc__ = None  # NumPy's and CuPy's operators then give way to ours.
    _functions: dict[str, Function | None] = {}
    _dtype: DType | None = None

    def __init__(
        self,
        shape: Any,
        matvec: Any = None,
        rmatvec: Function | None = None,
        matmat: Function | None = None,
        dtype: DTypeLike | None = None,
        rmatmat: Function | None = None,
    ) -> None:
        if isinstance(matvec, tuple | list):  # A subclass calls SciPy's __init__(dtype, shape).
            dtype, shape, matvec = shape, matvec, None
        self.shape = shape_of(shape, "a LinearOperator")
        if dtype is not None:
            self._dtype = np.dtype(dtype)
        self._functions = {"matvec": matvec, "rmatvec": rmatvec, "matmat": matmat, "rmatmat": rmatmat}

    @property
    def dtype(self) -> DType | None:
        """If not given, that of a product with NumPy's zeros, as in SciPy; None if matvec refuses those."""
        if self._dtype is not None:
            return self._dtype
        try:
            return operand(self.matvec(np.zeros(self.shape[1], np.int8)), "the result of matvec").dtype
        except Exception:
            return None

    @dtype.setter
    def dtype(self, dtype: DTypeLike | None) -> None:
        self._dtype = None if dtype is None else np.dtype(dtype)

    def matvec(self, x: Any) -> Any:
        """A x, for x of the shape (n,) or (n, 1)."""
        return _vector_product(self._matvec, x, *self.shape)

    def rmatvec(self, x: Any) -> Any:
        """Aᴴ x"""
        return _vector_product(self._rmatvec, x, *self.shape[::-1])

    def matmat(self, X: Any) -> Any:
        """A X"""
        return self._matmat(_argument(X, self.shape[1]))

    def rmatmat(self, X: Any) -> Any:
        """Aᴴ X"""
        return self._rmatmat(_argument(X, self.shape[0]))

    def dot(self, x: Any) -> Any:
        """The product with an array; or, as an operator, with another operator or a number."""
        if np.isscalar(x):
            return _scaled(self, x)
        if _is_linear_operator(x):
            return _product(self, x)
        x = _argument(x, self.shape[1])
        return self.matvec(x) if len(x.shape) == 1 else self.matmat(x)

    def adjoint(self) -> Any:
        """Aᴴ"""
        return self._adjoint()

    def transpose(self) -> Any:
        """Aᵀ"""
        return self._transpose()

    H = property(adjoint)
    T = property(transpose)
    __call__ = __mul__ = dot

    def __matmul__(self, x: Any) -> Any:
        return self.dot(_not_a_number(x))

    def __rmul__(self, x: Any) -> Any:
        if np.isscalar(x):
            return _scaled(self, x)
        if _is_linear_operator(x):
            return _product(x, self)
        x = x if is_sparse(x) else operand(x, "x").array
        return self.T.dot(x) if len(x.shape) == 1 else self.T.dot(x.T).T

    def __rmatmul__(self, x: Any) -> Any:
        return self.__rmul__(_not_a_number(x))

    def __add__(self, other: Any) -> Any:
        return _sum(self, other) if _is_linear_operator(other) else NotImplemented

    __radd__ = __add__

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __neg__(self) -> Any:
        return _scaled(self, -1)

    def __truediv__(self, divisor: complex) -> Any:
        return _scaled(self, 1 / divisor)

    def __pow__(self, power: int) -> Any:
        if self.shape[0] != self.shape[1] or operator.index(power) < 0:
            raise InputError(f"an operator of the shape {self.shape} has no power {power}")

        def repeated(product: Function) -> Function:
            return lambda x: reduce(lambda y, _: product(y), range(power), 1 * x)

        return _composed(self.shape, repeated(self.dot), repeated(lambda x: self.H.dot(x)), self)

    def __repr__(self) -> str:
        return f"<resolvent.LinearOperator {self.shape[0]} × {self.shape[1]}>"

    # What a subclass may define. Each falls back on the others.

    def _matvec(self, x: Any) -> Any:
        return self._of_vector("matvec", "matmat", x)

    def _rmatvec(self, x: Any) -> Any:
        return self.H.matvec(x) if self._overrides("adjoint") else self._of_vector("rmatvec", "rmatmat", x)

    def _matmat(self, X: Any) -> Any:
        function = self._functions.get("matmat")
        return _by_columns(self.matvec, X, self.shape[0]) if function is None else function(X)

    def _rmatmat(self, X: Any) -> Any:
        function = self._functions.get("rmatmat")
        return _by_columns(self.rmatvec, X, self.shape[1]) if function is None else function(X)

    def _adjoint(self) -> Any:
        dtype = declared_dtype(self)
        return LinearOperator(self.shape[::-1], self.rmatvec, self.matvec, self.rmatmat, dtype, self.matmat)

    def _transpose(self) -> Any:
        return _composed(
            self.shape[::-1],
            lambda x: _conjugate(self.H.dot(_conjugate(x))),
            lambda x: _conjugate(self.dot(_conjugate(x))),
            self,
        )

    def _overrides(self, name: str) -> bool:
        return getattr(type(self), f"_{name}") is not getattr(LinearOperator, f"_{name}")

    def _of_vector(self, name: str, for_columns: str, x: Any) -> Any:
        if (function := self._functions.get(name)) is not None:
            return function(x)
        if self._functions.get(for_columns) is None and not self._overrides(for_columns):
            raise NotImplementedError(f"this LinearOperator was given no {name}")
        return getattr(self, for_columns)(x.reshape(-1, 1))


def shape_of(shape: Any, name: str) -> tuple[int, int]:
    sizes = tuple(map(operator.index, shape))
    if len(sizes) != 2 or min(sizes) < 0:
        raise InputError(f"the shape of {name} must be two sizes, not {shape}")
    return sizes[0], sizes[1]


def declared_dtype(matrix: Any) -> Any:
    """An operator's type, if that is known without a product."""
    infers = getattr(type(matrix), "dtype", None) is LinearOperator.dtype
    return matrix._dtype if infers else getattr(matrix, "dtype", None)


def _is_linear_operator(x: object) -> bool:
    """Ours, SciPy's or CuPy's."""
    return hasattr(x, "rmatmat")


def _not_a_number(x: Any) -> Any:
    if np.isscalar(x):
        raise InputError("@ takes no number; use *")
    return x


def _argument(x: Any, rows: int) -> Any:
    x = x if hasattr(x, "shape") else np.asarray(x)
    if tuple(x.shape[:1]) != (rows,) or len(x.shape) > 2:
        raise InputError(f"x has the shape {tuple(x.shape)}, but the operator needs {rows} rows")
    return x


def _vector_product(function: Function, x: Any, rows: int, cols: int) -> Any:
    """The result has as many dimensions as x."""
    x = _argument(x, cols)
    y = function(x)
    y = np.asarray(y) if isinstance(y, list | np.matrix) else y
    shape, wanted = tuple(getattr(y, "shape", ())), (rows, *x.shape[1:])
    return y.reshape(wanted) if shape != wanted and shape in ((rows,), (rows, 1), (1, rows)) else y


def _by_columns(product: Function, X: Any, rows: int) -> Any:
    X = X.toarray() if hasattr(X, "toarray") else X
    columns = [operand(product(X[:, j]), "the result of matvec") for j in range(X.shape[1])]
    like = columns[0] if columns else operand(X, "x")
    result = like.zeros((rows, len(columns)), like.scalar_type).array
    for j, column in enumerate(columns):
        result[:, j] = column.array
    return result


def _conjugate(x: Any) -> Any:
    return x.conj() if is_sparse(x) or operand(x, "x").dtype.kind == "c" else x


def _composed(shape: Any, forward: Function, backward: Function, *parts: Any) -> LinearOperator:
    """Both functions take vectors and matrices. The parts, operators or numbers, give the type."""
    types = [part if np.isscalar(part) else declared_dtype(part) for part in parts]
    dtype = None if any(own is None for own in types) else np.result_type(*types)
    return LinearOperator(shape, forward, backward, forward, dtype, backward)


def _scaled(A: Any, factor: Any) -> LinearOperator:
    return _composed(
        A.shape, lambda x: A.dot(x) * factor, lambda x: A.H.dot(x) * factor.conjugate(), A, factor
    )


def _sum(A: Any, B: Any) -> LinearOperator:
    if tuple(A.shape) != tuple(B.shape):
        raise InputError(f"operators of the shapes {A.shape} and {B.shape} have no sum")
    return _composed(A.shape, lambda x: A.dot(x) + B.dot(x), lambda x: A.H.dot(x) + B.H.dot(x), A, B)


def _product(A: Any, B: Any) -> LinearOperator:
    if A.shape[1] != B.shape[0]:
        raise InputError(f"operators of the shapes {A.shape} and {B.shape} have no product")
    return _composed((A.shape[0], B.shape[1]), lambda x: A.dot(B.dot(x)), lambda x: B.H.dot(A.H.dot(x)), A, B)
