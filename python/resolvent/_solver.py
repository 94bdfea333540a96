"""Checked solves of A x = b."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypedDict, Unpack, cast

import numpy as np
from numpy.typing import DTypeLike

from . import _native
from ._batch_input import is_batch
from ._context import Context, Device
from ._diagonal import inverse_if_diagonal
from ._errors import ConvergenceError, InputError
from ._fields import FieldLists, field_lists
from ._linear_operator import LinearOperator
from ._maps import BlockMap, Mapping, form_of
from ._native import Block, Form
from ._operands import Operand, operand
from ._operators import block_map, factors_inside, is_operator, unwrapped
from ._origins import Origin, detached, is_differentiated, is_traced
from ._recipe import ARRAY_KEYWORDS, recipe_of
from ._report import Attempt, Iterate, Report, report_of, worst_of
from ._scalars import DType, complex_type, typed
from ._sparse import SparseMatrix, as_sparse, origin_of
from ._system import SystemMatrix

if TYPE_CHECKING:
    from ._native import _Solver, _Sparse

Monitor = Callable[[Iterate], object]


class Settings(TypedDict, total=False):
    """The keywords of Solver and solve()."""

    method: str | None
    preconditioner: str | None
    rtol: float | None
    atol: float | None
    maxiter: int | None
    options: str | None
    M: Any
    preconditioner_matrix: Any
    fields: Any
    schur_matrix: Any
    gradient: Any
    block_sizes: Any
    null_space: Any
    adjoint_null_space: Any
    near_null_space: Any
    coordinates: Any
    monitor: Monitor | None
    dtype: DTypeLike | None
    device: Device


_OPTIONS: dict[str, tuple[str, Callable[[Any], object]]] = {
    "method": ("-ksp_type", lambda name: "bcgs" if name == "bicgstab" else name),
    "preconditioner": ("-pc_type", str),
    "rtol": ("-ksp_rtol", float),
    "atol": ("-ksp_atol", float),
    "maxiter": ("-ksp_max_it", int),
}


def options_of(settings: Settings) -> str:
    if unknown := settings.keys() - Settings.__annotations__.keys():
        raise TypeError(f"unknown keyword {min(unknown)!r}; there are {', '.join(Settings.__annotations__)}")
    options = settings.get("options")
    if not isinstance(options, str | None):
        raise InputError(f"options must be text, such as '-ksp_gmres_restart 60', not {options!r}")
    words = [options or ""]
    for keyword, (option, convert) in _OPTIONS.items():
        if (value := settings.get(keyword)) is not None:
            words.append(f"{option} {convert(value)}")
    return " ".join(words)


@dataclass(frozen=True)
class _EdgeMesh:
    gradient: SparseMatrix
    coordinates: Block
    vertices: int


def _edge_mesh_of(gradient: Any, coordinates: Any, dtype: DType, context: Context) -> _EdgeMesh:
    if coordinates is None:
        raise InputError("gradient needs the coordinates of its vertices")
    points = operand(coordinates, "coordinates")
    return _EdgeMesh(
        as_sparse(gradient, "gradient", dtype, context), points.block(context, dtype), points.shape[0]
    )


def _block_sizes_of(given: Any) -> list[int]:
    sizes = np.asarray(given)
    if sizes.ndim != 1 or (sizes.size > 0 and sizes.dtype.kind not in "iu"):
        raise InputError("block_sizes must be a sequence of whole numbers")
    return [int(size) for size in sizes]


@dataclass(frozen=True)
class _Parts:
    """What a solver is built from. Its arrays may be the user's own."""

    options: str
    preconditioner_matrix: SparseMatrix | None
    arrays: dict[str, Block]
    inverse_is_copied: bool
    fields: FieldLists
    schur_matrices: dict[str, SparseMatrix]
    edge_mesh: _EdgeMesh | None
    block_sizes: list[int] | None


