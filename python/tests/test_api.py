"""What was released must go on working. Add new names here, and change none."""

import dataclasses
import inspect
import operator
import typing

import pytest

import resolvent as rv

PLACE = "*, dtype=None, device='auto'"
KRYLOV = "A, b, x0=None, *, rtol=1e-5, maxiter=None, M=None, callback=None"
SUPERLU = "permc_spec=None, diag_pivot_thresh=None, relax=None, panel_size=None, options=None"
SIGNATURES = {
    "solve": "A, b, x0=None, **settings",
    "Solver": "A, **settings",
    "Solver.solve": "self, b, x0=None, trans='N'",
    "Solver.set_up": "self, trans='N', columns=1",
    "Solver.update": "self, new",
    "Solver.set_tolerances": "self, rtol=None, atol=None, maxiter=None",
    "BatchSolver": "A, values=None, **settings",
    "BatchSolver.solve": "self, b, x0=None, trans='N'",
    "BatchSolver.update": "self, new",
    "Context": "device='auto', *, threads=None",
    "Context.default": "device='auto'",
    "Factors": f"A, kind='lu', {PLACE}, options=''",
    "Factors.solve": "self, rhs, trans='N'",
    "read": f"path, {PLACE}, file_dtype=None",
    "read_all": f"path, {PLACE}, file_dtype=None",
    "write": "path, data",
    "Vector": f"data, {PLACE}",
    "Vector.dot": "self, other",
    "DenseMatrix": f"data, {PLACE}",
    "SparseMatrix": f"matrix, {PLACE}",
    "SparseMatrix.update": "self, new",
    "LinearOperator": "shape, matvec=None, rmatvec=None, matmat=None, dtype=None, rmatmat=None",
    "cg": f"{KRYLOV}, atol=0.0",
    "bicgstab": f"{KRYLOV}, atol=0.0",
    "gmres": f"{KRYLOV}, atol=0.0, restart=None, callback_type=None",
    "minres": f"{KRYLOV}, shift=0.0, show=False, check=False",
    "eigenpairs": "A, k=6, B=None, *, which='smallest', shift=None, method=None, rtol=None, maxiter=None",
    "eigsh": "A, k=6, M=None, sigma=None, which='LM', v0=None, ncv=None, maxiter=None, tol=0, "
    "return_eigenvectors=True, Minv=None, OPinv=None, mode='normal', rng=None",
    "lobpcg": "A, X, B=None, M=None, Y=None, tol=None, maxiter=None, largest=True, verbosityLevel=0, "
    "retLambdaHistory=False, retResidualNormsHistory=False, restartControl=20",
    "spsolve": "A, b, permc_spec=None, use_umfpack=True",
    "splu": f"A, {SUPERLU}",
    "spilu": f"A, drop_tol=None, fill_factor=None, drop_rule=None, {SUPERLU}",
}
RESIDENT = "shape dtype context"
LINEAR = "__add__ __sub__ __mul__ __rmul__"
MATRIX = "matvec rmatvec __matmul__"
DENSE = f"{RESIDENT} {LINEAR} to_numpy copy norm __array__ __dlpack__ __dlpack_device__ __truediv__"
ATTRIBUTES = {
    "BatchSolver": "solve update",
    "BatchAttempt": "method systems solved",
    "BatchReport": "converged solved reasons methods preconditioners iterations relative_residuals "
    "estimated_errors attempts seconds device",
    "Context": "default device counters release_unused_memory __enter__ __exit__",
    "Solver": "solve set_up update set_tolerances inverse aspreconditioner view",
    "Vector": f"{DENSE} dot",
    "DenseMatrix": f"{DENSE} {MATRIX}",
    "SparseMatrix": f"{RESIDENT} {LINEAR} {MATRIX} T nnz diagonal update to_scipy",
    "Factors": f"{RESIDENT} solve inverse nnz shift inertia slogdet",
    "LinearOperator": f"{LINEAR} {MATRIX} ndim dtype matmat rmatmat dot adjoint transpose T H",
    "Iterate": "column iteration relative_residual",
    "PairOutcome": "converged estimated_error rounding_error",
    "EigenReport": "converged reason pairs iterations method preconditioner missed device seconds detail",
    "Attempt": "options why reason iterations relative_residual detail",
    "FactorSummary": "analysis_seconds factor_seconds entries operations inertia",
    "Report": "converged reason explanation iterations relative_residual method preconditioner device "
    "setup_seconds solve_seconds detail options attempts columns estimated_error factors",
}
BASES = {
    "Error": [RuntimeError],
    "InputError": [rv.Error, ValueError],
    "FileError": [rv.InputError, OSError],
    "FactorisationError": [rv.Error],
    "ConvergenceError": [rv.Error],
    "DeviceError": [rv.Error],
    "OutOfMemoryError": [rv.Error, MemoryError],
    "ConvergenceWarning": [RuntimeWarning],
}


def is_public(name):
    return not name.startswith("_")


def test_the_package_shows_only_the_names_that_are_held_here():
    held = {name.partition(".")[0] for name in (*SIGNATURES, *ATTRIBUTES, *BASES)}
    assert set(rv.__all__) == held
    assert set(filter(is_public, dir(rv))) - {"mpi"} == held


@pytest.mark.parametrize("name", SIGNATURES)
def test_a_signature_has_gained_only_optional_parameters(name):
    released = inspect.signature(eval(f"lambda {SIGNATURES[name]}: None")).parameters
    current = inspect.signature(operator.attrgetter(name)(rv)).parameters
    for place, old in enumerate(released.values()):
        new = current[old.name]
        assert (new.kind, new.default) == (old.kind, old.default)
        assert old.kind > old.POSITIONAL_OR_KEYWORD or list(current).index(old.name) == place
    assert all(new.default is not new.empty for new in current.values() if new.name not in released)


@pytest.mark.parametrize("name", ATTRIBUTES)
def test_a_class_shows_the_attributes_that_are_held_here(name):
    kind, held = getattr(rv, name), set(ATTRIBUTES[name].split())
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    shown = {*dir(kind), *(field.name for field in fields)}
    assert held <= shown
    assert set(filter(is_public, shown)) <= held


@pytest.mark.parametrize("name", BASES)
def test_an_exception_keeps_its_bases(name):
    assert set(BASES[name]) <= set(getattr(rv, name).__mro__)


def test_the_solvers_keywords_and_the_counters_keep_their_names():
    (settings,) = typing.get_args(typing.get_type_hints(rv.solve)["settings"])
    keywords = (
        "method preconditioner rtol atol maxiter options M preconditioner_matrix null_space "
        "adjoint_null_space near_null_space "
        "coordinates monitor dtype device"
    )
    assert set(keywords.split()) <= settings.__annotations__.keys()
    counters = {"bytes_to_device", "bytes_to_host", "bytes_in_use", "peak_bytes_in_use"}
    assert counters <= rv.Context("cpu").counters().keys()
