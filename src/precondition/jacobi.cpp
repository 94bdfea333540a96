#include "precondition/jacobi.hpp"

#include "core/launch.hpp"
#include "operator/column_kernels.hpp"
#include "operator/node.hpp"
#include "precondition/two_level_jacobi.hpp"

namespace resolvent::detail {

template <class V>
void Jacobi<V>::set_conjugate_of(const Jacobi& other) {
  copy_or_conjugate<V>(this->backend(), {this->rows(), {other.divisors()}, {divisors_.data()}, true});
}

template <class V>
void Jacobi<V>::set_diagonal(const V* diagonal, const Csr<V>& matrix) {
  if (takes_moduli_) {
    generate(this->backend(), this->rows(), divisors_.data(), DefiniteDiagonal<V>{matrix, diagonal});
  } else {
    generate(this->backend(), this->rows(), divisors_.data(), OneForZero<V>{diagonal});
  }
}

template <class V>
void Jacobi<V>::apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const {
  const double entries = static_cast<double>(this->rows()) * y.count;
  const Timed timed(this->backend(), "jacobi apply",
                    {entries * flops_per_multiply_add<V> / 2, 3 * entries * sizeof(V)});
  launch_teams(this->backend(), {grid_of_tiles(this->backend(), this->rows()).teams, y.count},
               DivideColumns<V>{this->rows(), divisors(), x, y, stopped});
}

#define RV_INSTANTIATE(V) template class Jacobi<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

namespace {

constexpr Option jacobi_coarse_space{
    "-pc_jacobi_coarse_space", "none|constant",
    "add a correction along the constant vector, for a weakly grounded network"};

template <class T>
class JacobiNode final : public PreconditionerNode<T> {
 public:
  using V = Native<T>;

  explicit JacobiNode(const NodeInputs<T>& inputs)
      : matrix_(*inputs.matrix),
        takes_moduli_(inputs.demands.definite),
        has_constant_(jacobi_coarse_space.in(inputs.options).choice() == 1) {}

  void follow_values() override {
    if (!jacobi_) jacobi_.emplace(matrix_.backend(), matrix_.row_layout().local_rows(), takes_moduli_);
    const Timed timed(matrix_.backend(), "jacobi diagonal");
    if (takes_moduli_) {
      const WholeRows<V> whole(*matrix_.blocks());
      jacobi_->set_diagonal(whole.extend(matrix_.diagonal()).data, whole.csr());
    } else {
      jacobi_->set_diagonal(matrix_.diagonal());
    }
    matrix_.release_diagonal();
    if (has_constant_) follow_coarse_weight();
  }

  SharedOperator<V> inverse(Orientation orientation, int columns) override {
    SharedOperator<V> jacobi = one_level(orientation);
    if (!has_constant_) return jacobi;
    return std::make_shared<TwoLevelJacobi<V>>(std::move(jacobi), matrix_.ranks(), coarse_weight_.data(),
                                               orientation == Orientation::adjoint, columns);
  }

 private:
  void follow_coarse_weight() {
    Backend& backend = matrix_.backend();
    Wide<V> weight = coarse_weight(backend, matrix_.ranks(), *matrix_.blocks());
    if (takes_moduli_) weight = Wide<V>{modulus(weight)};
    if (coarse_weight_.size() == 0) coarse_weight_ = Buffer<Wide<V>>(backend, 1);
    backend.copy(coarse_weight_.data(), &weight, {sizeof weight}, Direction::to_device);
  }

  SharedOperator<V> one_level(Orientation orientation) {
    if (orientation == Orientation::plain || !is_complex<V>) return borrowed<V>(*jacobi_);
    const auto adjoint = std::make_shared<Jacobi<V>>(matrix_.backend(), jacobi_->rows());
    adjoint->set_conjugate_of(*jacobi_);
    return adjoint;
  }

  MatrixSource<T>& matrix_;
  bool takes_moduli_;
  bool has_constant_;
  std::optional<Jacobi<V>> jacobi_;
  Buffer<Wide<V>> coarse_weight_;
};

constexpr std::array jacobi_options{Option{"-pc_jacobi_type", "diagonal", always_so}, jacobi_coarse_space};

}  // namespace

const PreconditionerType jacobi_type{.name = "jacobi",
                                     .options = jacobi_options,
                                     .properties = {.reach = Reach::diagonal, .cost = 0},
                                     .heeds = {.definite = true},
                                     .make = makers_of<JacobiNode>};

}  // namespace resolvent::detail
