#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/memory/interval_set.hpp"
#include "resolvent/detail/window.hpp"

namespace resolvent::detail {

/// A column-major array with a copy on the host and one on the device. It owns all coherence between them.
///
/// Each side knows which entries it holds up to date, as intervals of col × rows + row. So only what is used
/// moves, and the padding between columns is never touched. An entry that neither side holds is zero.
class Mirror {
 public:
  struct Grant {
    Index ticket;
    void* data;
  };

  /// Where a region starts on each side. Null for a side that holds none of it.
  struct Sides {
    void* host;
    void* device;
  };

  /// Tells whether one region has been written, which version() cannot.
  struct Watch {
    Region region;
    bool is_written = false;
  };

  Mirror(Context context, Layout layout, bool pinned);
  /// With no deleter the user's memory is only wrapped, and is brought up to date after every write.
  Mirror(Context context, Layout layout, void* data, Memory where, std::function<void(void*)> deleter);
  Mirror(const Mirror&) = delete;
  Mirror& operator=(const Mirror&) = delete;
  ~Mirror();

  const Context& context() const { return context_; }
  const Layout& layout() const { return layout_; }
  /// Grows with every write, so that derived data can tell that it is out of date.
  Index version() const { return version_; }
  /// Notes the writes that begin from now on, while the result lives.
  std::shared_ptr<const Watch> watch(Region region);
  bool bound_to_cpu = false;
  /// Whether the user could write to it unseen.
  bool has_users_memory() const { return storage().users_side.has_value(); }

  /// Whether a side can be read without a copy from the other.
  bool is_available(Memory side, Region region) const;
  /// Whether a side holds all of a region up to date.
  bool holds(Memory side, Region region) const { return storage()[side].valid.contains(span(region)); }
  /// Whether a region of another mirror lies in the same memory of the user's.
  bool aliases(Region region, const Mirror& other, Region other_region) const;

  Grant acquire(Memory side, Intent intent, Region region);
  void release(Index ticket) noexcept;

  /// For work on a few entries, done at once: nothing is copied, and no side goes out of date.
  /// A reader asks holds() about each entry. A writer writes each entry on both sides.
  Sides as_it_stands(Intent intent, Region region);

  /// The user wrote to this region of the memory that is wrapped or borrowed.
  void values_changed(Region region);

  /// Sets the present memory aside and uses the user's, until it is handed back. Returns a ticket for that.
  Index borrow(void* data, Memory where);
  void hand_back(Index ticket);
  /// Lets go of the present memory, and uses the user's. With no deleter that is only wrapped.
  void replace(void* data, Memory where, std::function<void(void*)> deleter);
  void require_no_guard(const char* action) const;

 private:
  struct Side {
    std::shared_ptr<void> memory;  // Shared with live guards, which may outlast a loan.
    IntervalSet valid;
  };

  struct Storage {
    std::array<Side, 2> sides;
    std::optional<Memory> users_side;
    bool write_through = false;
    Index ticket = 0;

    Side& operator[](Memory side) { return sides[static_cast<int>(side)]; }
    const Side& operator[](Memory side) const { return sides[static_cast<int>(side)]; }
  };

  struct Guard {
    Index ticket;
    Memory side;
    bool writes;
    Region region;
    std::shared_ptr<void> memory;
  };

  Storage& storage() { return storages_.back(); }
  const Storage& storage() const { return storages_.back(); }
  Backend& backend() const;
  Memory physical(Memory side) const;
  Interval span(Region region) const;
  Interval everything() const { return {0, layout_.rows * layout_.cols}; }
  Region whole() const { return {0, 0, layout_.rows, layout_.cols}; }
  Index byte_offset(Index row, Index col) const;
  char* address(Memory side, Index row, Index col) const;
  bool stream_reaches_host() const { return pinned_ || storage().users_side == Memory::host; }

  Storage users_storage(void* data, Memory where) const;
  Storage lasting_storage(void* data, Memory where, std::function<void(void*)> deleter) const;
  bool owns_memory_at(const void* data) const;
  void note_write(Region region);
  std::shared_ptr<void> allocate(Memory side) const;
  void refuse_conflicts(Memory side, bool writes, Region region) const;
  void update(Storage& storage, Memory side, Interval interval);
  template <class Visit>
  void for_each_rectangle(Interval interval, Visit visit) const;

  Context context_;
  Layout layout_;
  bool pinned_;
  std::vector<Storage> storages_;  // The object's own, then one for each loan.
  std::vector<Guard> guards_;
  std::vector<std::weak_ptr<Watch>> watches_;
  Index version_ = 0;
  Index last_ticket_ = 0;
};

}  // namespace resolvent::detail
