"""Solves as functions of PyTorch's autograd. _adjoint.py has the formulas.

Nothing here but solve() looks at shapes, so leading batch axes pass through an Inverse and Entries that take
them.
"""

from dataclasses import dataclass
from typing import Any, Protocol

import torch
from torch import Tensor

from ._adjoint import Inverse, Pattern, report_for
from ._context import Context
from ._errors import InputError
from ._maps import form_of
from ._native import Form
from ._operands import is_sparse, operand
from ._origins import Origin, detached, requires_gradient
from ._report import Report
from ._scalars import DType
from ._torch_sparse import arrays_of


class Entries(Protocol):
    """A matrix's layout. Both products are differentiable, and take columns."""

    def times(self, values: Tensor, x: Tensor, is_adjoint: bool) -> Tensor:
        """A x or Aᴴ x, where A has these values."""

    def outer(self, left: Tensor, right: Tensor) -> Tensor:
        """The entries of left rightᴴ, in the values' layout and place."""


@dataclass(frozen=True)
class DenseEntries:
    device: torch.device

    def times(self, values: Tensor, x: Tensor, is_adjoint: bool) -> Tensor:
        return ((values.mH if is_adjoint else values) @ x.to(self.device)).to(x.device)

    def outer(self, left: Tensor, right: Tensor) -> Tensor:
        return left.to(self.device) @ right.to(self.device).mH


@dataclass(frozen=True)
class SparseEntries:
    pattern: Pattern
    indices: tuple[Tensor, ...]
    context: Context
    shape: tuple[int, ...]  # That of the values.
    device: torch.device

    def times(self, values: Tensor, x: Tensor, is_adjoint: bool) -> Tensor:
        return _apply(_Multiply, values, x, self, is_adjoint)

    def outer(self, left: Tensor, right: Tensor) -> Tensor:
        return _apply(_Sample, left, right, self)

    def multiply(self, values: Tensor, x: Tensor, is_adjoint: bool) -> Any:
        return self.pattern.multiply(self.context, values, self.indices, x, "H" if is_adjoint else "N")

    def sample(self, left: Tensor, right: Tensor) -> Tensor:
        values = torch.zeros(self.shape, dtype=left.dtype, device=self.device)
        self.pattern.sample(self.context, self.indices, left, right.conj(), operand(values, "a gradient"))
        return values


def _apply(function: Any, *arguments: Any) -> Tensor:
    result: Tensor = function.apply(*arguments)
    return result


class _Multiply(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, values: Tensor, x: Tensor, entries: SparseEntries, is_adjoint: bool) -> Any:
        ctx.entries, ctx.is_adjoint = entries, is_adjoint
        ctx.save_for_backward(values, x)
        return entries.multiply(values, x, is_adjoint).detach()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Any:
        (g,), (values, x), needs = gradients, ctx.saved_tensors, ctx.needs_input_grad
        of_values = ctx.entries.outer(*((x, g) if ctx.is_adjoint else (g, x))) if needs[0] else None
        return of_values, ctx.entries.times(values, g, not ctx.is_adjoint) if needs[1] else None, None, None


class _Sample(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, left: Tensor, right: Tensor, entries: SparseEntries) -> Tensor:
        ctx.entries = entries
        ctx.save_for_backward(left, right)
        return entries.sample(left, right)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Any:
        (g,), (left, right), needs = gradients, ctx.saved_tensors, ctx.needs_input_grad
        of_left = ctx.entries.times(g, right, False) if needs[0] else None
        return of_left, ctx.entries.times(g, left, True) if needs[1] else None, None


@dataclass(frozen=True)
class System:
    """x = A⁺b, or x = A⁺ᴴb. There are no `entries` if A is a constant."""

    inverse: Inverse
    entries: Entries | None
    is_adjoint: bool = False

    @property
    def adjoint(self) -> "System":
        return System(self.inverse, self.entries, not self.is_adjoint)

    def solve(self, values: Tensor | None, b: Tensor, x0: Any = None, is_forward: bool = False) -> Tensor:
        return _apply(_Solve, values, b, self, x0, is_forward)

    def gradient_of_values(self, values: Tensor, b: Tensor, x: Tensor, g: Tensor, y: Tensor) -> Tensor:
        assert self.entries is not None
        traits, times = self.inverse.traits, self.entries.times
        terms = [(-y, x)]
        if traits.leaves_residual(self.is_adjoint):
            terms.append((b - times(values, x, self.is_adjoint), self.solve(values, y)))
        if traits.has_null_space(self.is_adjoint):
            terms.append((self.adjoint.solve(values, x), g - times(values, y, not self.is_adjoint)))
        left, right = (
            terms[0] if len(terms) == 1 else (torch.cat(own, -1) for own in zip(*terms, strict=True))
        )
        return self.entries.outer(*((right, left) if self.is_adjoint else (left, right)))


