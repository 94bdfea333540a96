"""solve(), Solver and Factors on data that JAX traces. Their set-up is made when the computation runs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

import jax
import jax.numpy as jnp
import numpy as np

from ._adjoint import FactorsInverse, Inverse, Pattern, SolverInverse, Traits
from ._context import Context, Device, choose_context
from ._errors import InputError
from ._factors import Factors
from ._gradients import inverse_for
from ._jax_arrays import arrays_of, can_hold
from ._jax_primitives import Operations, System, read_ticket, ticket_for
from ._maps import form_of
from ._native import Form
from ._operands import is_jax, is_jax_sparse, is_sparse, operand
from ._origins import Origin, is_traced
from ._scalars import DType, scalar_type
from ._solver import Settings, Solver, options_of
from ._sparse import SparseMatrix, holding_sparse
from ._sparse_input import MatrixInput
from ._system import SystemMatrix

# Makes the set-up for a matrix, which is a MatrixInput or a vector of values.
SetUp = Callable[[Any, Context], Inverse]


class _ConstantSystem(System):
    def __init__(self, inverse: Inverse) -> None:
        super().__init__(inverse.context)
        self.traits, self.pattern, self._inverse = inverse.traits, None, inverse

    def solve(self, context: Context, b: Any, x0: Any, matrix: Any, trans: str, is_forward: bool) -> Any:
        snapshot = self._inverse.snapshot
        if is_forward and snapshot is not None and not snapshot.is_current:
            raise InputError(
                "the matrix was updated after JAX traced this solve; make its values an argument of the "
                "function, and call update() there"
            )
        return self._inverse.solve(b, trans, x0, is_forward)


class _SetUps:
    """Those of the latest tickets. That of an older one is made again, from the values that come with it."""

    def __init__(self, make: SetUp) -> None:
        self._make = make
        self._inverses: dict[tuple[float, ...], Inverse] = {}

    def get(self, ticket: Any, matrix: Any, context: Context) -> Inverse:
        name, at_once = read_ticket(ticket)
        if name not in self._inverses:
            while len(self._inverses) >= at_once:
                del self._inverses[next(iter(self._inverses))]
            self._inverses[name] = self._make(matrix, context)
        return self._inverses[name]


class _TracedSystem(System):
    def __init__(self, traits: Traits, pattern: Pattern | None, device: Device, set_ups: _SetUps) -> None:
        super().__init__(device)
        self.traits, self.pattern, self._set_ups = traits, pattern, set_ups

    def solve(self, context: Context, b: Any, x0: Any, matrix: Any, trans: str, is_forward: bool) -> Any:
        values, ticket, *indices = matrix
        inverse = self._set_ups.get(ticket, self._input(values, indices), context)
        return inverse.solve(b, trans, x0, is_forward)

    def _input(self, values: Any, indices: Any) -> Any:
        if self.pattern is None:
            return MatrixInput("dense", self.traits.shape, operand(values, "A"))
        return values if self.pattern.held is not None else self.pattern.input(values, indices)


@dataclass(frozen=True)
class _Traced:
    """A system in a computation. `matrix` is its values, ticket and indices, or is empty for a constant."""

    operations: Operations
    matrix: tuple[Any, ...] = ()

    @staticmethod
    def of(
        A: Any, traits: Traits, device: Device, set_ups: _SetUps, held: Any = None, ticket: Any = None
    ) -> "_Traced":
        layout, values, *indices = arrays_of(A, "A") if is_sparse(A) else ("held", jnp.asarray(A))
        require_fit(values.dtype, traits.dtype, "A")
        values, pattern = values.astype(traits.dtype), None
        if values.ndim == 1:
            pattern = Pattern(layout, traits.shape, traits.dtype, None if indices else held)
        elif traits.reads_lower_triangle:
            below = jnp.tril(values, -1)
            values = below + below.conj().T + jnp.diag(values.diagonal().real)
        operations = Operations.of(_TracedSystem(traits, pattern, device, set_ups))
        ticket = ticket_for((values, indices), device) if ticket is None else ticket
        return _Traced(operations, (values, ticket, *indices))

    def solve(self, b: Any, x0: Any, trans: str) -> tuple[Any, None]:
        traits, form, b = self.operations.system.traits, form_of(trans), jnp.asarray(b)
        x0 = None if x0 is None else jnp.asarray(x0)
        traits.require_operands(b.shape, None if x0 is None else x0.shape, form != Form.plain)
        if jnp.issubdtype(b.dtype, jnp.inexact) and jnp.finfo(b.dtype).bits > np.finfo(traits.dtype).bits:
            raise InputError(f"b is {b.dtype}, but the solver is only {traits.dtype}; convert one of them")

        # The solves have columns of A's type, and are plain or transposed: Aᴴx = b is Aᵀ conj(x) = conj(b).
        is_split = jnp.iscomplexobj(b) and traits.dtype.kind != "c"

        def as_columns(array: Any, name: str) -> Any:
            array = array.reshape(len(array), -1)
            array = jnp.hstack([array.real, array.imag]) if is_split else array
            require_fit(array.dtype, traits.dtype, name)
            return array.astype(traits.dtype).conj() if form == Form.adjoint else array.astype(traits.dtype)

        guess = None if x0 is None else as_columns(x0, "x0")
        x = self.operations.solve(self.matrix, as_columns(b, "b"), form != Form.plain, guess, is_forward=True)
        x = x.conj() if form == Form.adjoint else x
        x = jax.lax.complex(*jnp.hsplit(x, 2)) if is_split else x
        return x[:, 0] if b.ndim == 1 else x, None


def require_fit(given: Any, dtype: DType, name: str) -> None:
    if not can_hold(dtype):
        raise InputError(
            f"the work is in {dtype}, which JAX lacks; call jax.config.update('jax_enable_x64', True), or "
            "give A in single precision"
        )
    if jnp.issubdtype(given, jnp.complexfloating) and dtype.kind != "c":
        raise InputError(f"{name} is complex, but must fit in {dtype}")


def _shape_and_type(A: Any, named: Any, *others: Any) -> tuple[tuple[int, int], DType]:
    if len(A.shape) != 2:
        raise InputError(f"A must be a matrix, but its shape is {A.shape}")
    if named is not None:
        return (A.shape[0], A.shape[1]), scalar_type(named, "dtype")
    promoted = jnp.result_type(float, A.dtype, *others)
    return (A.shape[0], A.shape[1]), np.dtype(jnp.promote_types(promoted, jnp.float32))


def _for_later(settings: Settings) -> Any:
    """Checks the keywords now. The set-up must not call JAX, so hints in its arrays move to the host."""
    options_of(settings)

    def kept(name: str, value: Any) -> Any:
        if is_traced(value):
            raise InputError(
                f"{name} is traced by JAX, but must be a constant; only A, b and x0 can be traced"
            )
        if type(value) is dict:
            return {key: kept(name, own) for key, own in value.items()}
        if type(value) is list:
            return [kept(name, own) for own in value]
        if is_jax_sparse(value):
            return SparseMatrix(value).to_scipy()
        return np.asarray(value) if is_jax(value) else value

    return {name: kept(name, value) for name, value in settings.items()}


def _traced_solver(A: Any, settings: Settings, b: Any = None) -> _Traced:
    """With b, for one call of solve()."""
    later = _for_later(settings)
    shape, dtype = _shape_and_type(A, settings.get("dtype"), *(() if b is None else (jnp.asarray(b),)))
    is_once = b is not None

    def set_up(matrix: Any, context: Context) -> Inverse:
        system = SystemMatrix.of(matrix)
        if is_once:
            return inverse_for(system, dtype, context, later)
        return SolverInverse(Solver(system, **later | {"dtype": dtype, "device": context}))

    return _Traced.of(
        A, Traits.of_solver(shape, dtype, later), settings.get("device", "auto"), _SetUps(set_up)
    )


def solve_constant(inverse: Inverse, b: Any, x0: Any, trans: str) -> tuple[Any, None]:
    return _Traced(Operations.of(_ConstantSystem(inverse))).solve(b, x0, trans)


def solve_traced(A: Any, b: Any, x0: Any, settings: Settings) -> tuple[Any, None]:
    return _traced_solver(A, settings, b).solve(b, x0, "N")


class _Twin:
    """A second solver or factorisation, on a copy of the matrix, that takes the traced values.

    A compiled function runs without its Python, and so cannot update the user's own in step with it.
    """

    def __init__(self, owner: Solver | Factors) -> None:
        original = owner._matrix
        assert isinstance(original, SparseMatrix)
        matrix = holding_sparse(original._native.duplicate(Form.plain), original.dtype, original.context)
        self._matrix, inverse = matrix, _copier_of(owner, matrix)

        def set_up(new: Any, _context: Context) -> Inverse:
            matrix._take_values(new)
            return inverse()

        self._traits, self._set_ups = inverse().traits, _SetUps(set_up)

    def traced(self, origin: Origin) -> _Traced:
        context, held = self._matrix.context, self._matrix._native
        return _Traced.of(origin.source, self._traits, context, self._set_ups, held, origin.ticket)


def _copier_of(owner: Solver | Factors, matrix: SparseMatrix) -> Callable[[], Inverse]:
    """Makes the owner's like for that matrix. The result gives its Inverse, at the matrix's latest values."""
    if isinstance(owner, Factors):
        factors = Factors(matrix, owner._kind, options=owner._options, order=owner._order)
        return lambda: _unshifted(factors)
    solver, tolerances = Solver(matrix, **owner._recipe.settings()), owner._recipe.tolerances

    def inverse() -> Inverse:
        if tolerances != solver._recipe.tolerances:
            solver.set_tolerances(**tolerances)
        return SolverInverse(solver)

    return inverse


def _unshifted(factors: Factors) -> Inverse:
    """Whether factors are shifted shows only once they have values, long after the derivative was formed."""
    if "shift" in factors._options and factors._kind not in ("ilu", "icc"):
        raise InputError("complete factors of a traced matrix take no shift")
    return FactorsInverse(factors)


def solve_updated(owner: Solver | Factors, origin: Origin, b: Any, x0: Any, trans: str) -> tuple[Any, None]:
    """With a solver or factors whose SparseMatrix was given traced values."""
    assert origin.scope is not None
    origin.scope.note_solve()
    if owner._twin is None:
        owner._twin = _Twin(owner)
    twin: _Twin = owner._twin
    return twin.traced(origin).solve(b, x0, trans)


def _refuse(self: Any, *_: Any, **__: Any) -> NoReturn:
    raise InputError(
        "this was made from a matrix that JAX traces, and so can only solve; make it outside the function, "
        "and update() its matrix inside"
    )


class TracedSolver(Solver):
    """What a Solver becomes if its A is traced."""

    def _trace(self, A: Any, settings: Settings) -> None:
        self._traced = _traced_solver(A, settings)
        traits = self._traced.operations.system.traits
        self._shape, self._dtype = traits.shape, traits.dtype

    def solve(self, b: Any, x0: Any = None, trans: str = "N") -> tuple[Any, Any]:
        return self._traced.solve(b, x0, trans)

    set_up = update = set_tolerances = inverse = aspreconditioner = view = __getstate__ = _refuse


class TracedFactors(Factors):
    """What Factors become if their A is traced."""

    def _trace(self, A: Any, kind: str, options: str, order: list[int], dtype: Any, device: Any) -> None:
        shape, scalar = _shape_and_type(A, dtype)

        def set_up(matrix: Any, context: Context) -> Inverse:
            return _unshifted(
                Factors(matrix, kind, options=options, order=order, dtype=scalar, device=context)
            )

        self._shape, self._dtype, self._context = shape, scalar, choose_context(device)
        self._traced = _Traced.of(
            A, Traits.of_factors(shape, scalar, kind, not is_sparse(A)), device, _SetUps(set_up)
        )

    def solve(self, rhs: Any, trans: str = "N") -> Any:
        return self._traced.solve(rhs, None, trans)[0]

    nnz = shift = inertia = property(_refuse)
    slogdet = _map = _refuse
