// Factors in place, and new factors in the same storage.

#include <gmock/gmock.h>

#include "backend/simulated/simulated_backend.hpp"
#include "dense/reference.hpp"
#include "resolvent/dense_factorisations.hpp"
#include "support/devices.hpp"
#include "vector/refusal.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;

/// One factorisation, and how to make a matrix that has it.
template <class T>
struct Factoriser {
  std::function<DenseFactorisation<T>(const DenseMatrix<T>&)> copying;
  std::function<DenseFactorisation<T>(DenseMatrix<T>&)> in_place;
  std::optional<Form> symmetry;

  template <template <class> class Factors>
  static Factoriser of(std::optional<Form> image = std::nullopt) {
    return {[](const DenseMatrix<T>& a) { return Factors<T>(a); },
            [](DenseMatrix<T>& a) { return Factors<T>::in_place(a); }, image};
  }

  Reference matrix(Index n, unsigned seed) const {
    Reference a = random_reference(n, n, is_complex<T>, seed);
    if (!symmetry) return a;
    return a + formed(a, *symmetry) + Exact(symmetry == Form::adjoint ? 4 * n : 0) * identity(n, n);
  }
};

template <class T>
void for_each_factorisation(const std::function<void(const Context&, const Factoriser<T>&)>& test) {
  using F = Factoriser<T>;
  const std::array<std::pair<const char*, F>, 4> all{
      {{"LU", F::template of<DenseLu>()},
       {"Cholesky", F::template of<DenseCholesky>(Form::adjoint)},
       {"LDLT", F::template of<DenseLdlt>(Form::transposed)},
       {"QR", F::template of<DenseQr>()}}};
  for (const auto& named : all) {
    SCOPED_TRACE(named.first);
    on_every_device([&](const Context& context) { test(context, named.second); });
  }
}

/// Whether a consistent system with form(A) is solved with a small backward error, in each form.
template <class T>
::testing::AssertionResult are_factors_of(const Context& context, const DenseFactorisation<T>& factors,
                                          const Reference& a) {
  for (const Form form : forms) {
    const Reference system = formed(a, form);
    const Reference b = system * random_reference(system.cols, 1, is_complex<T>, 9);
    DenseMatrix<T> x = poisoned<T>(context, system.cols, 1);
    factors.solve(matrix_of<T>(context, b), x, form);
    const Reference solution = reference_of(x);
    if (auto result = is_near(system * solution, b, 16 * roundoff<T> * norm(a) * norm(solution)); !result)
      return result << ", " << to_string(form);
  }
  return ::testing::AssertionSuccess();
}

template <class T>
class DenseRefactoring : public ::testing::Test {};
TYPED_TEST_SUITE(DenseRefactoring, Scalars);

TYPED_TEST(DenseRefactoring, KeepsTheStorageAndIsSeenByCopies) {
  using T = TypeParam;
  for_each_factorisation<T>([](const Context& context, const Factoriser<T>& kind) {
    for (const Index n : {0, 1, 40}) {
      DenseFactorisation<T> factors = kind.copying(matrix_of<T>(context, kind.matrix(n, 1)));
      const DenseFactorisation<T> copy = factors;
      EXPECT_TRUE(are_factors_of(context, factors, kind.matrix(n, 1)));
      const Index before = context.counters().bytes_in_use;
      factors.factor(matrix_of<T>(context, kind.matrix(n, 2), Placement::host, 3));
      EXPECT_TRUE(are_factors_of(context, copy, kind.matrix(n, 2)));
      EXPECT_EQ(context.counters().bytes_in_use, before);
    }
  });
}

TYPED_TEST(DenseRefactoring, InPlaceTouchesOnlyItsView) {
  using T = TypeParam;
  for_each_factorisation<T>([](const Context& context, const Factoriser<T>& kind) {
    for (const Index n : {0, 1, 40}) {
      DenseMatrix<T> frame(context, n + 2, n + 2);
      frame.set(7);
      DenseMatrix<T> a = frame.view(1, 1, n, n);
      a.copy_from(matrix_of<T>(context, kind.matrix(n, 1)));
      DenseFactorisation<T> factors = kind.in_place(a);
      frame.column(0).set(7);
      EXPECT_TRUE(are_factors_of(context, factors, kind.matrix(n, 1)));
      a.copy_from(matrix_of<T>(context, kind.matrix(n, 2)));
      factors.factor(a);
      EXPECT_TRUE(are_factors_of(context, factors, kind.matrix(n, 2)));
      factors.factor(matrix_of<T>(context, kind.matrix(n, 3)));
      EXPECT_TRUE(are_factors_of(context, factors, kind.matrix(n, 3)));
      a.set(7);
      EXPECT_EQ(reference_of(frame), tabulate(n + 2, n + 2, [](Index /*i*/, Index /*j*/) { return 7; }));
    }
  });
}

