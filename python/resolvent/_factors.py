"""Complete and incomplete factors."""

import operator
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NoReturn, cast

from numpy.typing import DTypeLike

from ._context import Device
from ._errors import InputError
from ._linear_operator import LinearOperator
from ._maps import BlockMap, Mapping, form_of
from ._origins import Origin, detached, is_differentiated, is_traced
from ._scalars import typed
from ._sparse import SparseMatrix, as_sparse
from ._system import SystemMatrix

if TYPE_CHECKING:
    from ._native import _DenseFactors, _SparseFactors

_SPARSE_KINDS = ("lu", "cholesky", "ldlt", "ilu", "icc")


class Factors(Mapping):
    """The factors of a matrix, kept on a device. A bad pivot raises FactorisationError.

    `kind` is "lu", "cholesky" or "ldlt"; for a sparse matrix also "ilu" or "icc"; for a dense one also "qr".
    Sparse factors take `options` such as "-pc_factor_levels 1", and follow the updates of a SparseMatrix.
    `order` lists the unknowns in your own order of elimination. Factors can be a solver's M.
    """

    def __init__(
        self,
        A: Any,
        kind: str = "lu",
        *,
        options: str = "",
        order: Iterable[int] = (),
        dtype: DTypeLike | None = None,
        device: Device = "auto",
    ) -> None:
        steps = [operator.index(unknown) for unknown in order]
        if is_traced(A):
            from ._jax_solvers import TracedFactors

            self.__class__ = TracedFactors
            cast(TracedFactors, self)._trace(A, kind, options, steps, dtype, device)
            return
        system = SystemMatrix.of(detached(A))
        if system.is_operator:
            raise InputError("an operator has no entries to factor")
        scalar = system.dtype_with(dtype)
        context = system.context_with(device)
        super().__init__(system.shape, scalar, context)
        self._native: _DenseFactors | _SparseFactors
        self._sparse: _SparseFactors | None = None
        self._matrix: SparseMatrix | None = None
        self._kind, self._options, self._order, self._first_origin = kind, options, steps, Origin.of(A)
        self._twin: Any = None
        if system.dense:
            if options or steps:
                raise InputError("the factors of a dense matrix take no options, and no order")
            self._native = typed(scalar).factor_dense(
                context._native, system.dense.block(context, scalar), kind
            )
            return
        if kind not in _SPARSE_KINDS:
            raise InputError(f"the factors of a sparse matrix are lu, cholesky, ldlt, ilu or icc, not {kind}")
        if other := re.search(r"(?<!\S)-(?!pc_factor_)[a-z]\S*", options):
            raise InputError(f"factors take only the options -pc_factor_*, not {other.group()}")
        self._matrix = matrix = as_sparse(system.source, "A", scalar, context)
        matrix._origin, self._first_origin = self._first_origin or matrix._origin, None
        self._native = self._sparse = typed(scalar).factor_sparse(
            matrix._native, f"{options} -pc_type {kind}", steps
        )

    @property
    def nnz(self) -> int:
        """The number of entries in the factors."""
        return self._sparse.entries() if self._sparse else self._shape[0] * self._shape[1]

    @property
    def shift(self) -> float:
        """The factors are those of A + shift diag(A). It is 0 unless incomplete factors met a bad pivot."""
        return self._sparse.shift() if self._sparse else 0.0

    @property
    def inertia(self) -> tuple[int, int]:
        """The numbers of positive and of negative eigenvalues of a sparse Hermitian matrix."""
        self._require_values()
        found = self._sparse.inertia() if self._sparse else None
        if found is None:
            raise InputError(
                "the inertia needs the cholesky or ldlt factors of a sparse Hermitian matrix, "
                "in a precision that is enough for it"
            )
        return found

    def slogdet(self) -> tuple[complex, float]:
        """The sign of a sparse matrix's determinant, and the logarithm of its modulus, as in NumPy."""
        if not self._sparse:
            raise InputError("the determinant needs the factors of a sparse matrix")
        self._require_values()
        return self._sparse.log_determinant()

    def solve(self, rhs: Any, trans: str = "N") -> Any:
        """Solve for a vector or columns, with the factors ("N"), their transpose ("T") or adjoint ("H").

        The result is the same kind of array as rhs. Its residual is not checked: a Solver does that. It has
        gradients as a Solver's has, but none with respect to A if the factors are incomplete.
        """
        if is_differentiated(self._origin, rhs):
            from ._gradients import with_factors

            return with_factors(self, rhs, trans)
        return self._map().of(rhs, "rhs", form_of(trans))

    def inverse(self) -> LinearOperator:
        """solve() as an operator, such as SciPy's solvers take for M."""
        shape = self._map().shape
        return LinearOperator(shape, self.solve, lambda x: self.solve(x, "H"), self.solve, self._dtype)

    def __getstate__(self) -> NoReturn:
        raise InputError("factors cannot be pickled; send their matrix, or a Solver with method='preonly'")

    @property
    def _origin(self) -> Origin | None:
        return self._first_origin if self._matrix is None else self._matrix._origin

    def _require_values(self) -> None:
        if self._matrix is not None:
            self._matrix._require_values()

    def _map(self) -> BlockMap:
        return BlockMap((self._shape[1], self._shape[0]), self._dtype, self._context, self._native.solve)