class _Solve(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, values: Tensor | None, b: Tensor, system: System, x0: Any, is_forward: bool) -> Any:
        trans = "H" if system.is_adjoint else "N"
        if is_forward or b.numel() == 0:
            # A view could not be changed in place.
            x = system.inverse.solve(b, trans, x0, is_forward).detach()
        else:
            scale = _scale_of_columns(b)
            x = system.inverse.solve(b * scale.reciprocal(), trans) * scale
        ctx.system = system
        needs_b = values is not None and system.inverse.traits.leaves_residual(system.is_adjoint)
        ctx.save_for_backward(values, b if needs_b else None, None if values is None else x)
        return x

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Any:
        (g,), (values, b, x), needs = gradients, ctx.saved_tensors, ctx.needs_input_grad
        y = ctx.system.adjoint.solve(values, g)
        of_values = ctx.system.gradient_of_values(values, b, x, g, y) if needs[0] else None
        if not _keeps_graph():
            del ctx.system  # A loss that is kept would keep the whole set-up.
        return of_values, y if needs[1] else None, None, None, None


def _scale_of_columns(g: Tensor) -> Tensor:
    """Powers of two, at most 1. A gradient may fade to where a solve underflows, and so cannot converge."""
    largest = g.abs().amax(-2, keepdim=True).clamp(torch.finfo(g.dtype).tiny, 1)
    return largest / (2 * largest.frexp().mantissa)


def _keeps_graph() -> bool:
    """Whether this backward pass has retain_graph. PyTorch has no public way to ask."""
    return bool(torch._C._autograd._get_current_graph_task_keep_graph())


def _cast(tensor: Tensor, dtype: DType) -> Tensor:
    return tensor.to(getattr(torch, dtype.name))


def _values_of(origin: Origin, inverse: Inverse) -> tuple[Tensor, Entries]:
    source, traits = origin.source, inverse.traits
    traits.require_gradient_of_matrix()
    origin.require_unchanged()
    layout, values, *indices = arrays_of(source) if is_sparse(source) else ("held", source)
    values = _cast(values, traits.dtype)
    if values.ndim == 2:
        if traits.reads_lower_triangle:
            below = values.tril(-1)
            values = below + below.mH + values.diagonal().real.diag()
        return values, DenseEntries(values.device)
    pattern = Pattern(layout, traits.shape, traits.dtype, origin.pattern)
    return values, SparseEntries(pattern, tuple(indices), inverse.context, values.shape, values.device)


def solve(inverse: Inverse, origin: Origin | None, b: Any, x0: Any, trans: str) -> tuple[Any, Report | None]:
    """form(A)⁺b, with gradients for b and for A's origin."""
    form, dtype = form_of(trans), inverse.traits.dtype
    if not isinstance(b, Tensor):
        needy = "x0" if requires_gradient(x0) else "A"
        raise InputError(
            f"{needy} requires a gradient, so b must be a tensor, not a {type(b).__name__}; or solve under "
            "torch.no_grad()"
        )
    rhs, guess = operand(b.detach(), "b"), None if x0 is None else operand(detached(x0), "x0")
    inverse.traits.require_operands(rhs.shape, guess.shape if guess else None, form != Form.plain)
    rhs.require_precision(dtype, "the solver")
    values, entries = _values_of(origin, inverse) if origin and origin.is_followed else (None, None)

    # The solves have columns of A's type, and are plain or adjoint: Aᵀx = b is Aᴴ conj(x) = conj(b).
    is_split = b.is_complex() and dtype.kind != "c"

    def as_columns(array: Tensor) -> Tensor:
        array = array[:, None] if array.ndim == 1 else array
        if is_split:
            array = torch.cat([array.real, array.imag if array.is_complex() else 0 * array], 1)
        array = array if array.is_complex() and dtype.kind != "c" else _cast(array, dtype)
        return array.conj() if form == Form.transposed else array

    start = None if x0 is None else as_columns(torch.as_tensor(detached(x0)))
    x = System(inverse, entries, form != Form.plain).solve(values, as_columns(b), start, is_forward=True)
    x = x.conj().resolve_conj() if form == Form.transposed else x
    x = torch.complex(*x.chunk(2, 1)) if is_split else x
    return x.squeeze(1) if b.ndim == 1 else x, report_for(inverse.report, rhs.shape, is_split)
