#include "cli/program.hpp"

#include "support/devices.hpp"
#include "support/petsc_bytes.hpp"

namespace resolvent::testing {
namespace {

TEST_F(Program, SolvesForATimesOnesByDefault) {
  const Outcome outcome = run("solve plate.mtx -o x.mtx.gz");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.output, HasSubstr("converged after"));
  EXPECT_EQ(outcome.errors, "");
  expect_solution("x.mtx.gz", std::vector<C128>(64, 1));
}

TEST_F(Program, OpensNoGpuForOneSolveOfASmallSystem) {
  EXPECT_EQ(json_of("solve plate.mtx").at("device"), "cpu");
  EXPECT_EQ(json_of("solve plate.mtx --repeat 2").at("device"), to_string(Context::best().device()));
}

TEST_F(Program, ReportsWhatRanOnEachDevice) {
  on_every_device([&](const Context& context) {
    const std::string device(to_string(context.device()));
    const Json report =
        json_of("solve -ksp_type bcgs plate.mtx -pc_type none -ksp_rtol 1e-11 --device " + device);
    EXPECT_EQ(report.at("converged"), true);
    EXPECT_EQ(report.at("reason"), "converged");
    EXPECT_EQ(report.at("method"), "bcgs");
    EXPECT_EQ(report.at("preconditioner"), "none");
    EXPECT_EQ(report.at("device"), device);
    EXPECT_GT(report.at("iterations"), 1);
    EXPECT_LE(report.at("relative_residual").get<double>(), 1e-11);
    EXPECT_TRUE(report.at("setup_seconds").is_number() && report.at("solve_seconds").is_number());
  });
}

TEST_F(Program, RepeatsFromTheSameStart) {
  folder.put("guess.txt", "5\n5\n");
  const Json once = json_of("solve a.mtx b.txt --guess guess.txt -o once.mtx");
  const Json thrice = json_of("solve a.mtx b.txt --guess guess.txt -o thrice.mtx --repeat 3");
  EXPECT_EQ(thrice.at("iterations"), once.at("iterations"));
  EXPECT_EQ(folder.get("thrice.mtx"), folder.get("once.mtx"));
}

TEST_F(Program, SolvesEachColumn) {
  folder.put("two.txt", "7 4e9\n12 4e9\n");
  EXPECT_EQ(json_of("solve a.mtx two.txt -o x.petsc").at("columns").size(), 2);
  expect_solution("x.petsc", {1, 3}, 0);
  expect_solution("x.petsc", {2e9, 1e9}, 1);
}

TEST_F(Program, SolvesWithTheTransposeOrTheAdjoint) {
  folder.put("z.mtx", "%%MatrixMarket matrix coordinate complex general\n2 2 3\n1 1 0 1\n1 2 2 0\n2 2 4 0\n");
  folder.put("tall.mtx", "%%MatrixMarket matrix coordinate real general\n3 2 3\n1 1 1\n2 2 2\n3 2 2\n");
  const auto expect = [&](const std::string& arguments, const std::vector<C128>& x) {
    EXPECT_EQ(run("solve -o x.mtx " + arguments).status, 0) << arguments;
    expect_solution("x.mtx", x);
  };
  expect("a.mtx b.txt --transpose", {7, -0.5});
  expect("dense.mtx b.txt --adjoint", {7, -0.5});
  expect("a.mtx --transpose", {1, 1});
  expect("z.mtx b.txt --transpose", {{0, -7}, {3, 3.5}});
  expect("z.mtx b.txt --adjoint", {{0, 7}, {3, -3.5}});
  expect("tall.mtx b.txt --transpose", {7, 3, 3});
  expect_refusal("solve a.mtx --transpose --adjoint", "excludes");
  EXPECT_EQ(run("solve plate.mtx -ksp_type cg -ksp_max_it 1 -ksp_error_if_not_converged").status, 1);
}

TEST_F(Program, SolvesADenseRealMatrixWithAComplexRightHandSide) {
  folder.put("b.mtx", "%%MatrixMarket matrix array complex general\n2 1\n7 3\n12 4\n");
  EXPECT_EQ(json_of("solve dense.mtx b.mtx -o x.mtx").at("scalar"), "c128");
  expect_solution("x.mtx", {{1, 1}, {3, 1}});
}

TEST_F(Program, FactorisesADenseMatrixUnlessToldOtherwise) {
  const auto solver_for = [&](const std::string& options) {
    const Json report = json_of("solve dense.mtx b.txt -o x.mtx " + options);
    expect_solution("x.mtx", {1, 3});
    return report.at("method").get<std::string>() + " " + report.at("preconditioner").get<std::string>();
  };
  on_every_device([&](const Context& context) {
    EXPECT_EQ(solver_for(fmt::format("--repeat 2 --device {}", to_string(context.device()))), "preonly lu");
  });
  EXPECT_EQ(solver_for("-ksp_type preonly -log_view"), "preonly lu");
  EXPECT_THAT(folder.get("stderr"), HasSubstr("dense LU solve"));
  EXPECT_EQ(solver_for("-pc_type qr"), "preonly qr");
  EXPECT_EQ(solver_for("-ksp_type bcgs"), "bcgs jacobi");
  EXPECT_THAT(solver_for("-pc_type none"), ::testing::EndsWith(" none"));
}

TEST_F(Program, SolvesTallAndWideDenseSystems) {
  folder.put("tall.mtx", "%%MatrixMarket matrix array real general\n2 1\n1\n1\n");
  EXPECT_EQ(json_of("solve tall.mtx b.txt -o x.mtx").at("preconditioner"), "qr");
  expect_solution("x.mtx", {9.5});
  folder.put("wide.mtx", "%%MatrixMarket matrix array real general\n1 2\n1\n2\n");
  EXPECT_EQ(json_of("solve wide.mtx -o x.mtx").at("entries"), 2);
  expect_solution("x.mtx", {0.6, 1.2});
  expect_refusal("solve tall.mtx -pc_type lu", "lu needs a square one");
}

TEST_F(Program, SolvesTallAndWideSparseSystems) {
  folder.put("tall.mtx", "%%MatrixMarket matrix coordinate real general\n2 1 2\n1 1 1\n2 1 1\n");
  const Json report = json_of("solve tall.mtx b.txt -o x.mtx");
  EXPECT_EQ(report.at("method"), "lsqr");
  EXPECT_THAT(report.at("detail").get<std::string>(), HasSubstr("least squares"));
  expect_solution("x.mtx", {9.5});
  folder.put("wide.mtx", "%%MatrixMarket matrix coordinate real general\n1 2 2\n1 1 1\n1 2 2\n");
  EXPECT_EQ(json_of("solve wide.mtx -o x.mtx").at("method"), "lsqr");
  expect_solution("x.mtx", {0.6, 1.2});
  expect_refusal("solve tall.mtx -ksp_type cg", "cg needs a square one");
}

TEST_F(Program, TakesAConstantNullSpace) {
  folder.put("free.mtx", "%%MatrixMarket matrix array real general\n2 2\n1\n-1\n-1\n1\n");
  EXPECT_EQ(json_of("solve free.mtx b.txt -ksp_constant_null_space -o x.mtx").at("converged"), true);
  expect_solution("x.mtx", {-1.25, 1.25});
  expect_refusal("solve plate.mtx -ksp_constant_null_space", "null vector 0");
}

TEST_F(Program, ReportsWhatItTriedAndWhy) {
  folder.put("twice.mtx",
             "%%MatrixMarket matrix coordinate real general\n2 2 4\n1 1 1\n1 2 2\n2 1 2\n2 2 4\n");
  const Json report = json_of("solve twice.mtx");
  const Json& attempts = report.at("attempts");
  EXPECT_EQ(attempts.back().at("options"), report.at("options"));
  EXPECT_EQ(attempts.back().at("reason"), "converged");
  const std::string text = run("solve twice.mtx").output;
  for (const Json& attempt : attempts) {
    for (const char* key : {"options", "why"})
      EXPECT_THAT(text, HasSubstr(attempt.at(key).get<std::string>()));
  }
}

TEST_F(Program, PrintsTheViewAndTheResidualsApartFromJson) {
  const auto shows_both = ::testing::AllOf(HasSubstr("    0 relative residual 1.000000e+00\n    1 relative"),
                                           HasSubstr("preconditioner: lu (chosen)\n"));
  EXPECT_EQ(json_of("solve plate.mtx -ksp_view -ksp_monitor --repeat 2").at("converged"), true);
  EXPECT_THAT(folder.get("stderr"), shows_both);
  EXPECT_THAT(run("solve plate.mtx -ksp_view -ksp_monitor").output, shows_both);
}

TEST_F(Program, NamesTheColumnOfASingularDenseMatrix) {
  folder.put("singular.mtx", "%%MatrixMarket matrix array real general\n2 2\n1\n2\n2\n4\n");
  const Json report = json_of("solve singular.mtx -pc_type qr -o x.mtx", 1);
  EXPECT_EQ(report.at("reason"), "singular");
  EXPECT_THAT(folder.get("stderr"), HasSubstr("column 1 (counting from 0)"));
  EXPECT_FALSE(std::filesystem::exists(folder.path("x.mtx")));
}

TEST_F(Program, SolvesASingularDenseSystemOnlyIfItIsCompatible) {
  folder.put("singular.mtx", "%%MatrixMarket matrix array real general\n2 2\n1\n2\n2\n4\n");
  const Json report = json_of("solve singular.mtx");
  EXPECT_EQ(report.at("attempts").front().at("why"), "the matrix is dense");
  EXPECT_EQ(json_of("solve singular.mtx " + report.at("options").get<std::string>()).at("converged"), true);
  folder.put("outside.txt", "1 0\n");
  EXPECT_EQ(json_of("solve singular.mtx outside.txt", 1).at("reason"), "singular");
}

TEST_F(Program, SolvesASparseMatrixDirectlyOnRequest) {
  EXPECT_TRUE(json_of("solve a.mtx b.txt -ksp_type preonly -o x.mtx").contains("factors"));
  expect_solution("x.mtx", {1, 3});
  EXPECT_EQ(json_of("solve plate.mtx -pc_factor_levels 2").at("preconditioner"), "ilu");
}

TEST_F(Program, NeverWritesTheSolutionOverTheSystem) {
  const std::string before = folder.get("a.mtx");
  expect_refusal("solve a.mtx -o ./a.mtx", "would replace a.mtx");
  EXPECT_EQ(folder.get("a.mtx"), before);
}

TEST_F(Program, ConvertsToTheSymmetryFieldAndWidthAskedFor) {
  folder.put("s.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 -3\n2 1 3\n");
  ASSERT_EQ(run("convert s.mtx t.mtx --symmetry skew_symmetric --field integer").status, 0);
  EXPECT_EQ(folder.get("t.mtx"), "%%MatrixMarket matrix coordinate integer skew-symmetric\n2 2 1\n2 1 3\n");
  folder.put("h.mtx", "%%MatrixMarket matrix array complex hermitian\n2 2\n1 0\n2 3\n4 0\n");
  ASSERT_EQ(run("convert h.mtx t.mtx --symmetry hermitian").status, 0);
  EXPECT_EQ(folder.get("t.mtx"), folder.get("h.mtx"));
  folder.put("p.mtx", "%%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1 \n");
  ASSERT_EQ(run("convert p.mtx t.mtx --symmetry symmetric --field pattern").status, 0);
  EXPECT_EQ(folder.get("t.mtx"), folder.get("p.mtx"));
  ASSERT_EQ(run("convert a.mtx a.petsc --wide-indices").status, 0);
  EXPECT_EQ(folder.get("a.petsc"), PetscBytes{.index_bytes = 8}.triangle({1, 2, 4}));
  expect_refusal("convert s.mtx u.mtx --symmetry symmetric", "the matrix is not symmetric");
  expect_refusal("convert s.mtx u.mtx --field pattern", "a pattern would lose it");
  EXPECT_FALSE(std::filesystem::exists(folder.path("u.mtx")));
}

TEST_F(Program, RefusesOptionsThatItCannotFollow) {
  expect_refusal("solve a.mtx -pc_type qr", "qr needs a dense matrix");
  expect_refusal("solve dense.mtx -ksp_type gmres -pc_type qr", "gmres cannot be used with -pc_type qr");
  expect_refusal("solve a.mtx -pc_type jacobi -pc_factor_levels 1", "no effect with -pc_type jacobi");
  folder.put("skew.mtx",
             "%%MatrixMarket matrix coordinate real general\n2 2 4\n1 1 1\n1 2 2\n2 1 1\n2 2 4\n");
  expect_refusal("solve skew.mtx -pc_type cholesky", "needs a Hermitian matrix");
  expect_refusal("solve b.txt", "no %%MatrixMarket banner");
}

TEST_F(Program, TakesTheRightHandSideGuessAndPrecisionFromAPetscFile) {
  const PetscBytes single{.real_bytes = 4};
  folder.put("system", single.triangle({1, 2, 4}) + single.pair({7, 12}) + single.pair({1, 3}));
  const Json from_zero = json_of("solve system -o x.mtx");
  EXPECT_EQ(from_zero.at("scalar"), "f32");
  EXPECT_GT(from_zero.at("iterations"), 0);
  expect_solution("x.mtx", {1, 3});
  EXPECT_EQ(json_of("solve system -ksp_initial_guess_nonzero").at("iterations"), 0);

  folder.put("complex", single.triangle({1, 0, 2, 0, 0, 4}));
  EXPECT_EQ(json_of("solve complex b.txt --file-scalar c64 -o x.mtx").at("scalar"), "c128");
  expect_solution("x.mtx", {{7, 6}, {0, -3}});
}

TEST_F(Program, AFailedSolveKeepsTheOldFile) {
  folder.put("x.mtx", "precious");
  const Json report = json_of("solve plate.mtx -ksp_type cg -ksp_max_it 1 -o x.mtx", 1);
  EXPECT_EQ(report.at("converged"), false);
  EXPECT_EQ(report.at("reason"), "iteration_limit");
  EXPECT_THAT(folder.get("stderr"), HasSubstr("x.mtx was not written"));
  EXPECT_EQ(folder.get("x.mtx"), "precious");
}

TEST_F(Program, JsonSurvivesOverflowAndOddNames) {
  folder.put("\"caf\xE9\".mtx",
             "%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 1e308\n1 2 1e308\n2 2 1\n");
  const Json report = json_of("solve '\"caf\xE9\".mtx'", 1);
  EXPECT_EQ(report.at("reason"), "not_finite");
  EXPECT_TRUE(report.at("relative_residual").is_null());
  EXPECT_EQ(report.at("matrix"), "\"caf\xEF\xBF\xBD\".mtx");
}

TEST_F(Program, PrintsTheLogApartFromJson) {
  EXPECT_EQ(json_of("solve plate.mtx -log_view").at("converged"), true);
  const std::string log = folder.get("stderr");
  const std::string heading = log.substr(0, log.find_first_of(" \n", log.find_first_not_of(" \n")));
  EXPECT_GT(heading.size(), 3);
  EXPECT_THAT(run("solve plate.mtx -log_view").output, HasSubstr(heading));
}

TEST_F(Program, RefusesBadInputWithItsCause) {
  folder.put("bad.mtx", "%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 nan\n");
  expect_refusal("solve bad.mtx --json", "bad.mtx: line 3: a value is NaN");
  expect_refusal("info bad.mtx", "bad.mtx: line 3");
  expect_refusal("solve missing.mtx", "missing.mtx: cannot open");
  expect_refusal("solve plate.mtx b.txt",
                 "b.txt: the right-hand side is 2 x 1, but it needs the matrix's 64 rows");
  expect_refusal("solve plate.mtx --guess b.txt", "b.txt: the initial guess is 2 x 1");
  expect_refusal("solve plate.mtx -ksp_initial_guess_nonzero", "needs --guess FILE");
  expect_refusal("solve plate.mtx -o x.csv", "must end in .mtx");
}

TEST_F(Program, RefusesBadUsage) {
  expect_refusal("", "a command is needed");
  expect_refusal("slove", "slove");
  expect_refusal("solve", "MATRIX");
  expect_refusal("solve a.mtx -ksp_tpye cg", "-ksp_tpye");
  expect_refusal("solve a.mtx --device tpu", "tpu");
  expect_refusal("solve a.mtx --repeat 0", "--repeat");
  expect_refusal("info a.mtx >/dev/full", "cannot write to standard output");
  if (list_gpus().empty()) expect_refusal("solve a.mtx --device gpu", "--device gpu");
}

TEST_F(Program, ConvertsThereAndBack) {
  for (const char* files : {"a.mtx a.petsc", "a.petsc a.mtx.gz", "a.mtx.gz back.mtx", "b.txt b.petsc"}) {
    EXPECT_EQ(run(std::string("convert ") + files).status, 0);
  }
  EXPECT_EQ(folder.get("a.petsc"), PetscBytes{}.triangle({1, 2, 4}));
  EXPECT_EQ(folder.get("b.petsc"), PetscBytes{}.pair({7, 12}));
  EXPECT_EQ(folder.get("back.mtx"), folder.get("a.mtx"));
}

TEST_F(Program, ConvertNeverDropsAnObjectSilently) {
  const std::string system = PetscBytes{}.triangle({1, 2, 4}) + PetscBytes{}.pair({7, 12});
  folder.put("system.petsc", system);
  EXPECT_THAT(run("convert system.petsc a.mtx").errors, HasSubstr("only the first is converted"));
  expect_refusal("convert system.petsc ./system.petsc", "write it to another file");
  EXPECT_EQ(folder.get("system.petsc"), system);
}

TEST_F(Program, DescribesEachObjectOfAFile) {
  folder.put("system", PetscBytes{}.triangle({1, 2, 0}) + PetscBytes{}.pair({7, 12}));
  const Json facts = json_of("info system");
  EXPECT_EQ(facts.at("format"), "petsc_binary");
  EXPECT_EQ(facts.at("longest_row"), 2);
  EXPECT_EQ(facts.at("zeros_on_diagonal"), 1);
  EXPECT_EQ(facts.at("following").at(0).at("cols"), 1);
  EXPECT_THAT(run("info plate.mtx").output, ::testing::ContainsRegex("stored entries +176\nentries +288\n"));
}

TEST_F(Program, ListsDevicesAndHelp) {
  EXPECT_THAT(run("devices").output, HasSubstr(Context::cpu().description()));
  const Outcome help = run("solve --help");
  EXPECT_EQ(help.status, 0);
  EXPECT_THAT(help.output, ::testing::AllOf(HasSubstr("-ksp_gmres_restart"), HasSubstr("Examples:")));
}

}  // namespace
}  // namespace resolvent::testing
