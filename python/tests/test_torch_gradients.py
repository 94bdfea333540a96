import gc
import subprocess
import sys
import threading

import numpy as np
import pytest
from conftest import require, torch_for
from gradient_systems import DOUBLES, EXACT, gradients, ring, scattered
from systems import DTYPES, assert_close, definite, general, poisson, random

import resolvent as rv

pytestmark = pytest.mark.filterwarnings(
    "ignore:Sparse .* (beta|invariant)", "ignore:.*(torch.jit.script|Profiler)"
)

# Over a sequence of solves the automatic choice may move on, which changes x within the tolerance.
REPEATS = {"nondet_tol": 1e-9}


class Place:
    """Where the tensors lie, and the context that solves."""

    def __init__(self, torch, device, context):
        self.torch, self.device, self.context = torch, device, context

    def constant(self, array):
        return self.torch.tensor(array, device=self.device)

    def variable(self, array):
        return self.constant(array).requires_grad_()

    def sparse(self, layout, A, values):
        """A has the layout's order."""
        if layout == "coo":
            indices = self.constant(np.array([A.row, A.col], np.int64))
            return self.torch.sparse_coo_tensor(indices, values, A.shape)
        make = getattr(self.torch, f"sparse_{layout}_tensor")
        return make(self.constant(A.indptr), self.constant(A.indices), values, A.shape)

    def check(self, function, *arrays):
        """First and second derivatives, against finite differences."""
        inputs = tuple(map(self.variable, arrays))
        self.torch.manual_seed(0)
        assert self.torch.autograd.gradcheck(function, inputs, fast_mode=True, **REPEATS)
        assert self.torch.autograd.gradgradcheck(function, inputs, fast_mode=True, **REPEATS)


@pytest.fixture(params=["cpu-on-cpu", "cpu-on-simulated", "cpu-on-gpu", "cuda-on-gpu"])
def place(request):
    tensors, device = request.param.split("-on-")
    require(device)
    with rv.Context.default(device) as context:
        yield Place(torch_for(tensors), tensors, context)


def host(tensor):
    return tensor.detach().resolve_conj().cpu().numpy()


def updating(solver, trans="N"):
    def solve(values, b):
        solver.update(values)
        return solver.solve(b, trans=trans)[0]

    return solve


@pytest.mark.parametrize("dtype", DOUBLES)
@pytest.mark.parametrize(("trans", "shape"), [("N", 5), ("N", (5, 2)), ("T", (5, 2)), ("H", (5, 2))])
def test_values_with_a_fixed_pattern(place, dtype, trans, shape):
    A, b = scattered(dtype), random(shape, dtype)
    solve = updating(rv.Solver(A, **EXACT), trans)
    x = solve(place.variable(A.data), place.variable(b))
    assert_close(host(x), np.linalg.solve({"N": A, "T": A.T, "H": A.conj().T}[trans].toarray(), b), 1e-12)
    place.check(solve, A.data, b)


@pytest.mark.parametrize("dtype", DOUBLES)
def test_every_entry_of_the_jacobians(place, dtype):
    A = scattered(dtype, (3, 3))
    inputs = place.variable(A.data), place.variable(random(3, dtype))
    solve = updating(rv.Solver(A, **EXACT))
    assert place.torch.autograd.gradcheck(solve, inputs, **REPEATS)
    assert place.torch.autograd.gradgradcheck(solve, inputs, **REPEATS)


# PyTorch does not differentiate the constructor of a complex CSR tensor.
@pytest.mark.parametrize(
    ("layout", "dtype"),
    [("csr", np.float64), ("csc", np.float64), ("coo", np.float64), ("coo", np.complex128)],
)
def test_sparse_tensors_made_from_values(place, layout, dtype):
    A = scattered(dtype).asformat(layout)
    place.check(
        lambda v, b: rv.solve(place.sparse(layout, A, v), b, **EXACT)[0], A.data, random((5, 2), dtype)
    )


def test_unsorted_and_repeated_triplets_through_a_sum(place):
    A = scattered().tocoo()
    order = np.random.default_rng(0).permutation(np.r_[: A.nnz, :4])
    A = type(A)((A.data[order], (A.row[order], A.col[order])), A.shape)

    def solve(v, w, b):
        return rv.solve(place.sparse("coo", A, v) + place.sparse("coo", A, w * w), b, **EXACT)[0]

    place.check(solve, A.data, 0.3 * random(A.nnz), random(5))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("layout", ["csr", "coo"])
