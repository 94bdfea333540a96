#include "cli/program.hpp"

namespace resolvent::testing {
namespace {

using DemoCommand = Program;

TEST_F(DemoCommand, FindsTheTemperaturesOfResistancesInSeries) {
  for (const std::string device : {"cpu", "simulated"}) {
    const Json report = json_of("demo --size 12 --device " + device);
    EXPECT_EQ(report["device"], device);
    EXPECT_EQ(report["rows"], 12 * 12 * 12);
    EXPECT_EQ(report["entries"], 7 * 12 * 12 * 12 - 6 * 12 * 12);
    EXPECT_LE(report["true_error"].get<double>(), 1e-6);
  }
  EXPECT_LE(json_of("demo --size 5 -pc_type lu")["true_error"].get<double>(), 1e-11);
}

// One step of Jacobi's method from zero leaves the inner cells at 0 K, and the hottest of them is at 900 K.
TEST_F(DemoCommand, MeasuresTheErrorOfAFailure) {
  const Json report = json_of("demo --size 10 -ksp_type richardson -pc_type jacobi -ksp_max_it 1", 1);
  EXPECT_EQ(report["reason"], "iteration_limit");
  EXPECT_NEAR(report["true_error"].get<double>(), 1, 1e-3);
}

TEST_F(DemoCommand, ExplainsItself) {
  const Outcome outcome = run("demo --size 10");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.errors, "");
  for (const char* words : {"heat conduction", "1000 x 1000", "chosen because", "estimated error",
                            "true error", "set-up", "resolvent solve A.mtx"})
    EXPECT_THAT(outcome.output, HasSubstr(words));
}

TEST_F(DemoCommand, RefusesBadInput) {
  for (const std::string size : {"4", "401", "ten", "7.5"}) expect_refusal("demo --size " + size, "--size");
  expect_refusal("demo a.mtx", "a.mtx");
  expect_refusal("demo -pc_type magic", "magic");
  expect_refusal("demo -ksp_initial_guess_nonzero", "no initial guess");
}

}  // namespace
}  // namespace resolvent::testing
