"""multiprocessing with fork. Each case runs in a process of its own, which is ended if it hangs."""

import subprocess
import sys
from pathlib import Path

import pytest

PRELUDE = """
import multiprocessing, threading, warnings
import numpy as np
from systems import definite, poisson, random, residual
import resolvent as rv

A, b = poisson(150), random(22500)  # It is large enough to be shared among threads.

def in_a_child(function):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply_async(function).get(120)

def refusal(function):
    try:
        function()
    except rv.DeviceError as error:
        return str(error)
"""

AFTER_A_SOLVE = """
context = rv.Context("cpu", threads=2)
solver = rv.Solver(A, device=context)

def solutions():
    dense = rv.solve(random((300, 300)), b[:300], device=context)[0]
    return np.concatenate([solver.solve(b)[0], rv.solve(A, b, device=context)[0], dense])

expected = solutions()
assert residual(A, expected[:22500], b) <= 1e-8
assert (in_a_child(solutions) == expected).all()
assert (solutions() == expected).all()
"""

DURING_A_SOLVE = """
inside, forked, reports = threading.Event(), threading.Event(), []
solver = rv.Solver(A, device="cpu", monitor=lambda at: (inside.set(), forked.wait()))
elsewhere = rv.Solver(A, device=rv.Context("cpu"))

def child():
    global solver
    message = refusal(lambda: solver.solve(b))
    del solver
    return message, rv.solve(A, b, device="cpu")[0], elsewhere.solve(b)[0]

thread = threading.Thread(target=lambda: reports.append(solver.solve(b)[1]), daemon=True)
thread.start()
inside.wait()
message, *solutions = in_a_child(child)
forked.set()
thread.join()
assert "forked while a call was using this context" in message
assert all(residual(A, x, b) <= 1e-8 for x in solutions)
assert reports[0].converged
"""

FROM_A_CALLBACK = """
def child():
    return rv.solve(A, b, device="cpu")[0]

solutions = []
monitor = lambda at: at.iteration == 0 and solutions.append(in_a_child(child))
assert rv.solve(definite(), b[:196], device="cpu", monitor=monitor)[1].converged
assert residual(A, solutions[0], b) <= 1e-8
"""

AFTER_A_GPU = """
solver = rv.Solver(A)
assert solver.solve(b)[1].device == "gpu"

def child():
    with warnings.catch_warnings(record=True, action="always") as caught:
        x, report = rv.solve(A, b)
    refusals = refusal(lambda: solver.solve(b)), refusal(lambda: rv.solve(A, b, device="gpu"))
    return x, report.device, str(caught[0].message), *refusals

x, device, *messages = in_a_child(child)
assert device == "cpu" and residual(A, x, b) <= 1e-8
assert all("forked" in message and "spawn" in message for message in messages), messages
assert solver.solve(b)[1].converged
"""


def run(script):
    folder = f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r})"
    command = [sys.executable, "-c", folder + PRELUDE + script]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert ended.returncode == 0, ended.stderr


@pytest.mark.parametrize(
    "script", [AFTER_A_SOLVE, DURING_A_SOLVE, FROM_A_CALLBACK], ids=["after", "during", "from a callback"]
)
def test_a_child_solves_on_the_cpu(script):
    run(script)


def test_a_child_is_told_that_it_has_no_gpu(gpu):
    run(AFTER_A_GPU)