@dataclass(frozen=True)
class _Call:
    """One solve's operands, and the methods that the extension calls during it."""

    x: Operand
    blocks: tuple[Block, Block]
    form: Form
    matrix: BlockMap
    inverse_at: Callable[[str, int], BlockMap]
    watch: Any

    def apply(self, x: Block, y: Block, form: Form, _prefix: str, _size: int) -> None:
        self.matrix.apply(x, y, form)

    def precondition(self, x: Block, y: Block, form: Form, prefix: str, size: int) -> None:
        self.inverse_at(prefix, size).apply(x, y, form)

    def monitor(self, column: int, iteration: int, relative_residual: float) -> None:
        self.watch(Iterate(column, iteration, relative_residual))


class Solver:
    """Solves A x = b again and again, keeping its set-up. If A is not square, x is a least-squares solution.

    A is a SparseMatrix, whose updates it follows; a matrix of SciPy, NumPy, CuPy, PyTorch or JAX, which it
    copies into one; or a LinearOperator. The solver chooses what the keywords leave out, and never replaces
    what they name.

    method, preconditioner
        Such as "cg" and "gamg": the values of -ksp_type and -pc_type.
    rtol, atol, maxiter
        A solve succeeds when ‖b − Ax‖ ≤ max(rtol ‖b‖, atol), also with the rows equilibrated, and x's
        estimated error is at most 1e4 rtol (1e3 rtol in single precision); or when x is as accurate as
        rounding allows. By default 1e-8 (1e-5 in single precision), 0 and 10,000.
    options
        Any others, as text in PETSc's spelling: "-ksp_gmres_restart 60".
    M
        Your own preconditioner, which approximates A⁻¹: a matrix, Factors, a LinearOperator or a function.
        For a place inside the solver, give a dict by prefix: {"sub_0_": f} serves -sub_0_pc_type shell.
    preconditioner_matrix
        The preconditioner is built from this matrix in place of A.
    fields
        For "fieldsplit": each field's unknowns, as indices, a slice or a mask; in a list, or a dict by name.
    schur_matrix
        What stands for the Schur complement. For splits inside the solver, give a dict by prefix.
    gradient
        For "ams": the discrete gradient of edge elements. `coordinates` then has a row for each vertex.
    block_sizes
        For "vpbjacobi": the sizes of the diagonal blocks.
    null_space, adjoint_null_space
        A vector, or columns, that span the null space of A and of Aᴴ; the second where that of Aᴴ differs.
    near_null_space, coordinates
        For multigrid: columns that A nearly annihilates; or, for elasticity, a row of coordinates for each
        node.
    monitor
        Called with an Iterate before the first iteration and after each.
    dtype, device
        By default A's type, and the device that holds A. Host data go to the GPU if there is one.
    """

    def __init__(self, A: Any, **settings: Unpack[Settings]) -> None:
        if is_traced(A):
            from ._jax_solvers import TracedSolver

            self.__class__ = TracedSolver
            cast(TracedSolver, self)._trace(A, settings)
            return
        # x does not depend on the hints.
        settings = cast(Settings, {name: detached(value) for name, value in settings.items()})
        system = SystemMatrix.of(detached(A))
        parts = self._take(system.probed() if settings.get("dtype") is None else system, settings)
        self._recipe = recipe_of(self, parts, settings)
        self._twin: Any = None
        self._build(parts)
        if isinstance(self._matrix, SparseMatrix) and (origin := origin_of(A)):
            self._matrix._origin = origin

    def solve(self, b: Any, x0: Any = None, trans: str = "N") -> tuple[Any, Report]:
        """Solve for a vector b or each column of a matrix, from the guess x0 or from zero.

        With trans="T" or "H" it solves with A's transpose or adjoint, and the same preconditioner.

        x is a new array of b's kind. A failure is no exception: the report says why, and x is the last
        finite iterate, which may be worse than the guess; or, if the solver tried several ways, the best
        of their results.

        If PyTorch wants a gradient for A or b, or JAX traces either, x has one, and a failure raises
        ConvergenceError. JAX's report is then None.
        """
        has_gradient = is_differentiated(self._origin, b, x0)
        if isinstance(self._matrix, SparseMatrix):
            self._matrix._history.recomputation.note_solve(has_gradient)
        if has_gradient:
            from ._gradients import with_solver

            return with_solver(self, b, x0, trans)
        return self._run(self._call(b, x0, form_of(trans)))

    def set_up(self, trans: str = "N", columns: int = 1) -> None:
        """Do now what the next such solve would do before it iterates. An operator gets NumPy's arrays."""
        form = form_of(trans)
        zeros = np.zeros(self._shape[form != Form.plain], self._dtype)
        self._native.set_up(form, int(columns), self._call(zeros, None, form))

    def update(self, new: Any) -> None:
        """Give the matrix new values, as SparseMatrix.update() does. The next solve refreshes the set-up."""
        if not isinstance(self._matrix, SparseMatrix):
            raise InputError("an operator has no values to update; it may simply change between solves")
        self._matrix.update(new)

    def set_tolerances(
        self, rtol: float | None = None, atol: float | None = None, maxiter: int | None = None
    ) -> None:
        """Change those that are given, for the next solves. The preconditioner is kept."""
        tolerances = self._tolerances(rtol, atol, maxiter)
        self._native.set_tolerances(*tolerances)
        named = zip(("rtol", "atol", "maxiter"), tolerances, strict=True)
        self._recipe.tolerances.update({name: value for name, value in named if value is not None})

    def inverse(self) -> LinearOperator:
        """A⁻¹ as an operator, for SciPy or another solver. A solve that fails raises ConvergenceError."""

        def solved(b: Any, trans: str) -> Any:
            x, report = self.solve(b, trans=trans)
            if not report.converged:
                raise ConvergenceError(str(report))
            return x

        return self._as_operator(solved)

    def aspreconditioner(self) -> LinearOperator:
        """M⁻¹ as an operator, for the M of SciPy's or CuPy's solvers. Nothing is checked.

        A must be square. M is the preconditioner that was named, or else the one that suits the matrix best.
        """

        def applied(r: Any, trans: str) -> Any:
            call = self._call(r, None, form_of(trans))
            if call.x.dtype != self._dtype:
                return applied(r.real, trans) + 1j * applied(r.imag, trans)
            self._native.precondition(*call.blocks, call.form, call)
            return call.x.result()

        return self._as_operator(applied)

    def view(self) -> str:
        """Text on the matrix, the method, the preconditioner and the tolerances, as of the last solve."""
        return self._native.view()

    def __getstate__(self) -> dict[str, Any]:
        from ._pickles import state_of_solver

        return state_of_solver(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        from ._pickles import restore_solver

        restore_solver(self, state)

    @property
    def _origin(self) -> Origin | None:
        return self._matrix._origin if isinstance(self._matrix, SparseMatrix) else None

    # Checking the input is kept apart from using it, so that resolvent.mpi's ranks can agree in between.

    def _take(self, system: SystemMatrix, settings: Settings) -> _Parts:
        given_inverse = settings.get("M")
        self._inner_inverses = dict(given_inverse) if type(given_inverse) is dict else {}
        if self._inner_inverses:
            given_inverse = self._inner_inverses.pop("", None)
        options, given_inverse = options_of(settings), factors_inside(unwrapped(given_inverse))
        self._shape = self._shape_of(system)
        self._dtype = dtype = system.dtype_with(settings.get("dtype"))
        self._context = context = system.context_with(settings.get("device", "auto"), given_inverse)
        self._matrix = system.source if system.is_operator else as_sparse(system.source, "A", dtype, context)
        self._monitor = settings.get("monitor")

        self._inverse: Any = None
        other = settings.get("preconditioner_matrix")
        if given_inverse is not None:
            if other is not None:
                raise InputError("give either M or preconditioner_matrix, not both")
            self._inverse = as_inverse(given_inverse, self._shape[1], dtype, context)
        given = {name: settings.get(name) for name in ARRAY_KEYWORDS if settings.get(name) is not None}
        if "adjoint_null_space" in given and "null_space" not in given:
            raise InputError("adjoint_null_space goes only with null_space")
        schur = settings.get("schur_matrix")
        by_prefix = schur if type(schur) is dict else {} if schur is None else {"": schur}
        gradient, sizes = settings.get("gradient"), settings.get("block_sizes")
        mesh = (
            None
            if gradient is None
            else _edge_mesh_of(gradient, given.pop("coordinates", None), dtype, context)
        )
        return _Parts(
            options,
            None if other is None else as_sparse(other, "preconditioner_matrix", dtype, context),
            {name: operand(columns, name).block(context, dtype) for name, columns in given.items()},
            inverse_is_copied=isinstance(self._inverse, SparseMatrix) and self._inverse is not given_inverse,
            fields=field_lists(settings.get("fields"), self._shape[1]),
            schur_matrices={at: as_sparse(s, "schur_matrix", dtype, context) for at, s in by_prefix.items()},
            edge_mesh=mesh,
            block_sizes=None if sizes is None else _block_sizes_of(sizes),
        )

    def _build(self, parts: _Parts) -> None:
        self._native = self._native_solver(parts.options)
        if parts.preconditioner_matrix is not None:
            self._native.set_preconditioner_matrix(self._native_matrix(parts.preconditioner_matrix))
        if parts.fields:
            first = self._first_unknown()
            self._native.set_fields([(name, first + unknowns) for name, unknowns in parts.fields])
        for prefix, matrix in parts.schur_matrices.items():
            self._native.set_schur_matrix(self._native_matrix(matrix), prefix)
        if self._inverse is not None:
            self._native.call_preconditioner("")
        for prefix in self._inner_inverses:
            self._native.call_preconditioner(prefix)
        if parts.inverse_is_copied:
            self._fold_if_diagonal(self._inverse._map())
        if (mesh := parts.edge_mesh) is not None:
            self._native.set_discrete_gradient(self._native_gradient(mesh), mesh.coordinates)
        if parts.block_sizes is not None:
            self._native.set_block_sizes(parts.block_sizes)
        arrays = dict(parts.arrays)
        if "adjoint_null_space" in arrays:
            self._native.set_null_spaces(arrays.pop("null_space"), arrays.pop("adjoint_null_space"))
        for name, columns in arrays.items():
            getattr(self._native, f"set_{name}")(columns)
        if self._monitor is not None:
            self._watch(self._monitor, recomputes=False)

    def _call(self, b: Any, x0: Any, form: Form) -> _Call:
        shape = self._shape if form == Form.plain else self._shape[::-1]
        rhs = _right_hand_side(b, shape)
        rhs.require_precision(self._dtype, "the solver")
        dtype = complex_type(self._dtype) if rhs.dtype.kind == "c" else self._dtype
        x = _start(rhs, x0, shape, dtype, self._context)
        outermost = None if self._inverse is None else self._map(self._inverse, "M", rhs)
        inner: dict[tuple[str, int], BlockMap] = {}

        def inverse_at(prefix: str, size: int) -> BlockMap:
            if outermost is not None and not prefix:
                return outermost
            if (prefix, size) not in inner:
                inverse = as_inverse(self._inner_inverses[prefix], size, self._dtype, self._context)
                inner[prefix, size] = self._map(inverse, "M", rhs)
            return inner[prefix, size]

        blocks = (rhs.block(self._context, dtype), x.block(self._context, dtype))
        return _Call(x, blocks, form, self._map(self._matrix, "A", rhs), inverse_at, self._monitor)

    def _run(self, call: _Call) -> tuple[Any, Report]:
        reports = self._native.solve(*call.blocks, call.form, call)
        return call.x.result(), report_of(reports, len(call.x.shape))

    def _as_operator(self, apply: Callable[..., Any]) -> LinearOperator:
        plain, adjoint = partial(apply, trans="N"), partial(apply, trans="H")
        return LinearOperator(self._shape[::-1], plain, adjoint, plain, self._dtype, adjoint)

    def _tolerances(
        self, rtol: Any, atol: Any, maxiter: Any
    ) -> tuple[float | None, float | None, int | None]:
        return (
            None if rtol is None else float(rtol),
            None if atol is None else float(atol),
            None if maxiter is None else int(maxiter),
        )

    def _shape_of(self, system: SystemMatrix) -> tuple[int, int]:
        """The lengths of b and x."""
        return system.shape

    def _first_unknown(self) -> int:
        return 0

    def _native_matrix(self, matrix: SparseMatrix) -> "_Sparse":
        return matrix._native

    def _native_gradient(self, mesh: _EdgeMesh) -> "_Sparse":
        return mesh.gradient._native

    def _native_solver(self, options: str) -> "_Solver":
        make = typed(self._dtype).Solver
        if isinstance(self._matrix, SparseMatrix):
            return make.of_matrix(self._matrix._native, options)
        return make.of_operator(self._context._native, *self._shape, options)

    def _map(self, matrix: Any, name: str, like: Operand) -> BlockMap:
        return block_map(matrix, name, self._dtype, self._context, like)

    def _watch(self, monitor: Monitor, recomputes: bool) -> None:
        self._monitor = monitor
        self._native.call_monitor(recomputes)

    def _fold_if_diagonal(self, inverse: BlockMap) -> None:
        """Only for an M that cannot change during this solver's life."""
        if diagonal := inverse_if_diagonal(inverse, self._context):
            self._native.set_preconditioner_matrix(diagonal._native)
            self._inverse = None


def _no_adjoint(_x: Any) -> Any:
    raise InputError("a transposed solve needs the adjoint of M; give it as a LinearOperator with rmatvec")


def as_inverse(given: Any, size: int, dtype: DType, context: Context) -> Any:
    """M as something that block_map() takes."""
    inverse = factors_inside(unwrapped(given))
    if not isinstance(inverse, Mapping) and not is_operator(inverse):
        inverse = (
            LinearOperator((size, size), inverse, _no_adjoint)
            if callable(inverse)
            else as_sparse(inverse, "M", dtype, context)
        )
    if tuple(inverse.shape) != (size, size):
        raise InputError(f"M has the shape {inverse.shape}, but must have {(size, size)}")
    return inverse


def _right_hand_side(b: Any, shape: tuple[int, int]) -> Operand:
    rhs = operand(b, "b")
    rhs.require_rows(shape[0], f"an A of the shape {shape}")
    if rhs.shape[1:] == (0,):
        raise InputError("b has no columns")
    return rhs


def _start(b: Operand, x0: Any, shape: tuple[int, int], dtype: DType, context: Context) -> Operand:
    """The array that will be returned, holding the guess."""
    x = b.zeros((shape[1], *b.shape[1:]), dtype)
    if x0 is not None:
        guess = operand(x0, "x0")
        if (*guess.shape, 1)[:2] != (*x.shape, 1)[:2]:
            raise InputError(f"x0 has the shape {guess.shape}, but must have {x.shape}")
        typed(dtype).copy(context._native, guess.block(context, dtype), x.block(context, dtype))
    return x


def settled(system: SystemMatrix, b: Operand, settings: Settings) -> tuple[DType, Context]:
    """The type and the device for one solve, in which b has a say."""
    named = settings.get("dtype")
    dtype = (system.probed(b) if named is None else system).dtype_with(named, b)
    return dtype, system.context_with(settings.get("device", "auto"), factors_inside(settings.get("M")), b)


def solver_for(system: SystemMatrix, b: Operand, settings: Settings) -> Solver:
    """A solver for this b alone. No M changes during one solve, so even a function may be folded in."""
    dtype, context = settled(system, b, settings)
    settings = settings | {"dtype": dtype, "device": context}
    solver = Solver(system, **settings)
    if solver._inverse is not None and not isinstance(solver._inverse, Mapping):
        solver._fold_if_diagonal(solver._map(solver._inverse, "M", b))
    elif isinstance(settings.get("M"), SparseMatrix):
        solver._fold_if_diagonal(solver._map(settings["M"], "M", b))
    return solver


def is_plain_dense_solve(settings: Settings) -> bool:
    """Whether the keywords ask for no more than dense factors offer."""
    extras = ("M", "preconditioner_matrix", "fields", "schur_matrix", "monitor", *ARRAY_KEYWORDS)
    is_plain = all(settings.get(name) is None for name in extras)
    return is_plain and _native.allows_direct_solve(options_of(settings))


def solve(A: Any, b: Any, x0: Any = None, **settings: Unpack[Settings]) -> tuple[Any, Report]:
    """Solve A x = b once, for a vector b or each column of a matrix, and return x and a Report.

    A is a sparse or dense matrix of SciPy, NumPy, CuPy, PyTorch, JAX or Resolvent, or a LinearOperator. x is
    the same kind of array as b. The keywords are Solver's. A dense A is factored by LU or QR, unless they ask
    for more or it proves singular.

    A failure is no exception: check `report.converged`, which is true only if x passed the tests of its
    residual, recomputed from A, and of its estimated error.

    If PyTorch wants a gradient for A or b, or JAX traces either, x has one, and a failure raises
    ConvergenceError. JAX's report is then None.

    If A has more than two axes, or is a list of sparse matrices, it is a batch: see BatchSolver.
    """
    if is_batch(A):
        from ._batch import solve_batch

        return solve_batch(A, b, x0, settings)
    if is_traced(A) or is_differentiated(origin_of(A, is_kept=False), b, x0):
        from . import _gradients

        return _gradients.solve(A, b, x0, settings)
    system = SystemMatrix.of(A)
    rhs = _right_hand_side(b, system.shape)
    if not (system.dense and is_plain_dense_solve(settings)):
        return solver_for(system, rhs, settings).solve(b, x0)

    options = options_of(settings)
    dtype, context = settled(system, rhs, settings)
    rhs.require_precision(dtype, "the solver")
    x = _start(rhs, x0, system.shape, dtype, context)
    a_block, b_block, x_block = (array.block(context, dtype) for array in (system.dense, rhs, x))
    guess = "" if x0 is None else " -ksp_initial_guess_nonzero"
    reports = typed(dtype).solve_dense(context._native, a_block, b_block, x_block, options + guess)
    direct = report_of(reports, len(rhs.shape))
    # A singular system may have solutions, which a Solver finds. Sparse LU may keep a pivot that dense LU
    # gives up, and the options in a report must repeat its solve.
    if direct.reason != "singular" or not (
        direct.preconditioner == "lu" or _native.leaves_the_choice(options)
    ):
        return x.result(), direct
    solution, report = solver_for(system, rhs, settings).solve(b, x0)
    return solution, _after(direct, report)


def _after(direct: Report, report: Report) -> Report:
    """The report, with the dense factorisation that came before it."""
    if report.columns:
        return worst_of([_after(*pair) for pair in zip(direct.columns, report.columns, strict=True)])
    first = Attempt(
        direct.options,
        "the matrix is dense",
        direct.reason,
        direct.iterations,
        direct.relative_residual,
        direct.detail,
    )
    return replace(
        report,
        attempts=report.attempts and (first, *report.attempts),
        setup_seconds=report.setup_seconds + direct.setup_seconds + direct.solve_seconds,
    )
