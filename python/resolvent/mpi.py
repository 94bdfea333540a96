"""Solves on the ranks of an mpi4py communicator. Each gives its own rows of A and b, and gets its own of x.

    x, report = resolvent.mpi.solve(A[first:last], b[first:last], MPI.COMM_WORLD)

Every call is collective, and an error on one rank is raised on all.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NoReturn, Unpack

from mpi4py import MPI

from . import _solver
from ._context import Context, Device, entered_context, gpu_count
from ._errors import DeviceError, Error, InputError
from ._maps import BlockMap, form_of
from ._native import Form
from ._operands import Operand, operand
from ._origins import is_differentiated, is_traced
from ._recipe import Recipe
from ._report import Report
from ._scalars import typed
from ._solver import Settings
from ._sparse import SparseMatrix, origin_of
from ._system import SystemMatrix

try:
    from . import _mpi
except ImportError as error:
    raise ImportError(f"resolvent.mpi needs a build with MPI, and that MPI: {error}") from error

if TYPE_CHECKING:
    from ._native import _Solver, _Sparse

__all__ = ["Solver", "solve"]


class Solver(_solver.Solver):
    """A resolvent.Solver for a square system whose rows the ranks own, in their order. A rank may own none.

    A, `preconditioner_matrix` and `gradient` are this rank's rows, with all the columns, and are copied. All
    other operands are this rank's rows too; so an operator A, and any M, is square, and sees only this rank's
    entries. solve() returns this rank's rows of x, and the report on the whole system.

    Host data go to the node's GPUs in turn, if every rank has one. `transport` is "auto", "staged",
    "gpu_aware", "nccl" or "nvshmem".
    """

    def __init__(
        self, A: Any, comm: MPI.Intracomm, *, transport: str = "auto", **settings: Unpack[Settings]
    ) -> None:
        self._start(A, None, comm, transport, settings)

    def solve(self, b: Any, x0: Any = None, trans: str = "N") -> tuple[Any, Report]:
        """As a resolvent.Solver's, but with no gradients."""
        return self._run(self._call(b, x0, form_of(trans)))

    def update(self, new: Any) -> None:
        """Give this rank's rows new values, as SparseMatrix.update() does."""
        try:
            with _together(self._comm):
                if is_traced(new) or is_differentiated(origin_of(new), None):
                    raise InputError(
                        "the update requires a gradient, which a solve on ranks does not compute"
                    )
                super().update(new)
        finally:
            # The ranks whose values were accepted have changed them, even if another's were refused.
            if isinstance(self._matrix, SparseMatrix):
                self._whole.assign_rows(self._matrix._native)

    def __getstate__(self) -> NoReturn:
        raise InputError("a solver on ranks cannot be pickled, since its communicator cannot")

    def _start(self, A: Any, b: Any, comm: MPI.Intracomm, transport: str, settings: Settings) -> None:
        _require_usable(comm)
        self._comm, self._recipe = comm, Recipe({}, inverse_is_copied=False)
        node = _Node(comm)
        with _together(comm):
            if any(isinstance(given, SparseMatrix) for given in (A, settings.get("preconditioner_matrix"))):
                raise InputError("ranks cannot follow a SparseMatrix; give one of SciPy, CuPy or PyTorch")
            if settings.get("schur_matrix") is not None:
                raise InputError("ranks cannot take a schur_matrix; leave it out, and one is assembled")
            system, rhs = SystemMatrix.of(A), None if b is None else operand(b, "b")
            dtype = system.dtype_with(settings.get("dtype"), rhs)
            device = node.device_for(system, rhs, settings.get("device", "auto"))
            context = system.context_with(device, b=rhs)
            parts = self._take(system, settings | {"dtype": dtype, "device": context})
        given = [name for name, value in sorted(settings.items()) if value is not None and name not in _OWN]
        _require_same(comm, "the type of A", (dtype.name, "operator" if system.is_operator else "matrix"))
        _require_same(comm, "the choice of keywords", (parts.options, transport, given))
        self._ranks = _mpi.join(self._context._native, comm.py2f(), transport)
        self._build(parts)

    def _call(self, b: Any, x0: Any, form: Form) -> _solver._Call:
        with _together(self._comm):
            call = super()._call(b, x0, form)
        _require_same(self._comm, "the type or the columns of b", (call.x.dtype.name, call.x.shape[1:]))
        _require_same(self._comm, "trans", form.name)
        return call

    def _tolerances(
        self, rtol: Any, atol: Any, maxiter: Any
    ) -> tuple[float | None, float | None, int | None]:
        with _together(self._comm):
            return super()._tolerances(rtol, atol, maxiter)

    def _first_unknown(self) -> int:
        return int(self._comm.scan(self._shape[0])) - self._shape[0]

    def _shape_of(self, system: SystemMatrix) -> tuple[int, int]:
        if system.is_operator and system.shape[0] != system.shape[1]:
            raise InputError(f"an operator maps a rank's own entries, so its shape cannot be {system.shape}")
        return system.shape[0], system.shape[0]

    def _native_matrix(self, matrix: SparseMatrix) -> "_Sparse":
        shapes = self._comm.allgather(matrix.shape)
        size = sum(rows for rows, _ in shapes)
        for rank, (_, cols) in enumerate(shapes):
            if cols != size:
                raise InputError(f"rank {rank}: a matrix has {cols} columns, but the ranks have {size} rows")
        return matrix._native.as_rows_of(self._ranks, matrix.shape[0])

    def _native_gradient(self, mesh: _solver._EdgeMesh) -> "_Sparse":
        _require_same(self._comm, "the columns of the gradient", mesh.gradient.shape[1])
        if (vertices := self._comm.allreduce(mesh.vertices)) != mesh.gradient.shape[1]:
            raise InputError(
                f"the gradient has {mesh.gradient.shape[1]} columns, but the ranks have {vertices} vertices"
            )
        return mesh.gradient._native.as_rows_of(self._ranks, mesh.vertices)

    def _native_solver(self, options: str) -> "_Solver":
        make = typed(self._dtype).Solver
        if not isinstance(self._matrix, SparseMatrix):
            return make.of_distributed_operator(self._ranks, self._shape[0], options)
        self._whole = self._native_matrix(self._matrix)
        return make.of_matrix(self._whole, options)

    def _fold_if_diagonal(self, inverse: BlockMap) -> None:
        """M may be diagonal on some ranks only."""


