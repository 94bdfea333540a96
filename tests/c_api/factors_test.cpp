#include "c_api/c_user.hpp"

namespace resolvent::testing {
namespace {

using FactorsHandle = std::shared_ptr<resolvent_factors>;

FactorsHandle make_factors(const MatrixHandle& matrix, resolvent_factor_kind kind,
                           const char* options = nullptr) {
  resolvent_factors* factors = nullptr;
  EXPECT_EQ(message_of(resolvent_factors_create(matrix.get(), kind, options, &factors)), "");
  return {factors, resolvent_factors_destroy};
}

template <class T>
class CFactorsOfScalar : public ::testing::Test {};
TYPED_TEST_SUITE(CFactorsOfScalar, Scalars);

TYPED_TEST(CFactorsOfScalar, SolveInEachFormAndFollowNewValues) {
  using T = TypeParam;
  for_every_user([](const CUser& user) {
    const MatrixHandle matrix = make_matrix(user, tridiagonal<T>(30, 30, 1, 3, 1));
    const FactorsHandle factors = make_factors(matrix, RESOLVENT_LU, "-pc_factor_mat_ordering_type rcm");
    EXPECT_EQ(message_of(resolvent_factors_factor(factors.get())), "");

    const auto a = tridiagonal<T>(30, 30, scalar<T>(-1, 0.5), 4, -2);
    ASSERT_EQ(resolvent_matrix_set_values(matrix.get(), UsersArray(user, a.values).data(), user.memory), 0);
    const auto expected = random_values<T>(2 * 30, 1);
    const auto expect_solves = [&](resolvent_form form, const CsrArrays<T>& in_form) {
      const UsersArray x(user, std::vector(expected.size(), not_a_number<T>()));
      EXPECT_EQ(message_of(resolvent_factors_solve(factors.get(), form, 2,
                                                   UsersArray(user, in_form.times(expected)).data(), x.data(),
                                                   user.memory)),
                "");
      expect_close(x.download(), expected, 100 * roundoff<T>);
    };
    expect_solves(RESOLVENT_PLAIN, a);
    expect_solves(RESOLVENT_TRANSPOSED, tridiagonal<T>(30, 30, -2, 4, scalar<T>(-1, 0.5)));
    expect_solves(RESOLVENT_ADJOINT, tridiagonal<T>(30, 30, -2, 4, scalar<T>(-1, -0.5)));
  });
}

// The eigenvalues are 1 − 2√2, 1 and 1 + 2√2.
TYPED_TEST(CFactorsOfScalar, GiveTheInertiaAndTheDeterminant) {
  using T = TypeParam;
  for_every_user([](const CUser& user) {
    for (const resolvent_factor_kind kind : {RESOLVENT_LDLT, RESOLVENT_LU}) {
      const FactorsHandle factors = make_factors(make_matrix(user, tridiagonal<T>(3, 3, 2, 1, 2)), kind);
      resolvent_factor_summary summary;
      ASSERT_EQ(message_of(resolvent_factors_get_summary(factors.get(), &summary)), "");
      EXPECT_GE(summary.entries, 5);
      EXPECT_EQ(summary.positive, kind == RESOLVENT_LDLT ? 2 : -1);
      EXPECT_EQ(summary.negative, kind == RESOLVENT_LDLT ? 1 : -1);
      T sign;
      double logarithm = 0;
      ASSERT_EQ(message_of(resolvent_factors_log_determinant(factors.get(), &sign, &logarithm)), "");
      EXPECT_LE(std::abs(sign + T{1}), 1e-6);
      EXPECT_NEAR(logarithm, std::log(7.0), 1e-12);
    }
  });
}

TEST(CFactors, SayWhatIsWrong) {
  const CUser user{Context::cpu()};
  const auto expect = [](resolvent_status status, resolvent_status expected, const char* words) {
    EXPECT_EQ(status, expected);
    EXPECT_THAT(message_of(status), ::testing::HasSubstr(words));
  };
  const MatrixHandle matrix = make_matrix(user, tridiagonal(3, 3, 2.0, 1.0, 2.0));
  const FactorsHandle factors = make_factors(matrix, RESOLVENT_CHOLESKY);
  resolvent_factors* none = factors.get();
  expect(resolvent_factors_create(matrix.get(), RESOLVENT_PLAIN, nullptr, &none), RESOLVENT_BAD_INPUT,
         "kind");
  EXPECT_EQ(none, nullptr);
  expect(resolvent_factors_create(matrix.get(), RESOLVENT_LU, "-ksp_rtol 1e-3", &none), RESOLVENT_BAD_INPUT,
         "not -ksp_rtol");
  expect(resolvent_factors_create(make_matrix(user, tridiagonal(3, 2, 1.0, 1.0, 1.0)).get(), RESOLVENT_LU, "",
                                  &none),
         RESOLVENT_BAD_INPUT, "square");
  expect(resolvent_factors_factor(nullptr), RESOLVENT_BAD_INPUT, "factors is NULL");
  expect(resolvent_factors_get_summary(factors.get(), nullptr), RESOLVENT_BAD_INPUT, "summary is NULL");
  expect(resolvent_factors_solve(factors.get(), RESOLVENT_PLAIN, -1, nullptr, nullptr, on_host),
         RESOLVENT_BAD_INPUT, "negative");

  expect(resolvent_factors_factor(factors.get()), RESOLVENT_BAD_PIVOT, "not definite");
  resolvent_matrix_set_values(matrix.get(), tridiagonal(3, 3, 1.0, 2.0, 1.0).values.data(), on_host);
  EXPECT_EQ(message_of(resolvent_factors_factor(factors.get())), "");
}

}  // namespace
}  // namespace resolvent::testing
