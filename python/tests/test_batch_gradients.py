import os

import numpy as np
import pytest
from conftest import require, torch_for
from test_batches import assert_solves, dense_batch, drawn, expanded, sparse_batch

import resolvent as rv

# JAX would take three quarters of a GPU's memory.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

CASES = [(np.float64, "N", ()), (np.float64, "T", (2,)), (np.complex128, "T", ()), (np.complex128, "H", (2,))]


def batch_and_solve(is_sparse, dtype, trans):
    """The values, the same matrices as dense ones, and x as a function of the values and b."""
    pattern, values = sparse_batch(3, 4, dtype) if is_sparse else (None, dense_batch((3,), 4, dtype))
    solver = rv.BatchSolver(pattern, values) if is_sparse else rv.BatchSolver(values)

    def solve(new, b):
        solver.update(new)
        return solver.solve(b, trans=trans)[0]

    return values, expanded(pattern, values) if is_sparse else values, solve


@pytest.fixture(params=["cpu-on-cpu", "cpu-on-simulated", "cuda-on-gpu"])
def tensor(request):
    place, device = request.param.split("-on-")
    require(device)
    torch = torch_for(place)
    with rv.Context.default(device):
        yield lambda array, is_variable=True: torch.tensor(array, device=place, requires_grad=is_variable)


@pytest.fixture(params=["cpu", "gpu"])
def jax(request):
    require(request.param)
    jax = pytest.importorskip("jax")
    if request.param == "gpu" and jax.default_backend() != "gpu":
        pytest.skip("JAX has no GPU")
    with (
        jax.enable_x64(True),
        jax.default_device(jax.devices(request.param)[0]),
        rv.Context.default(request.param),
    ):
        yield jax


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize(("dtype", "trans", "columns"), CASES)
def test_torch_agrees_with_finite_differences(tensor, is_sparse, dtype, trans, columns):
    import torch

    values, A, solve = batch_and_solve(is_sparse, dtype, trans)
    b = drawn((3, 4, *columns), dtype, 1)
    inputs = tensor(values), tensor(b)
    assert_solves(solve(*inputs).detach().cpu().numpy(), A, b, trans)
    assert torch.autograd.gradcheck(solve, inputs, fast_mode=True)
    assert torch.autograd.gradgradcheck(solve, inputs, fast_mode=True)


def test_torch_gives_the_gradients_of_its_own_solve(tensor):
    import torch

    arrays = dense_batch((2, 3), 5), drawn((2, 3, 5, 2), np.complex128)
    ours, theirs = ([tensor(array) for array in arrays] for _ in range(2))
    rv.solve(*ours)[0].abs().sum().backward()
    torch.linalg.solve(theirs[0].to(torch.complex128), theirs[1]).abs().sum().backward()
    for own, other in zip(ours, theirs, strict=True):
        torch.testing.assert_close(own.grad, other.grad)


def test_torch_never_uses_values_that_have_changed(tensor):
    A, b = dense_batch((2,), 3), tensor(drawn((2, 3)))
    original = A.copy()
    x, _ = rv.solve(A, b)
    A *= 2
    x.sum().backward()
    assert_solves(b.grad.cpu().numpy(), original, np.ones((2, 3)), "T")

    constant = tensor(A, is_variable=False)
    x, _ = rv.solve(constant, b)
    constant *= 2
    with pytest.raises(RuntimeError, match="inplace"):
        x.sum().backward()


def test_torch_takes_a_gradient_that_underflows(tensor):
    A, b = dense_batch((2,), 3, np.float32), tensor(drawn((2, 3), np.float32))
    weights = np.array([[1], [1e-43]], np.float32)
    (rv.solve(A, b)[0] * tensor(weights, is_variable=False)).sum().backward()
    assert_solves(b.grad.cpu().numpy(), A, weights * np.ones((2, 3)), "T")


def test_torch_raises_for_a_failed_system(tensor):
    A = dense_batch((2,), 3)
    A[1] = 1
    with pytest.raises(rv.ConvergenceError, match=r"system 1 \(singular\)"):
        rv.solve(tensor(A), tensor(drawn((2, 3))))


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize(("dtype", "trans", "columns"), CASES[::3])
def test_jax_agrees_with_finite_differences(jax, is_sparse, dtype, trans, columns):
    from jax.test_util import check_grads

    values, A, solve = batch_and_solve(is_sparse, dtype, trans)
    b = drawn((3, 4, *columns), dtype, 1)
    inputs = jax.numpy.asarray(values), jax.numpy.asarray(b)
    for function in solve, jax.jit(solve):
        assert_solves(np.asarray(function(*inputs)), A, b, trans)
    check_grads(jax.jit(solve), inputs, order=2 if trans == "N" else 1)


def test_jax_maps_over_matrices_and_right_hand_sides(jax):
    A, b = dense_batch((2, 3), 4), drawn((2, 3, 4))

    def solve(A, b):
        return rv.solve(A, b)[0]

    assert_solves(np.asarray(jax.vmap(solve, (1, 1), 1)(A, b)), A, b)
    assert_solves(np.asarray(jax.jit(jax.vmap(solve, (None, 0)))(A[0], b)), A[[0, 0]], b)
    assert_solves(np.asarray(jax.vmap(solve, (0, None))(A, b[0])), A, b[[0, 0]])
    gradient = jax.grad(lambda b: solve(A, b).sum())(b)
    assert_solves(np.asarray(gradient), A, np.ones_like(b), "T")


def test_jax_takes_its_arrays_as_constants_under_jit(jax):
    A, b = dense_batch((2,), 3), drawn((2, 3))
    constants = jax.numpy.asarray(A), jax.numpy.asarray(b)
    assert_solves(np.asarray(rv.solve(*constants)[0]), A, b)
    assert_solves(np.asarray(jax.jit(lambda: rv.solve(*constants)[0])()), A, b)
    assert_solves(np.asarray(jax.jit(lambda b: rv.solve(constants[0], b)[0])(b)), A, b)


def test_jax_never_uses_values_that_were_replaced(jax):
    A, b = dense_batch((2,), 3), drawn((2, 3))
    solver = rv.BatchSolver(A)
    solve = jax.jit(lambda b: solver.solve(b)[0])
    assert_solves(np.asarray(solve(b)), A, b)
    solver.update(2 * A)
    with pytest.raises(Exception, match="updated after JAX traced"):
        solve(b).block_until_ready()


def test_jax_raises_for_a_failed_system(jax):
    with pytest.raises(Exception, match="singular"):
        jax.grad(lambda A: rv.solve(A, np.ones((2, 3)))[0].sum())(np.ones((2, 3, 3)))
