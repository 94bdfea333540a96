"""Odd input is accepted, and bad input is refused with its cause."""

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as spla
from systems import general, poisson, random, residual

import resolvent as rv

pytestmark = pytest.mark.usefixtures("context")

A, b = general(), random(196)


@pytest.mark.parametrize("container", ["array", "matrix"])
@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "bsr", "dia", "lil", "dok"])
def test_every_format(layout, container):
    tall = A[:, :100]
    copy = rv.SparseMatrix(getattr(sp, f"{layout}_{container}")(tall)).to_scipy()
    assert np.array_equal(copy.toarray(), tall.toarray())


@pytest.mark.parametrize("offset", [0, 1])
def test_one_diagonal(offset):
    matrix = sp.dia_array(([[1.0, 2.0, 3.0]], [offset]), shape=(3, 3))
    assert np.array_equal(rv.SparseMatrix(matrix).to_scipy().toarray(), matrix.toarray())


@pytest.mark.parametrize("index_type", [np.int16, np.int32, np.uint32, np.int64])
def test_unsorted_repeated_strided_indices(index_type):
    matrix = sp.csr_array((2, 2))
    matrix.data = np.array([1, 3, 1, 2, 5, 99])
    matrix.indices = np.array([1, 0, 0, 1, 1, 0], index_type).repeat(2)[::2]
    matrix.indptr = np.array([0, 3, 5], index_type)
    x, report = rv.solve(matrix, [6, 14])
    assert report.converged
    assert x == pytest.approx([1, 2])


def misaligned(values):
    memory = np.zeros(2 * len(values) + 1)[1:].view(np.complex128)
    memory[:] = values
    assert memory.ctypes.data % 16 == 8
    return memory


@pytest.mark.parametrize(
    "odd",
    [
        b[::-1],
        b.astype(">f8"),
        b.astype(np.float16),
        b > 0,
        np.broadcast_to(2.0, 196),
        list(b),
        misaligned(b),
    ],
    ids=["reversed", "big-endian", "half", "bool", "read-only", "list", "misaligned"],
)
def test_odd_b(odd):
    x, _ = rv.solve(A, odd)
    assert residual(A, x, np.asarray(odd, np.complex128)) <= 1e-8


@pytest.mark.parametrize(
    ("of_a", "of_b", "of_x"),
    [("i4", "i4", "f8"), ("f4", "f4", "f4"), ("f4", "f8", "f8"), ("f4", "i8", "f8"), ("f8", "c8", "c16")],
)
def test_types_are_promoted(of_a, of_b, of_x):
    x, report = rv.solve(poisson(4).astype(of_a), np.ones(16, of_b))
    assert (x.dtype, report.converged) == (of_x, True)


def corrupted(matrix, array, position, value):
    matrix = matrix.copy()
    getattr(matrix, array)[position] = value
    return matrix


def operator(function):
    return rv.LinearOperator(A.shape, function, dtype=float)


REFUSALS = {
    r"b has the shape \(5,\), but an A of the shape \(196, 196\)": lambda: rv.solve(A, b[:5]),
    "b must have one or two dimensions": lambda: rv.solve(A, 1.0),
    "b has no columns": lambda: rv.solve(A, np.ones((196, 0))),
    "b is sparse": lambda: rv.solve(A, A),
    "b holds <U1": lambda: rv.solve(A, ["a"] * 196),
    "b holds float128": lambda: rv.solve(A, b.astype(np.longdouble)),
    "b is float64, but the solver is only float32": lambda: rv.Solver(A, dtype="f4").solve(b),
    "A must be an array, not a NoneType": lambda: rv.solve(None, b),
    "A must be a matrix, but": lambda: rv.solve(b, b),
    "A must be a matrix, not its factors": lambda: rv.solve(rv.Factors(A), b),
    "A is complex, but must fit in float64": lambda: rv.Solver(1j * A, dtype=float),
    "entry 3 has the column 196": lambda: rv.solve(corrupted(A, "indices", 3, 196), b),
    "transpose of A, entry 3 has the column -1": lambda: rv.solve(corrupted(A.tocsc(), "indices", 3, -1), b),
    "row offset": lambda: rv.solve(corrupted(A, "indptr", 3, 10**6), b),
    r"x0 has the shape \(5,\)": lambda: rv.solve(A, b, b[:5]),
    "x0 is complex": lambda: rv.solve(A, b, 1j * b),
    r"M has the shape \(5, 5\)": lambda: rv.solve(A, b, M=np.eye(5)),
    "either M or preconditioner_matrix": lambda: rv.solve(A, b, M=A, preconditioner_matrix=A),
    "the options name -pc_type ilu": lambda: rv.solve(A, b, M=sp.eye_array(196), preconditioner="ilu"),
    r"A's matvec has the shape \(5,\)": lambda: rv.solve(operator(lambda x: x[:5]), b),
    "A's matvec is complex": lambda: rv.solve(operator(lambda x: 1j * x), b),
    "A's matvec must be an array, not a NoneType": lambda: rv.solve(operator(lambda x: None), b),
    "options must be text": lambda: rv.solve(A, b, options=["-ksp_monitor"]),
    "M is only float32": lambda: rv.solve(A, b, M=rv.Factors(A, dtype="f4")),
    "no values to update": lambda: rv.Solver(spla.LinearOperator(A.shape, A.dot)).update(A),
    "the nearest is -ksp_rtol": lambda: rv.solve(A, b, options="-ksp_rtoll 1e-3"),
    "-ksp_type.*newton": lambda: rv.solve(A, b, method="newton"),
    "-ksp_rtol must be": lambda: rv.solve(A, b, rtol=-1),
    "the device must be": lambda: rv.solve(A, b, device="cuda"),
    "threads=0": lambda: rv.Context("cpu", threads=0),
    "the work is in another context": lambda: rv.Solver(
        rv.SparseMatrix(A, device="cpu"), device=rv.Context("cpu")
    ),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusal(message):
    with pytest.raises(rv.InputError, match=message) as caught:
        REFUSALS[message]()
    assert isinstance(caught.value, ValueError)


def test_other_spellings():
    report = rv.solve(A, b, method="bicgstab", options=None)[1]
    assert (report.converged, report.method) == (True, "bcgs")


def test_an_unknown_keyword():
    with pytest.raises(TypeError, match="'tol'; there are .*rtol"):
        rv.solve(A, b, tol=1e-3)


def test_a_missing_gpu_is_an_error():
    with pytest.raises(rv.DeviceError, match="no GPU"):
        rv.solve(A, b, device="gpu:99")


def test_too_much_memory():
    wide = rv.DenseMatrix(np.ones((1, 1 << 23)))
    with pytest.raises(MemoryError, match="out of"):
        rv.DenseMatrix(np.ones((1 << 23, 1))) @ wide
