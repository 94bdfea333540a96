"""Linear solvers for GPUs, for SciPy, NumPy, CuPy and PyTorch.

    x, report = resolvent.solve(A, b)

A solve is reported as converged only after tests of its residual, recomputed from the matrix, and its error.
"""

from . import _native
from ._batch import BatchSolver
from ._batch_report import BatchAttempt, BatchReport
from ._context import Context
from ._dense import DenseMatrix, Vector
from ._eigenpairs import EigenReport, PairOutcome, eigenpairs
from ._errors import (
    ConvergenceError,
    ConvergenceWarning,
    DeviceError,
    Error,
    FactorisationError,
    FileError,
    InputError,
    OutOfMemoryError,
)
from ._factors import Factors
from ._files import read, read_all, write
from ._linear_operator import LinearOperator
from ._report import Attempt, FactorSummary, Iterate, Report
from ._scipy_direct import spilu, splu, spsolve
from ._scipy_eigen import eigsh, lobpcg
from ._scipy_krylov import bicgstab, cg, gmres, minres
from ._solver import Solver, solve
from ._sparse import SparseMatrix

__version__: str = _native.version

__all__ = [
    "Attempt",
    "BatchAttempt",
    "BatchReport",
    "BatchSolver",
    "Context",
    "ConvergenceError",
    "ConvergenceWarning",
    "DenseMatrix",
    "DeviceError",
    "EigenReport",
    "Error",
    "FactorSummary",
    "FactorisationError",
    "Factors",
    "FileError",
    "InputError",
    "Iterate",
    "LinearOperator",
    "OutOfMemoryError",
    "PairOutcome",
    "Report",
    "Solver",
    "SparseMatrix",
    "Vector",
    "bicgstab",
    "cg",
    "eigenpairs",
    "eigsh",
    "gmres",
    "lobpcg",
    "minres",
    "read",
    "read_all",
    "solve",
    "spilu",
    "splu",
    "spsolve",
    "write",
]

# Tracebacks, help() and pickles then use the public names.
for _name in __all__:
    globals()[_name].__module__ = __name__
