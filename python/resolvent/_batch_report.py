"""How the solve of a batch went."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._operands import Shape


@dataclass(frozen=True)
class BatchAttempt:
    """One `method` that the solver tried, on the `systems` that those before it left."""

    method: str
    systems: int
    solved: int


class BatchReport:
    """Each system's outcome, in NumPy arrays of the batch's shape. It is true only if all converged.

    The arrays stay on the device until one is read. With several right-hand sides they describe the worst.
    """

    def __init__(self, native: _native.BatchReport, shape: Shape, device: str) -> None:
        self._native, self._shape, self._device = native, shape, device
        self._failures = np.array(native.failures(), np.int64)
        self._seconds = native.seconds()
        self._attempts = tuple(BatchAttempt(*attempt) for attempt in native.attempts())

    @property
    def converged(self) -> bool:
        """Whether every system passed the tests of its residual and its error."""
        return len(self._failures) == 0

    @property
    def solved(self) -> NDArray[np.bool_]:
        """Whether each system did."""
        solved = np.ones(self._shape, np.bool_)
        solved.flat[self._failures] = False
        return solved

    @property
    def reasons(self) -> NDArray[np.str_]:
        """Either "converged", or why not, such as "singular"."""
        return self._names(0, _native.BatchReport.reason)

    @property
    def methods(self) -> NDArray[np.str_]:
        return self._names(1, _native.BatchReport.method)

    @property
    def preconditioners(self) -> NDArray[np.str_]:
        return self._names(2, _native.BatchReport.preconditioner)

    @property
    def iterations(self) -> NDArray[np.int32]:
        return self._outcomes[0][..., 3]

    @property
    def relative_residuals(self) -> NDArray[np.float32]:
        """‖b − Ax‖ / ‖b‖ of the x returned, recomputed from the matrix."""
        return self._outcomes[1][..., 0]

    @property
    def estimated_errors(self) -> NDArray[np.float32]:
        """Of max |x − x*| / max |x| for the exact x*, on the high side. 1 means no certain digit."""
        return self._outcomes[1][..., 1]

    @property
    def attempts(self) -> tuple[BatchAttempt, ...]:
        return self._attempts

    @property
    def seconds(self) -> float:
        return self._seconds

    @property
    def device(self) -> str:
        return self._device

    def __bool__(self) -> bool:
        return self.converged

    def __str__(self) -> str:
        count = self.solved.size
        if self.converged:
            return f"all {count} systems converged on {self._device}"
        first = tuple(map(int, np.unravel_index(self._failures[0], self._shape)))
        return (
            f"{len(self._failures)} of {count} systems did not converge; the first is system "
            f"{first[0] if len(first) == 1 else first} ({self.reasons[first]}), with a relative residual of "
            f"{self.relative_residuals[first]:.2e} and an estimated error of "
            f"{self.estimated_errors[first]:.0e}"
        )

    def __repr__(self) -> str:
        return f"<resolvent.BatchReport: {self}>"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_outcomes": self._outcomes, "_native": None}

    @cached_property
    def _outcomes(self) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        codes, figures = np.empty((*self._shape, 4), np.int32), np.empty((*self._shape, 2), np.float32)
        self._native.copy_outcomes(codes, figures)
        return codes, figures

    def _names(self, field: int, name_of: Callable[[int], str]) -> NDArray[np.str_]:
        codes = self._outcomes[0][..., field]
        names = np.array([name_of(code) for code in range(codes.max(initial=0) + 1)])
        return names[codes]
