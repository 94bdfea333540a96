#include "core/memory/mirror.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "backend/cpu/host_memory.hpp"
#include "core/buffer.hpp"
#include "core/internals.hpp"

namespace resolvent::detail {

namespace {

Memory opposite(Memory side) { return side == Memory::host ? Memory::device : Memory::host; }

const char* name(Memory side) { return side == Memory::host ? "host" : "device"; }

bool is_empty(Region region) { return region.rows == 0 || region.cols == 0; }

bool overlap(Region a, Region b) {
  return a.row < b.row + b.rows && b.row < a.row + a.rows && a.col < b.col + b.cols && b.col < a.col + a.cols;
}

bool overlap(Interval a, Interval b) { return a.begin < b.end && b.begin < a.end; }

Layout checked(Layout layout) {
  if (layout.rows < 0 || layout.cols < 0) {
    throw InputError(fmt::format("a size of {} is negative", std::min(layout.rows, layout.cols)));
  }
  if (layout.leading_dimension < layout.rows) {
    throw InputError(fmt::format("the leading dimension {} is less than the {} rows",
                                 layout.leading_dimension, layout.rows));
  }
  bytes_for(layout.cols, bytes_for(layout.leading_dimension, layout.element_size));
  return layout;
}

/// For destructors. A device that has failed stays failed, so its next use reports the error.
template <class Action>
void without_throwing(Action action) noexcept {
  try {
    action();
  } catch (const Error&) {
  }
}

}  // namespace

Mirror::Mirror(Context context, Layout layout, bool pinned)
    : context_(std::move(context)), layout_(checked(layout)), pinned_(pinned), storages_(1) {}

Mirror::Mirror(Context context, Layout layout, void* data, Memory where, std::function<void(void*)> deleter)
    : Mirror(std::move(context), layout, false) {
  storage() = lasting_storage(data, where, std::move(deleter));
}

Mirror::~Mirror() {
  // The user, or the deleter, may free that memory next, with no regard to the stream.
  if (storage().users_side || pinned_) without_throwing([&] { backend().wait(); });
}

Backend& Mirror::backend() const { return backend_of(context_); }

Memory Mirror::physical(Memory side) const { return backend().is_accelerator() ? side : Memory::host; }

Interval Mirror::span(Region region) const {
  if (is_empty(region)) return {};
  const Index first = region.col * layout_.rows + region.row;
  return {first, first + (region.cols - 1) * layout_.rows + region.rows};
}

Index Mirror::byte_offset(Index row, Index col) const {
  return (col * layout_.leading_dimension + row) * layout_.element_size;
}

char* Mirror::address(Memory side, Index row, Index col) const {
  return static_cast<char*>(storage()[side].memory.get()) + byte_offset(row, col);
}

Mirror::Storage Mirror::users_storage(void* data, Memory where) const {
  if (data == nullptr && everything().end > 0) throw InputError("the pointer to the user's memory is null");
  if (reinterpret_cast<std::uintptr_t>(data) % layout_.element_size != 0) {
    throw InputError(fmt::format("the user's memory must be aligned to {} bytes", layout_.element_size));
  }
  if (everything().end > 0) backend().require_location(data, where);
  Storage users{.users_side = physical(where)};
  users[physical(where)].memory.reset(data, [](void* /*not ours*/) {});
  users[physical(where)].valid.insert(everything());
  return users;
}

Mirror::Storage Mirror::lasting_storage(void* data, Memory where, std::function<void(void*)> deleter) const {
  Storage users = users_storage(data, where);
  users.write_through = !deleter;
  if (deleter) users[physical(where)].memory.reset(data, std::move(deleter));
  return users;
}

/// Whether an array of this layout that starts there would meet memory that is to be freed here.
bool Mirror::owns_memory_at(const void* data) const {
  if (is_empty(whole())) return false;
  const auto bytes_from = [&](const void* start) {
    const auto begin = reinterpret_cast<Index>(start);
    return Interval{begin, begin + byte_offset(layout_.rows, layout_.cols - 1)};
  };
  return std::ranges::any_of(std::array{Memory::host, Memory::device}, [&](Memory side) {
    const void* own = storage()[side].memory.get();
    const bool is_wrapped = storage().write_through && storage().users_side == side;
    return own != nullptr && !is_wrapped && overlap(bytes_from(own), bytes_from(data));
  });
}

std::shared_ptr<const Mirror::Watch> Mirror::watch(Region region) {
  std::erase_if(watches_, [](const auto& watch) { return watch.expired(); });
  const auto made = std::make_shared<Watch>(Watch{region});
  watches_.push_back(made);
  return made;
}

void Mirror::note_write(Region region) {
  ++version_;
  for (const auto& weak : watches_) {
    if (const auto live = weak.lock(); live && overlap(live->region, region)) live->is_written = true;
  }
}

std::shared_ptr<void> Mirror::allocate(Memory side) const {
  Backend* owner = &backend();
  const Index bytes = byte_offset(0, layout_.cols);
  if (side == owner->memory()) {
    return {owner->allocate(bytes), [=](void* data) { owner->deallocate(data, bytes); }};
  }
  if (pinned_)
    return {owner->allocate_pinned(bytes), [=](void* data) { owner->deallocate_pinned(data, bytes); }};
  return {allocate_host(bytes), deallocate_host};
}

/// An interval is the end of one column, then whole columns, then the start of another.
template <class Visit>
void Mirror::for_each_rectangle(Interval interval, Visit visit) const {
  const Index pitch = byte_offset(0, 1);
  while (interval.begin < interval.end) {
    const Index row = interval.begin % layout_.rows;
    const Index rows = std::min(layout_.rows - row, interval.end - interval.begin);
    const Index cols = rows == layout_.rows ? (interval.end - interval.begin) / rows : 1;
    visit(byte_offset(row, interval.begin / layout_.rows),
          Extent{rows * layout_.element_size, cols, pitch, pitch});
    interval.begin += rows * cols;
  }
}

void Mirror::update(Storage& storage, Memory side, Interval interval) {
  Side& target = storage[side];
  if (target.valid.contains(interval)) return;
  const Side& source = storage[opposite(side)];
  auto* to = static_cast<char*>(target.memory.get());
  const auto* from = static_cast<const char*>(source.memory.get());
  const Direction direction = side == Memory::device ? Direction::to_device : Direction::to_host;
  Backend& filler = side == Memory::device ? backend() : backend().host();

  for (const Interval stale : target.valid.missing(interval)) {
    for (const Interval part : source.valid.present(stale)) {
      for_each_rectangle(
          part, [&](Index at, Extent extent) { backend().copy(to + at, from + at, extent, direction); });
    }
    for (const Interval fresh : source.valid.missing(stale)) {
      for_each_rectangle(fresh, [&](Index at, Extent extent) { filler.zero(to + at, extent); });
    }
    target.valid.insert(stale);
  }
}

bool Mirror::is_available(Memory side, Region region) const {
  side = physical(side);
  return std::ranges::all_of(storage()[side].valid.missing(span(region)), [&](Interval gap) {
    return storage()[opposite(side)].valid.present(gap).empty();
  });
}

bool Mirror::aliases(Region region, const Mirror& other, Region other_region) const {
  if (this == &other || !storage().users_side || !other.storage().users_side) return false;
  if (is_empty(region) || is_empty(other_region)) return false;
  const auto column = [](const Mirror& mirror, Region part, Index col) {
    const auto begin =
        reinterpret_cast<Index>(mirror.address(*mirror.storage().users_side, part.row, part.col + col));
    return Interval{begin, begin + part.rows * mirror.layout_.element_size};
  };
  // Both regions' columns ascend in memory, and may interleave.
  for (Index col = 0, other_col = 0; col < region.cols && other_col < other_region.cols;) {
    const Interval own = column(*this, region, col);
    const Interval others = column(other, other_region, other_col);
    if (overlap(own, others)) return true;
    ++(own.begin < others.begin ? col : other_col);
  }
  return false;
}

void Mirror::refuse_conflicts(Memory side, bool writes, Region region) const {
  for (const Guard& guard : guards_) {
    // Across sides a region's whole span counts, because that is what would be copied.
    const bool meets =
        guard.side == side ? overlap(guard.region, region) : overlap(span(guard.region), span(region));
    if (meets && (writes || guard.writes)) {
      throw AccessError(fmt::format(
          "cannot {} on the {} what is being {} on the {}: a guard is still live, or an output overlaps an "
          "input",
          writes ? "write" : "read", name(side), guard.writes ? "written" : "read", name(guard.side)));
    }
  }
}

void Mirror::require_no_guard(const char* action) const {
  if (!guards_.empty()) throw AccessError(fmt::format("cannot {} while a guard is live", action));
}

Mirror::Grant Mirror::acquire(Memory side, Intent intent, Region region) {
  if (is_empty(region)) return {0, nullptr};
  side = physical(side);
  const bool writes = intent != Intent::read;
  refuse_conflicts(side, writes, region);

  // The user may have put a copy to or from this memory on the stream.
  if (side == Memory::host && stream_reaches_host()) backend().wait();

  Side& own = storage()[side];
  if (!own.memory) own.memory = allocate(side);
  // A sub-matrix spans entries that are not its own, and overwriting it must keep those.
  const Interval interval = span(region);
  if (intent != Intent::overwrite || interval.end - interval.begin != region.rows * region.cols) {
    update(storage(), side, interval);
  }
  if (writes) {
    own.valid.insert(interval);
    storage()[opposite(side)].valid.erase(interval);
    note_write(region);
  }
  guards_.push_back({++last_ticket_, side, writes, region, own.memory});
  return {last_ticket_, address(side, region.row, region.col)};
}

Mirror::Sides Mirror::as_it_stands(Intent intent, Region region) {
  if (is_empty(region)) return {};
  const Memory home = bound_to_cpu ? Memory::host : backend().memory();
  refuse_conflicts(home, intent != Intent::read, region);
  if (stream_reaches_host()) backend().wait();

  if (intent != Intent::read) {
    // Entries that neither side holds need a place before they can be written.
    for (const Interval gap : storage()[home].valid.missing(span(region))) {
      for (const Interval fresh : storage()[opposite(home)].valid.missing(gap)) {
        if (!storage()[home].memory) storage()[home].memory = allocate(home);
        update(storage(), home, fresh);
      }
    }
    note_write(region);
  }
  const auto start = [&](Memory side) {
    return storage()[side].valid.present(span(region)).empty() ? nullptr
                                                               : address(side, region.row, region.col);
  };
  return {start(Memory::host), start(Memory::device)};
}

void Mirror::release(Index ticket) noexcept {
  const auto found = std::ranges::find(guards_, ticket, &Guard::ticket);
  if (found == guards_.end()) return;
  const Guard guard = std::move(*found);
  guards_.erase(found);
  if (!guard.writes || !storage().write_through) return;
  // Where the spans of several writers interleave, the last to end brings wrapped memory up to date.
  bool is_last = true;
  const Interval written = span(guard.region);
  for (const Guard& other : guards_) {
    if (!other.writes || other.side == storage().users_side) continue;
    if (span(other.region).begin < written.end && written.begin < span(other.region).end) return;
    is_last = false;
  }
  without_throwing([&] { update(storage(), *storage().users_side, is_last ? everything() : written); });
}

void Mirror::values_changed(Region region) {
  if (!storage().users_side) {
    throw InputError("values_changed() is for the user's memory: write to this object through a guard");
  }
  const Memory side = *storage().users_side;
  refuse_conflicts(side, true, region);
  if (!storage()[side].valid.contains(span(region))) {
    throw AccessError(fmt::format(
        "the user's memory was out of date when it was written: use {0}_modify() or {0}_overwrite()",
        name(side)));
  }
  storage()[opposite(side)].valid.erase(span(region));
  note_write(region);
}

Index Mirror::borrow(void* data, Memory where) {
  require_no_guard("borrow memory");
  storages_.push_back(users_storage(data, where));
  note_write(whole());
  return storage().ticket = ++last_ticket_;
}

void Mirror::hand_back(Index ticket) {
  const auto found = std::ranges::find(storages_, ticket, &Storage::ticket);
  Storage borrowed = std::move(*found);
  storages_.erase(found);
  note_write(whole());
  update(borrowed, *borrowed.users_side, everything());
  backend().wait();
}

void Mirror::replace(void* data, Memory where, std::function<void(void*)> deleter) {
  require_no_guard("replace memory");
  if (storages_.size() > 1) throw AccessError("cannot replace memory while the object borrows some");
  if (owns_memory_at(data))
    throw InputError("replace_memory: the new memory is the object's own, which would be freed");
  // The user, or the deleter, may free the former memory next, with no regard to the stream.
  if (storage().users_side || pinned_) backend().wait();
  const Storage former = std::exchange(storage(), lasting_storage(data, where, std::move(deleter)));
  note_write(whole());
}

}  // namespace resolvent::detail
