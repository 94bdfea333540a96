#include "mpi/mpi_network.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <thread>
#include <vector>

#include "mpi/launcher_place.hpp"
#include "resolvent/error.hpp"

namespace resolvent::detail {

namespace {

void check_mpi(int status, const char* action) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> cause{};
  int length = 0;
  MPI_Error_string(status, cause.data(), &length);
  throw DeviceError(fmt::format("MPI cannot {}: {}", action, cause.data()));
}

bool is_finalised() {
  int has_ended = 0;
  MPI_Finalized(&has_ended);
  return has_ended != 0;
}

/// Any other call would end the process.
void require_running() {
  if (is_finalised()) throw InputError("a context on MPI cannot be used after MPI_Finalize");
}

/// Only messages are used while all goes well, since MPI's collectives cannot be given up.
class MpiNetwork final : public Network {
 public:
  explicit MpiNetwork(MPI_Comm original) {
    check_mpi(MPI_Comm_dup(original, &communicator_), "copy the communicator");
    MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_RETURN);
    MPI_Comm_rank(communicator_, &rank_);
    MPI_Comm_size(communicator_, &size_);
    sent_.resize(size_);
    received_.resize(size_);
  }

  MpiNetwork(const MpiNetwork&) = delete;
  MpiNetwork& operator=(const MpiNetwork&) = delete;

  /// A context in main() outlives MPI_Finalize.
  ~MpiNetwork() override {
    if (!is_finalised()) MPI_Comm_free(&communicator_);
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  void post(std::span<const Message> sends, std::span<const Message> receives) override {
    require_running();
    in_pieces(receives, [&](int peer, char* data, int bytes) {
      check_mpi(MPI_Irecv(data, bytes, MPI_BYTE, peer, data_tag, communicator_, &new_request(receives_)),
                "receive a message");
      sources_.push_back(peer);
      ++received_[peer];
    });
    in_pieces(sends, [&](int peer, char* data, int bytes) { send(peer, data, bytes, data_tag); });
  }

  bool complete(Index round) override {
    constexpr int polls_between_looks = 64;
    for (int polls = 1; !(are_done(receives_) && are_done(sends_)); ++polls) {
      if (polls % polls_between_looks != 0) continue;
      int is_alarmed = 0;
      check_mpi(MPI_Iprobe(MPI_ANY_SOURCE, alarm_tag(round), communicator_, &is_alarmed, MPI_STATUS_IGNORE),
                "look for a message");
      if (is_alarmed != 0) return false;
      std::this_thread::yield();  // The rank that is awaited may need this core.
    }
    sources_.clear();
    return true;
  }

  void raise_alarm(Index round) override {
    require_running();
    for (int peer = 0; peer < size_; ++peer) {
      if (peer != rank_) send(peer, nullptr, 0, alarm_tag(round));
    }
  }

  /// A send cannot be cancelled, so each rank learns how many it has yet to receive, and drops them.
  void settle() override {
    cancel_receives();
    std::vector<Index> due(size_);
    check_mpi(MPI_Alltoall(sent_.data(), 1, MPI_INT64_T, due.data(), 1, MPI_INT64_T, communicator_),
              "count the messages under way");
    for (int peer = 0; peer < size_; ++peer) {
      for (; received_[peer] < due[peer]; ++received_[peer]) drop_message_from(peer);
    }
    check_mpi(MPI_Waitall(static_cast<int>(sends_.size()), sends_.data(), MPI_STATUSES_IGNORE), "send");
    sends_.clear();
  }

 private:
  static constexpr int data_tag = 0;
  static int alarm_tag(Index round) { return 1 + static_cast<int>(round % 2); }

  static MPI_Request& new_request(std::vector<MPI_Request>& requests) {
    return requests.emplace_back(MPI_REQUEST_NULL);
  }

  /// MPI counts in 32 bits.
  template <class Post>
  static void in_pieces(std::span<const Message> messages, Post post) {
    constexpr Index piece = Index{1} << 30;
    for (const auto& [peer, data, bytes] : messages) {
      for (Index first = 0; first == 0 || first < bytes; first += piece)
        post(peer, static_cast<char*>(data) + first, static_cast<int>(std::min(piece, bytes - first)));
    }
  }

  static bool are_done(std::vector<MPI_Request>& requests) {
    if (requests.empty()) return true;
    int done = 0;
    check_mpi(MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE),
              "finish an exchange");
    if (done != 0) requests.clear();
    return done != 0;
  }

  void send(int peer, const char* data, int bytes, int tag) {
    check_mpi(MPI_Isend(data, bytes, MPI_BYTE, peer, tag, communicator_, &new_request(sends_)),
              "send a message");
    ++sent_[peer];
  }

  /// The last first, so that no message passes on to a receive that was meant for a later one.
  void cancel_receives() {
    for (std::size_t k = receives_.size(); k-- > 0;) {
      if (receives_[k] == MPI_REQUEST_NULL) continue;
      MPI_Status status;
      int was_cancelled = 0;
      MPI_Cancel(&receives_[k]);
      MPI_Wait(&receives_[k], &status);
      MPI_Test_cancelled(&status, &was_cancelled);
      received_[sources_[k]] -= was_cancelled != 0 ? 1 : 0;
    }
    receives_.clear();
    sources_.clear();
  }

  void drop_message_from(int peer) {
    MPI_Status status;
    int bytes = 0;
    check_mpi(MPI_Probe(peer, MPI_ANY_TAG, communicator_, &status), "look for a message");
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    std::vector<char> unwanted(bytes);
    check_mpi(
        MPI_Recv(unwanted.data(), bytes, MPI_BYTE, peer, status.MPI_TAG, communicator_, MPI_STATUS_IGNORE),
        "receive a message");
  }

  MPI_Comm communicator_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  std::vector<MPI_Request> sends_;
  std::vector<MPI_Request> receives_;
  std::vector<int> sources_;  // Of those receives.
  std::vector<Index> sent_;   // How many messages there have been with each rank.
  std::vector<Index> received_;
};

}  // namespace

std::unique_ptr<Network> make_mpi_network(MPI_Comm communicator) {
  return std::make_unique<MpiNetwork>(communicator);
}

PlaceOnNode place_on_node(MPI_Comm communicator) {
  MPI_Comm node = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node),
            "find the ranks on this node");
  PlaceOnNode place{};
  MPI_Comm_rank(node, &place.rank);
  MPI_Comm_size(node, &place.ranks);
  MPI_Comm_free(&node);
  return place;
}

PlaceOnNode place_in_job(MPI_Comm communicator) {
  int size = 0;
  int world_size = 0;
  MPI_Comm_size(communicator, &size);
  MPI_Comm_size(MPI_COMM_WORLD, &world_size);
  return size < world_size ? place_from_launcher() : place_on_node(communicator);
}

}  // namespace resolvent::detail
