"""Solves as primitives of JAX, with their rules for grad, jit and vmap. _adjoint.py has the formulas.

Every operand that is not a matrix's values or indices has columns. JAX transposes without conjugating.
"""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import Primitive, take_current_trace
from jax.interpreters import ad, batching, mlir

from ._adjoint import Pattern, Traits
from ._context import Context, Device, choose_context
from ._errors import InputError
from ._jax_arrays import Work, call_compiled, call_now
from ._operands import Shape, is_tracer, operand
from ._scalars import DType

# A ticket is three random numbers, which name it, and the number of tickets that vmap has in use at once.
_TICKET_SHAPE, _TICKET_TYPE = (4,), np.dtype(np.float32)
_TICKET_BITS = 24  # Those of each number that a float holds exactly.


class Placement:
    """The contexts for a computation, whose threads know neither this one's defaults nor its `with`."""

    def __init__(self, device: Device) -> None:
        self._chosen, self._is_named = choose_context(device), device != "auto"
        self._contexts = {None: self._chosen, self._chosen._gpu: self._chosen}

    def context_for(self, gpu: int | None) -> Context:
        if gpu not in self._contexts:
            self._contexts[gpu] = self._chosen if self._is_named else Context.default(f"gpu:{gpu}")
        return self._contexts[gpu]


class System(Placement, ABC):
    """What the primitives call when they run. Their arrays are then NumPy's or Resolvent's.

    A computation cannot carry a set-up from a solve to its derivatives. It carries a ticket, which stands for
    one matrix, and under which the system keeps that matrix's set-up.
    """

    traits: Traits
    pattern: Pattern | None  # None if the matrix is dense or constant.

    @abstractmethod
    def solve(self, context: Context, b: Any, x0: Any, matrix: Any, trans: str, is_forward: bool) -> Any:
        """`matrix` is its values, its ticket and its indices; or empty, for a constant."""


@dataclass(frozen=True)
class Operations:
    """The primitives of one system, as functions."""

    system: System
    # JAX caches the parameters of primitives for good, and would so keep every set-up in memory. But it drops
    # an entry when a jaxpr among them dies. This empty one lives as long as the computations that use it.
    lifetime: Any

    @staticmethod
    def of(system: System) -> "Operations":
        return Operations(system, _new_lifetime())

    def bind(self, primitive: Primitive, *arrays: Any, **parameters: Any) -> Any:
        return primitive.bind(*arrays, system=self.system, lifetime=self.lifetime, **parameters)

    def solve(self, matrix: Any, b: Any, transposed: bool, x0: Any = None, is_forward: bool = False) -> Any:
        guess = () if x0 is None else (jax.lax.stop_gradient(x0),)
        return self.bind(
            _solve, b, *guess, *matrix, guesses=len(guess), transposed=transposed, is_forward=is_forward
        )

    def times(self, values: Any, indices: Any, x: Any, transposed: bool) -> Any:
        if self.system.pattern is None:
            return jnp.matmul(values.T if transposed else values, x, precision="highest")
        return self.bind(_multiply, x, values, *indices, transposed=transposed)

    def outer(self, indices: Any, left: Any, right: Any, entries: int) -> Any:
        return self.bind(_sample, left, right, *indices, entries=entries)


def _new_lifetime() -> Any:
    return jax.make_jaxpr(lambda: ())().jaxpr


def ticket_for(matrix: Any, device: Device) -> Any:
    """Each run of the computation gets a new one, for each matrix that passes here."""
    arrays = [jax.lax.stop_gradient(jnp.asarray(array)) for array in jax.tree.leaves(matrix)]
    return _ticket.bind(*arrays, system=Placement(device), lifetime=_new_lifetime(), at_once=1)


class Scope:
    """Where a matrix was updated with traced values.

    JAX caches the trace of a function under jit, scan, cond and the like, with the tracers that it captured.
    Such a function would go on solving with the values of an earlier update.
    """

    def __init__(self, matrix: Any) -> None:
        self._traces = [leaf._trace for leaf in jax.tree.leaves(matrix) if is_tracer(leaf)]
        self._stage, self._is_captured = _stage(), False

    def note_solve(self) -> None:
        self._is_captured |= _stage() is not self._stage

    def require_replaceable(self) -> None:
        if self._is_captured and self._is_open():
            raise InputError(
                "a function under jit, scan or cond has solved with this matrix's last update, and JAX may "
                "reuse that function with the old values; pass it the values, and call update() inside it"
            )

    def _is_open(self) -> bool:
        """Whether the function that made the update is still being traced."""
        with take_current_trace() as trace:
            while trace is not None and not any(trace is own for own in self._traces):
                trace = getattr(trace, "parent_trace", None)
            return trace is not None


def _stage() -> Any:
    """The innermost trace that records a computation, if any. Those of grad and vmap pass constants on."""
    constant: Any = jax.lax.iota(np.int32, 1)
    return constant._trace if is_tracer(constant) else None


