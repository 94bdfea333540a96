"""SciPy's eigensolvers: the same signatures and return values, for NumPy, CuPy and PyTorch arrays."""

import sys
import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from ._eigenpairs import EigenReport, Pencil, Request, real_number, step_limit, vector_count
from ._errors import ConvergenceError, ConvergenceWarning, InputError
from ._linear_operator import LinearOperator
from ._maps import Mapping
from ._operands import OwnArray, operand
from ._operators import factors_inside, is_operator

_TRANSFORMS = {"normal": "shift_invert", "buckling": "buckling", "cayley": "cayley"}
_ENDS = {"LM": "largest_magnitude", "LA": "largest", "SA": "smallest"}
_LOOSEST_RELATIVE_TOLERANCE = 1e-2

_Found = tuple[Any, Any, EigenReport]


def eigsh(
    A: Any,
    k: int = 6,
    M: Any = None,
    sigma: float | None = None,
    which: str = "LM",
    v0: Any = None,
    ncv: int | None = None,
    maxiter: int | None = None,
    tol: float = 0,
    return_eigenvectors: bool = True,
    Minv: Any = None,
    OPinv: Any = None,
    mode: str = "normal",
    rng: Any = None,
) -> Any:
    """k eigenpairs of the Hermitian problem A x = λ M x, as `scipy.sparse.linalg.eigsh`.

    It chooses its method as eigenpairs() does, and has its test of each pair. The values always ascend. The
    arrays are of v0's kind, else of A's, else NumPy's. With no `rng`, every call gives the same bits.

    A failure raises a ConvergenceError that is also SciPy's ArpackNoConvergence. Its `eigenvalues` and
    `eigenvectors` are those that converged, and it has the `report`.
    """
    if which not in (*_ENDS, "SM", "BE"):
        raise InputError(f"which must be 'LM', 'SM', 'LA', 'SA' or 'BE', not {which!r}")
    if mode not in _TRANSFORMS:
        raise InputError(f"mode must be 'normal', 'buckling' or 'cayley', not {mode!r}")
    if sigma is None and (OPinv is not None or mode != "normal"):
        raise InputError(f"{'a mode' if OPinv is None else 'OPinv'} needs sigma")
    if Minv is not None and (sigma is not None or M is None):
        raise InputError("Minv goes only with M, and without sigma")
    count = vector_count(k, "k")
    basis_size = None if ncv is None else vector_count(ncv, "ncv")
    request = Request(
        count,
        "nearest",
        shift=real_number(sigma, "sigma"),
        tolerance=real_number(tol, "tol"),
        # SciPy counts restarts.
        max_iterations=step_limit(maxiter, basis_size or 2 * count + 20),
        basis_size=basis_size,
        transform=_TRANSFORMS[mode],
        seed=0 if rng is None else int(np.random.default_rng(rng).integers(2**63)),
    )
    pencil = Pencil(A, M, _foreign(v0), Minv if OPinv is None else OPinv)
    inverses = {"shifted_inverse": OPinv, "b_inverse": Minv}
    parts = (_at_ends if sigma is None else _near_shift)(pencil, request, which, inverses)
    values, vectors = _joined(pencil, parts)
    reports = [report for *_, report in parts]
    if not all(reports):
        raise _no_convergence(values, vectors, reports)
    _warn_of_few_digits(pencil, values, reports)
    return (values, vectors) if return_eigenvectors else values


def lobpcg(
    A: Any,
    X: Any,
    B: Any = None,
    M: Any = None,
    Y: Any = None,
    tol: float | None = None,
    maxiter: int | None = None,
    largest: bool | None = True,
    verbosityLevel: int = 0,
    retLambdaHistory: bool = False,
    retResidualNormsHistory: bool = False,
    restartControl: int = 20,
) -> tuple[Any, ...]:
    """An eigenpair for each column of X, at one end of the spectrum, as `scipy.sparse.linalg.lobpcg`.

    Each pair's estimated error, which stands for its residual norm, ends below `tol` as in SciPy, and also
    below `tol` times the eigenvalue. With no `maxiter` it goes on until they converge, and with no M it
    chooses a preconditioner. X is not changed. It needs no restarts, so `restartControl` does nothing.

    A failure gives a ConvergenceWarning, and the pairs as far as they have come.
    """
    start = operand(X, "X")
    if len(start.shape) != 2:
        raise InputError(f"X must have two dimensions, but its shape is {start.shape}")
    size, count = start.shape
    history: dict[int, tuple[list[float], list[float]]] = {}
    earlier_steps = 0

    def watch(iteration: int, values: list[float], errors: list[float]) -> None:
        iteration += earlier_steps
        history[iteration] = values, errors
        if verbosityLevel > 0:
            print(f"iteration {iteration}\neigenvalues: {values}\nestimated errors: {errors}")

    bound = real_number(tol, "tol")
    descends = largest is None or bool(largest)
    request = Request(
        count,
        "largest" if descends else "smallest",
        tolerance=None if bound is None else min(bound, _LOOSEST_RELATIVE_TOLERANCE),
        max_iterations=step_limit(maxiter),
        method="lobpcg",
        monitor=watch if verbosityLevel > 0 or retLambdaHistory or retResidualNormsHistory else None,
        descends=descends,
    )
    A, B, M = (_on_columns(given, size) for given in (A, B, M))
    pencil = Pencil(A, B, X, M)
    values, vectors, report = pencil.solve(request, {"preconditioner": M}, constraints=Y)
    if report and bound and any(pair.estimated_error > bound for pair in report.pairs):
        # Only now is the eigenvalues' size known, which turns the absolute bound into a relative one.
        earlier_steps, limit = report.iterations, request.max_iterations
        request = replace(
            request,
            tolerance=min(bound / max(2 * _largest_magnitude(values), 1), _LOOSEST_RELATIVE_TOLERANCE),
            max_iterations=None if limit is None else limit - earlier_steps,
        )
        pencil.guess = operand(vectors, "X")
        values, vectors, report = pencil.solve(request, {"preconditioner": M}, constraints=Y)
    if report:
        _warn_of_few_digits(pencil, values, [report])
    else:
        warnings.warn(str(report), ConvergenceWarning, stacklevel=2)
    asked = [part for part, is_asked in enumerate((retLambdaHistory, retResidualNormsHistory)) if is_asked]
    return values, vectors, *([pencil.reals(step[part]) for step in history.values()] for part in asked)


