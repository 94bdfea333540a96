#include "sparse/derived/matrix_product.hpp"

#include <fmt/core.h>

#include "core/algorithms.hpp"
#include "core/internals.hpp"
#include "core/launch.hpp"
#include "distributed/halo_plan.hpp"
#include "sparse/derived/block_product_kernel.hpp"
#include "sparse/derived/cpu_matrix_product.hpp"
#include "sparse/derived/dense_blocks.hpp"
#include "sparse/derived/long_product_rows_kernels.hpp"
#include "sparse/derived/matrix_product_kernels.hpp"
#include "sparse/product/packed_matrix.hpp"

namespace resolvent::detail {

struct LongProductRows {
  std::vector<LongProductRow> rows;
  Buffer<Index> numbers;  ///< In order. It is freed before the rows, which keep the back end alive.
};

namespace {

LongRowList list_of(const LongProductRows* long_rows) {
  return long_rows != nullptr ? LongRowList{long_rows->numbers.data(), long_rows->numbers.size()}
                              : LongRowList{};
}

std::span<const LongProductRow> rows_of(const LongProductRows* long_rows) {
  return long_rows != nullptr ? long_rows->rows : std::span<const LongProductRow>{};
}

/// So many rows have a negative count. Blocks.
std::shared_ptr<const LongProductRows> expand_long_rows(const Context& context, const Pattern& a,
                                                        const Pattern& b, const Index* counts,
                                                        Index how_many) {
  if (how_many == 0) return nullptr;
  Backend& backend = backend_of(context);
  const Buffer<int> listed(backend, 1);
  const Buffer<Index> unordered(backend, how_many);
  listed.zero();
  for_each(backend, a.rows, ListLongRows{counts, listed.data(), unordered.data()});
  std::vector<Index> numbers = downloaded(backend, unordered.data(), how_many);
  std::ranges::sort(numbers);
  auto long_rows = std::make_shared<LongProductRows>();
  for (const Index row : numbers) long_rows->rows.emplace_back(context, a, b, row);
  long_rows->numbers = uploaded(backend, numbers);
  return long_rows;
}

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

/// The limits are on the rows of A and of B. Blocks.
SumTerms::Sum count_terms(Backend& backend, const Pattern& a, const Pattern& b, std::array<Index, 2> limits,
                          Index* counts) {  // NOLINT(*-non-const-parameter)
  const Buffer<LocalIndex> longest(backend, a.rows);
  const CountTerms counted{a, b, limits[0], counts, longest.data()};
  for_each_row(backend, a, counted);
  return reduce(backend, a.rows, SumTerms{counted, limits[1]});
}

/// The two passes of FindProductColumns. The first is given each row's number of terms.
class DeviceProductColumns {
 public:
  DeviceProductColumns(Backend& backend, const Pattern& a, const Pattern& b, Index terms,
                       const LongProductRows* long_rows)
      : backend_(backend),
        long_rows_(rows_of(long_rows)),
        kernel_{a, b, group_bits_of_search(a, terms), list_of(long_rows)} {
    const int room = choose_stash_room(a, b, terms);
    const int side_by_side = suits_a_lane_for_each_row(backend, a, terms) ? warp_size : 1;
    stashed_ = Buffer<LocalIndex>(backend, ceil_div(a.rows, side_by_side) * side_by_side * room);
    kernel_.stash = {stashed_.data(), room, side_by_side};
  }

  void count(Index* counts) const {
    launch(counts, nullptr);
    for (const LongProductRow& row : long_rows_) row.count(counts);
  }

  void write(Index* offsets, LocalIndex* columns) const {
    launch(offsets, columns);
    for (const LongProductRow& row : long_rows_) row.write_columns(offsets, columns);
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
  std::span<const LongProductRow> long_rows_;
  FindProductColumns kernel_;
  Buffer<LocalIndex> stashed_;
};

std::optional<ProductPattern> find_scalar_pattern(Index most_entries, const Context& context,
                                                  const Pattern& a, const Pattern& b) {
  Backend& backend = backend_of(context);
  const Timed timed(backend, "sparse times sparse pattern");
  Array<Index> offsets(context, a.rows + 1);
  const auto counts = offsets.device_overwrite();
  auto totals = count_terms(backend, a, b, {longest_for_a_warp(backend, a), longest_for_a_warp(backend, b)},
                            counts.data());
  // Many long rows fill the device side by side.
  constexpr Index most_long_rows = 64;
  if (totals[SumTerms::long_rows] > most_long_rows)
    totals = count_terms(backend, a, b, {max_entries, max_entries}, counts.data());
  if (totals[SumTerms::least_entries] > most_entries) return std::nullopt;
  const Index terms = totals[SumTerms::terms];
  const auto long_rows = expand_long_rows(context, a, b, counts.data(), totals[SumTerms::long_rows]);

  const auto find = [&](const auto& passes) -> std::optional<ProductPattern> {
    passes.count(counts.data());
    exclusive_scan(backend, counts.data(), a.rows);
    const Index entries = read_back(backend, counts.data() + a.rows);
    if (entries > most_entries) return std::nullopt;
    Array<LocalIndex> columns(context, entries);
    if (entries > 0) passes.write(counts.data(), columns.device_overwrite().data());
    return ProductPattern{std::move(offsets), std::move(columns), terms, {}, long_rows};
  };
  return backend.is_accelerator() ? find(DeviceProductColumns(backend, a, b, terms, long_rows.get()))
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
  if (graph->long_rows) return find_scalar_pattern(most_entries, context, a, b);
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
  for_each_warp(backend, ceil_div(c.rows, warp_size >> group_bits),
                MultiplyRows<V>{a, b, c, group_bits, list_of(product.long_rows.get()), values});
  for (const LongProductRow& row : rows_of(product.long_rows.get()))
    row.multiply(a.values, b.values, c.offsets, values);
}

#define RV_INSTANTIATE(V) \
  template void multiply_values(Backend&, const Csr<V>&, const Csr<V>&, const ProductPattern&, V*);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
