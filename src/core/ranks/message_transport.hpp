#pragma once

#include "core/ranks/transport.hpp"

namespace resolvent::detail {

class Backend;
class Communicator;

/// The transport by the communicator's own messages, which the host sends once the device has filled the
/// outbox. They leave from and arrive in pinned host memory, or in device memory if the network can reach it.
std::unique_ptr<Transport> make_message_transport(Backend& backend, const Communicator& ranks, Memory where);

}  // namespace resolvent::detail
