import os
import sys

import array_kinds
import fake_cupy
import pytest

import resolvent as rv

GPU_ONLY = bool(os.environ.get("RESOLVENT_TEST_GPU_ONLY"))
HAS_GPU = rv.Context.default().device != "cpu"


def require(device):
    if device == "gpu" and not HAS_GPU:
        (pytest.fail if GPU_ONLY else pytest.skip)("there is no GPU")
    if device != "gpu" and GPU_ONLY:
        pytest.skip("only the GPU is tested")


def torch_for(device):
    """PyTorch may be a build for the CPU alone."""
    torch = pytest.importorskip("torch")
    if device in ("gpu", "cuda") and not torch.cuda.is_available():
        pytest.skip("PyTorch has no GPU")
    return torch


@pytest.fixture(params=["cpu", "simulated", "gpu"])
def context(request):
    """Host data go to each device in turn."""
    require(request.param)
    with rv.Context.default(request.param) as entered:
        yield entered


@pytest.fixture
def gpu():
    require("gpu")
    return rv.Context.default("gpu")


@pytest.fixture
def pretended_gpu(monkeypatch):
    """The simulated device stands in for GPU 0, and fake_cupy for CuPy."""
    require("simulated")
    context = rv.Context("simulated")
    context._device, context._gpu = "gpu:0", 0
    monkeypatch.setitem(rv._context._defaults.contexts, "gpu:0", context)
    monkeypatch.setitem(sys.modules, "cupy", fake_cupy)
    return context


def make_kind(request):
    name, device = request.param.split("-on-")
    if name == "fake_cupy":
        return array_kinds.FakeCupy(request.getfixturevalue("pretended_gpu"))
    require(device)
    context = rv.Context.default(device)
    if name == "cupy":
        return array_kinds.Cupy(context, pytest.importorskip("cupy"))
    if name == "torch":
        return array_kinds.Torch(context, torch_for(device))
    return array_kinds.Numpy(context)


ON_DEVICE = ["fake_cupy-on-simulated", "cupy-on-gpu", "torch-on-gpu"]
ON_HOST = ["numpy-on-cpu", "numpy-on-simulated", "numpy-on-gpu", "torch-on-cpu"]


@pytest.fixture(params=ON_HOST + ON_DEVICE)
def kind(request):
    """Each library's arrays in turn."""
    made = make_kind(request)
    with made.context:
        yield made


@pytest.fixture(params=ON_DEVICE)
def device_kind(request):
    return make_kind(request)
