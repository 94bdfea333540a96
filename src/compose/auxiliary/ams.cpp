// The auxiliary-space Maxwell solver (Hiptmair and Xu, 2007), for curl α curl + β on lowest-order edge
// elements, with a scalar space for each component as in Kolev and Vassilevski (2009). The nodal spaces'
// corrections are added up, between two smoothings on the edges.

#include <fmt/core.h>

#include <array>

#include "compose/auxiliary/auxiliary_solver.hpp"
#include "compose/auxiliary/nodal_spaces.hpp"
#include "multigrid/smoothing/smoother.hpp"
#include "operator/column_kernels.hpp"
#include "vector/hermitian.hpp"

namespace resolvent::detail {

namespace {

constexpr Option edge_steps_option{
    "-pc_ams_smoothing_steps", "COUNT",
    "the Chebyshev steps on the edges, before and after the nodal correction (1)"};
constexpr std::array ams_options{edge_steps_option};
constexpr std::array ams_prefixes{Option{"-ams_", "", "the solver for the nodal spaces (preonly with gamg)"}};

Index edge_steps_of(const SolverOptions& options) {
  return edge_steps_option.is_given(options) ? edge_steps_option.in(options).count() : 1;
}

/// x = S b, x += P B Pᴴ(b − A x), x += S (b − A x). The adjoint is the same with Aᴴ, Bᴴ and Sᴴ.
template <class V>
class MaxwellCycle final : public Operator<V> {
 public:
  struct Parts {
    const Operator<V>& matrix;
    const Operator<V>& prolongator;
    const Operator<V>& restrictor;
    ChildInverse<V> nodal_solver;
    const V* weights;
    bool is_adjoint;
    std::vector<double> step_lengths;
  };

  MaxwellCycle(Parts parts, int columns)
      : Operator<V>(parts.matrix.backend(), parts.matrix.ranks(), parts.matrix.rows()),
        parts_(std::move(parts)),
        on_edges_(this->backend(), this->rows() * columns),
        on_nodes_(this->backend(), 2 * parts_.restrictor.rows() * columns) {}

  void apply(Columns<const V> b, Columns<V> x, StopFlags stopped) const override {
    Backend& backend = this->backend();
    const Index edges = this->rows();
    const Index nodes = parts_.restrictor.rows();
    const Columns<V> t{on_edges_.data(), edges, x.count};
    const Columns<V> nodal_b{on_nodes_.data(), nodes, x.count};
    const Columns<V> nodal_x{on_nodes_.data() + on_nodes_.size() / 2, nodes, x.count};
    const auto relax = [&](double omega, Columns<const V> product) {
      const Timed timed(backend, "ams relax");
      launch_teams(backend, {grid_of_tiles(backend, edges, generate_batch<V>).teams, x.count},
                   RelaxEdges<V>{edges, parts_.weights, parts_.is_adjoint, static_cast<RealOf<V>>(omega), b,
                                 product, x, stopped});
    };
    const auto smooth = [&](double omega) {
      parts_.matrix.apply(x, t, stopped);
      relax(omega, t);
    };

    const std::vector<double>& lengths = parts_.step_lengths;
    relax(lengths.front(), {});
    std::for_each(lengths.begin() + 1, lengths.end(), smooth);
    find_residuals<V>(parts_.matrix, b, x, t, stopped);
    parts_.restrictor.apply(t, nodal_b, stopped);
    parts_.nodal_solver.apply(backend, nodes, nodal_b, nodal_x, stopped);
    parts_.prolongator.apply(nodal_x, t, stopped);
    add_columns<V>(backend, {edges, x, 1, t, x, stopped});
    std::for_each(lengths.rbegin(), lengths.rend(), smooth);
  }

  int launches() const override {
    const auto steps = static_cast<int>(parts_.step_lengths.size());
    return 2 * steps * (parts_.matrix.launches() + 1) + parts_.restrictor.launches() +
           parts_.nodal_solver.launches() + parts_.prolongator.launches() + 2;
  }
  bool can_be_captured() const override { return parts_.nodal_solver.can_be_captured(); }

 private:
  Parts parts_;
  Buffer<V> on_edges_;
  Buffer<V> on_nodes_;
};

template <class T>
class AuxiliarySpaceMaxwell final : public PreconditionerNode<T> {
 public:
  using V = Native<T>;

  explicit AuxiliarySpaceMaxwell(const NodeInputs<T>& inputs)
      : inputs_(inputs),
        matrix_(*inputs.matrix),
        mesh_(inputs.hints->edge_mesh),
        steps_(edge_steps_of(inputs.options)) {}