def _foreign(array: Any) -> Any:
    """Resolvent's own arrays cannot be sliced, so they give way to NumPy's."""
    return np.asarray(array) if isinstance(array, OwnArray) else array


def _on_columns(given: Any, size: int) -> Any:
    """SciPy's lobpcg calls a plain function with two-dimensional arrays."""
    if not callable(given) or is_operator(given) or isinstance(factors_inside(given), Mapping):
        return given
    return LinearOperator((size, size), lambda x: given(x.reshape(size, 1)))


def _halves(request: Request, low: str, high: str) -> list[Request]:
    """For "BE". An odd pair comes from the high end."""
    counts = {low: request.count // 2, high: request.count - request.count // 2}
    return [replace(request, which=which, count=count) for which, count in counts.items() if count != 0]


def _at_ends(pencil: Pencil, request: Request, which: str, inverses: dict[str, Any]) -> list[_Found]:
    if which in _ENDS:
        return [pencil.solve(replace(request, which=_ENDS[which]), inverses)]
    if which == "BE" and request.count > 1:
        low, high = _halves(request, "smallest", "largest")
        first = pencil.solve(low, inverses)
        # Where the halves meet in a repeated eigenvalue, they must not take the same vectors.
        second = pencil.solve(high, inverses)
        if first[2] and second[2] and float(second[0][0] - first[0][-1]) <= _doubt(first[2], second[2]):
            second = pencil.solve(high, inverses, constraints=first[1])
        return [first, second]
    if which == "BE":
        return [pencil.solve(replace(request, which="largest"), inverses)]
    # Without factors, the least in magnitude are best found as the smallest, unless one of those is negative.
    if pencil.operators or inverses["b_inverse"] is not None:
        values, _, report = found = pencil.solve(replace(request, which="smallest"), inverses)
        if not report or float(values[0]) >= -_doubt(report):
            return [found]
    return [pencil.solve(request)]


def _near_shift(pencil: Pencil, request: Request, which: str, inverses: dict[str, Any]) -> list[_Found]:
    """`which` speaks of the transformed eigenvalues, whose order a negative shift reverses in two modes."""
    if which == "SM":
        raise InputError(
            "with sigma, which='SM' asks for the pairs farthest from it; use 'SA' or 'LA' without sigma"
        )
    is_reversed = request.transform != "shift_invert" and (request.shift or 0) < 0
    low, high = ("above", "below") if is_reversed else ("below", "above")
    if which == "BE" and request.count > 1:
        return [pencil.solve(half, inverses) for half in _halves(request, low, high)]
    return [pencil.solve(replace(request, which={"LM": "nearest", "SA": low}.get(which, high)), inverses)]


def _doubt(*reports: EigenReport) -> float:
    return sum(max(8 * (pair.estimated_error + pair.rounding_error) for pair in own.pairs) for own in reports)


def _joined(pencil: Pencil, parts: list[_Found]) -> tuple[Any, Any]:
    """The converged pairs of all parts, in ascending order."""
    if len(parts) == 1 and parts[0][2]:
        return parts[0][:2]
    pairs = [
        (float(values[j]), vectors[:, j])
        for values, vectors, report in parts
        for j, outcome in enumerate(report.pairs)
        if outcome.converged
    ]
    pairs.sort(key=lambda pair: pair[0])
    joined = pencil.like.zeros((pencil.size, len(pairs)), pencil.dtype).array
    for j, (_, vector) in enumerate(pairs):
        joined[:, j] = vector
    return pencil.reals([value for value, _ in pairs]), joined


def _no_convergence(values: Any, vectors: Any, reports: list[EigenReport]) -> Exception:
    """Whoever catches SciPy's exception has imported it."""
    scipys = getattr(sys.modules.get("scipy.sparse.linalg"), "ArpackNoConvergence", None)
    bases = (ConvergenceError,) if scipys is None else (ConvergenceError, scipys)
    kind = type("ConvergenceError", bases, {"__init__": RuntimeError.__init__, "__module__": "resolvent"})
    report = next(own for own in reports if not own)
    error: Exception = kind(str(report))
    vars(error).update(eigenvalues=values, eigenvectors=vectors, report=report)
    return error


def _largest_magnitude(values: Any) -> float:
    """The values are in order."""
    array = _foreign(values)
    return max(abs(float(array[end])) for end in (0, -1))


def _warn_of_few_digits(pencil: Pencil, values: Any, reports: list[EigenReport]) -> None:
    """SciPy's return values have no place for the note that single precision has swamped all the values."""
    if np.finfo(pencil.dtype).bits == 64:
        return
    if _largest_magnitude(values) <= max(
        pair.estimated_error + 4 * pair.rounding_error for own in reports for pair in own.pairs
    ):
        warnings.warn(str(reports[0]), ConvergenceWarning, stacklevel=3)