def test_a_sparse_leaf_gets_a_sparse_gradient(place, layout, dtype):
    A, b, g = general(dtype), random((196, 3), dtype), random((196, 3), dtype, 1)
    leaf = place.sparse(layout, A.asformat(layout), place.constant(A.data))
    leaf = (leaf.coalesce() if layout == "coo" else leaf).requires_grad_()
    rhs, expected = place.variable(b), gradients(A, b, g)
    x, report = rv.Solver(leaf).solve(rhs)
    assert report.converged and len(report.columns) == 3
    found = place.torch.autograd.grad(x, (leaf, rhs), place.constant(g))
    assert (found[0].layout, found[0].device, found[0].dtype) == (leaf.layout, leaf.device, leaf.dtype)
    values = (found[0].coalesce() if layout == "coo" else found[0]).values()
    for own, reference in zip((values, found[1]), expected, strict=True):
        assert_close(host(own), reference, 1e-3 if np.finfo(dtype).bits == 32 else 1e-6)


@pytest.mark.parametrize("dtype", DOUBLES)
def test_dense_matrices_also_at_their_zeros(place, dtype):
    A, b = scattered(dtype).toarray(), random((5, 2), dtype)
    place.check(lambda A, b: rv.solve(A, b)[0], A, b)
    place.check(lambda A, b: rv.Solver(A, **EXACT).solve(b, trans="T")[0], A, b)
    assert rv.solve(place.variable(A), place.variable(b))[1].preconditioner == "lu"


@pytest.mark.parametrize("dtype", DOUBLES)
@pytest.mark.parametrize("trans", "NTH")
def test_factors(place, dtype, trans):
    A, b = scattered(dtype), random((5, 2), dtype)
    matrix = rv.SparseMatrix(A)
    factors = rv.Factors(matrix)

    def solve(values, b):
        matrix.update(values)
        return factors.solve(b, trans)

    place.check(solve, A.data, b)
    place.check(lambda A, b: rv.Factors(A).solve(b, trans), A.toarray(), b)


@pytest.mark.parametrize(("kind", "dtype"), [("cholesky", "d"), ("cholesky", "D"), ("ldlt", "d")])
def test_dense_factors_that_read_one_triangle(place, kind, dtype):
    A = definite(np.dtype(dtype), 2).toarray()
    place.check(lambda A, b: rv.Factors(A.tril(), kind).solve(b), A, random(4, np.dtype(dtype)))


def test_incomplete_factors_have_a_gradient_only_for_b(place):
    A = general(side=3)
    place.check(rv.Factors(A, "ilu").solve, random(9))
    with pytest.raises(rv.InputError, match="ilu factors are incomplete"):
        rv.Factors(place.sparse("csr", A, place.variable(A.data)), "ilu").solve(place.constant(random(9)))


def test_mixed_types(place):
    A, b = scattered(), random((5, 2), np.complex128)
    solver = rv.Solver(A, **EXACT)
    place.check(updating(solver, "H"), A.data, b)
    assert len(solver.solve(place.variable(b))[1].columns) == 2
    place.check(lambda A, b: rv.solve(A, b)[0], A.toarray(), b)
    place.check(lambda A, b: rv.solve(A, b)[0], scattered(np.complex128).toarray(), b.real)


@pytest.mark.parametrize("dtype", DOUBLES)
@pytest.mark.parametrize("shape", [(6, 4), (4, 6)])
def test_least_squares_and_least_norm(place, dtype, shape):
    A, b = scattered(dtype, shape), random((shape[0], 2), dtype)
    place.check(updating(rv.Solver(A, **EXACT)), A.data, b)
    place.check(lambda A, b: rv.solve(A, b)[0], A.toarray(), b)
    if shape[0] > shape[1]:
        place.check(lambda A, b: rv.Factors(A, "qr").solve(b), A.toarray(), b)


def test_a_null_space_that_moves_with_the_parameters(place):
    D = place.constant(ring())

    def solve(k, s, b):
        A = (D.T @ (k[:, None] * D)) * s
        return rv.solve(A, b, null_space=1 / s, adjoint_null_space=np.ones(5), **EXACT)[0]

    place.check(solve, 2 + 0.3 * random(5), 2 + 0.3 * random(5, seed=1), random(5, seed=2))


def test_systems_with_no_derivative_are_refused(place):
    b, wide = place.variable(random(4)), scattered(shape=(4, 6))
    with pytest.raises(rv.InputError, match="depends on x0"):
        rv.solve(wide, b, place.constant(random(6)))
    with pytest.raises(rv.InputError, match="with M has no gradient"):
        rv.solve(wide, b, M=np.eye(6))
    with pytest.raises(rv.InputError, match="operator has no gradient"):
        rv.solve(rv.LinearOperator((4, 4), lambda x: x), b)
    with pytest.raises(rv.InputError, match="b must be a tensor"):
        rv.solve(place.variable(np.eye(4)), np.ones(4))
    with pytest.raises(rv.ConvergenceError):
        rv.solve(place.variable(np.outer(random(4), [1, 2])), b)[0].sum().backward()
    # b is in the range, but the gradient of this loss is not.
    with pytest.raises(rv.ConvergenceError):
        rv.Solver(ring().T @ ring()).solve(place.variable(ring()[0]))[0][0].backward()


