"""Runs PETSc's tutorials, as they are, with and without the plug-in, and compares their answers.

Each gets the options of one of its own tests, and then tight tolerances, so that two right answers agree
far more closely than a wrong one could. The answers are the vectors that PETSc's viewers write. Newton's
method repairs inexact solves by taking more steps, so those are compared too. A run also fails
if a solve does, or if its view does not show that Resolvent did the work.
`cmake --build build -t petsc_all_tutorials` runs all the cases.
"""

import argparse
import math
import re
import shlex
import struct
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import blocks
from cases import BRATU, CASES, ROLES, Case

ALLOWED_DIFFERENCE = 1e-6  # Relative to the largest entry of PETSc's answer.
ALLOWED_EXTRA_STEPS = 0.05  # As a share of PETSc's outer iterations, though one is always allowed.
SECONDS_PER_RUN = 300
TOLERANCES = {
    "ksp": "",
    "snes": "-snes_rtol 1e-11",
    "ts": "-snes_rtol 1e-11",
    "tao": "-tao_gatol 1e-10 -tao_grtol 0 -tao_gttol 0",
}
LINEAR_TOLERANCES = "-ksp_rtol 1e-11 -ksp_atol 1e-50 -ksp_max_it 10000"


class RunError(Exception):
    pass


@dataclass(frozen=True)
class Answer:
    vectors: list
    steps: int  # The outer iterations of all its SNES or TAO solves.

    def keeps_pace_with(self, petscs):
        return self.steps - petscs.steps <= max(1, ALLOWED_EXTRA_STEPS * petscs.steps)


def steps_in(output, solver):
    """Reads the lines of -ksp_converged_reason, or of its like. A KSP has no outer iterations."""
    name = {"snes": "Nonlinear", "tao": "TAO"}.get(solver, "Linear")
    solves = re.findall(
        rf"{name} +(?:\S+ +)?solve (converged|did not converge) due to (\w+).*iterations? (\d+)", output
    )
    if not solves:
        raise RunError("it gave no reason for stopping")
    for outcome, reason, _ in solves:
        if outcome != "converged":
            raise RunError(f"a solve ended in {reason}")
    return 0 if name == "Linear" else sum(int(count) for _, _, count in solves)


def prefixed(options, prefix):
    return [f"-{prefix}{word[1:]}" if re.match(r"-[a-z]", word) else word for word in options.split()]


def read_vectors(path):
    """PETSc's binary format: a class number, a length and the entries, for each vector."""
    data, place, vectors = path.read_bytes() if path.exists() else b"", 0, []
    while place < len(data):
        _, length = struct.unpack_from(">ii", data, place)
        vectors.append(struct.unpack_from(f">{length}d", data, place + 8))
        place += 8 + 8 * length
    if not any(any(vector) for vector in vectors):
        raise RunError(f"it wrote no answer to {path.name}")
    return vectors


def difference(petscs, ours, floats):
    """The largest over all vectors. It is infinite if they differ in shape, or have a NaN."""
    if [len(vector) for vector in petscs] != [len(vector) for vector in ours]:
        return math.inf
    worst = 0.0
    for theirs, own in zip(petscs, ours, strict=True):
        errors = [a - b for a, b in zip(theirs, own, strict=True)]
        if not all(map(math.isfinite, errors)):
            return math.inf
        offset = sum(errors) / len(errors) if floats else 0
        size = max(map(abs, theirs)) or 1
        worst = max(worst, max(abs(error - offset) for error in errors) / size)
    return worst


