"""A few eigenpairs of Hermitian problems."""

import operator
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._context import Device, choose_context
from ._errors import InputError
from ._maps import Mapping
from ._native import Block
from ._operands import Operand, operand
from ._operators import block_map, factors_inside
from ._scalars import DType, typed
from ._solver import as_inverse
from ._sparse import SparseMatrix, as_sparse
from ._sparse_input import MatrixInput
from ._system import SystemMatrix

EigenMonitor = Callable[[int, list[float], list[float]], object]


@dataclass(frozen=True)
class PairOutcome:
    """How good one pair is, by a residual that was recomputed from the matrices."""

    converged: bool
    estimated_error: float
    """The distance from the value to an eigenvalue, on the high side."""
    rounding_error: float
    """The error that rounding the entries of A and B could cause in the value."""


@dataclass(frozen=True)
class EigenReport:
    """How a search for eigenpairs ended. It is true only if all converged, and none proved missing."""

    reason: str
    """Either "converged", or why not, such as "iteration_limit" or "stagnated"."""
    pairs: tuple[PairOutcome, ...] = field(repr=False)
    iterations: int
    method: str
    preconditioner: str
    missed: int | None
    """By the inertia of factors, how many more wanted eigenvalues are missing; None with no count."""
    device: str
    seconds: float
    detail: str
    """A failure's likely cause and a remedy, or a note."""
    _summary: str = field(repr=False)

    @property
    def converged(self) -> bool:
        """Whether the reason is "converged"."""
        return self.reason == "converged"

    def __bool__(self) -> bool:
        return self.converged

    def __str__(self) -> str:
        return self._summary


@dataclass(frozen=True)
class Request:
    """C++'s EigenOptions, which the extension reads."""

    count: int
    which: str
    shift: float | None = None
    tolerance: float | None = None
    max_iterations: int | None = None
    method: str | None = None
    solver: str | None = None
    basis_size: int | None = None
    transform: str = "shift_invert"
    drops_identity_rows: bool = False
    seed: int = 0
    monitor: EigenMonitor | None = None
    descends: bool = False


def whole_number(value: Any, name: str) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise InputError(f"{name} must be a whole number, not {value!r}") from None


def vector_count(value: Any, name: str) -> int:
    count = whole_number(value, name)
    if abs(count) > sys.maxsize:
        raise InputError(f"{name} is out of range: {count}")
    return count


def step_limit(maxiter: Any, steps_each: int = 1) -> int | None:
    """A limit that C++ cannot hold is as good as none."""
    if maxiter is None:
        return None
    return max(-1, min(whole_number(maxiter, "maxiter") * steps_each, sys.maxsize))


def real_number(value: Any, name: str) -> float | None:
    if value is None:
        return None
    if isinstance(value, str) or complex(value).imag != 0:
        raise InputError(f"{name} must be a real number, not {value!r}")
    return complex(value).real


class Pencil:
    """A and B on their device, and the kind of array that the results are to be."""

    def __init__(
        self,
        A: Any,
        B: Any,
        guess: Any = None,
        inverse: Any = None,
        dtype: DTypeLike | None = None,
        device: Device = "auto",
    ) -> None:
        if A is None:
            raise InputError("A must be a matrix or an operator, not None")
        self.guess = None if guess is None else operand(guess, "the guess")
        systems = {
            name: SystemMatrix.of(given, name) for name, given in (("A", A), ("B", B)) if given is not None
        }
        systems["A"].require_square("an eigenproblem")
        self.size = systems["A"].shape[0]
        if "B" in systems and systems["B"].shape != systems["A"].shape:
            raise InputError(f"B has the shape {systems['B'].shape}, but A has {systems['A'].shape}")
        self.like = self.guess or _array_like(systems["A"])
        self.dtype = _common_type([own.probed(self.like) for own in systems.values()], dtype, self.guess)
        factors = factors_inside(inverse)
        self.context = choose_context(
            device,
            *(own.place for own in systems.values()),
            self.like.place,
            factors.context if isinstance(factors, Mapping) else None,
            for_host="cpu" if systems["A"].is_operator else "auto",
        )
        self.operators = {name: own.source for name, own in systems.items() if own.is_operator}
        self.matrices = {
            name: as_sparse(own.source, name, self.dtype, self.context)
            for name, own in systems.items()
            if not own.is_operator
        }

    def solve(
        self, request: Request, inverses: dict[str, Any] | None = None, gradient: Any = None, **arrays: Any
    ) -> tuple[Any, Any, EigenReport]:
        """The inverses and the arrays have the names of C++'s EigenProblem and of Solver's hints."""
        dtype, context = self.dtype, self.context
        operators = self.operators | {
            name: as_inverse(given, self.size, dtype, context)
            for name, given in (inverses or {}).items()
            if given is not None
        }
        matrices = dict(self.matrices)
        if gradient is not None:
            if arrays.get("coordinates") is None:
                raise InputError("gradient needs the coordinates of its vertices")
            matrices["gradient"] = as_sparse(gradient, "gradient", dtype, context)
        operands = {name: operand(given, name) for name, given in arrays.items() if given is not None}
        if self.guess:
            operands["guess"] = self.guess
        for name in operands.keys() - {"coordinates"}:
            operands[name].require_rows(self.size, "A")
        values, block, native = typed(dtype).eigenpairs(
            context._native,
            self.size,
            {name: own._native for name, own in matrices.items()},
            {name: block_map(own, name, dtype, context, self.like).apply for name, own in operators.items()},
            {name: own.block(context, dtype) for name, own in operands.items()},
            request,
        )
        order = slice(None, None, -1 if request.descends else 1)
        vectors = self._filled((self.size, len(values)), dtype, block)
        return self.reals(values[order]), vectors, _report_of(native, order)

    def reals(self, values: list[float]) -> Any:
        array = np.array(values, np.finfo(self.dtype).dtype)
        return self._filled(array.shape, array.dtype, Block.from_host(array))

    def _filled(self, shape: tuple[int, ...], dtype: DType, source: Block) -> Any:
        result = self.like.zeros(shape, dtype)
        if shape[-1] > 0:
            typed(dtype).copy(self.context._native, source, result.block(self.context, dtype))
        return result.array


