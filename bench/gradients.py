#!/usr/bin/env python3
"""Time the backward pass of a solve beside its forward pass, in PyTorch and in JAX.

usage: gradients.py [NAME ...]     systems of problems.py; by default diffusion100 and convection128

A step gives a Solver new values and solves, which refreshes the set-up; its backward pass finds the gradients
for those values and for b. `solve` is a solve alone, with the set-up in place and no gradient. JAX's passes
are one compiled function, so its backward time is that function's less the forward one's. Each time is the
best of five, after one that warms up.

Scaling A and b alike leaves x as it is, so the gradients must satisfy values·∂values + b·∂b = 0.
"""

import importlib.util
import os
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse
from problems import SUITE, VARIANTS

import resolvent

RTOL = 1e-8
REPEATS = 5
COLUMNS = (1, 8)
ALLOWED_IMBALANCE = 1e-5
IS_ON_GPU = resolvent.Context.default().device != "cpu"


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def best_seconds(work: Callable[[], Any]) -> float:
    return min([timed(work)[0] for _ in range(1 + REPEATS)][1:])


def require_balance(of_values: float, of_b: float) -> None:
    if not abs(of_values + of_b) <= ALLOWED_IMBALANCE * abs(of_b):
        sys.exit(f"the gradients are wrong: {of_values} and {of_b} do not cancel")


def with_torch(A: Any, rhs: Any) -> tuple[float, float, float]:
    import torch

    device = "cuda" if IS_ON_GPU else "cpu"
    values, b = (torch.tensor(array, device=device, requires_grad=True) for array in (A.data, rhs))
    solver = resolvent.Solver(A, rtol=RTOL)

    def finished(result: Any) -> Any:
        if IS_ON_GPU:
            torch.cuda.synchronize()
        return result

    def forward() -> Any:
        solver.update(values)
        return finished(solver.solve(b)[0].square().sum())

    def step() -> tuple[float, float]:
        forward_seconds, loss = timed(forward)
        backward_seconds, found = timed(lambda: finished(torch.autograd.grad(loss, (values, b))))
        require_balance(float((found[0] * values.detach()).sum()), float((found[1] * b.detach()).sum()))
        return forward_seconds, backward_seconds

    forwards, backwards = zip(*[step() for _ in range(1 + REPEATS)][1:], strict=True)
    with torch.no_grad():
        return best_seconds(lambda: finished(solver.solve(b))), min(forwards), min(backwards)


def with_jax(A: Any, rhs: Any) -> tuple[float, float, float]:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    import jax

    jax.config.update("jax_enable_x64", True)
    values, b = jax.device_put(A.data), jax.device_put(rhs)
    solver = resolvent.Solver(A, rtol=RTOL)
    solve = jax.jit(lambda b: solver.solve(b)[0])
    solve_seconds = best_seconds(lambda: solve(b).block_until_ready())

    def loss(values: Any, b: Any) -> Any:
        solver.update(values)
        return (solver.solve(b)[0] ** 2).sum()

    forward, both = jax.jit(loss), jax.jit(jax.grad(loss, (0, 1)))
    found = both(values, b)
    require_balance(float((found[0] * values).sum()), float((found[1] * b).sum()))
    both_seconds = best_seconds(lambda: jax.block_until_ready(both(values, b)))
    forward_seconds = best_seconds(lambda: forward(values, b).block_until_ready())
    return solve_seconds, forward_seconds, both_seconds - forward_seconds


def main(names: list[str]) -> None:
    print(resolvent.Context.default())
    print(f"{'system':16}{'library':8}{'columns':>8}{'solve':>10}{'forward':>10}{'backward':>10}   in ms")
    for name in names:
        build, size = (SUITE | VARIANTS)[name]
        rng = np.random.default_rng(1)
        A = scipy.sparse.csr_array(build(size, rng))
        A.sum_duplicates()
        for library, measure in (("torch", with_torch), ("jax", with_jax)):
            if not importlib.util.find_spec(library):
                print(f"{name:16}{library:8}LEFT OUT, since it is not installed")
                continue
            for columns in COLUMNS:
                times = "".join(f"{1e3 * own:10.1f}" for own in measure(A, rng.random((A.shape[0], columns))))
                print(f"{name:16}{library:8}{columns:8}{times}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ["diffusion100", "convection128"])
