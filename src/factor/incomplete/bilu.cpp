// Block ILU(k), for several unknowns a node. Scalar ILU gives the same M if the blocks are stored in full,
// and each node's unknowns are eliminated one after another. Scaling a block row changes nothing else, so
// what is factored is D⁻¹A, where D is the diagonal blocks: they are inverted with pivoting, and the order
// and the units of a node's equations then do not matter.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "factor/factor_node.hpp"
#include "factor/incomplete/bilu_kernels.hpp"
#include "precondition/diagonal_blocks.hpp"
#include "sparse/derived/matrix_product.hpp"

namespace resolvent::detail {

namespace {

constexpr Option colours_option{"-pc_bilu_colors", "COUNT",
                                "deals the natural order's levels out to so many colours (16 on a GPU, with "
                                "no fill and no ordering named)"};
constexpr auto bilu_options = [] {
  std::array<Option, factor_options.size() + 1> all{};
  *std::ranges::copy(factor_options, all.begin()).out = colours_option;
  return all;
}();

/// y = second(first(x)), on one rank.
template <class V>
class InSequence final : public Operator<V> {
 public:
  InSequence(SharedOperator<V> first, SharedOperator<V> second, int columns)
      : Operator<V>(first->backend(), first->rows()),
        first_(std::move(first)),
        second_(std::move(second)),
        between_(this->backend(), this->rows() * columns) {}

  void apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const override {
    const Columns<V> between{between_.data(), this->rows(), y.count};
    first_->apply(x, between, stopped);
    second_->apply(between, y, stopped);
  }
  int launches() const override { return first_->launches() + second_->launches(); }

 private:
  SharedOperator<V> first_;
  SharedOperator<V> second_;
  Buffer<V> between_;
};

/// The blocks that hold entries: the block rows times the matrix that takes each unknown to its block.
ProductPattern occupied_blocks(const Context& context, const Pattern& matrix, int size) {
  Backend& backend = backend_of(context);
  const Index n = matrix.rows;
  const Buffer<Index> block_offsets(backend, n / size + 1);
  const Buffer<Index> offsets(backend, n + 1);
  const Buffer<LocalIndex> blocks(backend, n);
  generate(backend, block_offsets.size(), block_offsets.data(), OffsetOfBlockRow{matrix, size});
  generate(backend, n + 1, offsets.data(), OwnIndex{});
  generate(backend, n, blocks.data(), BlockOfUnknown{size});
  return find_product_pattern(context, {n / size, n, matrix.entries, block_offsets.data(), matrix.columns},
                              {n, n / size, n, offsets.data(), blocks.data()});
}

/// A matrix's graph of blocks, and the pattern in which those are dense.
struct PaddedPattern {
  PaddedPattern(const Context& context, const Pattern& matrix, int size)
      : occupied(occupied_blocks(context, matrix, size)),
        graph(backend_of(context), occupied.view(matrix.rows / size)),
        blocks{graph.view(), size},
        offsets(backend_of(context), matrix.rows + 1),
        columns(backend_of(context), graph.view().entries * size * size),
        view{matrix.rows, matrix.rows, columns.size(), offsets.data(), columns.data()} {
    generate(backend_of(context), offsets.size(), offsets.data(), blocks);
    for_each(backend_of(context), matrix.rows, ListBlockColumns{blocks, columns.data()});
  }

  ProductPattern occupied;
  FactorPattern graph;
  DenseBlockPattern blocks;
  Buffer<Index> offsets;
  Buffer<LocalIndex> columns;
  Pattern view;
};

template <class T>
class BlockIlu final : public PreconditionerNode<T> {
 public:
  using V = Native<T>;

