"""Batches in PyTorch's autograd: the Inverse and the Entries that _torch.py differentiates."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from ._adjoint import Inverse, Traits
from ._batch import BatchKernel, require_success
from ._batch_input import Matrices
from ._context import Context
from ._errors import InputError
from ._maps import form_of
from ._native import Form
from ._origins import detached
from ._scalars import DType
from ._torch import DenseEntries, Entries, System


class _BatchInverse(Inverse):
    def __init__(self, kernel: BatchKernel, context: Context, dtype: DType, values: Any) -> None:
        self.traits, self.context, self.snapshot = Traits((kernel.rows, kernel.rows), dtype), context, None
        self._kernel, self._values = kernel, values

    def _solve(self, b: Any, trans: str, x0: Any, is_forward: bool) -> Any:
        x, report = self._kernel.solve(
            self.context, self.traits.dtype, self._values, b, x0, form_of(trans), is_relative=not is_forward
        )
        require_success(report)
        if is_forward:
            self.batch_report = report
        return x


@dataclass(frozen=True)
class _SharedEntries:
    """The row and the column of each entry of a pattern, on the values' device."""

    rows: Tensor
    columns: Tensor

    def times(self, values: Tensor, x: Tensor, is_adjoint: bool) -> Tensor:
        targets, sources = (self.columns, self.rows) if is_adjoint else (self.rows, self.columns)
        terms = (values.conj() if is_adjoint else values)[..., None] * x.to(values.device)[..., sources, :]
        return terms.new_zeros(x.shape).index_add(-2, targets, terms).to(x.device)

    def outer(self, left: Tensor, right: Tensor) -> Tensor:
        left, right = left.to(self.rows.device), right.to(self.rows.device)
        return (left[..., self.rows, :] * right[..., self.columns, :].conj()).sum(-1)


def solve_with_gradients(
    kernel: BatchKernel, context: Context, dtype: DType, matrices: Matrices, b: Any, x0: Any, form: Form
) -> tuple[Any, Any]:
    if not isinstance(b, Tensor):
        raise InputError(
            f"a gradient is required, so b must be a tensor, not a {type(b).__name__}; or solve under "
            "torch.no_grad()"
        )
    scalar, has_columns = getattr(torch, dtype.name), b.ndim > len(matrices.batch) + 1
    if x0 is not None and tuple(x0.shape) != tuple(b.shape):
        raise InputError(f"x0 has the shape {tuple(x0.shape)}, but must have {tuple(b.shape)}")

    def cast(array: Tensor, name: str) -> Tensor:
        if array.is_complex() and dtype.kind != "c":
            raise InputError(f"{name} is complex, but must fit in {dtype}")
        return array.to(scalar)

    # The solves are plain or adjoint: Aᵀx = b is Aᴴ conj(x) = conj(b).
    def as_columns(array: Tensor, name: str) -> Tensor:
        array = cast(array if has_columns else array[..., None], name)
        return array.conj() if form == Form.transposed else array

    # PyTorch notices if a tensor is changed before the backward pass. Any other array is copied.
    values = cast(matrices.values, "A") if isinstance(matrices.values, Tensor) else None
    entries: Entries | None = None
    if values is not None and (pattern := matrices.pattern) is not None:
        places = (
            torch.tensor(own, dtype=torch.long, device=values.device)
            for own in (pattern.rows, pattern.columns)
        )
        entries = _SharedEntries(*places)
    elif values is not None:
        entries = DenseEntries(values.device)
    inverse = _BatchInverse(
        kernel, context, dtype, matrices.values.copy() if values is None else values.detach()
    )
    start = None if x0 is None else as_columns(torch.as_tensor(detached(x0)), "x0")
    x = System(inverse, entries, form != Form.plain).solve(values, as_columns(b, "b"), start, is_forward=True)
    x = x.conj().resolve_conj() if form == Form.transposed else x
    return x if has_columns else x.squeeze(-1), inverse.batch_report
