"""Runs SciPy's own tests of the seven functions that we offer, with ours in their place.

Arguments go to pytest. A test in DIFFERENCES must fail, one in ROUNDING may, and every other must pass.
"""

import fnmatch
import sys

import pytest
import scipy
from scipy.sparse.linalg import _dsolve, _isolve

import resolvent as rv

# The tests are no public interface, and change with each release. This is that of tools/requirements.txt.
RELEASE = "1.17"

ITERATIVE = (rv.cg, rv.bicgstab, rv.gmres, rv.minres)
DIRECT = (rv.spsolve, rv.splu, rv.spilu)
MODULES = ("_isolve.tests.test_iterative", "_isolve.tests.test_minres", "_dsolve.tests.test_linsolve")

# These test SciPy's other functions, or its private ones.
OTHERS = (
    "test_show*",
    "TestQMR::*",
    "TestFactorized::*",
    "TestGstrsErrors::*",
    "TestSpsolveTriangular::*",
    "TestLinsolve::test_gssv_badinput",
    "test_is_sptriangular_and_spbandwidth*",
)

# The tests that we fail on purpose, by the reason. In a name, only * is special.
DIFFERENCES = {
    "We multiply by A more often: to recompute the residual, and to judge x.": ["test_precond_inverse[*]"],
    "gmres preconditions on the right, so its callback gets the residual itself and not M times it.": [
        "TestGMRES::test_callback"
    ],
    "Where rows differ widely in size, gmres minimises the equilibrated residual, with other iterates.": [
        "TestGMRES::test_basic"
    ],
    "Our factors have SuperLU's attributes, but are not of SciPy's class, and own copies of its arrays.": [
        "TestSplu::test_spilu_drop_rule",
        "TestSplu::test_lu_refcount",
    ],
    "spilu keeps the matrix's own order unless another is named.": ["TestSplu::test_natural_permc[spilu-*]"],
    "Real factors solve for a complex b, which SciPy's refuse.": ["TestSplu::test_bad_inputs"],
}

# These miss a bound by rounding alone, and so may pass on another device.
ROUNDING = {
    "Pivots are chosen at a threshold of 0.1, not 1, so an entry of L U is off by 128 ε and not 100 ε.": [
        "TestSplu::test_lu_attr"
    ],
}


def matches(item, patterns):
    name = item.nodeid.partition("::")[2]
    return any(fnmatch.fnmatchcase(name, pattern.replace("[", "[[]")) for pattern in patterns)


def is_about_ours(item):
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    solver = parameters.get("solver", getattr(parameters.get("case"), "solver", None))
    return solver in (None, *ITERATIVE) and not matches(item, OTHERS)


class Selection:
    def pytest_collection_modifyitems(self, items):
        items[:] = filter(is_about_ours, items)
        for item in items:
            for reason, patterns in (DIFFERENCES | ROUNDING).items():
                if matches(item, patterns):
                    item.add_marker(pytest.mark.xfail(reason=reason, strict=reason in DIFFERENCES))


def main():
    if not scipy.__version__.startswith(f"{RELEASE}."):
        print(f"LEFT OUT, since it needs SciPy {RELEASE}, and this is {scipy.__version__}")
        return 0
    for package, functions in ((_isolve, ITERATIVE), (_dsolve, DIRECT)):
        for function in functions:
            setattr(package, function.__name__, function)
    modules = [f"scipy.sparse.linalg.{module}" for module in MODULES]
    # Neither project's settings apply: ours make errors of some warnings, and SciPy's need more packages.
    settings = ["--config-file=/dev/null", "--noconftest", "-p", "no:cacheprovider", "--disable-warnings"]
    return pytest.main([*settings, "--pyargs", *modules, *sys.argv[1:]], [Selection()])


if __name__ == "__main__":
    sys.exit(main())
