#include "ranks/ranks.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>

#include "interrupt.hpp"
#include "output/messages.hpp"
#include "ranks/launcher.hpp"
#include "resolvent/error.hpp"

namespace resolvent::cli {

namespace {

#ifdef RESOLVENT_MPI_MODULE
/// The module lies beside the library. MPI's own plug-ins need its symbols to be global.
std::unique_ptr<MpiWorld> start_mpi() {
  Dl_info library{};
  dladdr(reinterpret_cast<const void*>(&list_gpus), &library);
  const auto path = std::filesystem::path(library.dli_fname).replace_filename(RESOLVENT_MPI_MODULE);
  void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* entry = module != nullptr ? dlsym(module, "resolvent_start_mpi") : nullptr;
  if (entry == nullptr) throw InputError(fmt::format("MPI cannot be loaded: {}", dlerror()));
  return std::unique_ptr<MpiWorld>(reinterpret_cast<decltype(&resolvent_start_mpi)>(entry)());
}
#else
std::unique_ptr<MpiWorld> start_mpi() {
  throw InputError(
      "this program was built without MPI; start it without a launcher, or install MPI and build it again");
}
#endif

struct Ending {
  ExitStatus status = ExitStatus::not_solved;
  std::optional<std::string> message{};
};

Ending ending_of(const std::function<ExitStatus()>& work) {
  try {
    return {.status = work()};
  } catch (const InputError& error) {
    return {ExitStatus::bad_input, error.what()};
  } catch (const std::bad_alloc&) {
    return {.message = "out of host memory"};
  } catch (const std::exception& error) {
    return {.message = error.what()};
  }
}

}  // namespace

/// Once one rank has left with a failure, the launcher signals the rest, which is no interruption.
Ranks::~Ranks() {
  if (mpi_) ignore_interrupts();
}

void Ranks::join() {
  const int launched = launch().value_or(Launch{}).ranks;
  if (launched == 1) return;
  mpi_ = start_mpi();
  if (const int joined = mpi_->ranks(); joined != launched) {
    mpi_.reset();
    throw InputError(
        fmt::format("{} ranks were launched, but MPI sees {}: use the launcher of the MPI that this "
                    "program was built with",
                    launched, joined));
  }
}

ExitStatus Ranks::run(const std::function<ExitStatus()>& work) const {
  const auto [status, message] = ending_of(work);
  if (!mpi_) {
    if (message) print_message(*message);
    return status;
  }
  const DeferredInterrupt deferred;  // A rank that waits must not end those that finish in good order.
  const std::vector<int> threw = mpi_->gather(message ? 1 : 0);
  const auto first = std::ranges::find(threw, 1) - threw.begin();
  if (message && first == launch()->rank) print_message(*message);
  const std::vector<int> statuses = mpi_->gather(static_cast<int>(status));
  return static_cast<ExitStatus>(first < std::ssize(statuses) ? statuses[first] : std::ranges::max(statuses));
}

std::optional<Context> Ranks::shared_context(std::optional<Device> device, const std::string& transport) {
  const bool names_transport = transport != "auto";
  if (!mpi_ && !names_transport) return {};
  if (!launch()) throw InputError("--transport is for a program that mpirun starts");
  if (!mpi_) mpi_ = start_mpi();
  try {
    return mpi_->context(device, transport);
  } catch (const DeviceError& error) {
    if (names_transport) throw InputError(error.what());
    if (device == Device::gpu) throw InputError(std::string("--device gpu: ") + error.what());
    throw;
  }
}

}  // namespace resolvent::cli
