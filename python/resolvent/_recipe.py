"""What a solver was told, beside its matrix: enough to make another like it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from ._context import Context
from ._dense import DenseMatrix, Vector
from ._operands import operand
from ._scalars import DType

if TYPE_CHECKING:
    from ._solver import Settings, Solver, _Parts

ARRAY_KEYWORDS = ("null_space", "adjoint_null_space", "near_null_space", "coordinates")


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


def recipe_of(solver: "Solver", parts: "_Parts", settings: "Settings") -> Recipe:
    outermost = {} if solver._inverse is None else {"": solver._inverse}
    fields = [(name, unknowns.copy()) for name, unknowns in parts.fields]
    keywords = {
        "options": parts.options,
        "M": outermost | solver._inner_inverses or None,
        "preconditioner_matrix": parts.preconditioner_matrix,
        "fields": dict(fields) if any(dict(fields)) else [own for _, own in fields] or None,
        "schur_matrix": parts.schur_matrices or None,
        "gradient": parts.edge_mesh and parts.edge_mesh.gradient,
        "block_sizes": parts.block_sizes,
        "monitor": solver._monitor,
    }
    for name in ARRAY_KEYWORDS:
        if (columns := settings.get(name)) is not None:
            keywords[name] = _kept_copy(columns, name, solver._dtype, solver._context)
    given = {name: value for name, value in keywords.items() if value is not None}
    return Recipe(given, parts.inverse_is_copied)


def _kept_copy(columns: Any, name: str, dtype: DType, context: Context) -> Any:
    """A copy that stays on the side where the array is."""
    source = operand(columns, name)
    if source.place is None:
        return np.from_dlpack(source.block(context, dtype).exported(len(source.shape), -1)).copy(order="F")
    return (Vector if len(source.shape) == 1 else DenseMatrix)(columns, dtype=dtype, device=context)
