"""Vectors and dense matrices that stay on a device."""

from numbers import Number
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._context import Context, Device, choose_context
from ._errors import InputError
from ._maps import BlockMap, Matrix, Resident
from ._native import Block, Form
from ._operands import NumpyOperand, Operand, OwnArray, Shape, operand
from ._scalars import DType, scalar_type, typed

_DLPACK_CPU = (1, 0)


def coefficient(value: Any, dtype: DType) -> complex:
    """A number as the extension takes it."""
    if not issubclass(type(value), Number):
        raise TypeError(f"a factor must be a number, not a {type(value).__name__}")
    if dtype.kind == "c":
        return complex(value)
    if np.iscomplexobj(value):
        raise InputError(f"the factor {value} is complex, but must fit in {dtype}")
    return float(value)


class Dense(Resident, OwnArray):
    _dimensions: int
    _block: Block

    def __init__(self, data: Any, *, dtype: DTypeLike | None = None, device: Device = "auto") -> None:
        source = operand(data, "the data")
        if len(source.shape) != self._dimensions:
            raise InputError(f"a {type(self).__name__} cannot be made from the shape {source.shape}")
        scalar = source.scalar_type if dtype is None else scalar_type(dtype, "dtype")
        context = choose_context(device, source.place)
        super().__init__(source.shape, scalar, context)
        self._block = zeros(source.shape, scalar, context)._block
        typed(scalar).copy(context._native, source.block(context, scalar), self._block)

    def to_numpy(self) -> NDArray[Any]:
        """A copy on the host."""
        array = np.empty(self._shape, self._dtype, order="F")
        typed(self._dtype).copy(self._context._native, self._block, Block.from_host(array))
        return array

    def copy(self) -> Self:
        """A copy on the same device."""
        return type(self)(self)

    def norm(self) -> float:
        """The root of the sum of the squared moduli."""
        return typed(self._dtype).norm(self._context._native, self._block)

    def __getstate__(self) -> dict[str, Any]:
        from ._pickles import state_of_dense

        return state_of_dense(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        from ._pickles import restore_dense

        restore_dense(self, state)

    def __len__(self) -> int:
        return self._shape[0]

    def __add__(self, other: Any) -> Self:
        return self._combined(1, other, 1)

    def __sub__(self, other: Any) -> Self:
        return self._combined(1, other, -1)

    def __rsub__(self, other: Any) -> Self:
        return self._combined(-1, other, 1)

    def __mul__(self, factor: complex) -> Self:
        return self._combined(factor, self, 0)

    def __truediv__(self, divisor: complex) -> Self:
        return self * (1 / coefficient(divisor, self._dtype))

    def __neg__(self) -> Self:
        return self * -1

    __radd__ = __add__
    __rmul__ = __mul__

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise InputError("this makes a copy; from_dlpack() shares the memory")
        return np.asarray(self.to_numpy(), dtype)

    def __dlpack__(self, *, copy: bool | None = None, **request: Any) -> Any:
        """Share the memory. It is ready for any stream, since every operation waits for the device.

        A consumer that asks for a GPU's array on the host gets a copy, unless it forbids one.
        """
        if self._context._gpu is not None and request.get("dl_device") == _DLPACK_CPU and copy is not False:
            return Block.from_host(self.to_numpy()).exported(self._dimensions, -1).__dlpack__(**request)
        return (self.copy() if copy else self)._exported().__dlpack__(**request)

    def __dlpack_device__(self) -> tuple[int, int]:
        kind, ordinal = self._exported().__dlpack_device__()
        return kind, ordinal

    def _exported(self) -> Any:
        return self._block.exported(
            self._dimensions, -1 if self._context._gpu is None else self._context._gpu
        )

    def _operand(self, name: str) -> Operand:
        return _DenseOperand(self, name, self._dtype, self._context)

    def _partner(self, other: Any) -> Block:
        partner = operand(other, "the other operand")
        if partner.shape != self._shape:
            raise InputError(f"the shapes {self._shape} and {partner.shape} differ")
        partner.require_precision(self._dtype, f"this {type(self).__name__}")
        return partner.block(self._context, self._dtype)

    def _combined(self, alpha: complex, other: Any, beta: complex) -> Self:
        """alpha self + beta other"""
        alpha, beta = coefficient(alpha, self._dtype), coefficient(beta, self._dtype)
        result = self.copy()
        typed(self._dtype).axpby(self._context._native, beta, self._partner(other), alpha, result._block)
        return result


class Vector(Dense):
    """A copy of a one-dimensional array, kept on a device.

    It has +, −, and × and / by a number. `cupy.from_dlpack(v)` and its like share its memory.
    """

    _dimensions = 1

    def dot(self, other: Any) -> complex:
        """selfᴴ other: this vector is conjugated."""
        return typed(self._dtype).dot(self._context._native, self._block, self._partner(other))


class DenseMatrix(Dense, Matrix):
    """A column-major copy of a two-dimensional array, kept on a device.

    It has a Vector's arithmetic, and `A @ x` gives the same kind of array as x.
    """

    _dimensions = 2

    def _map(self) -> BlockMap:
        def multiply(x: Block, y: Block, form: Form) -> None:
            typed(self._dtype).multiply(self._context._native, self._block, x, y, form)

        return BlockMap((self._shape[0], self._shape[1]), self._dtype, self._context, multiply)


def holding(block: Block, shape: Shape, dtype: DType, context: Context) -> Any:
    """The Vector or DenseMatrix that owns this block."""
    array = object.__new__(Vector if len(shape) == 1 else DenseMatrix)
    Resident.__init__(array, shape, dtype, context)
    array._block = block
    return array


def zeros(shape: Shape, dtype: DType, context: Context) -> Any:
    rows, cols = (*shape, 1)[:2]
    return holding(typed(dtype).zeros(context._native, rows, cols), shape, dtype, context)


class _DenseOperand(Operand):
    array: Dense

    def first_column(self) -> Operand:
        """Only of a matrix that has no other."""
        return operand(holding(self.array._block, self.shape[:1], self.dtype, self.array.context), self.name)

    def zeros(self, shape: Shape, dtype: DType) -> Operand:
        return operand(zeros(shape, dtype, self.array.context), self.name)

    def _block(self, context: Context, dtype: DType) -> Block:
        own = self.array.context
        if own._gpu is None and (own is not context or dtype != self.dtype):
            return NumpyOperand(np.from_dlpack(self.array), self.name).block(context, dtype)
        if dtype != self.dtype:
            raise InputError(
                f"{self.name} is {self.dtype}, but must be {dtype}; convert it with CuPy or PyTorch"
            )
        return self.array._block
