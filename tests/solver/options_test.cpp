#include "resolvent/options.hpp"

#include <gmock/gmock.h>

#include "resolvent/error.hpp"

namespace resolvent::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Options, AreSpeltAsInPetsc) {
  const SolverOptions options = parse_options(
      "-ksp_type bcgs -pc_type none -ksp_rtol 1e-3\t-ksp_atol .5 -ksp_max_it 1e3\n-ksp_gmres_restart 7 "
      "-ksp_initial_guess_nonzero -ksp_pc_side left");
  EXPECT_EQ(options.method, Method::bcgs);
  EXPECT_EQ(options.preconditioner, Preconditioner::none);
  EXPECT_EQ(options.relative_tolerance, 1e-3);
  EXPECT_EQ(options.absolute_tolerance, 0.5);
  EXPECT_EQ(options.max_iterations, 1000);
  EXPECT_EQ(options.gmres_restart, 7);
  EXPECT_EQ(options.side, Side::left);
  EXPECT_TRUE(options.use_initial_guess);
  EXPECT_FALSE(parse_options("-ksp_initial_guess_nonzero false").use_initial_guess);
}

TEST(Options, OfFactorisationsAreSpeltAsInPetsc) {
  const FactorOptions options =
      parse_options(
          "-pc_factor_levels 2 -pc_factor_shift_type NONZERO -pc_factor_shift_amount 0.5 "
          "-pc_factor_mat_ordering_type nd -pc_factor_drop_tolerance 1e-2,0,7 -pc_factor_mat_format sell")
          .factor;
  EXPECT_EQ(options.levels, 2);
  EXPECT_EQ(options.shift, Shift::nonzero);
  EXPECT_EQ(options.shift_amount, 0.5);
  EXPECT_EQ(options.ordering, Ordering::nd);
  EXPECT_EQ(options.drop_tolerance, 1e-2);
  EXPECT_EQ(options.max_row_fill, 7);
  EXPECT_EQ(options.format, SparseFormat::sliced_ell);
}

TEST(Options, AreTakenOutOfAProgramsArguments) {
  std::vector<std::string> words{"a.mtx", "-ksp_type", "cg", "-o", "x.mtx", "-ksp_initial_guess_nonzero",
                                 "b.mtx"};
  EXPECT_EQ(take_options(words).method, Method::cg);
  EXPECT_THAT(words, ElementsAre("a.mtx", "-o", "x.mtx", "b.mtx"));
}

TEST(Options, ThatAreWrongAreNamed) {
  for (const auto& wrong : std::vector<std::pair<const char*, const char*>>{
           {"-ksp_rtoll 1e-3", "the nearest is -ksp_rtol"},
           {"-ksp_type bicg", "not 'bicg'"},
           {"-ksp_type -pc_type none", "-ksp_type needs a value"},
           {"-ksp_rtol 0,001", "not '0,001'"},
           {"-ksp_rtol -1e-3", "-ksp_rtol must be"},
           {"-ksp_rtol nan", "-ksp_rtol must be"},
           {"-ksp_max_it 2.5", "a whole number"},
           {"-ksp_gmres_restart 0", "-ksp_gmres_restart must be"},
           {"-pc_factor_drop_tolerance 0,01", "not '0,01'"},
           {"-pc_sor_omega 2", "between 0 and 2"},
           {"-ksp_type chebyshev -ksp_chebyshev_eigenvalues 2", "two numbers"},
           {"-ksp_type chebyshev -ksp_chebyshev_eigenvalues -1,2", "of one sign"},
           {"-ksp_type chebyshev -ksp_chebyshev_eigenvalues 2,1", "the lesser first"},
           {"-ksp_chebyshev_eigenvalues 1,2", "only with -ksp_type chebyshev"},
           {"-ksp_type richardson -ksp_richardson_scale 0", "other than 0"},
           {"-ksp_type fgmres -ksp_pc_side left", "only on the right"},
           {"ksp_type cg", "'ksp_type' is not an option"}}) {
    EXPECT_THAT([&] { parse_options(wrong.first); }, ThrowsMessage<InputError>(HasSubstr(wrong.second)));
  }
}

}  // namespace
}  // namespace resolvent::testing
