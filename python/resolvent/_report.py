"""How a solve went."""

import math
from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import Any


@dataclass(frozen=True)
class Iterate:
    """What a monitor is told: the column of b, and the method's own estimate of ‖b − Ax‖ / ‖b‖."""

    column: int
    iteration: int
    relative_residual: float


@dataclass(frozen=True)
class Attempt:
    """One of the ways that the solver tried: its `options`, `why` it was chosen, and how it ended."""

    options: str
    why: str
    reason: str
    iterations: int
    relative_residual: float
    detail: str


@dataclass(frozen=True)
class FactorSummary:
    """What complete sparse factors took: the stored `entries`, and the `operations` in real arithmetic."""

    analysis_seconds: float
    factor_seconds: float
    entries: int
    operations: float
    inertia: tuple[int, int] | None
    """The numbers of positive and of negative eigenvalues, from cholesky or ldlt of a Hermitian matrix."""


@dataclass(frozen=True)
class Report:
    """How a solve ended; for several columns, how the worst did. It is true only if the solve converged."""

    reason: str
    """Either "converged", or why not, such as "iteration_limit" or "singular"."""
    iterations: int
    relative_residual: float
    """‖b − Ax‖ / ‖b‖ of the x returned, recomputed from the matrix."""
    method: str
    preconditioner: str
    device: str
    setup_seconds: float
    solve_seconds: float
    detail: str
    """A failure's likely cause and a remedy; or a note, as on a success that has few digits."""
    options: str
    """Given to a solver, they go straight to this method and preconditioner."""
    explanation: str = field(repr=False)
    """The reason, as a sentence."""
    attempts: tuple[Attempt, ...] = field(repr=False)
    """In order, if the solver had anything to choose."""
    columns: tuple["Report", ...] = field(default=(), repr=False)
    """A report for each column, if b has two dimensions."""
    estimated_error: float | None = None
    """An estimate of max |x − x*| / max |x| for the exact x*, on the high side; or None if there is none."""
    factors: FactorSummary | None = field(default=None, repr=False)
    """If the preconditioner is a complete factorisation of a sparse matrix on one rank."""

    @property
    def converged(self) -> bool:
        """Whether x passed the solver's tests of its residual and its error, in every column."""
        return self.reason == "converged"

    def __bool__(self) -> bool:
        return self.converged

    def __str__(self) -> str:
        outcome = "converged" if self.converged else f"not converged ({self.reason})"
        error = "" if self.estimated_error is None else f", estimated error {self.estimated_error:.0e},"
        summary = (
            f"{outcome}: relative residual {self.relative_residual:.2e}{error} at iteration "
            f"{self.iterations} of {self.method} with {self.preconditioner} on {self.device}"
        )
        note = self.detail if self.converged else self.detail or self.explanation
        return f"{summary}; {note}" if note else summary


@cache
def _native_fields(kind: type) -> tuple[str, ...]:
    return tuple(own.name for own in fields(kind) if own.name != "columns")


def _copied(kind: type, native: Any) -> dict[str, Any]:
    return {name: getattr(native, name) for name in _native_fields(kind)}


def _badness(report: Report) -> tuple[bool, bool, float, float]:
    """Of successes the worst is the least accurate, and of failures that with the greatest residual."""
    error = (report.estimated_error or 0) if report.converged else 0
    return not report.converged, math.isnan(report.relative_residual), error, report.relative_residual


def worst_of(columns: list[Report]) -> Report:
    return replace(max(columns, key=_badness), columns=tuple(columns))


def report_of(natives: list[Any], dimensions: int) -> Report:
    """From the extension's reports on the columns of b."""
    columns = []
    for native in natives:
        values = _copied(Report, native)
        values["attempts"] = tuple(Attempt(**_copied(Attempt, attempt)) for attempt in values["attempts"])
        if values["factors"] is not None:
            values["factors"] = FactorSummary(**_copied(FactorSummary, values["factors"]))
        columns.append(Report(**values))
    return columns[0] if dimensions == 1 else worst_of(columns)
