"""The fields of a field split, as lists of indices."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError

FieldLists = list[tuple[str, NDArray[np.int64]]]


def field_lists(given: Any, size: int) -> FieldLists:
    """From a list or a dict by name, for so many unknowns. A list's fields have no names."""
    if given is None:
        return []
    if not isinstance(given, dict | list | tuple):
        raise InputError(
            f"fields must be a list or a dict of each field's unknowns, not {type(given).__name__}"
        )
    named = given.items() if isinstance(given, dict) else (("", unknowns) for unknowns in given)
    return [(str(name), _indices(unknowns, size)) for name, unknowns in named]


def _indices(unknowns: Any, size: int) -> NDArray[np.int64]:
    array = np.arange(size)[unknowns] if isinstance(unknowns, slice) else np.asarray(unknowns)
    if array.dtype == bool and array.shape == (size,):
        array = np.flatnonzero(array)
    if array.ndim != 1 or (array.size > 0 and array.dtype.kind not in "iu"):
        raise InputError(
            f"a field must be a vector of integers, a slice, or a mask of {size} entries; "
            f"this one has the shape {array.shape} and the type {array.dtype}"
        )
    return np.ascontiguousarray(array, np.int64)
