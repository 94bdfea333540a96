"""Reads the block of tests at the end of one of PETSc's tutorials."""

import re
import shlex


def entries(source):
    """Yields the kind and the keys of each entry. A test of a testset has that one's arguments too."""
    block = re.search(r"/\*\s*TEST(.*?)TEST\*/", source.read_text(errors="replace"), re.DOTALL)[1]
    shared, depth_of_set = "", -1
    for indent, kind, body in re.findall(
        r"^( *)(build|testset|test):(.*?)(?=^ *(?:build|testset|test):|\Z)", block, re.DOTALL | re.MULTILINE
    ):
        keys = {}
        for key, value in re.findall(r"^ *(\w+):(.*(?:\\\n.*)*)", body, re.MULTILINE):
            keys[key] = f"{keys.get(key, '')} {value}".replace("\\\n", " ").strip()
        if kind == "testset":
            shared, depth_of_set = keys.get("args", ""), len(indent)
        elif len(indent) > depth_of_set:
            keys["args"] = f"{shared} {keys.get('args', '')}"
        else:
            shared = ""
        yield kind, keys


def arguments(source, suffix):
    """Those of the test with that suffix. A loop, such as {{aij baij}}, takes its last value."""
    found = [keys for kind, keys in entries(source) if kind != "build" and keys.get("suffix", "") == suffix]
    if not found:
        raise LookupError(f"{source} has no test with the suffix '{suffix}'")
    line = re.sub(r"\{\{([^}]*)\}[^}]*\}", lambda loop: loop[1].split()[-1], found[0].get("args", ""))
    return shlex.split(line)


def sources_of(source):
    """The tutorial, and the other files that it is built from."""
    depends = " ".join(keys.get("depends", "") for kind, keys in entries(source) if kind == "build")
    return [source] + [source.parent / name for name in depends.split() if name.endswith(".c")]
