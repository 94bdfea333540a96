"""The GIL, shared contexts and Ctrl-C."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse as sp
from systems import general, poisson, random, residual

import resolvent as rv

# The scale is too small to change x, so only an interruption ends this.
ENDLESS = {
    "method": "richardson",
    "preconditioner": "none",
    "maxiter": 10**15,
    "options": "-ksp_richardson_scale 1e-300",
}


def test_another_thread_runs_during_a_solve_and_ctrl_c_ends_it(context):
    A, b = poisson(30), random(900)
    solver = rv.Solver(A, **ENDLESS)
    main = threading.get_ident()

    def interrupt_once_solving():
        earlier = None
        while True:
            frame = sys._current_frames()[main]
            if (frame, frame.f_lasti) == earlier and frame.f_globals["__package__"] == "resolvent":
                break
            earlier = frame, frame.f_lasti
            time.sleep(0.1)
        os.kill(os.getpid(), signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with ThreadPoolExecutor() as pool, pytest.raises(KeyboardInterrupt):
            pool.submit(interrupt_once_solving)
            solver.solve(b)
    finally:
        signal.signal(signal.SIGINT, before)
    assert solver.solve(0 * b)[1].converged
    assert residual(A, rv.solve(A, b)[0], b) <= 1e-8


NATURAL = "-pc_factor_mat_ordering_type natural"
FACTORING = {
    "solve": lambda A, b: rv.solve(A, b, method="preonly", options=NATURAL),
    "set_up": lambda A, b: rv.Solver(A, preconditioner="lu", options=NATURAL).set_up(),
    "Factors": lambda A, b: rv.Factors(A, "ldlt", options=NATURAL),
    "splu": lambda A, b: rv.splu(A, "NATURAL"),
    "splu with no pivoting": lambda A, b: rv.splu(A, "NATURAL", 0),
    "spsolve": lambda A, b: rv.spsolve(A, b, "NATURAL"),
}


@pytest.mark.parametrize("name", FACTORING)
def test_a_signal_ends_a_factorisation_from_within(name):
    """In its natural order an arrow's factors fill in. Only the library runs a handler often in one call."""
    n = 10_000
    shaft = sp.coo_array((np.ones(n), (np.zeros(n, int), np.arange(n))), (n, n))
    A = sp.csr_array(shaft + shaft.T + n * sp.identity(n))
    places = []

    def handle(signal_number, frame):
        places.append((frame, frame.f_lasti))
        if places[-3:] == 3 * places[-1:]:
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt

    before = signal.signal(signal.SIGALRM, handle)
    try:
        with rv.Context("cpu"), pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02)
            FACTORING[name](A, np.ones(n))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
    assert residual(A, rv.spsolve(A, np.ones(n)), np.ones(n)) <= 1e-8


def test_threads_share_a_solver_and_a_context(context):
    A = general()
    shared = rv.Solver(A, M=lambda r: r)

    def worst_residual(seed):
        b = random(196, seed=seed)
        solutions = [
            shared.solve(b)[0],
            rv.solve(A, b, device=context)[0],
            rv.solve(A, b, device=context.device)[0],
        ]
        return max(residual(A, x, b) for x in solutions)

    with ThreadPoolExecutor(4) as pool:
        assert max(pool.map(worst_residual, range(12))) <= 1e-8


def test_an_object_can_be_dropped_while_another_thread_solves(context):
    dropped = [rv.Vector(random(100_000))]
    in_use = context.counters()["bytes_in_use"]

    def drop_from_another_thread(at):
        with ThreadPoolExecutor() as pool:
            pool.submit(dropped.clear).result()

    assert rv.solve(general(), random(196), monitor=drop_from_another_thread)[1].converged
    assert context.counters()["bytes_in_use"] <= in_use - 800_000


DAEMON = """
import threading, time
import numpy as np, scipy.sparse as sp
import resolvent as rv

A, b, started = sp.diags_array(np.arange(1.0, 100)).tocsr(), np.ones(99), threading.Event()

def work():
    while True:
        started.set()
        rv.solve(A, b, device="cpu", {})

class SlowExit:
    def __del__(self, sleep=time.sleep):
        sleep(0.2)

rv.slow_exit = SlowExit()
threading.Thread(target=work, daemon=True).start()
started.wait()
time.sleep(0.1)
"""


@pytest.mark.parametrize(
    "keywords",
    ["", f"**{ENDLESS}", "monitor=lambda at: time.sleep(0.01)"],
    ids=["between calls", "in a solve", "in a callback"],
)
def test_python_exits_while_a_daemon_thread_solves(keywords):
    ended = subprocess.run([sys.executable, "-c", DAEMON.format(keywords)], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (0, "")


# Signals are looked for only after 50 ms, so a pause stands for the time that a far larger file would take.
SLOW_READ = """
import sys, time
import numpy as np
import resolvent as rv

def open_and_pause(*arguments, open_file=rv._native.open_file):
    reader = open_file(*arguments)
    time.sleep(0.06)
    return reader

rv._native.open_file = open_and_pause
for _ in range(8):
    assert np.array_equal(np.asarray(rv.read(sys.argv[1], device="cpu")), np.arange(1e6))
"""


def test_the_threads_that_read_a_file_leave_python_alone(tmp_path):
    rv.write(tmp_path / "x.petsc", np.arange(1e6))
    command, environment = [sys.executable, "-c", SLOW_READ, tmp_path / "x.petsc"], {"OMP_NUM_THREADS": "4"}
    ended = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (0, "")
