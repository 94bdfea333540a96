"""Finds out whether a preconditioner is diagonal, since a solver can then fold it into its own kernels."""

import numpy as np

from ._context import Context
from ._maps import BlockMap
from ._native import Block, Form
from ._scalars import typed
from ._sparse import SparseMatrix, holding_sparse


def inverse_if_diagonal(inverse: BlockMap, context: Context) -> SparseMatrix | None:
    """M⁻¹, if u / M u is the same, but for rounding, for two random vectors u. A zero in M u rules that out.

    A wrong guess would only change the preconditioner: the solver's check does not rest on it.
    """
    native, size = typed(inverse.dtype), inverse.shape[0]
    product = native.zeros(context._native, size, 1)

    def quotients(seed: int) -> Block:
        u = native.zeros(context._native, size, 1)
        native.set_random(context._native, u, seed)
        inverse.apply(u, product, Form.plain)
        native.divide(context._native, u, product)
        return u

    first, second = quotients(1), quotients(2)
    if not native.relative_difference(context._native, first, second) <= 16 * np.finfo(inverse.dtype).eps:
        return None
    return holding_sparse(native.Sparse.from_diagonal(context._native, first), inverse.dtype, context)
