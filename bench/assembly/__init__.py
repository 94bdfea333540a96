"""The application systems. Each function takes a size and a generator of random numbers."""

from typing import Any, NamedTuple

import scipy.sparse as sp
from numpy.typing import NDArray

Array = NDArray[Any]


class System(NamedTuple):
    matrix: sp.csr_matrix
    rhs: Array
    coordinates: Array | None = None  # [node, axis]
    gradient: sp.csr_matrix | None = None  # [edge, node]
