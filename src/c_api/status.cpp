#include "c_api/status.hpp"

#include <array>
#include <cstdio>
#include <cstring>
#include <new>

#include "resolvent/error.hpp"

namespace resolvent::c_api {

namespace {

// Of a fixed size, so that a lack of memory can be reported too.
thread_local std::array<char, 2048> last_error{};
thread_local std::uint64_t failures = 0;

}  // namespace

resolvent_status fail(resolvent_status status, const char* function, const char* cause) noexcept {
  std::snprintf(last_error.data(), last_error.size(), "%s%s%s", function, *function != 0 ? ": " : "", cause);
  ++failures;
  return status;
}

std::uint64_t failures_so_far() noexcept { return failures; }

resolvent_status fail_with_exception(const char* function) noexcept try {
  throw;
} catch (const InputError& error) {
  return fail(RESOLVENT_BAD_INPUT, function, error.what());
} catch (const AccessError& error) {
  return fail(RESOLVENT_BAD_INPUT, function, error.what());
} catch (const OutOfMemoryError& error) {
  return fail(RESOLVENT_OUT_OF_MEMORY, function, error.what());
} catch (const std::bad_alloc&) {
  return fail(RESOLVENT_OUT_OF_MEMORY, function, "out of host memory");
} catch (const DeviceError& error) {
  return fail(RESOLVENT_DEVICE_ERROR, function, error.what());
} catch (const std::exception& error) {
  const bool is_from_callback = std::strstr(error.what(), callback_returned) != nullptr;
  return fail(is_from_callback ? RESOLVENT_CALLBACK_FAILED : RESOLVENT_INTERNAL_ERROR, function,
              error.what());
} catch (...) {
  return fail(RESOLVENT_INTERNAL_ERROR, function, "an unknown exception");
}

}  // namespace resolvent::c_api

const char* resolvent_last_error() { return resolvent::c_api::last_error.data(); }

const char* resolvent_version() { return RESOLVENT_VERSION; }
