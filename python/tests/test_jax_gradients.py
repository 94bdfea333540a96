import gc
import os

import numpy as np
import pytest
from conftest import require
from gradient_systems import DOUBLES, EXACT, gradients, ring, scattered
from systems import DTYPES, assert_close, definite, general, poisson, random

import resolvent as rv

# JAX would take three quarters of a GPU's memory.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
jax = pytest.importorskip("jax")
jnp = pytest.importorskip("jax.numpy")
sparse = pytest.importorskip("jax.experimental.sparse")
check_grads = pytest.importorskip("jax.test_util").check_grads


def entered(arrays, device):
    require(device)
    if arrays == "gpu" and jax.default_backend() != "gpu":
        pytest.skip("JAX has no GPU")
    with jax.enable_x64(True), jax.default_device(jax.devices(arrays)[0]), rv.Context.default(device) as own:
        yield own


@pytest.fixture(params=["cpu", "gpu"])
def context(request):
    """The arrays lie on the device that solves."""
    yield from entered(request.param, request.param)


@pytest.fixture(params=["simulated", "gpu"])
def context_for_host(request):
    yield from entered("cpu", request.param)


def check(function, *arrays, order=2):
    """Both modes, against finite differences."""
    check_grads(function, tuple(map(jnp.asarray, arrays)), order, eps=1e-5)


def matrix_of(kind, A, values):
    if kind in ("BCOO", "COO"):
        i, j = map(jnp.asarray, A.tocoo().coords)
        arrays = (values, jnp.stack([i, j], 1)) if kind == "BCOO" else (values, i, j)
    else:
        arrays = values, jnp.asarray(A.indices), jnp.asarray(A.indptr)
    return getattr(sparse, kind)(arrays, shape=A.shape)


def updating(solver, trans="N"):
    def solve(values, b):
        solver.update(values)
        return solver.solve(b, trans=trans)[0]

    return solve


def counting_set_ups(monkeypatch):
    made, build = [], rv.Solver._build
    monkeypatch.setattr(rv.Solver, "_build", lambda *arguments: (made.append(1), build(*arguments)))
    return made


def test_arrays_that_are_not_traced_get_a_report(context):
    A, b = general(), random((196, 2))
    for matrix in (A, matrix_of("BCSR", A, jnp.asarray(A.data)), jnp.asarray(A.toarray())):
        x, report = rv.solve(matrix, rhs := jnp.asarray(b))
        assert report.converged and isinstance(x, jax.Array) and x.devices() == rhs.devices()
        assert_close(np.asarray(x), np.linalg.solve(A.toarray(), b), 1e-6)
    assert_close(
        np.asarray(rv.cg(poisson(14), rhs[:, 0], rtol=1e-10)[0]),
        np.linalg.solve(poisson(14).toarray(), b[:, 0]),
        1e-7,
    )
    assert_close(np.asarray(rv.Factors(A).solve(1j * rhs)), np.linalg.solve(A.toarray(), 1j * b), 1e-10)
    assert not rv.solve(A, rhs, method="gmres", preconditioner="none", maxiter=1)[1].converged


@pytest.mark.parametrize("dtype", DOUBLES)
def test_two_orders_with_and_without_jit(context, dtype):
    A = scattered(dtype)

    def solve(values, b):
        return rv.solve(matrix_of("BCSR", A, values), b, **EXACT)[0]

    check(solve, A.data, random((5, 2), dtype))
    check(jax.jit(solve), A.data, random((5, 2), dtype))


@pytest.mark.parametrize(("kind", "dtype"), [*zip(["BCOO", "COO", "CSR", "CSC"], DTYPES, strict=True)])
def test_each_format_and_type_against_lapack(context, kind, dtype):
    A = general(dtype).asformat("csc" if kind == "CSC" else "csr")
    b, g = random((196, 3), dtype), random((196, 3), dtype, 1)

    def loss(values, b):
        return jnp.vdot(g, rv.solve(matrix_of(kind, A, values), b)[0]).real

    found = jax.jit(jax.grad(loss, (0, 1)))(A.data, b)
    for own, expected in zip(found, gradients(A, b, g), strict=True):
        assert own.dtype == dtype
        assert_close(np.asarray(own).conj(), expected, 1e-3 if np.finfo(dtype).bits == 32 else 1e-6)