TEST(DenseFactorsInPlace, NeedNoSecondMatrixAndKeepTheirOwnAlive) {
  for_each_factorisation<double>([](const Context& context, const Factoriser<double>& kind) {
    constexpr Index n = 60;
    std::optional a = matrix_of<double>(context, kind.matrix(n, 1), Placement::device);
    const Index before = context.counters().bytes_in_use;
    const DenseFactorisation<double> factors = kind.in_place(*a);
    EXPECT_LE(context.counters().bytes_in_use - before, 3 * n * Index{sizeof(double)});
    a.reset();
    EXPECT_TRUE(are_factors_of(context, factors, kind.matrix(n, 1)));
  });
}

TEST(DenseFactorsInPlace, LieInTheUsersMemoryAndSolveIntoTheColumnBesideIt) {
  on_every_device([](const Context& context) {
    std::vector<double> memory{1, 2, 3, 2, 7, 6};
    auto augmented = DenseMatrix<double>::wrap(context, memory.data(), 2, 3, 2, Memory::host);
    const auto lu = DenseLu<double>::in_place(augmented.view(0, 0, 2, 2));
    lu.solve(augmented.column(2), augmented.column(2));
    EXPECT_EQ(memory, (std::vector<double>{2, 0.5, 2, 2, 1, 2}));
    lu.solve(augmented.column(2), augmented.column(2));
    EXPECT_EQ(augmented.column(2).to_host(), (std::vector<double>{1, 0}));
  });
}

TEST(DenseFactorsInPlace, NoticeEveryKindOfWrite) {
  on_every_device([](const Context& context) {
    const std::array<std::function<void(DenseMatrix<double>&, double*)>, 6> writes{
        [](auto& a, double*) { a.shift(1); },
        [](auto& a, double*) { a.host_modify()(1, 1) = 3; },
        [](auto& a, double*) {
          a.column(1).set_values(IndexList(a.context(), std::vector<Index>{0}), std::array{1.0});
        },
        [](auto& a, double*) { a.values_changed(); },
        [](auto& a, double* other) { a.replace_memory(other, Memory::host); },
        [](auto& a, double* other) { a.borrow(other, Memory::host).hand_back(); }};
    for (const auto& write : writes) {
      std::vector<double> memory{4, 1, 1, 4, 5, 0, 0, 5};
      auto a = DenseMatrix<double>::wrap(context, memory.data(), 2, 2, 2, Memory::host);
      auto lu = DenseLu<double>::in_place(a);
      EXPECT_THAT(refusal<InputError>([&] { lu.factor(a); }), HasSubstr("give it new values"));
      EXPECT_TRUE(are_factors_of(context, lu, from_rows({{4, 1}, {1, 4}})));
      write(a, memory.data() + 4);
      EXPECT_THAT(refusal<InputError>([&] { lu.inverse(); }), HasSubstr("has been written to"));
      const Reference values = reference_of(a);
      lu.factor(a);
      EXPECT_TRUE(are_factors_of(context, lu, values));
    }
  });
}

TEST(DenseFactorsInPlace, RefuseBadInputAndLeaveItAlone) {
  for_each_factorisation<double>([](const Context& context, const Factoriser<double>& kind) {
    const Reference values =
        from_rows({{4, 1, 0}, {1, 4, 1}, {0, std::numeric_limits<double>::infinity(), 4}});
    DenseMatrix<double> a = matrix_of<double>(context, values);
    DenseMatrix<double> wide = a.view(0, 0, 2, 3);
    DenseMatrix<double> read_only = std::as_const(a).view(0, 0, 2, 2);
    EXPECT_THROW(kind.in_place(a), FactorisationError);
    EXPECT_THROW(kind.in_place(wide), InputError);
    EXPECT_THROW(kind.in_place(read_only), AccessError);
    EXPECT_EQ(reference_of(a), values);

    DenseMatrix<double> corner = a.view(0, 0, 2, 2);
    DenseFactorisation<double> factors = kind.in_place(corner);
    EXPECT_THROW(factors.factor(a.view(0, 1, 2, 2)), AccessError);
    EXPECT_TRUE(are_factors_of(context, factors, from_rows({{4, 1}, {1, 4}})));
  });
}