def test_gradients_are_never_dropped_silently(place):
    torch, A = place.torch, scattered()
    matrix, b = rv.SparseMatrix(A), place.constant(random(5))
    matrix.update(place.variable(A.data))
    for call in (
        lambda: matrix @ b,
        lambda: matrix.T,
        lambda: rv.gmres(matrix, b),
        lambda: rv.SparseMatrix(A) + matrix,
    ):
        with pytest.raises(rv.InputError, match="require a gradient"):
            call()
    with pytest.raises(rv.InputError, match="b requires a gradient"):
        rv.cg(A, place.variable(random(5)))
    with torch.autograd.forward_ad.dual_level(), pytest.raises(rv.InputError, match="dual tensor"):
        rv.solve(A, torch.autograd.forward_ad.make_dual(b, b))
    with torch.no_grad():
        assert_close(host(matrix @ b), A @ host(b), 1e-14)
        assert not rv.solve(matrix, b)[0].requires_grad


def test_time_steps_each_go_back_through_their_own_values(place):
    A = scattered()
    solver = rv.Solver(A, **EXACT)

    def march(values, x):
        for step in range(3):
            solver.update(values * (1 + step + 0.1 * x.sum()))
            x, _ = solver.solve(x, x0=x)
        return x

    place.check(march, A.data, random(5))
    x = march(place.variable(A.data), place.variable(random(5)))
    solver.update(2 * A)
    x.sum().backward()
    assert_close(solver.solve(np.ones(5))[0], np.linalg.solve(2 * A.toarray(), np.ones(5)), 1e-12)


def test_other_threads_never_see_the_values_of_a_backward_pass(place):
    A, b = general(side=5), random(25)
    solver = rv.Solver(A, **EXACT)
    x, _ = solver.solve(rhs := place.variable(b))
    solver.update(2 * A)
    found = []
    thread = threading.Thread(target=lambda: found.extend(solver.solve(b)[0] for _ in range(20)))
    thread.start()
    for _ in range(20):
        (y,) = place.torch.autograd.grad(x.sum(), rhs, retain_graph=True)
        assert_close(host(y), gradients(A, b, np.ones(25))[1], 1e-10)
    thread.join()
    assert_close(np.array(found), np.tile(np.linalg.solve(2 * A.toarray(), b), (20, 1)), 1e-10)


def test_values_that_changed_in_place_are_an_error(place):
    A, b = scattered(), place.constant(random(5))
    solver, values = rv.Solver(A), place.variable(A.data)
    solver.update(values)
    x, _ = solver.solve(b)
    with place.torch.no_grad():
        values *= 2
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        x.sum().backward()
    with pytest.raises(rv.InputError, match="changed in place.*update"):
        solver.solve(b)


@pytest.mark.parametrize("change", ["fused", "data", "sparse"])
def test_changes_that_pytorch_does_not_count_are_an_error_too(place, change):
    torch, A, b = place.torch, scattered(), place.constant(random(5))
    solver, values = rv.Solver(A, **EXACT), place.variable(A.data)
    solver.update(place.sparse("coo", A.tocoo(), values) if change == "sparse" else values)
    solver.solve(b)[0].sum().backward()
    if change == "data":
        values.data -= 0.1 * values.grad
    else:
        torch.optim.Adam([values], 0.1, fused=change == "fused").step()
    for is_enabled in (True, False):
        with torch.set_grad_enabled(is_enabled), pytest.raises(rv.InputError, match="changed in place"):
            solver.solve(b)
    solver.update(values)
    A.data[:] = host(values)
    assert_close(host(solver.solve(b)[0]), np.linalg.solve(A.toarray(), host(b)), 1e-12)


def test_a_nan_is_not_taken_for_a_change(place):
    A = scattered()
    with pytest.raises(rv.ConvergenceError, match="not_finite"):
        updating(rv.Solver(A))(place.variable(A.data * np.nan), place.constant(random(5)))


@pytest.mark.parametrize("dtype", [np.float32, np.complex64])
def test_gradients_that_vanish_or_underflow(place, dtype):
    A, b = scattered(dtype), place.variable(random((5, 3), dtype))
    g = (np.ones((5, 1)) * [0, 1e-41, 1]).astype(dtype)
    (y,) = place.torch.autograd.grad(rv.solve(A, b)[0], b, place.constant(g))
    assert np.allclose(host(y), gradients(A, host(b), g)[1], rtol=1e-2, atol=0)


