#include "multigrid/elasticity/dilation.hpp"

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

}  // namespace

std::optional<Dilation> find_dilation(const Csr<double>& laplacian, const SymmetricPart* q,
                                      const HaloPlan& plan, int axes) {
  constexpr int most_steps = 40;
  constexpr double settled = 1e-4;
  // With Poisson's ratio 0, θ is 3/4, or 5/6 in a plane. For uncoupled axes it is 1/3, or 1/2.
  constexpr double least_of_a_solid = 0.65;
  Backend& backend = plan.backend();
  const Communicator& ranks = plan.ranks();
  const Index stride = laplacian.cols;
  const Index size = stride * axes;
  Dilation dilation{.memory = {backend, 9 * size}, .coordinates = {}, .centre = {}};
  dilation.memory.zero();
  SearchSpace space;
  for (int k = 0; k < 3; ++k) {
    double* first = dilation.memory.data() + 3 * size * k;
    space[k] = {first, first + size, first + 2 * size};
  }
  const FieldAndImages w = space[1];

  MultigridOptions options;  // A cheap cycle takes hardly more steps.
  options.threshold = 0.1;
  options.smoothing_steps = 1;
  std::unique_ptr<ScaledCycle<double>> cycle;
  try {
    cycle = make_scaled_cycle<double>(laplacian, plan, {}, options, false);
  } catch (const FactorisationError&) {  // Some coupling is beyond single precision.
    return std::nullopt;
  }
  const SharedOperator<double> inverse = cycle->inverse({Orientation::plain, nullptr}, axes);
  const GhostFetch<double> fetch(plan, axes);
  for (int axis = 0; axis < axes; ++axis) {
    generate(backend, laplacian.rows, w.q + axis * stride,
             RandomForce{laplacian, Uniform<double>(axis, plan.ghosts().layout.first_row())});
  }

  double theta = 0;
  for (bool is_settled = false; !is_settled && dilation.steps < most_steps; ++dilation.steps) {
    inverse->apply({w.q, stride, axes}, {w.field, stride, axes}, {});
    if (!ranks.is_alone()) fetch({w.field, stride, axes}, {w.field + laplacian.rows, stride, axes});
    for_each_row(backend, laplacian, ApplyPencil{laplacian, q, axes, w});
    const auto sums = ranks.total(reduce(backend, size, ProjectPencil{space}));
    const Matrix3 projected = symmetric_from(&sums[0]);
    const Triple y = top_ritz_vector(projected, symmetric_from(&sums[ProjectPencil::triangle]));
    const double before = std::exchange(theta, form(y, projected, y));
    if (!is_finite(theta)) return std::nullopt;
    for_each(backend, size, AdvanceSearch{space, {{y[0], y[1], y[2]}}, theta});
    is_settled = theta - before < settled * theta;
  }

  const auto sums = ranks.total(reduce(backend, laplacian.rows, MeasureAxes{space[0], stride, axes}));
  if (theta < least_of_a_solid || !stretches_all_axes(symmetric_from(&sums[MeasureAxes::place(0, 0)]), axes))
    return std::nullopt;
  dilation.coordinates = {space[0].field, stride, axes};
  for (int axis = 0; axis < axes; ++axis)
    dilation.centre[axis] = sums[axis] / static_cast<double>(plan.ghosts().layout.rows());
  return dilation;
}

}  // namespace resolvent::detail
