"""Recognises the data that PyTorch or JAX is differentiating. Neither library is imported here."""

import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ._context import Context
from ._errors import InputError
from ._operands import is_jax_sparse, is_sparse, is_tensor, is_tracer

if TYPE_CHECKING:
    from ._jax_primitives import Scope
    from ._native import _Sparse


def requires_gradient(data: Any) -> bool:
    """Whether it is a tensor whose gradient PyTorch now wants."""
    return is_tensor(data) and data.requires_grad and bool(sys.modules["torch"].is_grad_enabled())


def is_traced(data: Any) -> bool:
    """Whether JAX traces this array or sparse matrix, as under jit, grad and vmap. It then has no values."""
    if is_jax_sparse(data):
        return any(map(is_tracer, sys.modules["jax"].tree.leaves(data)))
    return is_tracer(data)


def detached(data: Any) -> Any:
    """The same data as a constant, if it is a tensor."""
    return data.detach() if is_tensor(data) and data.requires_grad else data


def _stored_values(tensor: Any) -> Any:
    tensor = tensor.detach()
    if is_sparse(tensor):
        return tensor._values() if tensor.is_sparse else tensor.values()
    return tensor


@dataclass(frozen=True)
class Origin:
    """Where a matrix's values came from, and so where their gradient goes."""

    source: Any  # A sparse or dense matrix of PyTorch or JAX, or a vector of values.
    version: int | None  # PyTorch counts a tensor's changes in place.
    pattern: "_Sparse | None" = None  # A matrix that holds the values in their order there, if one does.
    ticket: Any = None  # By which the solves with traced values share their set-up.
    scope: "Scope | None" = None  # Where JAX traced them.
    # The version misses fused optimisers, writes to `.data`, and writes to a sparse tensor's values.
    copy: Any = None

    @staticmethod
    def of(data: Any, pattern: "_Sparse | None" = None, is_kept: bool = True) -> "Origin | None":
        """None unless it is a tensor that requires a gradient. It `is_kept` if it outlives the call."""
        if not requires_gradient(data):
            return None
        return Origin(data, data._version, pattern, copy=_stored_values(data).clone() if is_kept else None)

    @staticmethod
    def of_traced(data: Any, context: Context) -> "Origin":
        from ._jax_primitives import Scope, ticket_for

        return Origin(data, None, ticket=ticket_for(data, context), scope=Scope(data))

    @property
    def is_traced(self) -> bool:
        return self.version is None

    @property
    def is_followed(self) -> bool:
        """Whether an operation on the matrix must now account for it."""
        return self.is_traced or requires_gradient(self.source)

    def require_unchanged(self) -> None:
        """That the tensor still has the values that the matrix took."""
        if self.source._version != self.version or not self._equals_copy():
            raise InputError(
                "A was changed in place after its values were copied, so this solve would use the old ones; "
                "call update() with it, or make a new Solver or Factors"
            )

    def _equals_copy(self) -> bool:
        if self.copy is None:
            return True
        now, then = _stored_values(self.source), self.copy
        if (now.shape, now.dtype, now.device) != (then.shape, then.dtype, then.device):
            return False
        return bool(now.equal(then) or now.isclose(then, rtol=0, atol=0, equal_nan=True).all())


def is_differentiated(origin: Origin | None, b: Any, x0: Any = None) -> bool:
    """Whether a solve with a matrix of that origin has to go through PyTorch's or JAX's machinery.

    That checks any origin that it follows. One that it does not follow, as under no_grad(), is checked here.
    """
    if origin is not None:
        if origin.is_followed:
            return True
        origin.require_unchanged()
    return requires_gradient(b) or requires_gradient(x0) or is_tracer(b) or is_tracer(x0)