class Runner:
    def __init__(self, settings):
        self.settings = settings

    def program(self, case):
        sources = blocks.sources_of(case.source(self.settings.sources))
        program = self.settings.programs / case.tutorial.replace("/", "_")
        if not program.exists() or program.stat().st_mtime < sources[0].stat().st_mtime:
            program.parent.mkdir(parents=True, exist_ok=True)
            command = [
                self.settings.compiler,
                "-w",
                *sources,
                "-o",
                program,
                *shlex.split(self.settings.flags),
            ]
            subprocess.run(command, check=True)
        return program

    def answers(self, case, ranks, role=None, more=""):
        solver = f"{case.prefix}ksp" if case.kind == "ksp" or case.is_linear else case.kind
        command = [*shlex.split(self.settings.launcher), str(ranks), str(self.program(case))]
        command += blocks.arguments(case.source(self.settings.sources), case.suffix)
        command += (
            TOLERANCES[case.kind].split() + prefixed(LINEAR_TOLERANCES, case.prefix) + case.extra.split()
        )
        command += [f"-{solver}_view_solution", "binary:answers::append", f"-{solver}_view", ":view"]
        judged = "snes" if solver == "ts" else solver
        command += [f"-{judged}_converged_reason"]
        if case.is_adjoint:
            command += ["-ts_adjoint_view_solution", "binary:sensitivities::append"]
        if role:
            command += [
                "-dll_append",
                str(self.settings.plug_in),
                *prefixed(f"{ROLES[role]} {more}", case.prefix),
            ]

        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            try:
                run = subprocess.run(
                    command,
                    cwd=folder,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    timeout=SECONDS_PER_RUN,
                )
                if run.returncode != 0:
                    raise RunError(run.stderr.decode(errors="replace")[:1500])
                if role and not re.search(r"solvers built: |factors: ", (folder / "view").read_text()):
                    raise RunError("its view does not show Resolvent")
                names = ["answers", "sensitivities"] if case.is_adjoint else ["answers"]
                vectors = [vector for name in names for vector in read_vectors(folder / name)]
                return Answer(vectors, steps_in(run.stdout.decode(errors="replace"), judged))
            except (RunError, OSError, subprocess.TimeoutExpired) as error:
                raise RunError(f"{error}\n    {shlex.join(command)}") from None

    def failures(self, case, ranks):
        """Prints a line with the difference in each role, and returns what went wrong."""
        title = f"{case.tutorial} {case.suffix}".strip() + f" on {ranks}"
        try:
            petscs = self.answers(case, ranks)
        except RunError as error:
            return [f"{title}, without the plug-in: {error}"]
        found, results = [], []
        for role in case.roles.split():
            try:
                ours = self.answers(case, ranks, role)
                distance = difference(petscs.vectors, ours.vectors, case.floats)
                steps = f" in {ours.steps}/{petscs.steps} steps" if petscs.steps else ""
                results.append(f"{role} {distance:.0e}{steps}")
                if not ours.keeps_pace_with(petscs):
                    found.append(f"{title}, as {role}: {ours.steps} outer iterations, not {petscs.steps}")
                if not distance <= ALLOWED_DIFFERENCE:
                    found.append(f"{title}, as {role}: the answer differs by {distance:.1e}")
            except RunError as error:
                results.append(f"{role} failed")
                found.append(f"{title}, as {role}: {error}")
        print(f"{title:48}{', '.join(results)}", flush=True)
        return found

    def notices_a_wrong_answer(self):
        """A solve to three digits must not pass."""
        case = Case("ksp/ex55", "1")
        loose = self.answers(case, 1, "ksp", "-ksp_rtol 1e-3 -resolvent_pc_type gamg")
        return difference(self.answers(case, 1).vectors, loose.vectors, floats=False) > ALLOWED_DIFFERENCE

    def notices_inexact_steps(self):
        """Newton's method reaches the right answer with them."""
        loose = self.answers(BRATU, 1, "ksp", "-ksp_rtol 0.3 -resolvent_pc_type jacobi")
        return not loose.keeps_pace_with(self.answers(BRATU, 1))

    def notices_a_failure(self):
        """Two runs that stop early would agree."""
        try:
            self.answers(replace(BRATU, extra=f"{BRATU.extra} -snes_max_it 1"), 1)
        except RunError as error:
            return "DIVERGED_MAX_IT" in str(error)
        return False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--sources", type=Path, required=True, help="PETSc's folder src, or its installed copy"
    )
    parser.add_argument("--programs", type=Path, required=True, help="where the tutorials are built")
    parser.add_argument("--plug-in", type=Path, required=True)
    parser.add_argument("--compiler", default="mpicc")
    parser.add_argument("--flags", required=True, help="to compile and link with PETSc")
    parser.add_argument("--launcher", default="mpiexec -n", help="the number of ranks follows it")
    parser.add_argument("--quick", action="store_true", help="only the few that CI runs")
    parser.add_argument("tutorials", nargs="*", help="only these, as in ksp/ex2")
    settings = parser.parse_args()

    cases = [
        case
        for case in CASES
        if (case.is_quick or not settings.quick) and case.tutorial in (settings.tutorials or [case.tutorial])
    ]
    if not cases:
        parser.error("there is no such tutorial")
    runner = Runner(settings)
    noticed = {
        "a wrong answer": runner.notices_a_wrong_answer(),
        "inexact steps": runner.notices_inexact_steps(),
        "a failed solve": runner.notices_a_failure(),
    }
    failures = [f"the comparison did not notice {what}" for what, is_seen in noticed.items() if not is_seen]
    for case in cases:
        for ranks in (1,) if case.is_serial else (1, 2):
            failures += runner.failures(case, ranks)
    for failure in failures:
        print(f"FAILED: {failure}")
    print(f"{len({case.tutorial for case in cases})} tutorials, {len(failures)} failures")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
