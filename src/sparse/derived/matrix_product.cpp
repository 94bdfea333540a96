#include "sparse/derived/matrix_product.hpp"

#include <fmt/core.h>

#include "core/algorithms.hpp"
#include "core/internals.hpp"
#include "core/launch.hpp"
#include "distributed/halo_plan.hpp"
#include "sparse/derived/block_product_kernel.hpp"
#include "sparse/derived/cpu_matrix_product.hpp"
#include "sparse/derived/dense_blocks.hpp"
#include "sparse/derived/long_product_rows.hpp"
#include "sparse/derived/matrix_product_kernels.hpp"
#include "sparse/product/packed_matrix.hpp"

namespace resolvent::detail {

namespace {

/// Enough lanes for the rows of B that are read, on average.
int choose_group_bits(const Pattern& a, Index terms) {
  int bits = 0;
  while (1 << bits < warp_size && a.entries << bits < terms) ++bits;
  return bits;
}

/// The search for columns waits on each batch of B's rows. With smaller groups a batch has more of them, if
/// A's rows are long enough.
int group_bits_of_search(const Pattern& a, Index terms) {
  int bits = choose_group_bits(a, terms);
  const int least = std::max(bits - 2, 0);
  while (bits > least && a.rows * TermBatch::size * (warp_size >> bits) <= a.entries) --bits;
  return bits;
}

bool suits_a_lane_for_each_row(const Backend& backend, const Pattern& a, Index terms) {
  constexpr Index terms_of_a_short_row = 192;
  const bool fills_the_device = a.slices() >= backend.max_teams();
  return fills_the_device && terms <= terms_of_a_short_row * a.rows;
}

/// For each row of C. In all it is no more than the operands' columns and values take.
int choose_stash_room(const Pattern& a, const Pattern& b, Index terms) {
  if (a.rows == 0) return 0;
  const Index room = 2 * std::min(terms, a.entries + b.entries) / a.rows;
  return static_cast<int>(std::clamp<Index>(room, 1, FindProductColumns::slots));
}

/// A longer row would keep its warp busy long after the rest are done.
Index longest_for_a_warp(const Backend& backend, const Pattern& matrix) {
  constexpr Index always_short = 2048;
  constexpr Index times_the_mean = 32;
  if (!backend.is_accelerator() || matrix.rows == 0) return max_entries;
  return std::max(always_short, times_the_mean * matrix.entries / matrix.rows);
}

/// The two passes of FindProductColumns. The first is given each row's number of terms.
class DeviceProductColumns {
 public:
  DeviceProductColumns(Backend& backend, const Pattern& a, const Pattern& b, Index terms,
                       const std::vector<Index>& long_rows)
      : backend_(backend),
        long_rows_(long_rows),
        skipped_(uploaded(backend, long_rows)),
        kernel_{a, b, group_bits_of_search(a, terms), {skipped_.data(), skipped_.size()}} {
    const int room = choose_stash_room(a, b, terms);
    const int side_by_side = suits_a_lane_for_each_row(backend, a, terms) ? warp_size : 1;
    stashed_ = Buffer<LocalIndex>(backend, ceil_div(a.rows, side_by_side) * side_by_side * room);
    kernel_.stash = {stashed_.data(), room, side_by_side};
    for (const Index row : long_rows) long_columns_.push_back(LongProductRow(backend, a, b, row).columns());
  }

  void count(Index* counts) const {
    launch(counts, nullptr);
    for (std::size_t k = 0; k < long_rows_.size(); ++k) {
      const Index count = long_columns_[k].size();
      backend_.copy(counts + long_rows_[k], &count, {sizeof count}, Direction::to_device);
    }
  }

  void write(Index* offsets, LocalIndex* columns) const {
    launch(offsets, columns);
    for (std::size_t k = 0; k < long_rows_.size(); ++k) {
      backend_.copy(columns + read_back(backend_, offsets + long_rows_[k]), long_columns_[k].data(),
                    {long_columns_[k].bytes()}, Direction::on_device);
    }
  }

 private:
  void launch(Index* offsets, LocalIndex* columns) const {
    FindProductColumns kernel = kernel_;
    kernel.offsets = offsets;
    kernel.columns = columns;
    if (kernel.stash.rows_side_by_side > 1)
      return for_each_warp(backend_, kernel.a.slices(), FindShortProductColumns{kernel});
    for_each_warp(backend_, kernel.a.rows, kernel);
  }

