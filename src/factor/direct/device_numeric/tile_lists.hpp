#pragma once

#include <span>
#include <vector>

#include "core/buffer.hpp"
#include "factor/direct/device_numeric/device_front.hpp"

namespace resolvent::detail {

/// Copies a list to the device, into the buffer's own memory if that is enough. Blocks.
template <class Item>
void upload_into(Backend& backend, Buffer<Item>& buffer, const std::vector<Item>& items) {
  const Index count = std::ssize(items);
  if (buffer.size() < count) buffer = Buffer<Item>(backend, count + count / 8);
  if (count > 0)
    backend.copy(buffer.data(), items.data(), {count * Index{sizeof(Item)}}, Direction::to_device);
}

struct TileRange {
  const FrontTile* data;
  Index size;
};

/// The work of some large fronts. Those with the most columns to try come first, so that the ones that are
/// still at work in any step are the start of each list.
class TileLists {
 public:
  struct Entry {
    LocalIndex front;
    LocalIndex size;
    LocalIndex columns_to_try;
    LocalIndex most_updated;  ///< The size of the largest triangle that an update can have.
  };

  /// Blocks.
  void assign(Backend& backend, std::vector<Entry>& entries, int tile_rows);

  Index fronts() const { return std::ssize(ends_); }
  LocalIndex most_columns() const { return ends_.empty() ? 0 : ends_.front().columns_to_try; }
  /// How many fronts have more than so many columns to try.
  Index fronts_beyond(LocalIndex columns) const;

  /// For so many of the first fronts: a tile for each, for each stretch of its rows, and for each rectangle
  /// of its triangle.
  TileRange whole(Index fronts) const { return {tiles_.data(), fronts}; }
  TileRange stretches(Index fronts) const;
  TileRange rectangles(Index fronts) const;

 private:
  struct Ends {
    LocalIndex columns_to_try;
    Index stretches;
    Index rectangles;
  };

  std::vector<Ends> ends_;
  Buffer<FrontTile> tiles_;
};

/// Appends a tile for each stretch of a front's rows.
void list_stretches(const TileLists::Entry& entry, int tile_rows, std::vector<FrontTile>& tiles);

}  // namespace resolvent::detail
