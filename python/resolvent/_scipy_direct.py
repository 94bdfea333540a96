"""SciPy's direct solvers and factors: the same signatures and return values."""

import importlib
import math
import warnings
from typing import Any

import numpy as np

from ._dense import DenseMatrix
from ._errors import ConvergenceWarning, FactorisationError, InputError
from ._operands import is_jax, is_sparse, is_tensor, operand
from ._report import Report
from ._solver import Solver, solver_for
from ._sparse import SparseMatrix
from ._superlu import RefinedSuperLU, SuperLU
from ._system import SystemMatrix

_ORDERINGS = {
    "NATURAL": "-pc_factor_mat_ordering_type natural",
    "MMD_AT_PLUS_A": "-pc_factor_mat_ordering_type amd",
    "MMD_ATA": "",
    "COLAMD": "",
}
_PANEL_WIDTH = 64
_PIVOT_THRESHOLD = 0.1  # That of the library's LU.


def spsolve(A: Any, b: Any, permc_spec: str | None = None, use_umfpack: bool = True) -> Any:
    """Solve by sparse factors, as `scipy.sparse.linalg.spsolve`, and refine x until it is accurate.

    If A is singular, x is NaN, with SciPy's MatrixRankWarning. Any other x that fails a Solver's tests, or
    has fewer than four certain digits (two in single precision), comes with a ConvergenceWarning.
    `use_umfpack` is ignored.
    """
    system = SystemMatrix.of(A)
    system.require_square("spsolve")
    system.require_constant()
    if is_sparse(b) and (is_tensor(b) or len(b.shape) == 1 or b.shape[1] == 1):
        b = b.to_dense() if is_tensor(b) else b.toarray()
    rhs = operand(b.tocoo().data if is_sparse(b) else b, "b")
    options = _ordering(permc_spec)
    solver = solver_for(system, rhs, {"method": "preonly", "options": options})
    if not is_sparse(b):
        return _checked(solver, rhs.first_column().array if rhs.shape[1:] == (1,) else b)

    # Only a panel at a time is dense.
    sparse = importlib.import_module("scipy.sparse" if rhs.place is None else "cupyx.scipy.sparse")
    columns, panels = b.tocsc(), []
    for first in range(0, b.shape[1], _PANEL_WIDTH):
        panels.append(type(columns)(_checked(solver, columns[:, first : first + _PANEL_WIDTH].toarray())))
    return sparse.hstack(panels, format="csr" if getattr(A, "format", None) == "csr" else "csc")


def splu(
    A: Any,
    permc_spec: str | None = None,
    diag_pivot_thresh: float | None = None,
    relax: int | None = None,
    panel_size: int | None = None,
    options: dict[str, Any] | None = None,
) -> SuperLU:
    """Sparse LU factors, as `scipy.sparse.linalg.splu`, with SuperLU's `solve` and attributes.

    In double precision each solve takes a step of refinement.
    A singular matrix raises FactorisationError, a RuntimeError. `diag_pivot_thresh` is 0.1, the default,
    or 0 for no pivoting, where a zero pivot is an error too. `options` may give it as "DiagPivotThresh", and
    `permc_spec` as "ColPerm". What only tunes SuperLU is ignored.
    """
    permc_spec = (options or {}).get("ColPerm", permc_spec)
    threshold = (options or {}).get("DiagPivotThresh", diag_pivot_thresh)
    if threshold not in (None, 0, _PIVOT_THRESHOLD):
        raise InputError(
            f"diag_pivot_thresh must be {_PIVOT_THRESHOLD}, or 0 for no pivoting, not {threshold!r}"
        )
    matrix, ordering = _sparse_copy(A, "splu"), _ordering(permc_spec)
    if threshold != 0:
        return RefinedSuperLU(matrix, "lu", options=ordering)
    # With no dropping and no shift, threshold ILU is LU without pivoting. Diagonal pivots suit AMD.
    complete = f"-pc_factor_drop_tolerance 0,0,{matrix.shape[0]} -pc_factor_shift_type none"
    return RefinedSuperLU(matrix, "ilu", options=f"{complete} {ordering or _ORDERINGS['MMD_AT_PLUS_A']}")


