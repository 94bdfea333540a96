"""The operations from which derivatives of a solve are built, whichever library asks for them.

For x = A⁻¹b and the gradient g of a loss with respect to x, the gradient with respect to b is y = A⁻ᴴg, and
that with respect to A is −y xᴴ, on A's pattern. So it takes an `Inverse` and a `Pattern`. The derivative of
the pattern's sampled product is its ordinary product, and the other way round, which gives every order.

Where x = A⁺b, two more terms appear (Golub and Pereyra, SIAM J. Numer. Anal. 10(2), 1973):

    (b − A x) (A⁺y)ᴴ    if Aᴴ has a null space,    and    (A⁺ᴴx) (g − Aᴴy)ᴴ    if A has one.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from . import _native
from ._context import Context
from ._errors import ConvergenceError, InputError
from ._factors import Factors
from ._history import Snapshot
from ._maps import form_of
from ._operands import Operand, Shape, operand
from ._report import Report, worst_of
from ._scalars import DType, typed
from ._solver import Solver
from ._sparse import SparseMatrix, assemble, holding_sparse
from ._sparse_input import MatrixInput

if TYPE_CHECKING:
    from ._native import _Sparse


@dataclass(frozen=True)
class Traits:
    """What the formulas need to know of a system before it has values."""

    shape: tuple[int, int]
    dtype: DType
    is_singular: bool = False  # Whether a null space was declared.
    reads_lower_triangle: bool = False
    refusal: str | None = None  # Why there is no gradient with respect to A.

    @staticmethod
    def of_solver(shape: tuple[int, int], dtype: DType, keywords: Any) -> "Traits":
        given = {name for name, value in keywords.items() if value is not None}
        if shape[0] != shape[1] and (unfit := given & {"M", "preconditioner_matrix", "null_space"}):
            raise InputError(
                f"a solve with {min(unfit)} has no gradient if A is not square, since its adjoint solve "
                "would not find the solution of least norm; leave that keyword out"
            )
        return Traits(shape, dtype, "null_space" in given)

    @staticmethod
    def of_factors(shape: tuple[int, int], dtype: DType, kind: str, is_dense: bool) -> "Traits":
        refusal = None
        if kind in ("ilu", "icc"):
            refusal = f"{kind} factors are incomplete"
        elif is_dense and kind == "ldlt" and dtype.kind == "c":
            refusal = "complex ldlt factors read one triangle of A or both, as its values decide"
        return Traits(shape, dtype, False, is_dense and kind in ("cholesky", "ldlt"), refusal)

    def shape_of(self, is_flipped: bool) -> tuple[int, int]:
        """That of A, or of its transpose: the lengths of b and x."""
        return self.shape[::-1] if is_flipped else self.shape

    def leaves_residual(self, is_flipped: bool) -> bool:
        rows, cols = self.shape_of(is_flipped)
        return self.is_singular or rows > cols

    def has_null_space(self, is_flipped: bool) -> bool:
        return self.leaves_residual(not is_flipped)

    def require_gradient_of_matrix(self) -> None:
        if self.refusal:
            raise InputError(
                f"there is no gradient with respect to A, since {self.refusal}; detach A, or use lu factors "
                "or a Solver"
            )

    def require_operands(self, b: Shape, x0: Shape | None, is_flipped: bool) -> None:
        rows, cols = shape = self.shape_of(is_flipped)
        if len(b) not in (1, 2) or b[0] != rows:
            raise InputError(f"b has the shape {b}, but an A of the shape {shape} needs {rows} rows")
        if b[1:] == (0,):
            raise InputError("b has no columns")
        if x0 is not None and (len(x0) > 2 or (*x0, 1)[:2] != (cols, *b[1:], 1)[:2]):
            raise InputError(f"x0 has the shape {x0}, but must have {(cols, *b[1:])}")
        if x0 is not None and rows < cols:
            raise InputError("a wide system's x depends on x0, for which there is no gradient; leave it out")


class Inverse(ABC):
    """A set-up, tied to the values that its matrix has now. Its solves succeed or raise.

    A graph of derivatives holds it. So it must not lead back to the matrix's origin, which is in that graph:
    Python's collector could not free such a cycle.
    """

    traits: Traits
    context: Context
    snapshot: Snapshot | None  # None if the values cannot change.
    report: Report | None = None  # That of the last forward solve.

    def solve(self, b: Any, trans: str, x0: Any = None, is_forward: bool = False) -> Any:
        """For the columns of b, which has the system's type. The other solves are those of derivatives."""
        if self.snapshot is None:
            return self._solve(b, trans, x0, is_forward)
        return self.snapshot.run(lambda: self._solve(b, trans, x0, is_forward))

    @abstractmethod
    def _solve(self, b: Any, trans: str, x0: Any, is_forward: bool) -> Any: ...


