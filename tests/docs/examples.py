"""Build and run the examples on a page of the manual, in a scratch folder that looks like a built checkout.

usage: examples.py PAGE BUILD     BUILD is the build folder; CXX names the C++ compiler

A page's blocks of one language (sh, cpp, c, fortran, python) are joined, in order, into one program, which
must succeed. C and C++ with no main() are put inside one. A block of C or Fortran that is a whole program is
run alone. Each line of a `text` block must be among the lines that the programs print, where … stands for
anything. <!-- not run: WHY --> above a block leaves it out.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^(<!-- not run: [^\n]+ -->\n)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FILE_SCOPE = re.compile(r"^(?:#include|namespace \w+ =) .*", re.MULTILINE)
WHOLE_PROGRAM = re.compile(r"^(?:int main\(|end program)", re.MULTILINE)

FLAGS = "-Wall -Werror -Wno-unused -Iinclude -Lbuild/lib -lresolvent -Wl,-rpath,build/lib -o example"
COMMANDS = {
    "sh": "bash -euo pipefail example.sh",
    "cpp": f"${{CXX:-c++}} -std=c++20 example.cpp {FLAGS} && ./example",
    "c": f"cc -std=c99 example.c {FLAGS} && ./example",
    "fortran": f"gfortran -ffree-form -xf95 include/*/resolvent.f90 example.fortran {FLAGS} && ./example",
    "python": f"PYTHONPATH=build/python '{sys.executable}' example.python",
}
ON_RANKS = {
    "cpp": f"mpicxx -std=c++20 example.cpp -lresolvent_mpi {FLAGS} && mpiexec -n 2 ./example",
    "c": f"mpicc -std=c99 example.c -lresolvent_mpi {FLAGS} && mpiexec -n 2 ./example",
    "python": f"PYTHONPATH=build/python mpiexec -n 2 '{sys.executable}' example.python",
}


def read_blocks(page: Path) -> dict[str, list[str]]:
    """The programs in each language. In C and C++, errors then name the page's own lines."""
    markdown, programs = page.read_text("utf-8"), defaultdict[str, list[str]](list)
    for block in BLOCK.finditer(markdown):
        is_left_out, language, code = block.groups()
        line = markdown.count("\n", 0, block.start(3)) + 1
        if language and not is_left_out:
            if not programs[language] or (language in ("c", "fortran") and WHOLE_PROGRAM.search(code)):
                programs[language].append("")
            programs[language][-1] += f'#line {line} "{page}"\n{code}' if language in ("c", "cpp") else code
    return programs


def run(language: str, code: str) -> str:
    if language in ("c", "cpp") and "int main(" not in code:
        code = "\n".join([*FILE_SCOPE.findall(code), "int main(void) {", FILE_SCOPE.sub("", code), "}\n"])
    Path(f"example.{language}").write_text(code, "utf-8")
    command = (ON_RANKS if "COMM_WORLD" in code else COMMANDS)[language]
    result = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    output = result.stdout.decode()
    print(f"== {command}\n{output}", flush=True)
    if result.returncode != 0:
        sys.exit(f"The {language} examples ended with status {result.returncode}.")
    return output


def is_printed(line: str, output: str) -> bool:
    pattern = ".*".join(r"\s+".join(map(re.escape, part.split())) for part in line.split("…"))
    return re.search(rf"^\s*{pattern}\s*$", output, re.MULTILINE) is not None


def main(page: Path, build: Path) -> None:
    blocks = read_blocks(page)
    expected = "".join(blocks.pop("text", [])).splitlines()
    if unknown := blocks.keys() - COMMANDS.keys():
        sys.exit(f"{page}: blocks of {', '.join(unknown)} cannot be run; mark them <!-- not run: WHY -->")
    if "python" in blocks and not (build / "python").exists():
        print(f"{page}: the Python blocks are LEFT OUT, since the build has no RESOLVENT_PYTHON")
        del blocks["python"]
    os.environ["PATH"] = f"{build}/bin:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        Path("build").symlink_to(build)
        Path("include").symlink_to(ROOT / "include")
        Path("examples").symlink_to(ROOT / "examples")
        output = "".join(run(language, code) for language, programs in blocks.items() for code in programs)
    sys.exit("\n".join(f"{page}: not printed: {x}" for x in expected if not is_printed(x, output)) or None)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