def read_ticket(ticket: Any) -> tuple[tuple[float, ...], int]:
    """Its name, and how many are in use at once."""
    *name, at_once = np.asarray(ticket).tolist()
    return tuple(name), int(at_once)


def _primitive(
    name: str,
    result: Callable[..., tuple[Shape, DType]],
    work: Callable[..., Any],
    columns: Callable[..., int],
    around: Callable[..., Any] = lambda run, *arrays, **parameters: run(*arrays, **parameters),
) -> Primitive:
    """`result(system, first operand)` gives the shape and type; `work(system, context, *arrays)` the values.

    The first `columns()` operands have as many columns as the result, each of which depends on its own alone.
    `around` may put JAX's own operations before and after the work.
    """
    primitive = Primitive(f"resolvent_{name}")

    def bound(system: System, parameters: Any) -> Work:
        return partial(work, system, **parameters)

    def abstract(first: Any, *_: Any, system: System, lifetime: Any, **parameters: Any) -> Any:
        return jax.core.ShapedArray(*result(system, first, **parameters))

    def now(*arrays: Any, system: System, lifetime: Any, **parameters: Any) -> Any:
        return call_now(bound(system, parameters), system.context_for, arrays)

    def compiled(*arrays: Any, system: System, lifetime: Any, **parameters: Any) -> Any:
        shape, dtype = result(system, arrays[0], **parameters)
        return call_compiled(bound(system, parameters), system.context_for, arrays, shape, dtype)

    def batched(arrays: Any, axes: Any, **parameters: Any) -> tuple[Any, int]:
        mapped = {i: jnp.moveaxis(arrays[i], axis, 0) for i, axis in enumerate(axes) if axis is not None}
        size, count = len(next(iter(mapped.values()))), columns(**parameters)
        if size > 0 and max(mapped) < count:
            panels = [mapped[i] if i in mapped else jnp.stack([arrays[i]] * size) for i in range(count)]
            wide = [jnp.moveaxis(panel, 0, 1).reshape(panel.shape[1], -1) for panel in panels]
            found = primitive.bind(*wide, *arrays[count:], **parameters)
            return found.reshape(len(found), size, -1), 1
        if "at_once" in parameters:
            parameters["at_once"] *= size

        def one(own: dict[int, Any]) -> Any:
            return primitive.bind(*(own.get(i, array) for i, array in enumerate(arrays)), **parameters)

        if size == 0 or any(map(is_tracer, arrays)):
            return jax.lax.map(one, mapped), 0
        return jnp.stack([one({i: array[k] for i, array in mapped.items()}) for k in range(size)]), 0

    primitive.def_abstract_eval(abstract)
    primitive.def_impl(partial(around, now))
    mlir.register_lowering(primitive, mlir.lower_fun(partial(around, compiled), multiple_results=False))
    batching.primitive_batchers[primitive] = batched
    return primitive


def _is_zero(tangent: Any) -> bool:
    return isinstance(tangent, ad.Zero)


# ticket(values, *indices). Its operands only tie it to one matrix.


def _new_ticket(_system: Placement, _context: Context, *_matrix: Any, at_once: int) -> Any:
    return np.array([*(secrets.randbits(_TICKET_BITS) for _ in range(3)), at_once], _TICKET_TYPE)


_ticket = _primitive(
    "ticket",
    lambda system, values, at_once: (_TICKET_SHAPE, _TICKET_TYPE),
    _new_ticket,
    lambda **_: 0,
)


def _ticket_jvp(primals: Any, tangents: Any, **parameters: Any) -> Any:
    return _ticket.bind(*primals, **parameters), jnp.zeros(_TICKET_SHAPE, _TICKET_TYPE)


ad.primitive_jvps[_ticket] = _ticket_jvp


# solve(b, [x0], [values, ticket, *indices]), which is linear in b.


def _solved(
    system: System, context: Context, b: Any, *rest: Any, guesses: int, transposed: bool, is_forward: bool
) -> Any:
    x0 = rest[0] if guesses else None
    return system.solve(context, b, x0, rest[guesses:], "T" if transposed else "N", is_forward)


def _scaled(run: Callable[..., Any], b: Any, *rest: Any, **parameters: Any) -> Any:
    """A derivative may fade to where a solve underflows. So small columns are scaled up, by powers of two."""
    if parameters["is_forward"]:
        return run(b, *rest, **parameters)
    largest = jnp.minimum(abs(b).max(0, initial=jnp.finfo(b.dtype).tiny), 1)
    scale = jnp.ldexp(jnp.ones_like(largest), jnp.frexp(largest)[1] - 1)
    return run(b * (1 / scale), *rest, **parameters) * scale


