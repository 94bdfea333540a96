"""What a solver was told, beside its matrix: enough to make another like it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ._context import Context
from ._dense import DenseMatrix, Vector
from ._operands import operand
from ._scalars import DType


@dataclass
class Recipe:
    """`keywords` are Solver's, but for the type and the device. They share no array with the user."""

    keywords: dict[str, Any]
    inverse_is_copied: bool  # Whether M was another library's matrix, which cannot change.
    tolerances: dict[str, Any] = field(default_factory=dict)  # From set_tolerances().

    def settings(self) -> Any:
        """The keywords with which a new solver treats M as this one did."""
        if self.inverse_is_copied:
            return self.keywords | {"M": self.keywords["M"] | {"": self.keywords["M"][""].to_scipy()}}
        return self.keywords


def kept_copy(columns: Any, name: str, dtype: DType, context: Context) -> Any:
    """A copy that stays on the side where the array is."""
    source = operand(columns, name)
    if source.place is None:
        return np.from_dlpack(source.block(context, dtype).exported(len(source.shape), -1)).copy(order="F")
    return (Vector if len(source.shape) == 1 else DenseMatrix)(columns, dtype=dtype, device=context)
