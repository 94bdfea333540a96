#include "resolvent/options.hpp"

#include <gmock/gmock.h>

#include "resolvent/error.hpp"
#include "support/scratch_folder.hpp"

namespace resolvent::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Options, AreSpeltAsInPetsc) {
  const SolverOptions options = parse_options(
      "-ksp_type gmres -pc_type none -ksp_rtol 1e-3\t-ksp_atol .5 -ksp_max_it 1e3\n-ksp_gmres_restart 7 "
      "-ksp_initial_guess_nonzero -ksp_pc_side left");
  EXPECT_EQ(options.method, Method::gmres);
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
          "-pc_factor_shift_type NONZERO -pc_factor_shift_amount 0.5 "
          "-pc_factor_mat_ordering_type nd -pc_factor_drop_tolerance 1e-2,0,7 -pc_factor_mat_format sell")
          .factor;
  EXPECT_EQ(parse_options("-pc_factor_levels 2").factor.levels, 2);
  EXPECT_EQ(options.shift, Shift::nonzero);
  EXPECT_EQ(options.shift_amount, 0.5);
  EXPECT_EQ(options.ordering, Ordering::nd);
  EXPECT_EQ(options.drop_tolerance, 1e-2);
  EXPECT_EQ(options.max_row_fill, 7);
  EXPECT_EQ(options.format, SparseFormat::sell);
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
           {"-ksp_type cgg", "not 'cgg'"},
           {"-ksp_type bicg", "PETSc's -ksp_type bicg is unsupported here; take -ksp_type bcgs"},
           {"-pc_type bddc", "unsupported here; take one of none, jacobi"},
           {"-ksp_divtol 1e4", "PETSc's option -ksp_divtol is unsupported"},
           {"-pc_hypre_type boomeramg", "-pc_hypre_type is unsupported"},
           {"-mg_levels_ksp_maxit 2", "the nearest is -mg_levels_ksp_max_it"},
           {"-ksp_view ascii:view.txt", "viewers"},
           {"-log_view", "start_log"},
           {"-options_file \"no such", "not closed"},
           {"-options_file \"no such\"", "no such: cannot read: No such file"},
           {"-options_file .", "cannot read: Is a directory"},
           {"-ksp_type -pc_type none", "-ksp_type needs a value"},
           {"-ksp_rtol 0,001", "not '0,001'"},
           {"-ksp_rtol -1e-3", "-ksp_rtol must be"},
           {"-ksp_rtol nan", "-ksp_rtol must be"},
           {"-ksp_max_it 2.5", "a whole number"},
           {"-ksp_gmres_restart 0", "-ksp_gmres_restart must be"},
           {"-pc_factor_drop_tolerance 0,01", "not '0,01'"},
           {"-pc_type sor -pc_sor_omega 2", "between 0 and 2"},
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

TEST(Options, ComeFromTheEnvironmentThenFromFilesAndArgumentsInTurn) {
  const ScratchFolder folder;
  const std::string file = folder.put(
      "rc",
      "\xEF\xBB\xBF# caf\xE9\r\n-ksp_max_it 2 -ksp_rtol 0.2  # -ksp_atol 9\r\n\r\n-log_view\n-ksp_view");
  std::vector<std::string> words{"-ksp_max_it", "1", "-options_file", file, "a.mtx", "-ksp_rtol", "0.3"};
  setenv("RESOLVENT_OPTIONS", "-ksp_atol 4 -ksp_max_it 4", 1);
  const SolverOptions options = take_options(words);
  EXPECT_EQ(parse_options("").absolute_tolerance, 0);
  EXPECT_EQ(options.absolute_tolerance, 4);
  EXPECT_EQ(options.max_iterations, 2);
  EXPECT_EQ(options.relative_tolerance, 0.3);
  EXPECT_TRUE(options.print_view);
  EXPECT_THAT(words, ElementsAre("a.mtx", "-log_view"));

  setenv("RESOLVENT_OPTIONS", "cg", 1);
  EXPECT_THAT([&] { take_options(words); }, ThrowsMessage<InputError>(HasSubstr("RESOLVENT_OPTIONS: 'cg'")));
  unsetenv("RESOLVENT_OPTIONS");
}

TEST(Options, InAFileAreRefusedWithTheirLine) {
  const ScratchFolder folder;
  const auto reading = [&](const std::string& text) {
    return [file = folder.put("rc", text)] { parse_options("-options_file " + file); };
  };
  EXPECT_THAT(reading("\n-ksp_rtol 0,1\n"), ThrowsMessage<InputError>(HasSubstr("rc: line 2: the option")));
  EXPECT_THAT(reading("-options_file " + folder.path("rc")),
              ThrowsMessage<InputError>(HasSubstr("includes itself")));
}

}  // namespace
}  // namespace resolvent::testing
