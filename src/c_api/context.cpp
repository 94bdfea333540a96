#include "c_api/handles.hpp"
#include "c_api/status.hpp"

namespace resolvent::c_api {

namespace {

Context open_context(resolvent_device device, int gpu, void* stream) {
  if (device < RESOLVENT_DEVICE_AUTO || device > RESOLVENT_DEVICE_SIMULATED)
    refuse_constant("device", device, "resolvent_device");
  const bool names_gpu = gpu != 0 || stream != nullptr;
  if (device == RESOLVENT_DEVICE_GPU ||
      (device == RESOLVENT_DEVICE_AUTO && (names_gpu || !list_gpus().empty())))
    return Context::gpu_on_stream(stream, gpu);
  if (names_gpu) throw InputError("a GPU's number or stream is given, but the device is not a GPU");
  return device == RESOLVENT_DEVICE_SIMULATED ? Context::simulated() : Context::cpu();
}

}  // namespace

}  // namespace resolvent::c_api

using namespace resolvent::c_api;

resolvent_status resolvent_context_create(resolvent_device device, int gpu, void* stream,
                                          resolvent_context** context) try {
  *required(context, "context") = nullptr;
  *context = new resolvent_context{open_context(device, gpu, stream)};
  return RESOLVENT_SUCCESS;
} catch (...) {
  return fail_with_exception(__func__);
}

void resolvent_context_destroy(resolvent_context* context) { delete context; }
