"""The stored form of vectors, matrices and solvers: their data and options, but no set-up.

A pickle names the public class, and holds a dict of Python's own types and of such objects. Its keys are
part of the format, whatever the attributes come to be called. A change that an older release would misread
needs a new VERSION, and the older ones must still be read: python/tests/data has a sample of each.

    all            version
    Vector         device, such as "cpu" or "gpu:0"; values
    DenseMatrix    the same
    SparseMatrix   device, shape, offsets, columns, values; takes_values, if update() may get values alone
    Solver         matrix; keywords, as Solver takes them; tolerances, as set_tolerances() takes them;
                   inverse_is_constant, if M was copied from another library's matrix

An array is {"dtype": such as "<f8", "shape": a tuple, "bytes": its entries, column after column}.
"""

import re
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from ._context import Context, entered_context, gpu_count
from ._dense import Dense, DenseMatrix
from ._errors import InputError
from ._maps import Mapping
from ._operands import operand
from ._operators import is_operator, unwrapped
from ._recipe import ARRAY_KEYWORDS, Recipe
from ._sparse import SparseMatrix
from ._sparse_input import MatrixInput

if TYPE_CHECKING:
    from ._solver import Solver

VERSION = 1

State = dict[str, Any]


def _packed(array: Any) -> State:
    array = np.asarray(array)
    return {"dtype": array.dtype.str, "shape": array.shape, "bytes": array.tobytes("F")}


def _unpacked(packed: State) -> Any:
    array = np.frombuffer(packed["bytes"], packed["dtype"]).reshape(packed["shape"], order="F")
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def _state(context: Context, **data: Any) -> State:
    return {"version": VERSION, "device": context.device, **data}


def _require_known_version(state: Any) -> None:
    version = state.get("version") if isinstance(state, dict) else None
    if not isinstance(version, int) or version < 1:
        raise InputError("this pickle has no version of Resolvent's format, and so is damaged")
    if version > VERSION:
        raise InputError(
            f"this pickle has version {version} of Resolvent's format, but this release reads only up to "
            f"version {VERSION}; upgrade Resolvent"
        )


def _context_for(state: State) -> Context:
    """That of an enclosing `with`; else the device that it came from, or the nearest that there is."""
    _require_known_version(state)
    entered, device = entered_context(), state["device"]
    if entered is not None and not entered._native.is_lost():
        return entered
    kind, _, ordinal = device.partition(":")
    if kind != "gpu" or int(ordinal) < gpu_count():
        return Context.default(device)
    if gpu_count() > 0:
        return Context.default("gpu")
    warnings.warn(
        f"an object that was pickled on {device} now lies on the CPU, since this process has no GPU; to ask "
        "for that, load it inside `with resolvent.Context('cpu'):`",
        RuntimeWarning,
        stacklevel=1,
    )
    return Context.default("cpu")


def state_of_dense(array: Dense) -> State:
    return _state(array.context, values=_packed(array.to_numpy()))


def restore_dense(array: Dense, state: State) -> None:
    context = _context_for(state)
    Dense.__init__(array, _unpacked(state["values"]), device=context)


def state_of_sparse(matrix: SparseMatrix) -> State:
    csr = matrix.to_scipy()
    return _state(
        matrix.context,
        shape=matrix.shape,
        offsets=_packed(csr.indptr),
        columns=_packed(csr.indices),
        values=_packed(csr.data),
        takes_values=matrix._keeps_order,
    )


def restore_sparse(matrix: SparseMatrix, state: State) -> None:
    context = _context_for(state)
    values, *indices = (operand(_unpacked(state[key]), key) for key in ("values", "offsets", "columns"))
    source = MatrixInput("csr", state["shape"], values, tuple(indices), state["takes_values"])
    SparseMatrix.__init__(matrix, source, device=context)


def _refusal(what: str, remedy: str) -> InputError:
    return InputError(f"a Solver is pickled as data and options, and {what} is neither; {remedy}")


def _stored_inverse(given: Any, solver: "Solver") -> SparseMatrix | DenseMatrix:
    inverse = unwrapped(given)
    if isinstance(inverse, SparseMatrix | DenseMatrix):
        return inverse
    if isinstance(inverse, Mapping) or is_operator(inverse) or callable(inverse):
        raise _refusal(
            f"its M, a {type(inverse).__name__},",
            "name a preconditioner, or make the solver where it is used",
        )
    return SparseMatrix(inverse, dtype=solver._dtype, device=solver._context)


def _each_field(convert: Any, fields: Any) -> Any:
    if isinstance(fields, dict):
        return {name: convert(unknowns) for name, unknowns in fields.items()}
    return [convert(unknowns) for unknowns in fields]


def _with_arrays(convert: Any, keywords: State) -> State:
    converted = {name: convert(keywords[name]) for name in ARRAY_KEYWORDS if name in keywords}
    if "fields" in keywords:
        converted["fields"] = _each_field(convert, keywords["fields"])
    return keywords | converted


def state_of_solver(solver: "Solver") -> State:
    recipe = solver._recipe
    if not isinstance(solver._matrix, SparseMatrix):
        raise _refusal("its A, an operator,", "give A as a matrix, or make the solver where it is used")
    if "monitor" in recipe.keywords:
        raise _refusal("its monitor", "leave that out, or use the option -ksp_monitor")
    if re.search(r"(?<!\S)-options_file(?!\S)", recipe.keywords["options"]):
        raise InputError(
            "a Solver's -options_file would not travel with its pickle; give the options as text"
        )
    keywords = _with_arrays(_packed, recipe.keywords)
    if "M" in keywords:
        keywords["M"] = {prefix: _stored_inverse(own, solver) for prefix, own in keywords["M"].items()}
    return {
        "version": VERSION,
        "matrix": solver._matrix,
        "keywords": keywords,
        "tolerances": dict(recipe.tolerances),
        "inverse_is_constant": recipe.inverse_is_copied,
    }


def restore_solver(solver: "Solver", state: State) -> None:
    from ._solver import Solver

    _require_known_version(state)
    recipe = Recipe(_with_arrays(_unpacked, state["keywords"]), state["inverse_is_constant"])
    Solver.__init__(solver, state["matrix"], **recipe.settings())
    solver.set_tolerances(**state["tolerances"])
