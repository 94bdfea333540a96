"""What is particular to CuPy and to PyTorch."""

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as spla
from conftest import torch_for
from systems import assert_close, definite, general, random, residual

import resolvent as rv

SPIN = """extern "C" __global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {}
}"""
CYCLES = 200_000_000


@pytest.fixture
def cupy(gpu):
    return pytest.importorskip("cupy")


@pytest.fixture
def cupy_sparse(cupy):
    pytest.importorskip("cupyx.scipy.sparse.linalg")
    return pytest.importorskip("cupyx.scipy.sparse")


@pytest.fixture
def torch():
    return torch_for("cpu")


@pytest.fixture
def gpu_torch(gpu):
    return torch_for("gpu")


@pytest.mark.parametrize("own_stream", [False, True])
def test_cupy_work_in_flight_comes_first(cupy, own_stream):
    A, b = definite(), random(196)
    solver, source, late = rv.Solver(A), cupy.asarray(b), cupy.zeros(196)
    spin = cupy.RawKernel(SPIN, "spin")
    solver.solve(source)
    cupy.add(source, 0, out=cupy.empty(196))
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) if own_stream else cupy.cuda.Stream.null as stream:
        spin((1,), (1,), (np.int64(CYCLES),))
        cupy.add(source, 0, out=late)
        assert not stream.done
        x, _ = solver.solve(late)
    with cupy.cuda.Stream(non_blocking=True):
        assert residual(A, x.get(), b) <= 1e-8


@pytest.mark.parametrize("own_stream", [False, True])
def test_torch_work_in_flight_comes_first(gpu_torch, own_stream):
    torch = gpu_torch
    A, b = definite(), random(196)
    solver, source = rv.Solver(A), torch.tensor(b, device="cuda")
    late = torch.zeros_like(source)
    solver.solve(source)
    torch.cuda.synchronize()
    stream = torch.cuda.Stream() if own_stream else torch.cuda.default_stream()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(CYCLES)
        late.copy_(source)
        assert not stream.query()
        x, _ = solver.solve(late)
    with torch.cuda.stream(torch.cuda.Stream()):
        assert residual(A, x.cpu().numpy(), b) <= 1e-8


def test_an_operator_may_be_slow_on_its_own_stream(cupy, cupy_sparse):
    A, b = definite(), random(196)
    matrix, spin = cupy_sparse.csr_matrix(A), cupy.RawKernel(SPIN, "spin")

    def multiply(x):
        spin((1,), (1,), (np.int64(CYCLES // 100),))
        return matrix @ x

    with cupy.cuda.Stream(non_blocking=True):
        x, info = rv.cg(cupy_sparse.linalg.LinearOperator(A.shape, multiply, dtype=A.dtype), cupy.asarray(b))
    assert info == 0
    assert residual(A, x.get(), b) <= 1e-5


def test_cupys_solvers_take_our_matrix_and_factors(cupy, cupy_sparse):
    A, b = definite(), random(196)
    matrix = rv.SparseMatrix(cupy_sparse.csr_matrix(A))
    x, info = cupy_sparse.linalg.cg(matrix, cupy.asarray(b), M=rv.Factors(matrix, "icc").inverse())
    assert info == 0
    assert residual(A, x.get(), b) <= 2e-5


def test_spsolve_with_a_sparse_cupy_b(cupy_sparse):
    A, B = general(), sp.csc_array(sp.eye_array(196, 70))
    X = rv.spsolve(cupy_sparse.csr_matrix(A), cupy_sparse.csc_matrix(B))
    assert_close(X.toarray().get(), spla.spsolve(A, B.toarray()), 1e-12)


def test_cupy_managed_memory(cupy):
    A, b = general(), random(196)
    with cupy.cuda.using_allocator(cupy.cuda.malloc_managed):
        x, _ = rv.solve(A, cupy.asarray(b))
    assert residual(A, x.get(), b) <= 1e-8


def test_cupy_and_torch_share_our_memory(cupy, gpu_torch):
    torch = gpu_torch
    vector, matrix = rv.Vector([1.0, 2.0], device="gpu"), rv.DenseMatrix([[1, 2, 3], [4, 5, 6]], device="gpu")
    cupy.from_dlpack(vector)[0] = 7
    torch.from_dlpack(matrix)[0, 1] = 9
    cupy.cuda.Device().synchronize()
    assert vector.to_numpy().tolist() == [7, 2]
    assert matrix.to_numpy().tolist() == [[1, 9, 3], [4, 5, 6]]


def test_torch_pending_conjugation_and_negation(context, torch):
    A, b = general(np.complex128), random(196, np.complex128)
    conjugated = torch.tensor(b).conj()
    assert conjugated.is_conj()
    assert conjugated.imag.is_neg()
    assert residual(A, rv.solve(A, conjugated)[0].numpy(), b.conj()) <= 1e-8
    assert residual(A, rv.solve(A, conjugated.imag)[0].numpy(), -b.imag) <= 1e-8


def test_torch_blocks_and_bfloat16(context, torch):
    A = general(np.float32)
    x, _ = rv.solve(torch.tensor(A.toarray()).to_sparse_bsr((2, 2)), torch.ones(196, dtype=torch.bfloat16))
    assert x.dtype == torch.float32
    assert residual(A, x.numpy(), np.ones(196)) <= 1e-5
