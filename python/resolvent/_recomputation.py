"""Notices when torch.utils.checkpoint would repeat a solve with other values than it first had."""

import sys

from ._errors import InputError


def _backward_step() -> tuple[int, int] | None:
    """The backward pass that is running, and its node. PyTorch has no public way to ask."""
    torch = sys.modules.get("torch")
    if torch is None or (task := torch._C._current_graph_task_id()) < 0:
        return None
    node = torch._C._current_autograd_node()
    return task, -1 if node is None else node._sequence_nr()


class Recomputation:
    """Follows one matrix's changes and solves."""

    def __init__(self) -> None:
        self._changed_in: tuple[int, int] | None = None
        self._has_solved = False  # With the current values, since the last backward pass.
        self._is_superseded = False  # A solve since then had other values.
        self._has_gone_backward = False

    def note_change(self) -> None:
        self._changed_in = _backward_step()
        if self._changed_in is None:
            self._is_superseded = self._has_solved or (self._is_superseded and not self._has_gone_backward)
            self._has_solved = self._has_gone_backward = False

    def note_solve(self, is_differentiated: bool) -> None:
        """A differentiated solve inside a backward pass is a repeat of one in the forward pass."""
        step = _backward_step()
        if step is None:
            self._has_solved = True
            return
        self._has_solved, self._has_gone_backward = False, True
        if is_differentiated and self._is_superseded and self._changed_in != step:
            raise InputError(
                "a checkpointed function repeats this solve, but the matrix has had other values since the "
                "forward pass; call update() inside that function"
            )
