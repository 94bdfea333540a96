// The cycle as a linear map, through one step of Richardson's method from zero: x = M⁻¹b.

#include "multigrid/problems.hpp"

namespace resolvent::testing {
namespace {

using Number = std::complex<double>;

std::vector<Number> one_cycle(const Context& context, const HostMatrix<Number>& a,
                              const std::vector<Number>& b, const std::string& options) {
  return solve(context, a, b, parse_options("-pc_type gamg -ksp_type richardson -ksp_max_it 1 " + options)).x;
}

Number inner_product(const std::vector<Number>& u, const std::vector<Number>& v) {
  Number sum = 0;
  for (std::size_t i = 0; i < u.size(); ++i) sum += std::conj(u[i]) * v[i];
  return sum;
}

TEST(MultigridCycle, IsHermitianDefiniteAndTheSameOnEveryDevice) {
  const auto a = dominant_matrix<Number>(stencil(30, 25), Symmetry::hermitian);
  const auto u = random_values<Number>(a.rows(), 1);
  const auto v = random_values<Number>(a.rows(), 2);
  const std::string options = "-pc_gamg_precision full -pc_gamg_coarse_eq_limit 20";
  const Number on_the_cpu = inner_product(u, one_cycle(Context::cpu(), a, v, options));
  on_every_device([&](const Context& context) {
    const auto m_u = one_cycle(context, a, u, options);
    const Number forward = inner_product(u, one_cycle(context, a, v, options));
    EXPECT_NEAR(std::abs(forward / inner_product(m_u, v) - 1.0), 0, 1e-11);
    EXPECT_NEAR(std::abs(forward / on_the_cpu - 1.0), 0, 1e-9);
    EXPECT_GT(inner_product(u, m_u).real(), 0);
    EXPECT_EQ(one_cycle(context, a, u, options), m_u);
  });
}

TEST(MultigridCycle, OfOneLevelIsTheInverse) {
  on_every_device([](const Context& context) {
    for (const int width : {1, 4, 11}) {
      const auto a = dominant_matrix<Number>(stencil(width, 4), Symmetry::none);
      const auto b = random_values<Number>(a.rows(), 1);
      EXPECT_LE(a.relative_residual(b, one_cycle(context, a, b, "-pc_gamg_precision full")), 1e-12);
    }
  });
}

}  // namespace
}  // namespace resolvent::testing
