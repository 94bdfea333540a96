"""Devices, and the choice of one."""

import functools
import os
import re
import threading
import warnings
from collections.abc import Callable
from contextvars import ContextVar
from typing import Self, TypeAlias, TypeVar

from . import _native
from ._errors import InputError

Result = TypeVar("Result")


class _Defaults(threading.local):
    def __init__(self) -> None:
        self.contexts: dict[str, Context] = {}


_defaults = _Defaults()
_entered: ContextVar[tuple["Context", ...]] = ContextVar("resolvent.Context", default=())
gpu_count = functools.cache(_native.gpu_count)
_gpus_lost_in_fork = False


def _after_fork() -> None:
    """A child has no GPU if its parent had one, and makes new default contexts in place of useless ones."""
    global _gpus_lost_in_fork
    _gpus_lost_in_fork |= gpu_count.cache_info().currsize > 0 and gpu_count() > 0
    gpu_count.cache_clear()
    _defaults.contexts = {name: own for name, own in _defaults.contexts.items() if not own._native.is_lost()}


os.register_at_fork(after_in_child=_after_fork)


def _full_name(device: str) -> str:
    if device == "auto":
        if _gpus_lost_in_fork:
            warnings.warn(
                "Resolvent works on the CPU here, since a forked process cannot use its parent's GPU; name "
                "device='cpu', or use multiprocessing's start method 'spawn'",
                RuntimeWarning,
                stacklevel=1,
            )
        return "gpu:0" if gpu_count() else "cpu"
    if not isinstance(device, str) or not re.fullmatch(r"cpu|simulated|gpu(:(0|[1-9]\d{0,3}))?", device):
        raise InputError(f"the device must be 'auto', 'cpu', 'gpu' or 'gpu:N', not {device!r}")
    return "gpu:0" if device == "gpu" else device


class Context:
    """A device, with a stream and a memory pool of its own.

    `device` is "cpu", "gpu", "gpu:N", or "auto" for the first GPU if there is one. A GPU that cannot be used
    raises DeviceError. `threads` limits the CPU's threads; by default there are as many as OpenMP offers.

    Wherever a `device` is asked for, a Context will do. Within `with context:`, host data go to it by
    default. Threads may share a context, and then take turns.
    """

    def __init__(self, device: str = "auto", *, threads: int | None = None) -> None:
        self._device = _full_name(device)
        kind, _, ordinal = self._device.partition(":")
        self._gpu = int(ordinal) if ordinal else None
        if threads is not None and (kind != "cpu" or threads < 1):
            raise InputError(f"threads={threads} needs the device 'cpu', and must be at least 1")
        if self._gpu is not None:
            self._native = _native.Context.gpu(self._gpu)
        else:
            self._native = _native.Context.cpu(threads or 0) if kind == "cpu" else _native.Context.simulated()

    @staticmethod
    def default(device: str = "auto") -> "Context":
        """The context that this thread uses when that device is named or chosen."""
        name = _full_name(device)
        if name not in _defaults.contexts:
            _defaults.contexts[name] = Context(name)
        return _defaults.contexts[name]

    @property
    def device(self) -> str:
        """Such as "cpu" or "gpu:0"."""
        return self._device

    def counters(self) -> dict[str, int]:
        """`bytes_to_device` and `bytes_to_host` so far, `bytes_in_use` and `peak_bytes_in_use`."""
        return self._native.counters()

    def release_unused_memory(self) -> None:
        """Hand the pool's unused memory back, so that other libraries can have it."""
        self._native.release_unused_memory()

    def _in_turn(self, work: Callable[[], Result]) -> Result:
        """work(), with no other thread's calls between its own."""
        results: list[Result] = []
        self._native.in_turn(lambda: results.append(work()))
        return results[0]

    def __enter__(self) -> Self:
        _entered.set((*_entered.get(), self))
        return self

    def __exit__(self, *exception: object) -> None:
        _entered.set(_entered.get()[:-1])

    def __repr__(self) -> str:
        return f"<resolvent.Context {self._device}: {self._native.description()}>"


Device: TypeAlias = str | Context
# Where data lie: in a context, on a GPU of that ordinal, or with None on the host.
Place: TypeAlias = Context | int | None


def entered_context() -> Context | None:
    return next(reversed(_entered.get()), None)


def choose_context(device: Device, *places: Place, for_host: str = "auto") -> Context:
    """The context named; else that of the first operand that is not host data; else the default."""
    if isinstance(device, Context):
        return device
    entered = entered_context()
    place = next((place for place in places if place is not None), entered)
    if place is None and device == "auto":
        return Context.default(for_host)

    own = place.device if isinstance(place, Context) else None if place is None else f"gpu:{place}"
    name = own if own and device in ("auto", own.partition(":")[0]) else _full_name(device)
    for context in (place, entered):
        if isinstance(context, Context) and context.device == name:
            return context
    return Context.default(name)


def require_reach(context: Context, place: Place, name: str) -> None:
    """Host data can go to any device, but data on a GPU never leave it unasked."""
    gpu = place._gpu if isinstance(place, Context) else place
    if gpu is not None and gpu != context._gpu:
        raise InputError(f"{name} is on gpu:{gpu}, but the work is on {context.device}")
