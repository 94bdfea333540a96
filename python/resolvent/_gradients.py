"""Hands a solve to PyTorch's or JAX's side. Each is imported only when its library's data have been seen."""

from dataclasses import replace
from typing import Any

import numpy as np

from . import _native
from ._adjoint import OPERATOR_REFUSAL, FactorsInverse, Inverse, SolverInverse
from ._context import Context
from ._errors import ConvergenceError, FactorisationError, InputError
from ._factors import Factors
from ._operands import is_tracer, operand
from ._origins import Origin, detached, is_traced
from ._report import Report, worst_of
from ._scalars import DType
from ._solver import Settings, Solver, is_plain_dense_solve, options_of, settled
from ._sparse import origin_of
from ._system import SystemMatrix


def solve(A: Any, b: Any, x0: Any, settings: Settings) -> tuple[Any, Any]:
    if is_traced(A):
        from ._jax_solvers import solve_traced

        return solve_traced(A, b, x0, settings)
    system = SystemMatrix.of(detached(A))
    if system.is_operator:
        raise InputError(OPERATOR_REFUSAL)
    rhs = operand(np.empty(0, b.dtype) if is_tracer(b) else detached(b), "b")
    dtype, context = settled(system, rhs, settings)
    if (origin := origin_of(A, is_kept=False)) is not None and origin.is_traced:
        return with_solver(Solver(A, **settings), b, x0, "N")
    return _with_inverse(inverse_for(system, dtype, context, settings), origin, b, x0, "N")


def with_solver(solver: Solver, b: Any, x0: Any, trans: str) -> tuple[Any, Any]:
    origin = solver._origin
    if origin is not None and origin.is_traced:
        from ._jax_solvers import solve_updated

        return solve_updated(solver, origin, b, x0, trans)
    return _with_inverse(SolverInverse(solver), origin, b, x0, trans)


def with_factors(factors: Factors, b: Any, trans: str) -> Any:
    origin = factors._origin
    if origin is not None and origin.is_traced:
        from ._jax_solvers import solve_updated

        return solve_updated(factors, origin, b, None, trans)[0]
    return _with_inverse(FactorsInverse(factors), origin, b, None, trans)[0]


def _with_inverse(inverse: Inverse, origin: Origin | None, b: Any, x0: Any, trans: str) -> tuple[Any, Any]:
    if not is_tracer(b) and not is_tracer(x0):
        from . import _torch

        return _torch.solve(inverse, origin, b, x0, trans)
    if origin is not None and origin.is_followed:
        raise InputError("A requires a gradient in PyTorch, but b is traced by JAX; detach() A")
    from ._jax_solvers import solve_constant

    return solve_constant(inverse, b, x0, trans)


def inverse_for(system: SystemMatrix, dtype: DType, context: Context, settings: Settings) -> Inverse:
    """The set-up of one call of solve(), which its derivatives share."""
    settings = settings | {"dtype": dtype, "device": context}
    if system.dense and is_plain_dense_solve(settings) and _native.leaves_the_choice(options_of(settings)):
        settings = settings | {"method": "preonly"}
        if system.shape[0] == system.shape[1]:
            return _DenseInverse(system, dtype, context, settings)
    return SolverInverse(Solver(system, **settings))


class _DenseInverse(SolverInverse):
    """Dense LU factors, inside a Solver that refines and checks their solutions."""

    def __init__(self, system: SystemMatrix, dtype: DType, context: Context, settings: Settings) -> None:
        try:
            factors = Factors(system, "lu", dtype=dtype, device=context)
        except FactorisationError as error:
            raise ConvergenceError(f"a solve that is being differentiated failed: {error}") from None
        super().__init__(Solver(system, **settings | {"M": factors}))

    def _solve(self, b: Any, trans: str, x0: Any, is_forward: bool) -> Any:
        x = super()._solve(b, trans, x0, is_forward)
        if is_forward and self.report is not None:
            self.report = worst_of([_as_lu(column) for column in self.report.columns])
        return x


def _as_lu(report: Report) -> Report:
    options = report.options.replace("-pc_type shell", "-pc_type lu")
    return replace(report, preconditioner="lu", options=options)
