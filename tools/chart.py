#!/usr/bin/env python3
"""Draw the README's chart of our speed over the best peer's, and print its table and geometric means.

usage: chart.py LOG        from what bench_time_to_solution printed
       chart.py --check    fails unless the chart shows the table "Time to solution" of docs/performance.md
"""

import csv
import math
import re
import sys
from itertools import groupby
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
CHART = ROOT / "docs/time-to-solution.svg"
TITLE = "Set-up and solve, with no options: how many times faster than the best peer"
WIDTH, AXIS_LEFT, AXIS_RIGHT, RATIO_RIGHT, TOP, ROW_HEIGHT = 770, 124, 498, 558, 30, 22
GREY, BLUE, ORANGE = "#777e87", "#2f81d6", "#d1601a"  # Each has a contrast of 4 with white and with black.


class Timing(NamedTuple):
    system: str
    group: str
    ours: float
    theirs: float
    peer: str

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours


def shown(ms: float) -> str:
    return f"{ms:,.{2 if ms < 10 else 1 if ms < 100 else 0}f}"


def read_peers() -> list[dict[str, str]]:
    lines = (ROOT / "bench/peers/best_times.tsv").read_text("utf-8").splitlines()
    return list(csv.DictReader((line for line in lines if not line.startswith("#")), delimiter="\t"))


def read_log(path: Path) -> dict[str, float]:
    """The times, rounded as the table shows them. Other benchmarks' output may surround them."""
    table = re.search(r"^system +set-up +solve +both +named.*\n((?s:.*))", path.read_text("utf-8"), re.M)
    rows = re.findall(r"^(\w+) +[\d.]+ +[\d.]+ +([\d.]+)", table[1] if table else "", re.M)
    return {system: float(shown(float(both)).replace(",", "")) for system, both in reversed(rows)}


def read_manual() -> dict[str, float]:
    section = (ROOT / "docs/performance.md").read_text("utf-8").split("\n## Time to solution\n")[1]
    rows = re.findall(r"^\| (\w+) \| ([\d.,]+) \|", section.split("\n## ")[0], re.M)
    return {system: float(ms.replace(",", "")) for system, ms in rows}


def beside_peers(ours: dict[str, float]) -> list[Timing]:
    return [
        Timing(row["system"], row["group"], ours[row["system"]], float(row["ms"]), row["peer"])
        for row in read_peers()
        if row["system"] in ours
    ]


def grouped(timings: list[Timing]) -> dict[str, list[Timing]]:
    """The groups, each under a heading that gives its mean."""
    groups = [list(members) for _, members in groupby(timings, lambda timing: timing.group)]
    return {
        f"{len(members)} {members[0].group} systems: "
        f"{geometric_mean(timing.ratio for timing in members):.2f}× in the geometric mean": members
        for members in groups
    }


def text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"{style}>{words}</text>'


def draw(timings: list[Timing]) -> str:
    """Bars start at 1× on a logarithmic axis, so that a loss points left."""
    powers = [math.log2(timing.ratio) for timing in timings]
    lowest, highest = min(-1, math.floor(min(powers))), max(1, math.ceil(max(powers)))

    def place(power: float) -> float:
        return AXIS_LEFT + (AXIS_RIGHT - AXIS_LEFT) * (power - lowest) / (highest - lowest)

    shapes, y, bold = [f"<title>{TITLE}</title>", text(0, 16, TITLE)], TOP, ' font-weight="bold"'
    for heading, members in grouped(timings).items():
        shapes.append(text(0, y + 18, heading, style=bold))
        y += ROW_HEIGHT + 6
        for power in range(lowest, highest + 1):
            line = f"M{place(power):.0f} {y}v{ROW_HEIGHT * len(members)}"
            shapes.append(f'<path d="{line}" stroke="{GREY}" stroke-opacity="{0.25 if power else 1}"/>')
        for timing in members:
            left, right = sorted([place(0), place(math.log2(timing.ratio))])
            fill = f' fill="{BLUE if timing.ratio >= 1 else ORANGE}"'
            ratio = f"{timing.ratio:.{2 if timing.ratio < 1 else 1}f}×"
            shapes += [
                text(AXIS_LEFT - 12, y + 16, timing.system, "end"),
                f'<rect x="{left:.0f}" y="{y + 3}" width="{max(right - left, 1):.0f}" height="16"{fill}/>',
                text(RATIO_RIGHT, y + 16, ratio, "end", bold + fill),
                text(RATIO_RIGHT + 12, y + 16, f"{shown(timing.ours)} ms; {timing.peer} {timing.theirs:,g}"),
            ]
            y += ROW_HEIGHT
    for power in range(lowest, highest + 1):
        shapes.append(
            text(place(power), y + 18, f"{2**power}×" if power >= 0 else f"1/{2**-power}", "middle")
        )
    size = f'width="{WIDTH}" height="{y + 24}" viewBox="0 0 {WIDTH} {y + 24}"'
    style = f'font-family="Helvetica, Arial, sans-serif" font-size="14" fill="{GREY}"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>', *shapes, "</svg>\n"])


def redraw(log: Path) -> None:
    ours = read_log(log)
    if missing := [row["system"] for row in read_peers() if row["system"] not in ours]:
        sys.exit(f"{log} has no time for {', '.join(missing)}. The chart must show every system.")
    timings = beside_peers(ours)
    CHART.write_text(draw(timings), "utf-8")
    print("| System | Ours, ms | Peer, ms | Peer | Ratio |\n| --- | --- | --- | --- | --- |")
    for row in timings:
        print(f"| {row.system} | {shown(row.ours)} | {row.theirs:,g} | {row.peer} | {row.ratio:.1f}× |")
    print("", *grouped(timings), sep="\n")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    if sys.argv[1] != "--check":
        redraw(Path(sys.argv[1]))
    elif CHART.read_text("utf-8") != draw(beside_peers(read_manual())):
        sys.exit(f"{CHART} and docs/performance.md differ. Renew both with tools/chart.py LOG.")
