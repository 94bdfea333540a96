"""A peer that crashes or hangs must cost the benchmark only its own line."""

import os
import time
from pathlib import Path

import numpy as np
import pytest
from eigenproblems import dense_values, line

BENCH = Path(__file__).parents[2] / "bench"


def crashing(A, lowest):
    os._exit(3)


def hanging(A, lowest):
    return lambda most: time.sleep(most // 1000)


@pytest.mark.skipif(not BENCH.exists(), reason="LEFT OUT, since it needs the benchmarks' sources")
def test_the_peers_after_a_bad_one_are_still_timed(tmp_path, monkeypatch, capfd):
    monkeypatch.syspath_prepend(BENCH)
    import eigenpairs
    import petsc_binary

    path, exact = tmp_path / "line.petsc", dense_values(line(40))[:10]
    petsc_binary.write(path, line(40), np.ones(40))
    for contender, limit in ((crashing, 60), (hanging, 0.01), (eigenpairs.scipys_eigsh, 60)):
        eigenpairs.time_apart("peer", contender, path, exact, limit)
    crashed, stopped, timed = capfd.readouterr().out.splitlines()
    assert "failed with the status 3" in crashed
    assert "has not converged in 0.01 s" in stopped
    assert float(timed.split()[-1]) < 1e-8
