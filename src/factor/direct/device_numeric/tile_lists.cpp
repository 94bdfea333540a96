#include "factor/direct/device_numeric/tile_lists.hpp"

#include <algorithm>

namespace resolvent::detail {

namespace {

FrontTile tile_at(LocalIndex front, Index row, Index column) {
  return {front, static_cast<std::uint16_t>(row), static_cast<std::uint16_t>(column)};
}

/// The teams that run together share a band of rows, whose operands then stay in the cache.
void list_rectangles(const TileLists::Entry& entry, int tile_rows, std::vector<FrontTile>& tiles) {
  constexpr Index band = 8;
  const Index rows = ceil_div(entry.most_updated, tile_rows);
  const Index columns = ceil_div(entry.most_updated, front_tile_columns);
  for (Index first = 0; first < rows; first += band) {
    const Index end = std::min(first + band, rows);
    for (Index column = 0; column < columns; ++column) {
      for (Index row = std::max(first, column * front_tile_columns / tile_rows); row < end; ++row)
        tiles.push_back(tile_at(entry.front, row, column));
    }
  }
}

}  // namespace

void list_stretches(const TileLists::Entry& entry, int tile_rows, std::vector<FrontTile>& tiles) {
  for (Index row = 0; row * tile_rows < entry.size; ++row) tiles.push_back(tile_at(entry.front, row, 0));
}

void TileLists::assign(Backend& backend, std::vector<Entry>& entries, int tile_rows) {
  std::ranges::sort(entries, {},
                    [](const Entry& entry) { return std::pair(-entry.columns_to_try, entry.front); });
  ends_.clear();
  std::vector<FrontTile> tiles;
  tiles.reserve(3 * entries.size());
  for (const Entry& entry : entries) tiles.push_back(tile_at(entry.front, 0, 0));
  for (const Entry& entry : entries) {
    list_stretches(entry, tile_rows, tiles);
    ends_.push_back({entry.columns_to_try, std::ssize(tiles), 0});
  }
  for (std::size_t k = 0; k < entries.size(); ++k) {
    list_rectangles(entries[k], tile_rows, tiles);
    ends_[k].rectangles = std::ssize(tiles);
  }
  upload_into(backend, tiles_, tiles);
}

Index TileLists::fronts_beyond(LocalIndex columns) const {
  return std::ranges::partition_point(ends_, [&](const Ends& own) { return own.columns_to_try > columns; }) -
         ends_.begin();
}

TileRange TileLists::stretches(Index fronts) const {
  if (fronts == 0) return {};
  return {tiles_.data() + ends_.size(), ends_[fronts - 1].stretches - std::ssize(ends_)};
}

TileRange TileLists::rectangles(Index fronts) const {
  if (fronts == 0) return {};
  return {tiles_.data() + ends_.back().stretches, ends_[fronts - 1].rectangles - ends_.back().stretches};
}

}  // namespace resolvent::detail
