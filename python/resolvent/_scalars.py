"""The four scalar types, and how others map to them."""

from functools import cache
from typing import TYPE_CHECKING, Any, TypeAlias, cast

import numpy as np
from numpy.typing import DTypeLike

from . import _native
from ._errors import InputError

DType: TypeAlias = np.dtype[Any]

if TYPE_CHECKING:
    from ._native import _Typed

_SCALARS: dict[DType, DType] = {own: own for own in map(np.dtype, "fdFD")}


def scalar_type(dtype: DTypeLike, name: str) -> DType:
    """The type in which such data are solved: integers in double precision, and halves in single."""
    given = np.dtype(dtype)
    if given in _SCALARS:
        return _SCALARS[given]
    if given.kind in "biu":
        return np.dtype(np.float64)
    if given.kind == "f" and given.itemsize <= 8:
        return np.dtype(np.float64 if given.itemsize == 8 else np.float32)
    if given.kind == "c" and given.itemsize <= 16:
        return np.dtype(np.complex128 if given.itemsize == 16 else np.complex64)
    raise InputError(f"{name} holds {given}, but must hold numbers of at most double precision")


def complex_type(dtype: DType) -> DType:
    return np.promote_types(dtype, np.complex64)


@cache
def typed(dtype: DType) -> "_Typed":
    """The extension's functions for one scalar type."""
    return cast("_Typed", getattr(_native, dtype.name))
