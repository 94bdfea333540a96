"""Operators: ours, SciPy's, CuPy's, or anything else with `shape` and `matvec`."""

from typing import Any

import numpy as np

from ._context import Context
from ._errors import InputError
from ._linear_operator import LinearOperator, shape_of
from ._maps import BlockMap, Mapping
from ._native import Block, Form
from ._operands import Operand, operand
from ._scalars import DType, typed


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
        function = inverse._functions.get("matvec")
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
        if np.finfo(own.dtype).bits < np.finfo(dtype).bits:
            raise InputError(f"{name} is only {own.dtype}, but the work is in {dtype}; convert one of them")
        matrix = LinearOperator(own.shape, lambda x: own.of(x, "b"), lambda x: own.of(x, "b", Form.adjoint))
    if is_from_scipy(matrix):
        like = operand(np.empty(0), like.name)
    shape = shape_of(matrix.shape, name)

    def apply(x: Block, y: Block, form: Form) -> None:
        method, (rows, cols) = ("matvec", shape) if form == Form.plain else ("rmatvec", shape[::-1])
        if not hasattr(matrix, method):
            raise InputError(f"{name} has no {method}, which least squares and transposed solves need")
        argument = like.zeros((cols,), dtype)
        typed(dtype).copy(context._native, x, argument.block(context, dtype))
        result = operand(getattr(matrix, method)(argument.result()), f"the result of {name}'s {method}")
        if result.shape not in ((rows,), (rows, 1)):
            raise InputError(f"{result.name} has the shape {result.shape}, but must have {(rows,)}")
        typed(dtype).copy(context._native, result.block(context, dtype), y)

    return BlockMap(shape, dtype, context, apply)
