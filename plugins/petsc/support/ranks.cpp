#include "support/ranks.hpp"

#include <cstdint>
#include <new>
#include <string>

namespace resolvent::petsc {

namespace {

/// PETSc has MPI return its errors.
void require_mpi(int status) {
  if (status != MPI_SUCCESS) throw Error("MPI cannot communicate among the object's ranks");
}

/// All of an exception but its message.
struct Fault {
  enum class Kind { none, factorisation, input, memory, device, other };

  Kind kind = Kind::none;
  FactorisationError::Cause cause{};
  Index column = 0;
  int message_length = 0;
};

Fault fault_of(const std::exception& error) {
  using enum Fault::Kind;
  if (const auto* lost = dynamic_cast<const FactorisationError*>(&error))
    return {factorisation, lost->cause(), lost->column()};
  if (dynamic_cast<const InputError*>(&error) != nullptr) return {input};
  if (dynamic_cast<const DeviceError*>(&error) != nullptr) return {device};
  const bool lacks_memory = dynamic_cast<const OutOfMemoryError*>(&error) != nullptr ||
                            dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  return {lacks_memory ? memory : other};
}

[[noreturn]] void throw_again(const Fault& fault, const std::string& message) {
  switch (fault.kind) {
    case Fault::Kind::factorisation:
      throw FactorisationError(message, fault.cause, fault.column);
    case Fault::Kind::input:
      throw InputError(message);
    case Fault::Kind::memory:
      throw OutOfMemoryError(message);
    case Fault::Kind::device:
      throw DeviceError(message);
    default:
      throw Error(message);
  }
}

}  // namespace

int size_of(MPI_Comm ranks) {
  int size = 0;
  require_mpi(MPI_Comm_size(ranks, &size));
  return size;
}

int rank_in(MPI_Comm ranks) {
  int rank = 0;
  require_mpi(MPI_Comm_rank(ranks, &rank));
  return rank;
}

Index reduced(MPI_Comm ranks, Index own, MPI_Op operation) {
  std::int64_t value = own;
  if (size_of(ranks) > 1) require_mpi(MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, operation, ranks));
  return value;
}

bool on_any_rank(MPI_Comm ranks, bool holds) { return reduced(ranks, holds ? 1 : 0, MPI_MAX) != 0; }

void each_on_its_own(MPI_Comm ranks, const std::function<void()>& work) {
  const int size = size_of(ranks);
  if (size == 1) return work();
  Fault fault;
  std::string message;
  try {
    work();
  } catch (const std::exception& error) {
    fault = fault_of(error);
    message = error.what();
    fault.message_length = static_cast<int>(message.size());
  }
  const auto first =
      static_cast<int>(reduced(ranks, fault.kind != Fault::Kind::none ? rank_in(ranks) : size, MPI_MIN));
  if (first == size) return;
  require_mpi(MPI_Bcast(&fault, sizeof fault, MPI_BYTE, first, ranks));
  message.resize(fault.message_length);
  require_mpi(MPI_Bcast(message.data(), fault.message_length, MPI_CHAR, first, ranks));
  throw_again(fault, message);
}

}  // namespace resolvent::petsc
