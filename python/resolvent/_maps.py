"""Linear maps on blocks: the form in which matrices, factors and users' functions reach a solver."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ._context import Context
from ._errors import InputError
from ._native import Block, Form
from ._operands import OwnArray, operand
from ._scalars import DType


def form_of(trans: object) -> Form:
    """From the letter that SciPy's and LAPACK's solves take."""
    form = {"N": Form.plain, "T": Form.transposed, "H": Form.adjoint}.get(str(trans).upper())
    if form is None:
        raise InputError(f"trans must be 'N', 'T' or 'H', not {trans!r}")
    return form


@dataclass(frozen=True)
class BlockMap:
    """apply(x, y, form) sets y = form(this) x."""

    shape: tuple[int, int]
    dtype: DType
    context: Context
    apply: Callable[[Block, Block, Form], None]

    def of(self, array: Any, name: str, form: Form = Form.plain) -> Any:
        """form(this) times a vector or a matrix, as an array of the same kind."""
        x = operand(array, name)
        rows, cols = self.shape if form == Form.plain else self.shape[::-1]
        x.require_rows(cols, "the matrix")
        x.require_precision(self.dtype, "the matrix")
        if x.dtype.kind == "c" and self.dtype.kind != "c" and not isinstance(array, OwnArray):
            return self.of(x.array.real, name, form) + 1j * self.of(x.array.imag, name, form)
        y = x.zeros((rows, *x.shape[1:]), self.dtype)
        self.apply(x.block(self.context, self.dtype), y.block(self.context, self.dtype), form)
        return y.result()


class Resident:
    """An object whose data stay on a device."""

    # NumPy's and CuPy's operators then give way to ours.
    __array_priority__ = 1000

    def __init__(self, shape: tuple[int, ...], dtype: DType, context: Context) -> None:
        self._shape, self._dtype, self._context = shape, dtype, context

    @property
    def shape(self) -> tuple[int, ...]:
        """As in NumPy."""
        return self._shape

    @property
    def dtype(self) -> DType:
        """float32, float64, complex64 or complex128."""
        return self._dtype

    @property
    def context(self) -> Context:
        """Where the data lie, and where operations on them run."""
        return self._context

    def __repr__(self) -> str:
        sizes = " × ".join(map(str, self._shape))
        return f"<resolvent.{type(self).__name__} {sizes}, {self._dtype}, on {self._context.device}>"


class Mapping(Resident, ABC):
    """A resident object that stands for a linear map."""

    @abstractmethod
    def _map(self) -> BlockMap: ...


class Matrix(Mapping):
    """SciPy and CuPy take anything with these methods for a LinearOperator."""

    def matvec(self, x: Any) -> Any:
        """A x, for a vector or the columns of a matrix. The result is the same kind of array as x."""
        return self._map().of(x, "x")

    def rmatvec(self, x: Any) -> Any:
        """Aᴴ x, in the same way."""
        return self._map().of(x, "x", Form.adjoint)

    def __matmul__(self, x: Any) -> Any:
        return self.matvec(x)
