#include "core/operation.hpp"
#include "distributed/halo.hpp"
#include "resolvent/exchange.hpp"
#include "vector/own_rows.hpp"

namespace resolvent {

namespace detail {

/// What a ghosted vector shares with its duplicates.
template <class T>
class GhostExchange {
 public:
  using V = Native<T>;

  explicit GhostExchange(Ghosts ghosts)
      : plan_(std::move(ghosts)),
        padded_rows_(RowLayout::from_local_rows(plan_.context(), own() + plan_.ghosts().count())),
        fetch_(plan_, 1),
        return_(plan_, 1) {}

  /// Room for own entries and ghosts, in the memory that the transport prefers.
  Window allocate() const { return Window(padded_rows_, 1, sizeof(T)).local(); }
  Window own_part(const Window& padded) const { return padded.view({0, 0, own(), 1}, true); }
  const RowLayout& rows() const { return plan_.ghosts().layout; }

  void update(const Window& padded) const {
    const Timed timed(plan_.backend(), "ghost update", cost());
    const Lease owned = own_part(padded).lease(Memory::device, Intent::read);
    const Lease ghosts = ghost_part(padded).lease(Memory::device, Intent::overwrite);
    fetch_({static_cast<const V*>(owned.data())}, {static_cast<V*>(ghosts.data())});
  }

  void add_to_owners(const Window& padded) const {
    const Timed timed(plan_.backend(), "ghost addition", cost());
    const Lease ghosts = ghost_part(padded).lease(Memory::device, Intent::read);
    const Lease owned = own_part(padded).lease(Memory::device, Intent::modify);
    return_({static_cast<const V*>(ghosts.data())}, {static_cast<V*>(owned.data())}, {});
  }

 private:
  Index own() const { return plan_.ghosts().own(); }
  Window ghost_part(const Window& padded) const {
    return padded.view({own(), 0, plan_.ghosts().count(), 1}, true);
  }
  Cost cost() const {
    return {.bytes = static_cast<double>(plan_.route().sent() + plan_.route().received()) * sizeof(T)};
  }

  HaloPlan plan_;
  RowLayout padded_rows_;
  GhostFetch<V> fetch_;
  GhostReturn<V> return_;
};

}  // namespace detail

using namespace detail;

template <Scalar T>
GhostedVector<T>::GhostedVector(const RowLayout& rows, std::span<const Index> ghosts)
    : GhostedVector(ranks_of(rows.context()).together([&] {
        return std::make_shared<const GhostExchange<T>>(Ghosts{rows, {ghosts.begin(), ghosts.end()}});
      })) {}

template <Scalar T>
GhostedVector<T>::GhostedVector(const Exchange& exchange) : GhostedVector(exchange, exchange->allocate()) {}

template <Scalar T>
GhostedVector<T>::GhostedVector(Exchange exchange, Window padded)
    : Vector<T>(exchange->own_part(padded).as_part_of(exchange->rows())),
      exchange_(std::move(exchange)),
      padded_(std::move(padded)) {}

template <Scalar T>
const Window& GhostedVector<T>::padded() const {
  if (&this->window().mirror() != &padded_.mirror())
    throw InputError("a plain vector was assigned to this ghosted one; copy_from() keeps the ghosts");
  return padded_;
}

template <Scalar T>
GhostedVector<T> GhostedVector<T>::duplicate() const {
  return ranks_among(*this).together([&] {
    const Vector<T> values = with_ghosts();
    GhostedVector copy = duplicate(without_values);
    copy.with_ghosts().copy_from(values);
    return copy;
  });
}

template <Scalar T>
GhostedVector<T> GhostedVector<T>::duplicate(WithoutValues /*tag*/) const {
  return ranks_among(*this).together([&] {
    const bool is_bound = padded().bound_to_cpu();
    GhostedVector zeros(exchange_);
    zeros.bind_to_cpu(is_bound);
    return zeros;
  });
}

template <Scalar T>
void GhostedVector<T>::update_ghosts() {
  ranks_among(*this).together([&] {
    const Window& entries = padded();
    exchange_->update(entries);
  });
}

template <Scalar T>
void GhostedVector<T>::add_ghosts_to_owners() {
  ranks_among(*this).together([&] {
    const Window& entries = padded();
    exchange_->add_to_owners(entries);
  });
}

#define RV_INSTANTIATE(T) template class GhostedVector<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