@pytest.mark.parametrize("kind", ["BCOO", "BCSR"])
def test_padding_counts_for_nothing(context, kind):
    A, b = scattered(), random(5)
    padded = getattr(sparse, kind).fromdense(A.toarray(), nse=A.nnz + 3)
    _, tree = jax.tree.flatten(padded)

    def loss(values):
        return rv.solve(jax.tree.unflatten(tree, [values, *jax.tree.leaves(padded)[1:]]), b, **EXACT)[0].sum()

    found = jax.jit(jax.grad(loss))(padded.data.at[A.nnz :].set(7))
    assert_close(np.asarray(found), np.r_[gradients(A, b, np.ones(5))[0], 0, 0, 0], 1e-10)


@pytest.mark.parametrize("trans", "NTH")
def test_a_solver_that_is_updated_inside(context, trans):
    A, b = scattered(np.complex128), random((5, 2), np.complex128)
    solve = jax.jit(updating(rv.Solver(A, **EXACT), trans))
    form = {"N": A, "T": A.T, "H": A.conj().T}[trans].toarray()
    for scale in (1, 2):
        assert_close(np.asarray(solve(scale * A.data, b)), np.linalg.solve(scale * form, b), 1e-12)
    check(solve, A.data, b, order=1)


def test_dense_matrices_and_factors(context):
    A, b = scattered(np.complex128), random((5, 2), np.complex128)
    matrix = rv.SparseMatrix(A)
    factors = rv.Factors(matrix)

    def with_factors(values, b):
        matrix.update(values)
        return factors.solve(b, "T")

    check(with_factors, A.data, b, order=1)
    check(lambda A, b: rv.solve(A, b)[0], A.toarray(), b)
    check(jax.jit(lambda A, b: rv.Factors(A).solve(b, "H")), A.toarray(), b, order=1)
    check(lambda A, b: rv.Solver(A, **EXACT).solve(b)[0], A.toarray().real, b, order=1)
    hermitian = definite(np.complex128, 2).toarray()
    check(lambda A: rv.Factors(jnp.tril(A), "cholesky").solve(b[:4]), hermitian, order=1)


@pytest.mark.parametrize("shape", [(6, 4), (4, 6)])
def test_least_squares_and_least_norm(context, shape):
    A = scattered(np.complex128, shape)
    check(updating(rv.Solver(A, **EXACT)), A.data, random((shape[0], 2), np.complex128))


def test_a_null_space(context):
    def solve(k, b):
        return rv.solve(ring().T @ (k[:, None] * ring()), b, null_space=jnp_ones, **EXACT)[0]

    jnp_ones = jnp.ones(5)
    check(jax.jit(solve), 2 + 0.3 * random(5), random(5, seed=1), order=1)


@pytest.mark.parametrize("axes", [(None, 0), (0, None), (0, 0)])
def test_vmap_shares_each_set_up_with_its_backward_pass(context, axes, monkeypatch):
    A, made = scattered(), counting_set_ups(monkeypatch)
    scales, bs = np.arange(1.0, 4) if axes[0] == 0 else np.ones(3), random((3, 5))
    bs = bs if axes[1] == 0 else np.tile(bs[0], (3, 1))

    def loss(values, b):
        return rv.solve(matrix_of("BCOO", A, values), b, x0=b, **EXACT)[0].sum()

    arguments = [
        own if axis == 0 else own[0] for own, axis in zip((np.outer(scales, A.data), bs), axes, strict=True)
    ]
    mapped = jax.vmap(jax.grad(loss, (0, 1)), axes)
    for function in (mapped, jax.jit(mapped)):
        made.clear()
        found = jax.block_until_ready(function(*arguments))
        assert len(made) == (3 if axes[0] == 0 else 1)
        for k in range(3):
            for own, expected in zip(found, gradients(scales[k] * A, bs[k], np.ones(5)), strict=True):
                assert_close(np.asarray(own[k]), expected, 1e-10)