_solve = _primitive(
    "solve",
    lambda system, b, transposed, **_: ((system.traits.shape_of(transposed)[1], b.shape[1]), b.dtype),
    _solved,
    lambda guesses, **_: 1 + guesses,
    _scaled,
)


def _solve_jvp(primals: Any, tangents: Any, *, system: System, lifetime: Any, **parameters: Any) -> Any:
    """dx = A⁺(db − dA x + A⁺ᴴ dAᴴ r) + (I − A⁺A) dAᴴ A⁺ᴴ x, where r = b − A x."""
    on, traits, transposed = Operations(system, lifetime), system.traits, parameters["transposed"]
    first = 1 + parameters["guesses"]
    b, matrix, db = primals[0], primals[first:], tangents[0]
    x = on.bind(_solve, *primals, **parameters)
    if not matrix or _is_zero(tangents[first]):
        return x, jnp.zeros_like(x) if _is_zero(db) else on.solve(matrix, db, transposed)
    traits.require_gradient_of_matrix()
    values, change, indices = matrix[0], tangents[first], matrix[2:]

    def adjoint_solve(columns: Any) -> Any:
        return on.solve(matrix, columns.conj(), not transposed).conj()

    def adjoint_change(columns: Any) -> Any:
        return on.times(change, indices, columns.conj(), not transposed).conj()

    rhs = -on.times(change, indices, x, transposed)
    if not _is_zero(db):
        rhs = rhs + db
    if traits.leaves_residual(transposed):
        rhs = rhs + adjoint_solve(adjoint_change(b - on.times(values, indices, x, transposed)))
    if not traits.has_null_space(transposed):
        return x, on.solve(matrix, rhs, transposed)
    turn = adjoint_change(adjoint_solve(x))
    return x, turn + on.solve(matrix, rhs - on.times(values, indices, turn, transposed), transposed)


def _solve_transpose(
    g: Any,
    b: Any,
    *rest: Any,
    system: System,
    lifetime: Any,
    guesses: int,
    transposed: bool,
    is_forward: bool,
) -> Any:
    y = None if _is_zero(g) else Operations(system, lifetime).solve(rest[guesses:], g, not transposed)
    return [y, *(None for _ in rest)]


ad.primitive_jvps[_solve] = _solve_jvp
ad.primitive_transposes[_solve] = _solve_transpose


# multiply(x, values, *indices) and sample(left, right, *indices), each linear in its first two operands.


def _multiplied(system: Any, context: Context, x: Any, values: Any, *indices: Any, transposed: bool) -> Any:
    return system.pattern.multiply(context, values, indices, x, "T" if transposed else "N")


def _sampled(system: Any, context: Context, left: Any, right: Any, *indices: Any, entries: int) -> Any:
    values = operand(left, "a gradient").zeros((entries,), system.traits.dtype)
    system.pattern.sample(context, indices, left, right, values)
    return values.array


_multiply = _primitive(
    "multiply",
    lambda system, x, transposed: ((system.traits.shape_of(transposed)[0], x.shape[1]), x.dtype),
    _multiplied,
    lambda **_: 1,
)
_sample = _primitive(
    "sample", lambda system, left, entries: ((entries,), left.dtype), _sampled, lambda **_: 0
)


def _bilinear_jvp(primitive: Primitive, primals: Any, tangents: Any, **parameters: Any) -> Any:
    result = primitive.bind(*primals, **parameters)
    terms = [
        primitive.bind(*primals[:i], tangents[i], *primals[i + 1 :], **parameters)
        for i in (0, 1)
        if not _is_zero(tangents[i])
    ]
    return result, sum(terms[1:], terms[0]) if terms else jnp.zeros_like(result)


def _multiply_transpose(
    g: Any, x: Any, values: Any, *indices: Any, system: System, lifetime: Any, transposed: bool
) -> Any:
    on, found = Operations(system, lifetime), [None] * (2 + len(indices))
    if _is_zero(g):
        return found
    if ad.is_undefined_primal(x):
        found[0] = on.times(values, indices, g, not transposed)
    else:
        left, right = (x, g) if transposed else (g, x)
        found[1] = on.outer(indices, left, right, values.aval.shape[0])
    return found


def _sample_transpose(
    g: Any, left: Any, right: Any, *indices: Any, system: System, lifetime: Any, entries: int
) -> Any:
    on, found = Operations(system, lifetime), [None] * (2 + len(indices))
    if _is_zero(g):
        return found
    if ad.is_undefined_primal(left):
        found[0] = on.times(g, indices, right, False)
    else:
        found[1] = on.times(g, indices, left, True)
    return found


ad.primitive_jvps[_multiply] = partial(_bilinear_jvp, _multiply)
ad.primitive_jvps[_sample] = partial(_bilinear_jvp, _sample)
ad.primitive_transposes[_multiply] = _multiply_transpose
ad.primitive_transposes[_sample] = _sample_transpose
