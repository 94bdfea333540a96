"""A sparse matrix's earlier values, kept for the backward passes that still need them."""

import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from ._context import Context
from ._native import Block
from ._scalars import DType, typed

if TYPE_CHECKING:
    from ._native import _Sparse

Result = TypeVar("Result")


class Snapshot:
    """Stands for the values that the matrix had at one time. They are copied only when they change."""

    def __init__(self, history: "History") -> None:
        self._history = history
        self._copy: Block | None = None

    @property
    def is_current(self) -> bool:
        return self._copy is None

    def run(self, work: Callable[[], Result]) -> Result:
        """work(), while the matrix has these values. No other thread sees that they were put back."""
        history = self._history

        def with_these_values() -> Result:
            if self._copy is None:
                return work()
            current = history.copy_of_values()
            try:
                history.matrix.set_values(self._copy)
                return work()
            finally:
                history.matrix.set_values(current)

        return history.context._in_turn(with_these_values)


class History:
    """Every change of the matrix's values goes through change()."""

    def __init__(self, matrix: "_Sparse", dtype: DType, context: Context) -> None:
        self.matrix, self.dtype, self.context = matrix, dtype, context
        self._latest: Callable[[], Snapshot | None] = lambda: None

    def snapshot(self) -> Snapshot:
        def shared() -> Snapshot:
            snapshot = self._latest()
            if snapshot is None or not snapshot.is_current:
                snapshot = Snapshot(self)
                self._latest = weakref.ref(snapshot)
            return snapshot

        return self.context._in_turn(shared)

    def change(self, write: Callable[[], None]) -> None:
        def keep_and_write() -> None:
            snapshot = self._latest()
            before = self.copy_of_values() if snapshot is not None and snapshot.is_current else None
            write()
            if snapshot is not None and before is not None:
                snapshot._copy = before

        self.context._in_turn(keep_and_write)

    def copy_of_values(self) -> Block:
        values = typed(self.dtype).zeros(self.context._native, self.matrix.entries(), 1)
        typed(self.dtype).copy_values(self.matrix, values)
        return values
