"""Operators: ours, SciPy's, CuPy's, or anything else with `shape` and `matvec`."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._context import Context
from ._errors import InputError
from ._maps import BlockMap, Mapping
from ._native import Block, Form
from ._operands import Operand, operand
from ._scalars import DType, typed

Function = Callable[[Any], Any]


class LinearOperator:
    """A matrix given by `matvec(x)` = A x and, for least squares, `rmatvec(x)` = Aᴴ x.

    The arguments are those of SciPy's class, but arrays pass through unconverted: in a solve, the functions
    get vectors of b's kind, on b's device. SciPy's and CuPy's solvers take it as it is.
    """

    def __init__(
        self,
        shape: tuple[int, int],
        matvec: Function,
        rmatvec: Function | None = None,
        matmat: Function | None = None,
        dtype: DTypeLike | None = None,
        rmatmat: Function | None = None,
    ) -> None:
        self.shape = shape_of(shape, "a LinearOperator")
        self.dtype = None if dtype is None else np.dtype(dtype)
        self._functions = {"matvec": matvec, "rmatvec": rmatvec, "matmat": matmat, "rmatmat": rmatmat}

    def matvec(self, x: Any) -> Any:
        """A x"""
        return self._call("matvec", x)

    def rmatvec(self, x: Any) -> Any:
        """Aᴴ x"""
        return self._call("rmatvec", x)

    def __matmul__(self, x: Any) -> Any:
        if len(x.shape) == 1:
            return self.matvec(x)
        if self._functions["matmat"] is not None:
            return self._call("matmat", x)
        columns = [operand(self.matvec(x[:, j]), "the result of matvec") for j in range(x.shape[1])]
        like = columns[0] if columns else operand(x, "x")
        product = like.zeros((self.shape[0], len(columns)), like.scalar_type).array
        for j, column in enumerate(columns):
            product[:, j] = column.array
        return product

    def _call(self, name: str, x: Any) -> Any:
        function = self._functions[name]
        if function is None:
            raise NotImplementedError(f"this LinearOperator was given no {name}")
        return function(x)


def shape_of(shape: Any, name: str) -> tuple[int, int]:
    sizes = tuple(map(operator.index, shape))
    if len(sizes) != 2 or min(sizes) < 0:
        raise InputError(f"the shape of {name} must be two sizes, not {shape}")
    return sizes[0], sizes[1]


def is_operator(matrix: object) -> bool:
    return isinstance(matrix, BlockMap) or (hasattr(matrix, "matvec") and not isinstance(matrix, Mapping))


def is_from_scipy(matrix: object) -> bool:
    return any(base.__module__.startswith("scipy.") for base in type(matrix).__mro__)


def unwrapped(matrix: Any) -> Any:
    """The matrix inside what SciPy's or CuPy's aslinearoperator() made; else the argument."""
    return matrix.A if type(matrix).__name__ == "MatrixLinearOperator" else matrix


def factors_inside(inverse: Any) -> Any:
    """The factors inside any library's `LinearOperator(shape, factors.solve)`; else the argument."""
    if isinstance(inverse, LinearOperator):
        function = inverse._functions["matvec"]
    else:
        function = getattr(inverse, "_CustomLinearOperator__matvec_impl", inverse)
    owner = getattr(function, "__self__", None)
    return owner if isinstance(owner, Mapping) and function == getattr(owner, "solve", None) else inverse


def block_map(matrix: Any, name: str, dtype: DType, context: Context, like: Operand) -> BlockMap:
    """A resident object works on the solver's memory. Any other gets copies, as arrays like the given one."""
    if isinstance(matrix, BlockMap):
        return matrix
    if isinstance(matrix, Mapping):
        own = matrix._map()
        if own.dtype == dtype and own.context.device == context.device:
            return own
        matrix = LinearOperator(own.shape, lambda x: own.of(x, "b"))
    if is_from_scipy(matrix):
        like = operand(np.empty(0), like.name)
    shape = shape_of(matrix.shape, name)

    def apply(x: Block, y: Block, form: Form) -> None:
        method, (rows, cols) = ("matvec", shape) if form == Form.plain else ("rmatvec", shape[::-1])
        if not hasattr(matrix, method):
            raise InputError(f"{name} has no {method}, which least squares needs")
        argument = like.zeros((cols,), dtype)
        typed(dtype).copy(context._native, x, argument.block(context, dtype))
        result = operand(getattr(matrix, method)(argument.array), f"the result of {name}'s {method}")
        if result.shape not in ((rows,), (rows, 1)):
            raise InputError(f"{result.name} has the shape {result.shape}, but must have {(rows,)}")
        typed(dtype).copy(context._native, result.block(context, dtype), y)

    return BlockMap(shape, dtype, context, apply)
