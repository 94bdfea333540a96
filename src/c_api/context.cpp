#include "c_api/context.hpp"

#include "c_api/arguments.hpp"
#include "c_api/status.hpp"

namespace resolvent::c_api {

namespace {

Context open_context(resolvent_device device, int gpu, void* stream) {
  const std::optional<Device> named = device_of(device);
  const bool names_gpu = gpu != 0 || stream != nullptr;
  if (named == Device::gpu || (!named && (names_gpu || !list_gpus().empty())))
    return Context::gpu_on_stream(stream, gpu);
  if (names_gpu) throw InputError("a GPU's number or stream is given, but the device is not a GPU");
  return named == Device::simulated ? Context::simulated() : Context::cpu();
}

}  // namespace

resolvent_info info_of(const resolvent_context& owner) {
  const Context& context = owner.context;
  return {.context = &owner,
          .stream = context.stream(),
          .device = device_constant(context.device()),
          .rank = context.rank(),
          .ranks = context.ranks()};
}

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

resolvent_status resolvent_context_get_info(const resolvent_context* context, resolvent_info* info) try {
  *required(info, "info") = info_of(*required(context, "context"));
  return RESOLVENT_SUCCESS;
} catch (...) {
  return fail_with_exception(__func__);
}

resolvent_status resolvent_context_agree(const resolvent_context* context, const char* failure) try {
  const auto raise = [&] {
    if (failure != nullptr && *failure != 0) throw resolvent::InputError(failure);
  };
  context != nullptr ? context->together(raise) : raise();
  return RESOLVENT_SUCCESS;
} catch (...) {
  return fail_with_exception("");
}

resolvent_status resolvent_context_max(const resolvent_context* context, int64_t* value) try {
  const auto read = [&] { return *required(value, "value"); };
  *value = context != nullptr ? context->ranks->max(context->together(read)) : read();
  return RESOLVENT_SUCCESS;
} catch (...) {
  return fail_with_exception(__func__);
}
