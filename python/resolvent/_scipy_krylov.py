"""SciPy's iterative solvers: the same signatures and return values, for NumPy, CuPy and PyTorch arrays."""

import math
import sys
import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any, SupportsFloat

import numpy as np

from ._errors import ConvergenceWarning, InputError
from ._maps import BlockMap
from ._native import Block, Form
from ._operands import Operand, operand
from ._operators import block_map
from ._report import Iterate, Report
from ._scalars import typed
from ._solver import Settings, Solver, as_inverse, settled, solver_for
from ._sparse import SparseMatrix, as_sparse, holding_sparse
from ._system import SystemMatrix

Callback = Callable[[Any], object]


def cg(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callback | None = None,
) -> tuple[Any, int]:
    """Conjugate gradients, for a Hermitian definite A and M, as `scipy.sparse.linalg.cg`.

    Returns x, an array of b's kind, and `info`. That is 0 only if x passed a Solver's tests of its
    residual and its error; the iterations, if they ran out or stagnated; or −1, with a ConvergenceWarning
    that gives the cause.

    A diagonal M, even as a LinearOperator, is folded into the method's kernels. `callback(xk)` is called
    after each iteration, and costs a product with A.
    """
    problem = _Problem("cg", A, b, x0, M)
    return _outcome(*problem.solve(rtol, atol, 10 * problem.size if maxiter is None else maxiter, callback))


def bicgstab(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callback | None = None,
) -> tuple[Any, int]:
    """BiCGStab, for any square A, as `scipy.sparse.linalg.bicgstab`. See cg() for the details."""
    problem = _Problem("bcgs", A, b, x0, M)
    return _outcome(*problem.solve(rtol, atol, 10 * problem.size if maxiter is None else maxiter, callback))


def gmres(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    restart: int | None = None,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callback | None = None,
    callback_type: str | None = None,
) -> tuple[Any, int]:
    """Restarted GMRES, for any square A, as `scipy.sparse.linalg.gmres`. See cg() for what they share.

    `maxiter` and `info` count cycles of `restart` iterations, by default 20. M is applied on the right, so a
    callback of the type "pr_norm" gets ‖b − Ax‖ / ‖b‖ itself. With "x" it gets x after each cycle. "legacy",
    the default, is "pr_norm" with `maxiter` counting iterations.
    """
    if callback_type not in (None, "x", "pr_norm", "legacy"):
        raise InputError(f"callback_type must be 'x', 'pr_norm' or 'legacy', not {callback_type!r}")
    if callback is not None and callback_type is None:
        warnings.warn(
            "gmres was called without specifying `callback_type`, whose default SciPy means to change; name "
            "'x', 'pr_norm' or 'legacy'",
            DeprecationWarning,
            stacklevel=2,
        )
    problem = _Problem("gmres", A, b, x0, M)
    cycle = min(20 if restart is None else int(restart), max(problem.size, 1))
    unit = 1 if callback is not None and callback_type in (None, "legacy") else cycle
    problem.settings["options"] = f"-ksp_gmres_restart {cycle}"
    if callback is not None and callback_type != "x":
        problem.settings["monitor"] = lambda at: (
            at.iteration > 0 and callback(np.float64(at.relative_residual))
        )
    limit = unit * (10 * problem.size if maxiter is None else maxiter)
    x, report = problem.solve(rtol, atol, limit, callback if callback_type == "x" else None, every=cycle)
    return _outcome(x, replace(report, iterations=math.ceil(report.iterations / unit)))


def minres(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    shift: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callback | None = None,
    show: bool = False,
    check: bool = False,
) -> tuple[Any, int]:
    """MINRES on (A − shift I) x = b, for a Hermitian A and a definite M, as `scipy.sparse.linalg.minres`.

    The tests are those of cg(), which are stricter than SciPy's ‖r‖ ≤ rtol ‖A‖ ‖x‖. `show` prints the
    residuals, and `check` refuses an A or an M that is not Hermitian.
    """
    problem = _Problem("minres", A, b, x0, M)
    if check:
        problem.require_hermitian()
    if shift:
        problem.subtract_from_diagonal(float(shift))
    if show:
        problem.settings["options"] = "-ksp_monitor -ksp_converged_reason"
    return _outcome(*problem.solve(rtol, 0, 5 * problem.size if maxiter is None else maxiter, callback))


def _outcome(x: Any, report: Report) -> tuple[Any, int]:
    if report.converged:
        return x, 0
    if report.reason in ("iteration_limit", "stagnated"):
        return x, max(report.iterations, 1)
    warnings.warn(str(report), ConvergenceWarning, stacklevel=3)
    return x, -1