def spilu(
    A: Any,
    drop_tol: float | None = None,
    fill_factor: float | None = None,
    drop_rule: str | None = None,
    permc_spec: str | None = None,
    diag_pivot_thresh: float | None = None,
    relax: int | None = None,
    panel_size: int | None = None,
    options: dict[str, Any] | None = None,
) -> SuperLU:
    """Threshold ILU factors, as `scipy.sparse.linalg.spilu`, with SuperLU's `solve` and attributes.

    Entries below `drop_tol` (1e-4) times their row's norm are dropped, and the factors have at most
    `fill_factor` (10) times A's entries. `drop_rule`, and what follows `permc_spec`, is ignored.

    A matrix with a weak diagonal is matched, scaled and factored with pivoting. If the factors still meet a
    bad pivot, or fail a trial as a preconditioner, the result is splu()'s complete factors, with a
    ConvergenceWarning.
    """
    fill_factor = 10 if fill_factor is None else fill_factor
    if not 1 <= fill_factor < math.inf:
        raise InputError(f"fill_factor must be finite and at least 1, not {fill_factor}")
    matrix = _sparse_copy(A, "spilu")
    gain = min(
        int((fill_factor - 1) * matrix.nnz / max(2 * matrix.shape[0], 1)), matrix.shape[0]
    )  # In L, and in U.
    # A tolerance of exactly 0 would turn the pivoting off.
    tolerance = 1e-4 if drop_tol is None else float(drop_tol) or 1e-300
    dropping = f"-pc_factor_drop_tolerance {tolerance},0,{gain}"
    ordering = _ordering(permc_spec)
    try:
        factors = SuperLU(matrix, "ilu", options=f"{dropping} {ordering} -pc_factor_shift_type none")
        if _preconditions(factors, matrix):
            return factors
        cause = "they failed a trial as a preconditioner"
    except FactorisationError as error:
        cause = str(error)
    complete = SuperLU(matrix, "lu", options=ordering)
    warnings.warn(
        f"spilu gives complete LU factors, whatever drop_tol and fill_factor say, since incomplete ones "
        f"are of no use for this matrix: {cause}",
        ConvergenceWarning,
        stacklevel=2,
    )
    return complete


def _preconditions(factors: SuperLU, matrix: SparseMatrix) -> bool:
    """Whether a cycle of GMRES gains three digits. b is in A's range, as A may be singular."""
    b = matrix @ np.random.default_rng(0).standard_normal(matrix.shape[0]).astype(matrix.dtype)
    return Solver(matrix, M=factors, method="gmres", rtol=1e-3, maxiter=30).solve(b)[1].converged


def _sparse_copy(A: Any, function: str) -> SparseMatrix:
    """SciPy's factors do not follow their matrix."""
    system = SystemMatrix.of(A)
    system.require_square(function)
    if system.is_operator:
        raise InputError("an operator has no entries to factor")
    return SparseMatrix(system.source)


def _ordering(permc_spec: str | None) -> str:
    """Left to itself, LU chooses between AMD and nested dissection."""
    if permc_spec is not None and permc_spec.upper() not in _ORDERINGS:
        raise InputError(f"permc_spec must be one of {', '.join(_ORDERINGS)}, not {permc_spec!r}")
    return _ORDERINGS[(permc_spec or "COLAMD").upper()]


def _checked(solver: Solver, b: Any) -> Any:
    x, report = solver.solve(b)
    columns = report.columns or (report,)
    if report.converged and all(own.iterations == 0 for own in columns):
        # x = 0 solves b = 0 with no factors, and only another b shows whether A has any.
        columns = (solver.solve(np.ones(x.shape[0], solver._dtype))[1],)
    # A shift lets the solver find one of a singular system's solutions, where SciPy gives none.
    if singular := [own for own in columns if own.reason == "singular" or "shift" in own.options]:
        from scipy.sparse.linalg import MatrixRankWarning

        warnings.warn(f"the matrix is singular: {singular[0]}", MatrixRankWarning, stacklevel=3)
        return x * math.nan
    # Without a report, only a warning can say that a success has fewer digits than a Solver aims for.
    usual_error = 1e-2 if np.finfo(solver._dtype).bits == 32 else 1e-4
    if report.converged and (report.estimated_error or 0) <= usual_error:
        return _polished(solver, b, x, report)
    warnings.warn(str(report), ConvergenceWarning, stacklevel=3)
    lost = [j for j, own in enumerate(columns) if own.reason == "not_finite"]
    return _with_nan(x, lost) if lost else x


def _polished(solver: Solver, b: Any, x: Any, report: Report) -> Any:
    """Threshold pivots leave a residual that meets the tolerance, but may be above partial pivoting's."""
    if report.relative_residual <= 4 * np.finfo(solver._dtype).eps:
        return x
    refined, again = solver.solve(b, x)
    return refined if again.converged and again.relative_residual < report.relative_residual else x


def _with_nan(x: Any, columns: list[int]) -> Any:
    if len(x.shape) == 1 or len(columns) == x.shape[1]:
        return x * math.nan
    if is_jax(x):
        return x.at[:, columns].set(math.nan)
    if isinstance(x, DenseMatrix):
        return DenseMatrix(_with_nan(x.to_numpy(), columns), device=x.context)
    for column in columns:
        x[:, column] = math.nan
    return x