  Backend& backend_;
  const std::vector<Index>& long_rows_;
  Buffer<Index> skipped_;
  std::vector<Buffer<LocalIndex>> long_columns_;
  FindProductColumns kernel_;
  Buffer<LocalIndex> stashed_;
};

std::optional<ProductPattern> find_scalar_pattern(Index most_entries, const Context& context,
                                                  const Pattern& a, const Pattern& b) {
  Backend& backend = backend_of(context);
  const Timed timed(backend, "sparse times sparse pattern");
  Array<Index> offsets(context, a.rows + 1);
  const auto counts = offsets.device_overwrite();
  auto totals =
      reduce(backend, a.rows,
             CountTerms{a, b, longest_for_a_warp(backend, a), longest_for_a_warp(backend, b), counts.data()});
  // Many long rows fill the device side by side.
  constexpr Index most_long_rows = 64;
  if (totals[CountTerms::long_rows] > most_long_rows)
    totals = reduce(backend, a.rows, CountTerms{a, b, max_entries, max_entries, counts.data()});
  if (totals[CountTerms::least_entries] > most_entries) return std::nullopt;
  const Index terms = totals[CountTerms::terms];
  std::vector<Index> long_rows;
  if (totals[CountTerms::long_rows] > 0) {
    const std::vector<Index> on_host = downloaded(backend, counts.data(), a.rows);
    for (Index row = 0; row < a.rows; ++row) {
      if (on_host[row] < 0) long_rows.push_back(row);
    }
  }

  const auto find = [&](const auto& passes) -> std::optional<ProductPattern> {
    passes.count(counts.data());
    exclusive_scan(backend, counts.data(), a.rows);
    const Index entries = read_back(backend, counts.data() + a.rows);
    if (entries > most_entries) return std::nullopt;
    Array<LocalIndex> columns(context, entries);
    if (entries > 0) passes.write(counts.data(), columns.device_overwrite().data());
    return ProductPattern{std::move(offsets), std::move(columns), terms, {}, long_rows};
  };
  return backend.is_accelerator() ? find(DeviceProductColumns(backend, a, b, terms, long_rows))
                                  : find(CpuProductColumns(backend, a, b, terms));
}

/// A block row has as many shares as windows, on average; or more and narrower ones, to fill the device.
template <class V>
void multiply_by_blocks(Backend& backend, const Csr<V>& a, const Csr<V>& b, const Pattern& c,
                        ProductBlocks blocks, V* values) {
  using Kernel = MultiplyBlockRows<V>;
  const auto tiles = static_cast<int>(ceil_div(blocks.rows, Kernel::tile));
  const int window = std::min(Kernel::room / (Kernel::tile * blocks.cols), int{Kernel::most_blocks});
  const Index parts = c.rows / blocks.rows * tiles;
  const Index length = ceil_div(c.entries, c.rows);
  const Index warps = Index{backend.max_teams()} * gpu_team_size / warp_size;
  const Index shares =
      std::max(ceil_div(length, Index{window} * blocks.cols), std::min(warps / parts, length / warp_size));
  for_each_warp(backend, parts * shares,
                Kernel{a, b, c, blocks, tiles, static_cast<int>(shares), window, values});
}

}  // namespace

std::optional<ProductPattern> find_product_pattern_within(Index most_entries, const Context& context,
                                                          const Pattern& a, const Pattern& b,
                                                          ProductBlocks expected) {
  Backend& backend = backend_of(context);
  const auto [rows, inner, cols] = expected;
  const auto of_b = expected.are_scalars() || cols > ProductBlocks::widest
                        ? std::nullopt
                        : BlockGraph::of(backend, b, {inner, cols});
  const auto of_a = of_b ? BlockGraph::of(backend, a, {rows, inner}) : std::nullopt;
  if (!of_a || !of_b) return find_scalar_pattern(most_entries, context, a, b);

  const int size = rows * cols;
  const auto graph = find_scalar_pattern(most_entries / size, context, of_a->pattern, of_b->pattern);
  if (!graph) return std::nullopt;
  if (!graph->long_rows.empty()) return find_scalar_pattern(most_entries, context, a, b);
  ProductPattern product{Array<Index>(context, a.rows + 1),
                         Array<LocalIndex>(context, graph->columns.size() * size),
                         graph->terms * size * inner, expected};
  expand_blocks(backend, graph->view(of_b->pattern.cols), {rows, cols},
                product.offsets.device_overwrite().data(), product.columns.device_overwrite().data());
  return product;
}

ProductPattern find_product_pattern(const Context& context, const Pattern& a, const Pattern& b,
                                    ProductBlocks expected) {
  if (auto pattern = find_product_pattern_within(max_entries, context, a, b, expected))
    return std::move(*pattern);
  throw InputError(
      fmt::format("the {} × {} product is too large for its indices: it has more than {} entries", a.rows,
                  b.cols, max_entries));
}

template <class V>
void multiply_values(Backend& backend, const Csr<V>& a, const Csr<V>& b, const ProductPattern& product,
                     V* values) {
  const Pattern c = product.view(b.cols);
  const Index terms = product.terms;
  const ProductBlocks blocks = product.blocks;
  if (c.entries == 0) return;
  const Timed timed(backend, "sparse times sparse values",
                    {static_cast<double>(terms) * flops_per_multiply_add<V>,
                     csr_bytes<V>(a) + csr_bytes<V>(b) + csr_bytes<V>(c)});
  if (!backend.is_accelerator()) return multiply_values_on_cpu(backend, a, b, c, terms, values, blocks);
  if (!blocks.are_scalars()) return multiply_by_blocks(backend, a, b, c, blocks, values);
  int group_bits = choose_group_bits(a, terms);
  // Fewer rows to a warp, until they fit its scratch memory with some to spare.
  while (1 << group_bits < warp_size &&
         4 * c.entries * (warp_size >> group_bits) > 3 * c.rows * MultiplyRows<V>::room) {
    ++group_bits;
  }
  const Buffer<Index> skipped = uploaded(backend, product.long_rows);
  for_each_warp(backend, ceil_div(c.rows, warp_size >> group_bits),
                MultiplyRows<V>{a, b, c, group_bits, {skipped.data(), skipped.size()}, values});
  for (const Index row : product.long_rows) {
    const std::vector<Index> ends = downloaded(backend, c.offsets + row, 2);
    LongProductRow(backend, a, b, row)
        .multiply(a.values, b.values, c.columns + ends[0], ends[1] - ends[0], values + ends[0]);
  }
}

#define RV_INSTANTIATE(V) \
  template void multiply_values(Backend&, const Csr<V>&, const Csr<V>&, const ProductPattern&, V*);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