class _Problem:
    """The arguments that the four functions share, with A on its device."""

    def __init__(self, method: str, A: Any, b: Any, x0: Any, M: Any) -> None:
        system = SystemMatrix.of(A)
        system.require_square("an iterative method")
        system.require_constant()
        self.size = system.shape[0]
        self.b = _column(b, self.size)
        self.settings: Settings = {"method": method, "M": M, "preconditioner": "none" if M is None else None}
        self.dtype, self.context = settled(system, self.b, self.settings)
        self.settings |= {"dtype": self.dtype, "device": self.context}
        self.matrix = (
            system.source if system.is_operator else as_sparse(system.source, "A", self.dtype, self.context)
        )
        self.x0 = self._guess(x0) if isinstance(x0, str) else x0

    def solve(
        self, rtol: float, atol: float, maxiter: int, callback: Callback | None, every: int = 1
    ) -> tuple[Any, Report]:
        if not isinstance(atol, SupportsFloat):
            raise InputError(f"atol must be a number that is not negative, not {atol!r}")
        # The solver takes no relative tolerance that x = 0 would meet, and no infinite one.
        rtol, atol = min(rtol, math.nextafter(1, 0)), min(float(atol), sys.float_info.max)
        self.settings |= {"rtol": rtol, "atol": atol, "maxiter": maxiter}
        if callback is None:
            return self._solver(self.matrix).solve(self.b.array, self.x0)
        x, report = self._solve_showing_iterates(callback, every)
        if not isinstance(self.matrix, SparseMatrix) or report.reason not in ("converged", "stagnated"):
            return x, report
        # That solver saw only products. One with the entries has the last word, and goes on if it must.
        self.settings["maxiter"] = maxiter - report.iterations
        x, last = self._solver(self.matrix).solve(self.b.array, x)
        if last.iterations > 0:
            callback(x)
        return x, replace(last, iterations=report.iterations + last.iterations)

    def require_hermitian(self) -> None:
        """uᴴAv = (Au)ᴴv for random u and v, but for rounding."""
        native, context = typed(self.dtype), self.context._native
        for name, matrix in (("A", self._map(self.matrix, "A")), ("M", self._inverse())):
            if matrix is None:
                continue
            u, v, of_u, of_v = (native.zeros(context, self.size, 1) for _ in range(4))
            for seed, (x, y) in enumerate(((u, of_u), (v, of_v))):
                native.set_random(context, x, seed)
                matrix.apply(x, y, Form.plain)
            gap = abs(native.dot(context, u, of_v) - native.dot(context, of_u, v))
            if gap > 100 * np.finfo(self.dtype).eps * native.norm(context, u) * native.norm(context, of_v):
                raise InputError(f"{name} is not Hermitian")

    def subtract_from_diagonal(self, shift: float) -> None:
        native, context = typed(self.dtype), self.context._native
        if isinstance(self.matrix, SparseMatrix):
            identity = native.Sparse.from_diagonal(context, Block.from_host(np.ones(self.size, self.dtype)))
            self.matrix = holding_sparse(self.matrix._native.plus(-shift, identity), self.dtype, self.context)
            return
        unshifted = self._map(self.matrix, "A")

        def apply(x: Block, y: Block, form: Form) -> None:
            unshifted.apply(x, y, form)
            native.axpby(context, -shift, x, 1, y)

        self.matrix = replace(unshifted, apply=apply)

    def _solve_showing_iterates(self, callback: Callback, every: int) -> tuple[Any, Report]:
        """A monitor that recomputes residuals is called just after the product of A with the iterate."""
        if self.b.dtype.kind == "c" and self.dtype.kind != "c":
            raise InputError(
                "a callback for a complex b needs a complex matrix, but this SparseMatrix is real"
            )
        native, context, matrix = typed(self.dtype), self.context._native, self._map(self.matrix, "A")
        latest = native.zeros(context, self.size, 1)

        def apply(x: Block, y: Block, form: Form) -> None:
            native.copy(context, x, latest)
            matrix.apply(x, y, form)

        def show(at: Iterate) -> None:
            if at.iteration > 0 and at.iteration % every == 0:
                x = self.b.zeros((self.size,), self.dtype)
                native.copy(context, latest, x.block(self.context, self.dtype))
                callback(x.result())

        solver = self._solver(replace(matrix, apply=apply))
        solver._watch(show, recomputes=True)
        x, report = solver.solve(self.b.array, self.x0)
        if report.iterations % every != 0:
            callback(x)
        return x, report

    def _solver(self, matrix: Any) -> Solver:
        return solver_for(SystemMatrix.of(matrix), self.b, self.settings)

    def _map(self, matrix: Any, name: str) -> BlockMap:
        return block_map(matrix, name, self.dtype, self.context, self.b)

    def _inverse(self) -> BlockMap | None:
        inverse = self.settings["M"]
        return (
            None
            if inverse is None
            else self._map(as_inverse(inverse, self.size, self.dtype, self.context), "M")
        )

    def _guess(self, name: str) -> Any:
        if name != "Mb":
            raise InputError(f"x0 must be an array or 'Mb', not {name!r}")
        inverse = self._inverse()
        return self.b.array if inverse is None else inverse.of(self.b.array, "b")


def _column(b: Any, size: int) -> Operand:
    """SciPy takes b as (n,) or (n, 1), and returns x as (n,)."""
    rhs = operand(b, "b")
    if rhs.shape not in ((size,), (size, 1)):
        raise InputError(f"b has the shape {rhs.shape}, but must have {(size,)} or {(size, 1)}")
    return rhs if len(rhs.shape) == 1 else rhs.first_column()