def test_time_steps_and_a_hessian_against_dense_solves(context):
    A = scattered()
    solve, entries = updating(rv.Solver(A, **EXACT)), A.tocoo().coords

    def loss(solve, values):
        def step(x, scale):
            return solve(values * (scale + 0.1 * x.sum()), x), None

        return jax.lax.scan(step, jnp.ones(5), jnp.arange(1.0, 4))[0].sum()

    def dense(values, b):
        return jnp.linalg.solve(jnp.zeros((5, 5)).at[entries].set(values), b)

    def hessian(solve):
        return np.asarray(
            jax.jit(jax.hessian(lambda p: loss(solve, p[0] * A.data + p[1])))(jnp.array([1.0, 0.1]))
        )

    assert_close(hessian(solve), hessian(dense), 1e-9)


def test_a_constant_solver_and_its_updates(context):
    A, b = general(side=4), jnp.asarray(random(16))
    solver = rv.Solver(matrix_of("BCSR", A, jnp.asarray(A.data)), **EXACT)
    solve = jax.jit(lambda b: solver.solve(b)[0])
    assert_close(np.asarray(solve(b)), np.linalg.solve(A.toarray(), b), 1e-10)
    _, pull_back = jax.vjp(lambda b: solver.solve(b)[0], b)
    solver.update(2 * A)
    assert_close(np.asarray(pull_back(b)[0]), np.linalg.solve(A.toarray().T, b), 1e-10)
    with pytest.raises(Exception, match="updated after JAX traced"):
        solve(b).block_until_ready()


def test_a_cached_function_never_solves_with_old_values(context):
    A, b = scattered(), jnp.asarray(random(5))
    solver, values = rv.Solver(A, **EXACT), jnp.asarray(A.data)
    cached = jax.jit(lambda b: solver.solve(b)[0])
    cached(b)
    with pytest.raises(Exception, match="updated after JAX traced"):
        jax.jit(lambda v: (solver.update(v), cached(b))[1])(2 * values).block_until_ready()

    def march(values, wrap, steps):
        x, step = b, wrap(lambda b: solver.solve(b)[0])
        for k in range(1, steps + 1):
            solver.update(k * values)
            x = step(x[None])[0] if wrap is jax.vmap else step(x)
        return x.sum()

    with pytest.raises(rv.InputError, match="reuse that function with the old values"):
        jax.jit(march, static_argnums=(1, 2))(values, jax.jit, 2)
    for _ in range(2):
        assert_close(np.asarray(jax.grad(march)(values, jax.jit, 1)), gradients(A, b, np.ones(5))[0], 1e-10)
    found = jax.jit(march, static_argnums=(1, 2))(values, jax.vmap, 2)
    assert np.isclose(found, np.linalg.solve(2 * (A @ A).toarray(), b).sum())


@pytest.mark.parametrize("kind", ["BCOO", "BCSR"])
def test_padding_stays_inside_the_pattern_of_a_saddle_point(context, kind):
    K, b = np.array([[2.0, 0, 1], [0, 3, 1], [1, 1, 0]]), random(3)
    padded = getattr(sparse, kind).fromdense(jnp.asarray(2 * K), nse=8)
    x = jax.jit(updating(rv.Solver(K, **EXACT)))(padded, b)
    assert_close(np.asarray(x), np.linalg.solve(2 * K, b), 1e-12)


def test_gradients_that_vanish_or_underflow(context):
    A, b = 2e11 * scattered(np.float32), jnp.ones((5, 3), np.float32)
    g = (np.ones((5, 1)) * [0, 1e-30, 1]).astype(np.float32)
    pull = jax.vjp(lambda b: rv.solve(A, b)[0], b)[1]
    for (y,) in (pull(g), jax.jit(pull)(g)):
        assert np.allclose(y, gradients(A, np.asarray(b), g)[1], rtol=1e-3, atol=np.finfo(np.float32).tiny)