  explicit BlockIlu(const NodeInputs<T>& inputs)
      : matrix_(*inputs.matrix),
        given_size_(inputs.options.block_size ? inputs.options.block_size : inputs.hints->block_size()),
        plan_(matrix_.backend(), matrix_.rows(), Preconditioner::ilu, inputs.options.factor,
              inputs.settings->factor_watch) {
    // On transport, two colours take over twice the iterations of the natural order, and these a tenth more.
    constexpr int usual_colours = 16;
    if (colours_option.is_given(inputs.options)) {
      plan_.ordering = Ordering::multicolor;
      plan_.cyclic_colours = static_cast<int>(colours_option.in(inputs.options).count());
    } else if (!inputs.options.factor.ordering) {
      plan_.cyclic_colours = usual_colours;
    }
  }

  void follow_values() override {
    Backend& backend = matrix_.backend();
    const Csr<V>& a = matrix_.blocks()->local;
    if (!factors_) analyse(a);
    if (const FirstIndex row = inverses_->invert(a); row.found()) {
      throw FactorisationError(
          fmt::format("bilu: the {0} × {0} diagonal block that holds row {1}, counted from 0, is singular",
                      inverses_->size, row.index),
          FactorisationError::Cause::zero_pivot, row.index);
    }
    const Buffer<V> scaled(backend, padded_->view.entries);
    {
      const Timed timed(backend, "bilu scale rows");
      scaled.zero();
      for_each(backend, a.rows,
               ScaleBlockRows<V>{a, inverses_->entries.data(), padded_->blocks, scaled.data()});
    }
    factors_->set_values({padded_->view, scaled.data()});
  }

  bool updates_in_place() const override { return false; }

  SharedOperator<V> inverse(Orientation orientation, int columns) override {
    if (orientation == Orientation::plain)
      return std::make_shared<InSequence<V>>(borrowed<V>(*inverses_), factors_->inverse(Form::plain, columns),
                                             columns);
    return std::make_shared<InSequence<V>>(factors_->inverse(Form::adjoint, columns), inverses_->adjoint(),
                                           columns);
  }

  std::string remark() const override { return factors_ ? factors_->remark() : ""; }
  std::string describe() const override {
    return inverses_ ? fmt::format("block size {}\n", inverses_->size) : "";
  }

 private:
  void analyse(const Pattern& a) {
    Backend& backend = matrix_.backend();
    {
      const Timed timed(backend, "bilu pattern");
      const int size = block_size_for(backend, matrix_.ranks(), a, given_size_);
      inverses_.emplace(backend, a.rows, size);
      plan_.block_graph = &padded_.emplace(matrix_.context(), a, size).graph;
    }
    factors_ = make_factorisation<V>(backend, padded_->view, plan_);
  }

  MatrixSource<T>& matrix_;
  std::optional<Index> given_size_;
  FactorPlan plan_;
  std::optional<DiagonalBlocks<V>> inverses_;
  std::optional<PaddedPattern> padded_;
  std::unique_ptr<Factorisation<V>> factors_;
};

void validate_bilu(const SolverOptions& options) {
  if (options.factor.drop_tolerance) throw InputError("-pc_factor_drop_tolerance goes only with ilu");
  if (!options.factor.order.empty())
    throw InputError("bilu orders whole blocks, so it takes no order of the unknowns");
  check_factor_options(Preconditioner::ilu, options.factor);
  if (!colours_option.is_given(options)) return;
  constexpr Index most_colours = 1024;
  require_between(colours_option.name, static_cast<double>(colours_option.in(options).count()), 2,
                  most_colours);
  if (options.factor.ordering)
    throw InputError("-pc_bilu_colors is an ordering, so it excludes -pc_factor_mat_ordering_type");
}

}  // namespace

const PreconditionerType bilu_type{.name = "bilu",
                                   .options = bilu_options,
                                   .validate = validate_bilu,
                                   .properties = {.reach = Reach::local, .keeps_symmetry = false},
                                   .on_ranks = OnRanks::by_blocks,
                                   .make = makers_of<BlockIlu>};

}  // namespace resolvent::detail
