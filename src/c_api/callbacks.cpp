#include "c_api/callbacks.hpp"

#include "c_api/arguments.hpp"
#include "c_api/status.hpp"

namespace resolvent::c_api {

namespace {

/// Runs a callback. If it fails after a call of ours did, the message keeps that call's cause.
template <class Call>
void require_zero(const char* role, Call call) {
  const std::uint64_t earlier = failures_so_far();
  const int returned = call();
  if (returned == 0) return;
  std::string message = fmt::format("the {}'s {} {}", role, callback_returned, returned);
  if (failures_so_far() != earlier) message += fmt::format(", after {}", resolvent_last_error());
  throw Error(message);
}

template <class T>
Apply<T> apply_of(resolvent_apply function, void* user, Memory where, const char* role) {
  if (function == nullptr) return {};
  return [=](const Vector<T>& x, Vector<T>& y) {
    const Vector<T> own_x = x.local();
    Vector<T> own_y = y.local();
    const auto call = [&](const auto& from, const auto& to) {
      // The simulated device has no stream to which the function could add its work.
      if (x.context().device() == Device::simulated) x.context().wait();
      require_zero(role, [&] { return function(user, own_x.size(), from.data(), own_y.size(), to.data()); });
    };
    where == Memory::host ? call(own_x.host_read(), own_y.host_overwrite())
                          : call(own_x.device_read(), own_y.device_overwrite());
  };
}

}  // namespace

template <Scalar T>
ShellPreconditioner<T> functions_of(const resolvent_operator* given, const char* name, const char* role,
                                    const Context& context) {
  if (required(given, name)->apply == nullptr) throw InputError(fmt::format("{}->apply is NULL", name));
  const Memory where = memory_of(given->memory, context);
  return {.apply = apply_of<T>(given->apply, given->user, where, role),
          .apply_adjoint = apply_of<T>(given->apply_adjoint, given->user, where, role)};
}

Monitor monitor_of(resolvent_monitor monitor, void* user, bool& is_stopped) {
  if (monitor == nullptr) return {};
  return [=, &is_stopped](const Iterate& now) {
    const resolvent_iterate iterate{.column = now.column,
                                    .iteration = now.iteration,
                                    .relative_residual = now.relative_residual,
                                    .true_relative_residual = now.true_relative_residual.value_or(no_number)};
    require_zero("monitor", [&] {
      const int returned = monitor(user, &iterate);
      if (returned != RESOLVENT_STOP) return returned;
      is_stopped = true;
      return 0;
    });
  };
}

#define RV_INSTANTIATE(T)                                                                           \
  template ShellPreconditioner<T> functions_of(const resolvent_operator*, const char*, const char*, \
                                               const Context&);
RV_INSTANTIATE(float)
RV_INSTANTIATE(double)
RV_INSTANTIATE(std::complex<float>)
RV_INSTANTIATE(std::complex<double>)

}  // namespace resolvent::c_api
