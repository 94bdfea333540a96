#include "multigrid/elasticity/dilation.hpp"

#include <algorithm>
#include <array>

#include "distributed/halo.hpp"
#include "multigrid/elasticity/dilation_kernels.hpp"
#include "multigrid/scaled_cycle.hpp"

namespace resolvent::detail {

namespace {

using Triple = std::array<double, 3>;
using Matrix3 = std::array<Triple, 3>;

Matrix3 symmetric_from(const double* triangle) {
  Matrix3 matrix{};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column <= row; ++column)
      matrix[row][column] = matrix[column][row] = triangle[ProjectPencil::place(row, column)];
  }
  return matrix;
}

double dot_of(const Triple& a, const Triple& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

/// aᵀ M b
double form(const Triple& a, const Matrix3& m, const Triple& b) {
  return dot_of(a, {dot_of(m[0], b), dot_of(m[1], b), dot_of(m[2], b)});
}

/// Rows that are orthonormal in the Gram matrix's inner product. One that depends on those before is zeros.
Matrix3 orthonormal_basis(const Matrix3& gram) {
  Matrix3 basis{};
  for (int row = 0; row < 3; ++row) {
    Triple& vector = basis[row];
    vector[row] = 1;
    for (int before = 0; before < row; ++before) {
      const double share = form(vector, gram, basis[before]);
      for (int k = 0; k < 3; ++k) vector[k] -= share * basis[before][k];
    }
    const double left = form(vector, gram, vector);
    for (double& entry : vector)
      entry = left > 1e-10 * std::abs(gram[row][row]) ? entry / std::sqrt(left) : 0;
  }
  return basis;
}

/// The y with yᵀ L y = 1 that makes yᵀ Q y greatest, by squaring Q + 2 L. The pencil's eigenvalues are above
/// −1.
Triple top_ritz_vector(const Matrix3& q, const Matrix3& l) {
  const Matrix3 basis = orthonormal_basis(l);
  Matrix3 power{};
  for (int i = 0; i < 9; ++i)
    power[i / 3][i % 3] = form(basis[i / 3], q, basis[i % 3]) + 2 * form(basis[i / 3], l, basis[i % 3]);
  for (int squaring = 0; squaring < 32; ++squaring) {
    const Matrix3 root = power;
    const double trace = dot_of(root[0], root[0]) + dot_of(root[1], root[1]) + dot_of(root[2], root[2]);
    for (int i = 0; i < 9; ++i) power[i / 3][i % 3] = dot_of(root[i / 3], root[i % 3]) / trace;
  }
  const Triple top = std::ranges::max(power, {}, [](const Triple& row) { return dot_of(row, row); });
  Triple y{};
  for (int i = 0; i < 9; ++i) y[i % 3] += top[i / 3] * basis[i / 3][i % 3] / std::sqrt(dot_of(top, top));
  return y;
}

/// For a dilation Xᵀ L X is a multiple of the identity, and (trace)² / (the squares of its entries) is
/// `axes`.
bool stretches_all_axes(const Matrix3& energies, int axes) {
  const double trace = energies[0][0] + energies[1][1] + energies[2][2];
  double squares = 0;
  for (const Triple& row : energies) squares += dot_of(row, row);
  return trace * trace > (axes - 0.5) * squares;
}

void add_multiple(Matrix3& sum, double factor, const Matrix3& term) {
  for (int i = 0; i < 9; ++i) sum[i / 3][i % 3] += factor * term[i / 3][i % 3];
}

/// Each material has its own greatest θ, so the eigenvector of the whole would gather in one of them. Here
/// each is measured against its own quotient, which makes a dilation stationary in all.
class DilationSearch {
 public:
  DilationSearch(const Csr<double>& laplacian, const SymmetricPart* q, const Materials& materials,
                 const HaloPlan& plan, int axes)
      : laplacian_(laplacian),
        q_(q),
        materials_(materials),
        plan_(plan),
        axes_(axes),
        size_(laplacian.cols * axes),
        dilation_{.memory = {plan.backend(), 3 * (1 + 2 * materials.count) * size_},
                  .coordinates = {},
                  .centre = {}} {
    dilation_.memory.zero();
    for (int k = 0; k < 3; ++k) {
      double* first = dilation_.memory.data() + dilation_.memory.size() / 3 * k;
      space_[k] = {first, first + size_, first + (1 + materials.count) * size_};
    }
    for (int axis = 0; axis < axes; ++axis) {
      generate(plan.backend(), laplacian.rows, space_[1].q + axis * laplacian.cols,
               RandomForce{laplacian, Uniform<double>(axis, plan.ghosts().layout.first_row())});
    }
  }

  /// Until the quotients change by less than this share in a step. False if it broke down.
  bool run(int most_steps, double settled) {
    MultigridOptions options;  // A cheap cycle takes hardly more steps.
    options.threshold = 0.1;
    options.smoothing_steps = 1;
    std::unique_ptr<ScaledCycle<double>> cycle;
    try {
      cycle = make_scaled_cycle<double>(laplacian_, plan_, {}, options, false);
    } catch (const FactorisationError&) {  // Some coupling is beyond single precision.
      return false;
    }
    const SharedOperator<double> inverse = cycle->inverse({Orientation::plain, nullptr}, axes_);
    const GhostFetch<double> fetch(plan_, axes_);
    const FieldAndImages w = space_[1];
    const Index stride = laplacian_.cols;
    for (int step = 0; step < most_steps; ++step) {
      inverse->apply({w.q, stride, axes_}, {w.field, stride, axes_}, {});
      if (!plan_.ranks().is_alone())
        fetch({w.field, stride, axes_}, {w.field + laplacian_.rows, stride, axes_});
      const Sums<double, 2> before = thetas_;
      advance();
      const double total = thetas_[0] + thetas_[1];
      if (!is_finite(total)) return false;
      if (std::abs(thetas_[0] - before[0]) + std::abs(thetas_[1] - before[1]) < settled * total) break;
    }
    return true;
  }

  /// After L has been written again without the weight. It renews the residual, and forgets the last step.
  void restore_stiffness() {
    materials_.stiff_weight = 1;
    for_each(plan_.backend(), size_, AdvanceSearch{space_, size_, materials_, {{1, 0, 0}}, thetas_});
  }

  /// Nothing unless X dilates each material.
  std::optional<Dilation> result() && {
    // With Poisson's ratio 0, θ is 3/4, or 5/6 in a plane. For uncoupled axes it is 1/3, or 1/2.
    constexpr double least_of_a_solid = 0.65;
    for (int material = 0; material < materials_.count; ++material) {
      const MeasureAxes measure{space_[0].in_material(material, size_), laplacian_.cols, axes_};
      const auto sums = plan_.ranks().total(reduce(plan_.backend(), laplacian_.rows, measure));
      if (thetas_[material] < least_of_a_solid ||
          !stretches_all_axes(symmetric_from(&sums[MeasureAxes::place(0, 0)]), axes_))
        return std::nullopt;
      for (int axis = 0; axis < axes_; ++axis)
        dilation_.centre[axis] = sums[axis] / static_cast<double>(plan_.ghosts().layout.rows());
    }
    dilation_.coordinates = {space_[0].field, laplacian_.cols, axes_};
    return std::move(dilation_);
  }

 private:
  struct Projection {
    Matrix3 q{};
    Matrix3 l{};
  };

  Projection project(int material) const {
    SearchSpace own;
    for (int k = 0; k < 3; ++k) own[k] = space_[k].in_material(material, size_);
    for_each_row(plan_.backend(), laplacian_,
                 ApplyPencil{laplacian_, q_, axes_, materials_, material, own[1]});
    const auto sums = plan_.ranks().total(reduce(plan_.backend(), size_, ProjectPencil{own}));
    return {symmetric_from(&sums[0]), symmetric_from(&sums[ProjectPencil::triangle])};
  }

  void advance() {
    // In an incompressible solid. A material's edge cuts through elements, which can spoil its quotient.
    constexpr double greatest_theta = 2;
    std::array<Projection, 2> parts;
    Projection whole;
    for (int material = 0; material < materials_.count; ++material) {
      const Projection& part = parts.at(material) = project(material);
      const double weight = materials_.weight(material);
      add_multiple(whole.q, weight, part.q);
      add_multiple(whole.q, weight * (thetas_[0] - thetas_[material]), part.l);
      add_multiple(whole.l, weight, part.l);
    }
    const Triple y = top_ritz_vector(whole.q, whole.l);
    for (int material = 0; material < materials_.count; ++material) {
      const double theta = form(y, parts.at(material).q, y) / form(y, parts.at(material).l, y);
      thetas_[material] = materials_.count > 1 ? std::clamp(theta, 0.0, greatest_theta) : theta;
    }
    for_each(plan_.backend(), size_, AdvanceSearch{space_, size_, materials_, {{y[0], y[1], y[2]}}, thetas_});
    ++dilation_.steps;
  }

  Csr<double> laplacian_;
  const SymmetricPart* q_;
  Materials materials_;
  const HaloPlan& plan_;
  int axes_;
  Index size_;
  Dilation dilation_;
  SearchSpace space_;
  Sums<double, 2> thetas_;
};

}  // namespace

/// With their true weights the soft material would hardly count, and stiff parts would each take a scale of
/// their own. So they first count nearly alike. That bends the field where they meet, which the last steps
/// undo.
std::optional<Dilation> find_dilation(const SplitIntoPencil& split, const SymmetricPart* q,
                                      const Materials& materials, const HaloPlan& plan, int axes) {
  constexpr int most_steps = 40;
  constexpr int last_steps = 10;
  constexpr double settled = 1e-4;
  DilationSearch search(split(materials), q, materials, plan, axes);
  if (!search.run(most_steps, settled)) return std::nullopt;
  if (materials.count > 1) {
    split({materials.count, materials.least_stiff});
    search.restore_stiffness();
    if (!search.run(last_steps, 0)) return std::nullopt;
  }
  return std::move(search).result();
}

}  // namespace resolvent::detail