def solve(
    A: Any,
    b: Any,
    comm: MPI.Intracomm,
    x0: Any = None,
    *,
    transport: str = "auto",
    **settings: Unpack[Settings],
) -> tuple[Any, Report]:
    """Solve once, as resolvent.solve() does, with the operands that resolvent.mpi.Solver takes."""
    solver = object.__new__(Solver)
    solver._start(A, b, comm, transport, settings)
    return solver.solve(b, x0)


# The keywords that a rank may give by itself.
_OWN = ("device", "dtype", "monitor")


class _Node:
    """The ranks that share this one's machine."""

    def __init__(self, comm: MPI.Intracomm) -> None:
        sharing = comm.Split_type(MPI.COMM_TYPE_SHARED)
        self._rank, self._size = sharing.rank, sharing.size
        sharing.Free()
        self._all_have_gpus = comm.allreduce(gpu_count() > 0, MPI.LAND)

    def device_for(self, system: SystemMatrix, b: Operand | None, device: Device) -> Device:
        """Where the user leaves it open, this rank's share of the GPUs or the cores."""
        is_placed = system.place is not None or (b is not None and b.place is not None)
        if is_placed or entered_context() or device not in ("auto", "gpu", "cpu"):
            return device
        if device == "gpu" or (device == "auto" and self._all_have_gpus and not system.is_on_host(b)):
            return f"gpu:{self._rank % max(gpu_count(), 1)}"
        if "OMP_NUM_THREADS" in os.environ:
            return "cpu"
        share = (os.cpu_count() or 1) // self._size
        return Context("cpu", threads=max(1, min(share, len(os.sched_getaffinity(0)))))


def _require_usable(comm: object) -> None:
    if not isinstance(comm, MPI.Intracomm) or comm == MPI.COMM_NULL:
        raise InputError(f"comm must be an intracommunicator of mpi4py, and not null; it is {comm!r}")
    vendor = MPI.get_vendor()[0]
    if (vendor == "Open MPI") != _mpi.is_open_mpi:
        raise DeviceError(f"mpi4py uses {vendor}, but Resolvent was built with another MPI")


@contextmanager
def _together(comm: MPI.Intracomm) -> Iterator[None]:
    """Runs work that involves no other rank. If any rank's fails, all raise, so that none is left waiting."""
    try:
        yield
    except BaseException as error:
        comm.allgather((type(error) if isinstance(error, Error) else Error, str(error) or repr(error)))
        raise
    for rank, failure in enumerate(comm.allgather(None)):
        if failure is not None:
            kind, message = failure
            raise kind(f"rank {rank}: {message}")


def _require_same(comm: MPI.Intracomm, what: str, value: object) -> None:
    first, *others = comm.allgather(value)
    for rank, other in enumerate(others, 1):
        if other != first:
            raise InputError(f"ranks differ in {what}: rank 0 has {first}, and rank {rank} has {other}")