def test_a_kept_loss_does_not_keep_its_set_up(place):
    context, A, b = rv.Context(place.context.device), scattered(), place.variable(random(5))
    losses, in_use = [], []
    for _ in range(2):
        losses.append(rv.solve(A, b, device=context)[0].sum())
        losses[-1].backward()
        gc.collect()
        in_use.append(context.counters()["bytes_in_use"])
    assert in_use[0] == in_use[1]
    with pytest.raises(RuntimeError, match="second time"):
        losses[0].backward()


def test_a_first_sparse_tensor_inside_a_checkpoint(place):
    from torch.utils.checkpoint import checkpoint

    from resolvent._torch_sparse import _constructor

    _constructor.cache_clear()
    A, b = scattered(), random(5)
    solve, values = updating(rv.Solver(A, **EXACT)), place.variable(A.data)
    step = lambda v: solve(place.sparse("coo", A.tocoo(), v), place.constant(b))  # noqa: E731
    checkpoint(step, values, use_reentrant=False).sum().backward()
    assert_close(host(values.grad), gradients(A, b, np.ones(5))[0], 1e-10)


def test_a_failed_solve_raises_in_either_pass(place):
    solver = rv.Solver(general(), method="gmres", preconditioner="none")
    x, _ = solver.solve(b := place.variable(random(196)))
    solver.set_tolerances(maxiter=2)
    with pytest.raises(rv.ConvergenceError, match="derivative failed.*iteration_limit"):
        x.sum().backward()
    with pytest.raises(rv.ConvergenceError, match="differentiated failed.*iteration_limit"):
        solver.solve(b)
    with pytest.raises(rv.ConvergenceError):
        rv.solve(place.variable(np.ones((3, 3))), place.constant(random(3)))


def test_an_absolute_tolerance_does_not_hide_a_small_gradient(place):
    A, b = general(), random(196)
    solver = rv.Solver(A, method="gmres", preconditioner="jacobi", atol=1e-6)
    x, _ = solver.solve(rhs := place.variable(b))
    (1e-12 * x.sum()).backward()
    assert_close(host(rhs.grad), gradients(A, b, np.full(196, 1e-12))[1], 1e-6)
    assert "1e-06" in solver.view()


def test_the_backward_pass_is_one_solve_and_forms_nothing_large(place):
    A, columns, starts = poisson(64), 4, []
    monitor = lambda at: starts.append(at.column) if at.iteration == 0 else None  # noqa: E731
    context = rv.Context(place.context.device)
    values = place.variable(A.data)
    matrix = place.sparse("csr", A, values)
    b = place.constant(random((4096, columns)))
    x, _ = rv.solve(matrix, b, method="cg", preconditioner="gamg", monitor=monitor, device=context)
    before, forward_starts = context.counters(), len(starts)
    with place.torch.profiler.profile(
        activities=[place.torch.profiler.ProfilerActivity.CPU], record_shapes=True
    ) as run:
        x.sum().backward()
    assert [4096, 4096] not in [
        s for event in run.events() if "dense" in event.name for s in event.input_shapes
    ]
    assert len(starts) == 2 * forward_starts
    assert values.grad.shape == (A.nnz,)
    if place.device == "cuda":
        assert context.counters()["bytes_to_host"] - before["bytes_to_host"] < 4096 * 8


def test_a_graph_frees_its_solver(place):
    context, A = rv.Context(place.context.device), scattered()

    def bytes_left():
        solver, x = rv.Solver(A, device=context), place.variable(random(5))
        for _ in range(2):
            solver.update(place.constant(A.data) * (2 + x.sum().sin()))
            x, _ = solver.solve(x)
        del solver, x
        gc.collect()
        return context.counters()["bytes_in_use"]

    assert bytes_left() == bytes_left()


def test_a_backward_pass_on_another_stream(gpu):
    torch = torch_for("gpu")
    place, A, b, g = Place(torch, "cuda", gpu), general(), random(196), random(196, seed=1)
    solver = rv.Solver(A, device=gpu, **EXACT)
    with torch.cuda.stream(torch.cuda.Stream()):
        values, weights = place.variable(A.data), place.constant(g)
        x = updating(solver)(values, place.constant(b))
        torch.cuda._sleep(100_000_000)
        (x * weights).sum().backward()
        assert_close(host(values.grad), gradients(A, b, g)[0], 1e-10)


def test_neither_library_is_imported():
    program = (
        "import sys, resolvent; resolvent.solve([[2.0]], [1.0]); assert not {'torch', 'jax'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
