"""Factors with the attributes of SciPy's SuperLU."""

from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ._factors import Factors
from ._maps import BlockMap
from ._sparse import holding_sparse


class SuperLU(Factors):
    """Factors of a matrix that never changes, with Pr A Pc = L U as in SciPy.

    `L`, `U`, `perm_r` and `perm_c` are SciPy's and NumPy's arrays, copied to the host at their first use.
    """

    @property
    def L(self) -> Any:
        """Lower triangular, with ones on its diagonal."""
        return self._triangles[0]

    @property
    def U(self) -> Any:
        """Upper triangular."""
        return self._triangles[1]

    @property
    def perm_r(self) -> Any:
        """Row i of A is row perm_r[i] of L U."""
        return self._triangles[2]

    @property
    def perm_c(self) -> Any:
        """Column j of A is column perm_c[j] of L U."""
        return self._triangles[3]

    @cached_property
    def _triangles(self) -> tuple[Any, ...]:
        assert self._sparse is not None
        lower, upper, rows, columns = self._sparse.triangles()
        L, U = (holding_sparse(own, self._dtype, self._context).to_scipy().tocsc() for own in (lower, upper))
        return L, U, np.array(rows, np.int32), np.array(columns, np.int32)


class RefinedSuperLU(SuperLU):
    """Complete factors whose solves take a step of refinement, which makes up for their lenient pivots."""

    def _map(self) -> BlockMap:
        assert self._sparse is not None and self._matrix is not None
        # A matrix in single precision has factors in double, and its own residual would only add noise.
        if np.finfo(self._dtype).bits == 32:
            return super()._map()
        return replace(super()._map(), apply=partial(self._sparse.solve_and_refine, self._matrix._native))
