"""Many small systems at once."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypedDict, Unpack, cast

import numpy as np
from numpy.typing import DTypeLike

from . import _native
from ._batch_input import (
    Matrices,
    as_array,
    as_constants,
    blocks_of,
    flat,
    holds_sparse_matrices,
    room_like,
    type_and_place,
)
from ._batch_report import BatchReport
from ._context import Context, Device, choose_context
from ._errors import ConvergenceError, InputError
from ._maps import form_of
from ._native import Form
from ._operands import Operand, is_tracer, operand
from ._origins import requires_gradient
from ._scalars import DType, complex_type, scalar_type, typed
from ._solver import options_of
from ._sparse import assemble
from ._sparse_input import MatrixInput

if TYPE_CHECKING:
    from ._jax_primitives import Scope
    from ._native import _BatchSolver
    from ._solver import Settings


class BatchSettings(TypedDict, total=False):
    """The keywords of BatchSolver."""

    method: str | None
    preconditioner: str | None
    rtol: float | None
    atol: float | None
    maxiter: int | None
    options: str | None
    dtype: DTypeLike | None
    device: Device


class BatchKernel:
    """The extension's solvers for one size or pattern. They hold no values, so derivatives share them."""

    def __init__(self, matrices: Matrices, options: str) -> None:
        self.rows, self.pattern, self._options = matrices.rows, matrices.pattern, options
        self._natives: dict[tuple[Context, DType, str], _BatchSolver] = {}
        self.updates = 0  # Of its solver. A function that JAX compiled holds the values of its own time.

    def native(self, context: Context, dtype: DType, more_options: str = "") -> "_BatchSolver":
        key, make = (context, dtype, more_options), typed(dtype).BatchSolver
        if key not in self._natives:
            options = f"{self._options} {more_options}"
            if self.pattern is None:
                self._natives[key] = make.of_rows(context._native, self.rows, options)
            else:
                indices = operand(self.pattern.offsets, "A"), operand(self.pattern.columns, "A")
                zeros = operand(np.zeros(len(self.pattern.columns), dtype), "A")
                matrix = assemble(MatrixInput("csr", (self.rows, self.rows), zeros, indices), dtype, context)
                self._natives[key] = make.of_pattern(matrix, options)
        return self._natives[key]

    def solve(
        self,
        context: Context,
        dtype: DType,
        values: Any,
        b: Any,
        x0: Any,
        form: Form,
        is_relative: bool = False,
    ) -> tuple[Any, BatchReport]:
        """With `is_relative` it ignores atol, which would let a small gradient pass for zero."""
        matrices = Matrices(values, self.pattern)
        shape, columns = tuple(b.shape), matrices.columns_of(b)
        entries, values_by_rows = flat(values, "A", self.pattern is None)
        rhs, b_by_rows = flat(b, "b", columns > 1 and x0 is None)
        x = room_like(rhs, dtype)
        more = self.relative_options() if is_relative else ""
        if x0 is not None:
            if tuple(x0.shape) != shape:
                raise InputError(f"x0 has the shape {tuple(x0.shape)}, but must have {shape}")
            guess = flat(x0, "x0", False)[0]
            typed(dtype).copy(context._native, guess.block(context, dtype), x.block(context, dtype))
            more += " -ksp_initial_guess_nonzero"
        native = self.run(context, dtype, (entries, rhs, x), form, columns, (values_by_rows, b_by_rows), more)
        found = x.result()
        found = (
            found.reshape(shape) if b_by_rows else found.reshape(*shape[:-2], columns, -1).swapaxes(-1, -2)
        )
        return found, BatchReport(native, matrices.batch, context.device)

    def run(
        self,
        context: Context,
        dtype: DType,
        operands: tuple[Operand, Operand, Operand],
        form: Form,
        columns: int,
        by_rows: tuple[bool, bool],
        more_options: str,
    ) -> _native.BatchReport:
        """For the values, b and x as vectors."""
        values, b, x = blocks_of(operands, context, dtype)
        return self.native(context, dtype, more_options).solve(values, b, x, form, columns, *by_rows)

    def relative_options(self) -> str:
        return "-ksp_atol 0" if _native.absolute_tolerance(self._options) else ""


def require_success(report: BatchReport) -> None:
    if not report.converged:
        raise ConvergenceError(f"a solve that is being differentiated failed: {report}")