def test_an_empty_batch(context):
    A = scattered()
    solve = updating(rv.Solver(A))
    assert jax.vmap(solve, (None, 0))(A.data, jnp.ones((0, 5))).shape == (0, 5)
    assert jax.vmap(solve, (0, None))(jnp.ones((0, A.nnz)), jnp.ones(5)).shape == (0, 5)


def test_failures_raise(context):
    A, b = general(), jnp.asarray(random(196))
    solver = rv.Solver(A, method="gmres", preconditioner="none")
    _, pull_back = jax.vjp(lambda b: solver.solve(b)[0], b)
    solver.set_tolerances(maxiter=2)
    with pytest.raises(rv.ConvergenceError, match="derivative failed.*iteration_limit"):
        pull_back(b)
    with pytest.raises(Exception, match="ConvergenceError.*iteration_limit"):
        jax.jit(lambda b: solver.solve(b)[0])(b).block_until_ready()


def test_what_cannot_be_traced_is_refused(context):
    A, b = scattered(), jnp.ones(5)
    with pytest.raises(rv.InputError, match="b is traced by JAX"):
        jax.jit(lambda b: rv.cg(A, b))(b)
    with pytest.raises(rv.InputError, match="null_space is traced"):
        jax.jit(lambda A, n: rv.solve(A, b, null_space=n))(A.toarray(), b)
    with pytest.raises(rv.InputError, match="ilu factors are incomplete"):
        jax.grad(lambda v: rv.Factors(matrix_of("BCSR", A, v), "ilu").solve(b).sum())(A.data)
    with pytest.raises(rv.InputError, match="can only solve"):
        jax.jit(lambda A: rv.Solver(A).view())(A.toarray())
    with jax.enable_x64(False), pytest.raises(rv.InputError, match="jax_enable_x64"):
        jax.jit(lambda b: rv.solve(A, b))(np.ones(5, np.float32))
    matrix = rv.SparseMatrix(A)
    jax.jit(matrix.update)(A.data)
    with pytest.raises(rv.InputError, match="values that JAX traces"):
        matrix.to_scipy()


def test_a_backward_pass_frees_its_set_up(context):
    A, own = scattered(), rv.Context(context.device)

    def bytes_left():
        jax.grad(lambda v: rv.solve(matrix_of("BCSR", A, v), np.ones(5), device=own)[0].sum())(A.data)
        gc.collect()
        return own.counters()["bytes_in_use"]

    assert bytes_left() == bytes_left()


def gradient_and_traffic(context):
    A, b = poisson(40), random(1600)

    def loss(values, b):
        # The solve must wait for the kernels that make its operands.
        values = jax.lax.fori_loop(0, 100, lambda _, v: v + 0.01 * values, 0 * values)
        return rv.solve(matrix_of("BCSR", A, values), b, method="cg", preconditioner="jacobi", rtol=1e-12)[
            0
        ].sum()

    before = context.counters()
    found = np.asarray(jax.jit(jax.grad(loss))(jnp.asarray(A.data), jnp.asarray(b)))
    assert_close(found, gradients(A, b, np.ones(1600))[0], 1e-8)
    return {way: context.counters()[way] - before[way] for way in ("bytes_to_device", "bytes_to_host")}


def test_host_arrays_go_to_the_device(context_for_host):
    assert gradient_and_traffic(context_for_host)["bytes_to_device"] > 1600 * 8


@pytest.mark.parametrize("context", ["gpu"], indirect=True)
def test_nothing_leaves_a_gpu(context):
    assert max(gradient_and_traffic(context).values()) < 1600 * 8


def test_nothing_leaves_a_pretended_gpu(pretended_gpu, monkeypatch):
    monkeypatch.setattr("resolvent._jax_arrays.gpu_of", lambda _: 0)
    monkeypatch.setattr("resolvent._jax_arrays._wait_for", lambda _: None)
    with jax.enable_x64(True), jax.default_device(jax.devices("cpu")[0]), pretended_gpu:
        assert max(gradient_and_traffic(pretended_gpu).values()) < 1600 * 8