TEST(DenseFactorsInPlace, CholeskyStillKnowsTheDiagonalThatItOverwrote) {
  on_every_device([](const Context& context) {
    const Reference nearly_singular = from_rows({{1, 1}, {1, 1 + 0x1p-52}});
    EXPECT_THROW(DenseCholesky<double>::in_place(matrix_of<double>(context, nearly_singular)),
                 FactorisationError);
  });
}

TEST(NewDenseFactors, OfTallAndWideMatricesAreFound) {
  on_every_device([](const Context& context) {
    const Reference tall = random_reference(9, 4, false, 1);
    EXPECT_TRUE(are_factors_of(context, DenseQr<double>::in_place(matrix_of<double>(context, tall)), tall));
    DenseQr wide(matrix_of<double>(context, random_reference(4, 9, false, 2)));
    wide.factor(matrix_of<double>(context, formed(tall, Form::transposed)));
    EXPECT_TRUE(are_factors_of(context, wide, formed(tall, Form::transposed)));
  });
}

TEST(NewDenseFactors, MayBeHermitianOrSymmetricByTurns) {
  using T = std::complex<double>;
  on_every_device([](const Context& context) {
    const Reference random = random_reference(20, 20, true, 1);
    const Reference symmetric = random + formed(random, Form::transposed);
    const Reference hermitian = random + formed(random, Form::adjoint);
    DenseLdlt factors(matrix_of<T>(context, symmetric));
    for (const Reference& a : {hermitian, symmetric}) {
      factors.factor(matrix_of<T>(context, a));
      EXPECT_TRUE(are_factors_of(context, factors, a));
    }
  });
}

TEST(NewDenseFactors, ThatFailAreNeverSolvedWith) {
  for_each_factorisation<double>([](const Context& context, const Factoriser<double>& kind) {
    const Reference good = kind.matrix(2, 1);
    DenseFactorisation<double> factors = kind.copying(matrix_of<double>(context, good));
    EXPECT_EQ(refusal<InputError>([&] { factors.factor(DenseMatrix<double>(context, 3, 3)); }),
              "factor: the number of rows of A is 3, but must be 2");
    EXPECT_THROW(factors.factor(matrix_of<double>(Context::cpu(), good)), InputError);
    EXPECT_THROW(factors.factor(poisoned<double>(context, 2, 2)), FactorisationError);
    EXPECT_TRUE(are_factors_of(context, factors, good));

    EXPECT_THROW(factors.factor(matrix_of<double>(context, from_rows({{1, 1}, {1, 1}}))), FactorisationError);
    Vector<double> x(context, 2);
    EXPECT_THAT(refusal<InputError>([&] { factors.solve(x, x); }), HasSubstr("the last factor() failed"));
    factors.factor(matrix_of<double>(context, good));
    EXPECT_TRUE(are_factors_of(context, factors, good));
  });
}

TEST(NewDenseFactors, CanBeTriedAgainWhicheverAllocationFails) {
  for_each_factorisation<double>([](const Context& context, const Factoriser<double>& kind) {
    if (context.device() != Device::simulated) return;
    auto& backend = static_cast<detail::SimulatedBackend&>(detail::backend_of(context));
    DenseFactorisation<double> factors = kind.copying(matrix_of<double>(context, kind.matrix(5, 1)));
    for (int successes = 0; successes < 8; ++successes) {
      const Reference values = kind.matrix(5, 2 + successes);
      const DenseMatrix<double> a = matrix_of<double>(context, values);
      backend.fail_allocation_after(successes);
      const bool failed = refusal<OutOfMemoryError>([&] { factors.factor(a); }) != "nothing was thrown";
      backend.fail_allocation_after(-1);
      if (failed) factors.factor(a);
      EXPECT_TRUE(are_factors_of(context, factors, values));
    }
  });
}

}  // namespace
}  // namespace resolvent::testing
