#!/usr/bin/env python3
"""Measure how the time and memory of reading grow, from one size to ten times that. Needs GNU time.

usage: growth.py PROGRAM [ROWS]     by default 1,000,000 rows of 7 entries, which needs 8 GB of disk
"""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

ENTRIES_PER_ROW = 7


def random_lines(count: int, per_line: int) -> str:
    draw = random.Random(1).uniform
    return "".join("".join(f"{draw(-1, 1):24.16E}" for _ in range(per_line)) + "\n" for _ in range(count))


def write_band(path: Path, rows: int) -> None:
    """A Harwell-Boeing file, with a line for each column."""
    entries = ENTRIES_PER_ROW * rows
    with path.open("w") as file:
        file.write(f"band\n{3 * rows + 1} {rows + 1} {rows} {rows} 0\nRUA {rows} {rows} {entries} 0\n")
        file.write(f"(I10) ({ENTRIES_PER_ROW}I9) ({ENTRIES_PER_ROW}E24.16)\n")
        file.writelines(f"{pointer:10}\n" for pointer in range(1, entries + 2, ENTRIES_PER_ROW))
        line = "%9d" * ENTRIES_PER_ROW + "\n"
        firsts = (min(j, rows - ENTRIES_PER_ROW) + 1 for j in range(rows))
        file.writelines(line % tuple(range(first, first + ENTRIES_PER_ROW)) for first in firsts)
        file.writelines([random_lines(1000, ENTRIES_PER_ROW)] * (rows // 1000))


def measure(program: str, path: Path) -> tuple[float, float]:
    """The least processor seconds and peak megabytes of three runs on one thread."""
    command = ["env", "OMP_NUM_THREADS=1", "time", "--format=%U %S %M", program, "info", str(path)]
    runs = [subprocess.run(command, check=True, capture_output=True).stderr.split() for _ in range(3)]
    return min(float(run[0]) + float(run[1]) for run in runs), min(int(run[2]) for run in runs) * 1.024e-3


def main(program: str, rows: str = "1000000") -> None:
    print("| File | Rows | MB | Seconds | Peak MB |")
    for size in (int(rows) // 1000 * 1000, int(rows) // 1000 * 10_000):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_band(folder / "a.rua", size)
            (folder / "b.txt").write_text(random_lines(1000, 1) * (size // 1000))
            for target in ("a.mtx", "a.mtx.gz", "a.petsc"):
                subprocess.run([program, "convert", folder / "a.rua", folder / target], check=True)
            for path in sorted(folder.iterdir()):
                seconds, peak = measure(program, path)
                megabytes = path.stat().st_size / 1e6
                print(
                    f"| {path.name} | {size:,} | {megabytes:.0f} | {seconds:.2f} | {peak:.0f} |", flush=True
                )


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])