  void follow_values() override {
    if (!mesh_) {
      throw InputError(
          fmt::format("-{}pc_type ams needs the discrete gradient and the coordinates of the matrix that it "
                      "stands for; give "
                      "them to set_discrete_gradient(), or as --gradient and --coordinates",
                      inputs_.prefix));
    }
    matrix_.packed();
    const DenseMatrix<T> measures = measure_edges();
    const Form mirror_before = std::exchange(mirror_, choose_mirror());
    const bool was_whole = std::exchange(is_whole_, false) && mirror_ == mirror_before;
    const Index unknowns_before = was_whole ? spaces_->unknowns() : -1;
    const int spaces_before = was_whole ? spaces_->count() : 0;
    was_whole ? refresh_spaces(measures) : build_spaces(measures);
    if (spaces_->count() != spaces_before) {
      prolongator_ = make_matrix_source(spaces_->prolongator());
      restrictor_ = make_matrix_source(spaces_->restrictor());
    }
    // Aggregates that were chosen without some vertices cannot serve them.
    kept_operators_ = spaces_->count() == spaces_before && spaces_->unknowns() == unknowns_before;
    if (!kept_operators_) nodal_solver_.emplace(inputs_, inputs_.branches().front(), spaces_->matrix());
    for (MatrixSource<T>* transfer : {prolongator_.get(), restrictor_.get()}) {
      kept_operators_ = matrix_.ranks().all(transfer->follow_values()) && kept_operators_;
      transfer->packed();
    }
    nodal_solver_->follow_values();
    is_whole_ = true;
  }

  bool updates_in_place() const override {
    return is_whole_ && kept_operators_ && nodal_solver_->updates_in_place();
  }

  SharedOperator<V> inverse(Orientation orientation, int columns) override {
    kept_operators_ = true;
    return std::make_shared<MaxwellCycle<V>>(
        typename MaxwellCycle<V>::Parts{.matrix = product_of(matrix_, orientation, columns),
                                        .prolongator = product_of(*prolongator_, Orientation::plain, columns),
                                        .restrictor = product_of(*restrictor_, Orientation::plain, columns),
                                        .nodal_solver = {nodal_solver_->inverse(orientation, columns)},
                                        .weights = weights_->data(),
                                        .is_adjoint = orientation == Orientation::adjoint,
                                        .step_lengths = step_lengths(Smoother::chebyshev, steps_)},
        columns);
  }

  bool has_met_null_vectors() const override { return is_whole_ && spaces_->has_insulator(); }

  std::string remark() const override { return is_whole_ ? nodal_solver_->remark() : ""; }

  std::string describe() const override {
    if (!is_whole_) return {};
    return fmt::format("{} × Chebyshev on the edges; {} spaces on {} vertices, with {} unknowns in use\n{}",
                       steps_, spaces_->count(), mesh_->gradient.cols(), spaces_->unknowns(),
                       nodal_solver_->view());
  }

 private:
  /// A's symmetry, if the nodal matrix must have it exactly. Multigrid does not mind rounding errors.
  Form choose_mirror() {
    if (inputs_.branches().front().options.preconditioner == Preconditioner::gamg) return Form::plain;
    for (const Form mirror : {Form::adjoint, Form::transposed}) {
      if (is_symmetric<V>(matrix_.exact(), matrix_.diagonal(), 256 * epsilon<V>, mirror)) return mirror;
    }
    return Form::plain;
  }

  /// Also sets the smoother's weights.
  DenseMatrix<T> measure_edges() {
    Backend& backend = matrix_.backend();
    const SplitCsr<V>& a = *matrix_.blocks();
    if (!weights_) weights_.emplace(backend, a.local.rows);
    DenseMatrix<T> measures(matrix_.row_layout(), EdgeMeasures<V>::count);
    const Timed timed(backend, "ams smoother");
    {
      const auto columns = measures.device_overwrite();
      const auto out = EdgeMeasures<V>::in(native_data(columns), a.local.rows);
      for_each_row(backend, a.local, MeasureEdges<V>{a.local, a.off_rank, out, weights_->data()});
    }
    return measures;
  }

  void build_spaces(const DenseMatrix<T>& measures) {
    const Timed timed(matrix_.backend(), "ams build spaces");
    nodal_solver_.reset();
    spaces_.emplace(*mesh_, matrix_.handle(), measures, mirror_);
  }

  void refresh_spaces(const DenseMatrix<T>& measures) {
    const Timed timed(matrix_.backend(), "ams refresh spaces");
    spaces_->refresh(measures);
  }

  NodeInputs<T> inputs_;
  MatrixSource<T>& matrix_;
  std::shared_ptr<const EdgeMesh<V>> mesh_;
  Index steps_;
  Form mirror_ = Form::plain;
  std::optional<Buffer<V>> weights_;
  std::optional<NodalSpaces<T>> spaces_;
  std::unique_ptr<MatrixSource<T>> prolongator_;
  std::unique_ptr<MatrixSource<T>> restrictor_;
  std::optional<AuxiliarySolver<T>> nodal_solver_;
  bool is_whole_ = false;        // The last set-up ran to its end.
  bool kept_operators_ = false;  // Since the last inverse().
};

void validate_ams(const SolverOptions& options) {
  require_between(edge_steps_option.name, static_cast<double>(edge_steps_of(options)), 1, 8);
}

std::vector<Branch> nodal_branch(const SolverOptions& options, Demands demands) {
  return {solver_branch("ams_", child_of(options, "ams_"), demands, Preconditioner::gamg)};
}

}  // namespace

const PreconditionerType ams_type{.name = "ams",
                                  .options = ams_options,
                                  .prefixes = ams_prefixes,
                                  .is_implied = true,
                                  .validate = validate_ams,
                                  .branches = nodal_branch,
                                  .properties = {.reach = Reach::global, .cost = 7},
                                  .make = makers_of<AuxiliarySpaceMaxwell>};

}  // namespace resolvent::detail
