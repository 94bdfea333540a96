"""Batches under JAX's jit, grad and vmap. JAX derives every order from the solve and the product with A."""

import math
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax.extend.core import Primitive
from jax.interpreters import batching, mlir

from ._adjoint import Traits
from ._batch import BatchKernel, require_success
from ._batch_input import Matrices
from ._batch_report import BatchReport
from ._context import Context, Device
from ._errors import InputError
from ._jax_arrays import call_compiled, call_now
from ._jax_primitives import Operations, System
from ._jax_solvers import require_fit
from ._maps import form_of
from ._native import Form
from ._operands import Shape, is_tracer, operand
from ._scalars import DType


class _BatchSystem(System):
    def __init__(self, kernel: BatchKernel, device: Device, dtype: DType, is_constant: bool) -> None:
        super().__init__(device)
        self._updates = kernel.updates if is_constant else None
        self.traits, self.pattern, self._kernel = Traits((kernel.rows, kernel.rows), dtype), None, kernel

    def solve(self, context: Context, b: Any, x0: Any, matrix: Any, trans: str, is_forward: bool) -> Any:
        """b and the values are flat, and `matrix` is the values and b's shape."""
        if is_forward and self._updates not in (None, self._kernel.updates):
            raise InputError(
                "the batch was updated after JAX traced this solve; make its values an argument of the "
                "function, and call update() there"
            )
        (values, shape), dtype, rhs = matrix, self.traits.dtype, operand(b, "b")
        x, options = rhs.zeros(rhs.shape, dtype), self._kernel.relative_options()
        operands = operand(values, "A"), rhs, x
        native = self._kernel.run(context, dtype, operands, form_of(trans), shape[-1], (True, True), options)
        require_success(BatchReport(native, shape[:-2], context.device))
        return x.array


# solve(b, values), where b has columns.
_solve = Primitive("resolvent_batch_solve")


def _call(
    b: Any, values: Any, *, system: System, lifetime: Any, trans: str, is_forward: bool, is_compiled: bool
) -> Any:
    # A derivative may fade to where a solve underflows. So small columns are scaled up, by powers of two.
    largest = jnp.minimum(abs(b).max(-2, keepdims=True, initial=jnp.finfo(b.dtype).tiny), 1)
    scale = jnp.ldexp(jnp.ones_like(largest), jnp.frexp(largest)[1] - 1)
    shape: Shape = b.shape

    def work(context: Context, rhs: Any, entries: Any) -> Any:
        return system.solve(context, rhs, None, (entries, shape), trans, is_forward and is_compiled)

    arrays = (b * (1 / scale)).reshape(-1), values.reshape(-1)
    if is_compiled:
        return (
            call_compiled(work, system.context_for, arrays, (math.prod(shape),), b.dtype).reshape(shape)
            * scale
        )
    return call_now(work, system.context_for, arrays).reshape(shape) * scale


def _batched(arrays: Any, axes: Any, **parameters: Any) -> tuple[Any, int]:
    """A mapped axis is one more batch axis; or if A is not mapped, more columns."""
    (b, values), (b_axis, values_axis) = arrays, axes
    if values_axis is None:
        b = jnp.moveaxis(b, b_axis, -1)
        return _solve.bind(b.reshape(*b.shape[:-2], -1), values, **parameters).reshape(b.shape), b.ndim - 1
    values = jnp.moveaxis(values, values_axis, 0)
    b = jnp.broadcast_to(b, (len(values), *b.shape)) if b_axis is None else jnp.moveaxis(b, b_axis, 0)
    return _solve.bind(b, values, **parameters), 0


_solve.def_abstract_eval(lambda b, values, **_: jax.core.ShapedArray(b.shape, b.dtype))
_solve.def_impl(partial(_call, is_compiled=False))
mlir.register_lowering(_solve, mlir.lower_fun(partial(_call, is_compiled=True), multiple_results=False))
batching.primitive_batchers[_solve] = _batched


def solve_traced(
    kernel: BatchKernel, device: Device, dtype: DType, matrices: Matrices, b: Any, x0: Any, form: Form
) -> tuple[Any, Any]:
    if x0 is not None:
        raise InputError("a batch that JAX traces takes no x0")
    values, b, pattern = jnp.asarray(matrices.values), jnp.asarray(b), matrices.pattern
    require_fit(values.dtype, dtype, "A")
    values, has_columns = values.astype(dtype), b.ndim > len(matrices.batch) + 1
    operations = Operations.of(_BatchSystem(kernel, device, dtype, not is_tracer(matrices.values)))

    # The solves are plain or transposed: Aᴴx = b is Aᵀ conj(x) = conj(b).
    b = (b if has_columns else b[..., None]).astype(dtype)
    b = b.conj() if form == Form.adjoint else b
    forward, backward = "NT" if form == Form.plain else "TN"

    def times(x: Any) -> Any:
        if pattern is None:
            return jnp.matmul(values if forward == "N" else values.mT, x, precision="highest")
        targets, sources = (pattern.rows, pattern.columns)[:: 1 if forward == "N" else -1]
        return jnp.zeros_like(x).at[..., targets, :].add(values[..., None] * x[..., sources, :])

    def solved(trans: str, _times: Any, rhs: Any) -> Any:
        return operations.bind(_solve, rhs, values, trans=trans, is_forward=trans == forward)

    x = jax.lax.custom_linear_solve(times, b, partial(solved, forward), partial(solved, backward))
    x = x.conj() if form == Form.adjoint else x
    return x if has_columns else x[..., 0], None