class SolverInverse(Inverse):
    def __init__(self, solver: Solver) -> None:
        matrix = solver._matrix
        if not isinstance(matrix, SparseMatrix):
            raise InputError(OPERATOR_REFUSAL)
        self.traits = Traits.of_solver(solver._shape, solver._dtype, solver._recipe.keywords)
        self.context, self.snapshot = solver._context, matrix._history.snapshot()
        self._solver = object.__new__(Solver)
        constant = holding_sparse(matrix._native, matrix.dtype, matrix.context)
        vars(self._solver).update(vars(solver), _matrix=constant, _twin=None)

    def _solve(self, b: Any, trans: str, x0: Any, is_forward: bool) -> Any:
        solver, recipe = self._solver, self._solver._recipe
        # An absolute tolerance is in the units of b. It would let a small gradient pass for zero.
        atol = 0 if is_forward else recipe.tolerances.get("atol")
        if atol is None:
            atol = _native.absolute_tolerance(recipe.keywords["options"])
        try:
            if atol:
                solver._native.set_tolerances(None, 0, None)
            x, report = solver._run(solver._call(b, x0, form_of(trans)))
        finally:
            if atol:
                solver._native.set_tolerances(None, atol, None)
        which = "a solve that is being differentiated" if is_forward else "the solve for a derivative"
        if not report.converged:
            raise ConvergenceError(f"{which} failed: {report}")
        if (report.estimated_error or 0) >= 1:
            raise ConvergenceError(
                f"{which} has no certain digit, so A may be singular; declare any null_space: {report}"
            )
        if is_forward:
            self.report = report
        return x


OPERATOR_REFUSAL = (
    "a solve with an operator has no gradient, since the operator may change before the backward pass, and "
    "may hide parameters; give A as a matrix"
)


class FactorsInverse(Inverse):
    def __init__(self, factors: Factors) -> None:
        history = None if factors._matrix is None else factors._matrix._history
        self.traits = Traits.of_factors(factors._map().shape[::-1], factors.dtype, factors._kind, not history)
        self.context, self.snapshot = factors.context, history.snapshot() if history else None
        self._map = factors._map()
        if not self.traits.refusal and factors.shift != 0:
            self.traits = replace(self.traits, refusal="the factors are those of a shifted matrix")

    def _solve(self, b: Any, trans: str, x0: Any, is_forward: bool) -> Any:
        return self._map.of(b, "rhs", form_of(trans))


def report_for(report: Report | None, b: Shape, was_split: bool) -> Report | None:
    """From the report on the columns that were solved, which may be b's real parts and then its others."""
    if report is None:
        return None
    columns = list(report.columns)
    if was_split:
        half = len(columns) // 2
        columns = [replace(worst_of(columns[first::half]), columns=()) for first in range(half)]
    return columns[0] if len(b) == 1 else worst_of(columns)


@dataclass(frozen=True)
class Pattern:
    """Where a sparse matrix's values lie. The index arrays are arguments, since JAX may trace them.

    The layout is "csr", "csc" or "coo"; or "held", for the order of the matrix `held`, with no index arrays.
    """

    layout: Any
    shape: tuple[int, int]
    dtype: DType
    held: "_Sparse | None" = None

    def input(self, values: Any, indices: Any) -> MatrixInput:
        operands = tuple(operand(array, "the indices of A") for array in indices)
        return MatrixInput(self.layout, self.shape, operand(values, "A"), operands)

    def multiply(self, context: Context, values: Any, indices: Any, x: Any, trans: str) -> Any:
        """The product of x with the matrix that has these values."""
        if self.held is None:
            native = assemble(self.input(values, indices), self.dtype, context)
        else:
            native = self.held.duplicate(_native.Form.plain)
            native.set_values(operand(values, "A").block(context, self.dtype))
        return holding_sparse(native, self.dtype, context)._map().of(x, "x", form_of(trans))

    def sample(self, context: Context, indices: Any, left: Any, right: Any, values: Operand) -> None:
        """Writes the entries of left rightᵀ to `values`, which lie where the indices do."""
        native = typed(self.dtype)
        u, w = (operand(columns, "a gradient").block(context, self.dtype) for columns in (left, right))
        result = values.block(context, self.dtype)
        if self.held is not None:
            native.sample_pattern(self.held, u, w, result)
            return
        first, second = (operand(array, "the indices of A").indices(context) for array in indices)
        if self.layout == "coo":
            native.sample_triplets(context._native, first, second, u, w, result)
            return
        rows, cols = self.shape
        if self.layout == "csc":
            rows, cols, u, w = cols, rows, w, u
        pattern = native.Sparse.from_csr(context._native, rows, cols, first, second, result)
        native.sample_pattern(pattern, u, w, result)
