#include <numbers>

#include "cli/program.hpp"

namespace resolvent::testing {
namespace {

/// A chain of 30 springs of stiffness 1, held at both ends, with masses of 4.
class EigenpairsCommand : public Program {
 protected:
  EigenpairsCommand() {
    std::string stiffness = "%%MatrixMarket matrix coordinate real symmetric\n29 29 57\n";
    std::string mass = "%%MatrixMarket matrix coordinate real general\n29 29 29\n";
    for (int i = 1; i <= 29; ++i) {
      stiffness += fmt::format("{0} {0} 2\n", i) + (i > 1 ? fmt::format("{} {} -1\n", i, i - 1) : "");
      mass += fmt::format("{0} {0} 4\n", i);
    }
    folder.put("K.mtx", stiffness);
    folder.put("M.mtx", mass);
  }

  static double eigenvalue(int mode) { return (2 - 2 * std::cos(std::numbers::pi * mode / 30)) / 4; }
};

TEST_F(EigenpairsCommand, WritesTheLowestModes) {
  const Json report = json_of("eigenpairs K.mtx M.mtx -k 3 -o modes.npy --values values.mtx");
  EXPECT_EQ(report["missed"], 0);
  const std::vector<double> values = read_vector<double>(Context::cpu(), folder.path("values.mtx")).to_host();
  const DenseMatrix<double> modes = read_dense<double>(Context::cpu(), folder.path("modes.npy"));
  for (int j = 0; j < 3; ++j) {
    EXPECT_NEAR(report["pairs"][j]["value"], eigenvalue(j + 1), 1e-14);
    EXPECT_EQ(report["pairs"][j]["value"], values.at(j));
    EXPECT_NEAR(std::abs(modes.host_read()(0, j)), std::sin(std::numbers::pi * (j + 1) / 30) / std::sqrt(60),
                1e-8);
  }
}

TEST_F(EigenpairsCommand, TakesAShiftOrAPreconditioner) {
  EXPECT_NEAR(json_of("eigenpairs K.mtx M.mtx -k 1 --shift 0.49")["pairs"][0]["value"], eigenvalue(15),
              1e-14);
  const Outcome outcome = run("eigenpairs K.mtx -k 2 -pc_type icc");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.output, HasSubstr("of lobpcg with icc"));
}

TEST_F(EigenpairsCommand, WritesNothingAfterAFailure) {
  EXPECT_EQ(json_of("eigenpairs K.mtx --max-iterations 2 -o modes.npy", 1)["reason"], "iteration_limit");
  EXPECT_FALSE(std::filesystem::exists(folder.path("modes.npy")));
}

TEST_F(EigenpairsCommand, RefusesBadInput) {
  folder.put("skew.mtx", "1 2\n3 4\n");
  expect_refusal("eigenpairs skew.mtx -k 1", "A is not symmetric");
  expect_refusal("eigenpairs K.mtx a.mtx", "B is 2 x 2, but A is 29 x 29");
  expect_refusal("eigenpairs K.mtx M.mtx -o M.mtx", "would replace M.mtx");
  expect_refusal("eigenpairs K.mtx -o x.npy --values ./x.npy", "a file each");
  expect_refusal("eigenpairs K.mtx -k 30", "has only 29");
}

}  // namespace
}  // namespace resolvent::testing