class BatchSolver:
    """Solves many small square systems at once, and checks each. The first axes count the systems.

    For dense matrices, A has the shape (systems, n, n). For sparse ones, A is one CSR matrix that gives the
    pattern, and `values` has the shape (systems, A.nnz); or A is a list of SciPy's matrices, or a CSR tensor
    with batch dimensions. The pattern is analysed once.

    Arrays are used in place, so each solve sees the values that they hold at that time.

    method, preconditioner
        "preonly" with "lu", or for dense matrices "cholesky"; for sparse ones also "cg" or "bicgstab" with
        "jacobi", "ilu" or "none". The solver chooses what is left out.
    rtol, atol, maxiter, options, dtype, device
        As for Solver.
    """

    def __init__(self, A: Any, values: Any = None, **settings: Unpack[BatchSettings]) -> None:
        if unknown := settings.keys() - BatchSettings.__annotations__.keys():
            known = ", ".join(BatchSettings.__annotations__)
            raise TypeError(f"a batch takes no keyword {min(unknown)!r}; there are {known}")
        self._take(Matrices.of(A, values))
        dtype, place = type_and_place(self._matrices.values, "A")
        named = settings.get("dtype")
        self._named_dtype = None if named is None else scalar_type(named, "dtype")
        self._device = settings.get("device", "auto")
        self._context = choose_context(self._device, place)
        self._kernel = BatchKernel(self._matrices, options_of(cast("Settings", settings)))
        self._kernel.native(self._context, self._named_dtype or dtype)

    def solve(self, b: Any, x0: Any = None, trans: str = "N") -> tuple[Any, BatchReport]:
        """Solve for b of the shape (systems, n), or (systems, n, columns). x is a new array of b's kind.

        With trans="T" or "H" it solves with each matrix's transpose or adjoint. x0 is the guess of an
        iterative method. A failure is no exception: the report says which systems failed, and why.

        If PyTorch wants a gradient for A or b, or JAX traces either, x has one, and a failure raises
        ConvergenceError. JAX's report is then None.
        """
        b, x0, form = as_array(b, "b"), None if x0 is None else as_array(x0, "x0"), form_of(trans)
        values, dtype = self._matrices.values, self._dtype_with(b)
        self._matrices.columns_of(b)
        if any(map(is_tracer, (values, b, x0))):
            from ._jax_batch import solve_traced

            if self._scope is not None:
                self._scope.note_solve()
            return solve_traced(self._kernel, self._device, dtype, self._matrices, b, x0, form)
        if any(map(requires_gradient, (values, b, x0))):
            from ._torch_batch import solve_with_gradients

            return solve_with_gradients(self._kernel, self._context, dtype, self._matrices, b, x0, form)
        with as_constants(values, b, x0):
            return self._kernel.solve(self._context, dtype, values, b, x0, form)

    def update(self, new: Any) -> None:
        """Take other matrices of the same size or pattern, or their values alone. Their number may change."""
        old = self._matrices
        if holds_sparse_matrices(new):
            matrices = Matrices.of(new)
            if old.pattern is None or matrices.pattern is None or not old.pattern.equals(matrices.pattern):
                raise InputError("the update has another pattern, which needs a new BatchSolver")
        else:
            matrices = replace(old, values=as_array(new, "the update"))
        if matrices.rows != old.rows:
            raise InputError(
                f"the update's matrices have {matrices.rows} rows, but the solver's have {old.rows}"
            )
        if self._scope is not None:
            self._scope.require_replaceable()
        self._kernel.updates += 1
        self._take(matrices)

    def _take(self, matrices: Matrices) -> None:
        self._matrices = matrices
        self._scope: Scope | None = None
        if is_tracer(matrices.values):
            from . import _jax_primitives

            self._scope = _jax_primitives.Scope(matrices.values)

    def _dtype_with(self, b: Any) -> DType:
        """Unless a type is named, A's and b's are promoted as in NumPy."""
        own = type_and_place(b, "b")[0]
        if self._named_dtype is None:
            return np.promote_types(type_and_place(self._matrices.values, "A")[0], own)
        return complex_type(self._named_dtype) if own.kind == "c" else self._named_dtype


def solve_batch(A: Any, b: Any, x0: Any, settings: Any) -> tuple[Any, Any]:
    """One solve, in which b has a say in the device."""
    b = as_array(b, "b")
    if (place := type_and_place(b, "b")[1]) is not None:
        settings = settings | {"device": choose_context(settings.get("device", "auto"), place)}
    return BatchSolver(A, **settings).solve(b, x0)