def _array_like(system: SystemMatrix) -> Operand:
    if isinstance(system.source, MatrixInput):
        return system.source.values
    is_cupys = any(base.__module__.startswith("cupyx.") for base in type(system.source).__mro__)
    return operand((sys.modules["cupy"] if is_cupys else np).zeros(1), "x")


def _common_type(systems: list[SystemMatrix], named: DTypeLike | None, guess: Operand | None) -> DType:
    """That named; else a SparseMatrix's; else that of all, promoted as in NumPy."""
    resident = [own for own in systems if isinstance(own.source, SparseMatrix)]
    known = [own for own in systems if own.dtype is not None]
    return np.result_type(*(own.dtype_with(named, guess) for own in resident or known or systems))


def _report_of(native: Any, order: slice) -> EigenReport:
    found = {own.name: getattr(native, own.name.lstrip("_")) for own in fields(EigenReport)}
    found["pairs"] = tuple(
        PairOutcome(pair.converged, pair.estimated_error, pair.rounding_error) for pair in native.pairs[order]
    )
    return EigenReport(**found)


def eigenpairs(
    A: Any,
    k: int = 6,
    B: Any = None,
    *,
    which: str = "smallest",
    shift: float | None = None,
    method: str | None = None,
    preconditioner: str | None = None,
    options: str | None = None,
    rtol: float | None = None,
    maxiter: int | None = None,
    M: Any = None,
    guess: Any = None,
    constraints: Any = None,
    drop_identity_rows: bool = False,
    coordinates: Any = None,
    near_null_space: Any = None,
    gradient: Any = None,
    seed: int = 0,
    monitor: EigenMonitor | None = None,
    dtype: DTypeLike | None = None,
    device: Device = "auto",
) -> tuple[Any, Any, EigenReport]:
    """Find k eigenpairs of A x = λ x or A x = λ B x, and return the values, the vectors and an EigenReport.

    A and B are Hermitian matrices of SciPy, NumPy, CuPy, PyTorch or Resolvent, or LinearOperators. B is
    positive semidefinite; or A is positive definite, as in buckling. The values ascend. The arrays are of the
    guess's kind, else of A's, else NumPy's. A failure is no exception: check `report.converged`.

    which, shift
        "smallest", "largest" or "largest_magnitude"; or "nearest", "above" or "below" the shift, or 0.
    method
        "lobpcg", "lanczos" or "shift_invert". By default it is chosen.
    preconditioner, options, M
        As for a Solver. A preconditioner, or your own M, chooses "lobpcg" at an end of the spectrum.
    rtol, maxiter
        A pair has converged when its estimated error is at most rtol |λ|, or is at the level of rounding. By
        default 1e-8 (1e-5 in single precision), and 20,000 steps.
    guess, constraints
        Columns to start from, and columns to which the vectors are to be B-orthogonal.
    drop_identity_rows
        Takes rows of A that hold only their diagonal entry for Dirichlet conditions, with no eigenvalue.
    coordinates, near_null_space, gradient
        Hints for the preconditioner, as for a Solver.
    monitor
        Called with the iteration, a list of the values and one of their errors, with the most wanted first.
    """
    words = [options] if options else []
    if preconditioner is not None:
        words.append(f"-pc_type {preconditioner}")
    request = Request(
        vector_count(k, "k"),
        str(which),
        shift=real_number(shift, "shift"),
        tolerance=real_number(rtol, "rtol"),
        max_iterations=step_limit(maxiter),
        method=None if method is None else str(method),
        solver=" ".join(words) or None,
        drops_identity_rows=bool(drop_identity_rows),
        seed=whole_number(seed, "seed") % 2**64,
        monitor=monitor,
    )
    return Pencil(A, B, guess, M, dtype, device).solve(
        request,
        {"preconditioner": M},
        gradient,
        constraints=constraints,
        coordinates=coordinates,
        near_null_space=near_null_space,
    )
