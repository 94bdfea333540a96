#include "ordering/graph.hpp"
#include "ordering/orderings.hpp"
#include "ordering/refusals.hpp"

#ifdef RESOLVENT_HAS_METIS
#include <metis.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <limits>
#include <mutex>

#include "core/shared_library.hpp"
#endif

namespace resolvent::detail::host {

#ifdef RESOLVENT_HAS_METIS

namespace {

#ifdef RESOLVENT_METIS_FILE

/// Tells the width of a build's indices by how much of an array of options it fills with −1.
bool has_our_indices(const SharedLibrary& metis) {
  std::array<idx_t, 4 * METIS_NOPTIONS> options{};
  metis[RV_SYMBOL(METIS_SetDefaultOptions)](options.data());
  return std::ranges::count(options, -1) == METIS_NOPTIONS;
}

/// A program may have another METIS beside ours, as PETSc's often do. If it had loaded ours too, the inner
/// calls of that copy go to the other, and only a separate namespace gives us one that is whole.
SharedLibrary load_metis() {
  for (const Binding binding : {Binding::deep, Binding::separate}) {
    SharedLibrary metis(RESOLVENT_METIS_FILE, RESOLVENT_METIS_FOLDER, binding);
    const bool is_whole = binding == Binding::separate || !metis.is_shadowed("METIS_NodeND");
    if (is_whole && has_our_indices(metis)) return metis;
  }
  throw DeviceError(fmt::format("nested dissection: {} lacks the {}-bit indices that Resolvent was built for",
                                RESOLVENT_METIS_FILE, IDXTYPEWIDTH));
}

auto metis_node_nd() {
  static const auto function = load_metis()[RV_SYMBOL(METIS_NodeND)];
  return function;
}

#else

auto metis_node_nd() { return METIS_NodeND; }

#endif

/// METIS seeds and draws from the C library's rand(), and traps two signals with signal(), which forgets the
/// flags of their handlers. This admits one thread at a time, and puts the process's state back.
class MetisTurn {
 public:
  MetisTurn() : users_generator_(initstate(1, generator_.data(), generator_.size())) {
    sigaction(SIGABRT, nullptr, &on_abort_);
    sigaction(SIGTERM, nullptr, &on_terminate_);
  }
  MetisTurn(const MetisTurn&) = delete;
  MetisTurn& operator=(const MetisTurn&) = delete;
  ~MetisTurn() {
    sigaction(SIGABRT, &on_abort_, nullptr);
    sigaction(SIGTERM, &on_terminate_, nullptr);
    setstate(users_generator_);
  }

 private:
  static inline std::mutex mutex_;
  // A fork() waits for the turn to end, which in the child it never would.
  [[maybe_unused]] static inline const int fork_handler_ =
      pthread_atfork([] { mutex_.lock(); }, [] { mutex_.unlock(); }, [] { mutex_.unlock(); });
  std::scoped_lock<std::mutex> lock_{mutex_};
  alignas(std::int32_t) std::array<char, 128> generator_{};
  char* users_generator_;
  struct sigaction on_abort_ {};
  struct sigaction on_terminate_ {};
};

Order order_by_metis(PatternView graph) {
  const Index edge_ends = std::ssize(graph.columns) - graph.rows();
  if (edge_ends == 0) return natural_order(graph.rows());
  if (edge_ends > std::numeric_limits<idx_t>::max()) {
    throw InputError(
        fmt::format("nested dissection: {} entries off the diagonal overflow METIS's {}-bit indices",
                    edge_ends, IDXTYPEWIDTH));
  }

  std::vector<idx_t> offsets(graph.rows() + 1);
  std::vector<idx_t> neighbours;
  neighbours.reserve(edge_ends);
  for_each_entry(graph, [&](LocalIndex row, LocalIndex column, Index) {
    if (column != row) neighbours.push_back(column);
    offsets[row + 1] = static_cast<idx_t>(neighbours.size());
  });

  auto vertices = static_cast<idx_t>(graph.rows());
  std::vector<idx_t> order(vertices);
  std::vector<idx_t> steps(vertices);
  const auto node_nd = metis_node_nd();
  const MetisTurn turn;
  // The default options include a fixed seed.
  const int status =
      node_nd(&vertices, offsets.data(), neighbours.data(), nullptr, nullptr, order.data(), steps.data());
  if (status == METIS_ERROR_MEMORY) throw std::bad_alloc();
  if (status != METIS_OK) throw Error(fmt::format("nested dissection: METIS failed with status {}", status));
  return {order.begin(), order.end()};
}

}  // namespace

bool has_nested_dissection() { return true; }

Order nested_dissection(PatternView pattern) {
  return within_memory("nested dissection", pattern,
                       [&] { return order_by_metis(symmetrised(pattern).view()); });
}

#else

bool has_nested_dissection() { return false; }

Order nested_dissection(PatternView) {
  throw InputError(
      "nested dissection needs METIS, and this build has none: choose another ordering, or install METIS "
      "(libmetis-dev) and build again");
}

#endif

}  // namespace resolvent::detail::host
