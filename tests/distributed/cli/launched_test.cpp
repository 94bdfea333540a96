#include "cli/program.hpp"

namespace resolvent::testing {
namespace {

using ::testing::Not;

Index count_of(const std::string& words, const std::string& text) {
  Index count = 0;
  for (auto place = text.find(words); place != std::string::npos; place = text.find(words, place + 1))
    ++count;
  return count;
}

class Launched : public Program {
 protected:
  /// Each rank runs a script, in which `resolvent` is the program. All must end with the same status.
  Outcome script_on(int ranks, const std::string& script, const std::string& input = "/dev/null") const {
    folder.put("statuses", "");
    folder.put("rank.sh", fmt::format("resolvent='{}'\n{}\necho $? >>statuses\n", RESOLVENT_PROGRAM, script));
    const std::string command = fmt::format("cd '{}' && {} {} sh rank.sh <{} >stdout 2>stderr",
                                            folder.path("."), RESOLVENT_LAUNCHER, ranks, input);
    EXPECT_EQ(std::system(command.c_str()), 0);
    const std::string statuses = folder.get("statuses");
    EXPECT_EQ(count_of(statuses.substr(0, 2), statuses), ranks) << statuses;
    return {std::stoi(statuses), folder.get("stdout"), folder.get("stderr")};
  }

  Outcome run_on(int ranks, const std::string& arguments, const std::string& input = "/dev/null") const {
    return script_on(ranks, "\"$resolvent\" " + arguments, input);
  }

  Json json_on(int ranks, const std::string& arguments, const std::string& input = "/dev/null") const {
    const Outcome outcome = run_on(ranks, arguments + " --json", input);
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    return Json::parse(outcome.output);
  }

  void expect_one_message(const std::string& arguments, const std::string& message) const {
    const Outcome outcome = run_on(3, arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_EQ(outcome.output, "") << arguments;
    EXPECT_THAT(outcome.errors, HasSubstr("resolvent: " + message));
    EXPECT_EQ(count_of("resolvent: ", outcome.errors), 1) << outcome.errors;
  }
};

TEST_F(Launched, SolvesAsOneRankDoes) {
  ASSERT_EQ(run("convert plate.mtx plate.petsc").status, 0);
  const std::string solve = "solve plate.petsc -ksp_type cg -pc_type jacobi --repeat 2 --device simulated";
  const Json alone = json_of(solve);
  EXPECT_EQ(alone["ranks"], 1);
  EXPECT_EQ(alone["transport"], "none");
  const Json report = json_on(3, solve + " --transport gpu_aware -o x.petsc");
  EXPECT_EQ(report["ranks"], 3);
  EXPECT_EQ(report["transport"], "gpu_aware");
  EXPECT_EQ(report["entries"], alone["entries"]);
  EXPECT_NEAR(report["iterations"].get<int>(), alone["iterations"].get<int>(), 1);
  expect_solution("x.petsc", std::vector<C128>(report["rows"].get<Index>(), 1));
}

TEST_F(Launched, SplitsTheDemo) {
  const Json report = json_on(3, "demo --size 10");
  EXPECT_EQ(report["ranks"], 3);
  EXPECT_EQ(report["rows"], 1000);
  EXPECT_LE(report["true_error"].get<double>(), 1e-6);
}

TEST_F(Launched, FindsEigenpairsWithAnEmptyRank) {
  folder.put("K.mtx", "2 -1\n-1 2\n");
  folder.put("M.mtx", "4 0\n0 4\n");
  const Json report = json_on(3, "eigenpairs K.mtx M.mtx -k 1 -o mode.npy");
  EXPECT_EQ(report["ranks"], 3);
  EXPECT_NEAR(report["pairs"][0]["value"], 0.25, 1e-14);
  const std::vector<double> mode = read_vector<double>(Context::cpu(), folder.path("mode.npy")).to_host();
  EXPECT_NEAR(mode.at(0) * mode.at(1), 0.125, 1e-14);
  expect_one_message("eigenpairs K.mtx -k 3", "eigenpairs: 3 pairs were asked for");
}

TEST_F(Launched, PrintsEverythingOnce) {
  const Outcome outcome =
      run_on(3, "solve plate.mtx -ksp_monitor -ksp_view -ksp_converged_reason -log_view --plot history.svg");
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  for (const char* words : {"3, with the transport", "right-hand side", "method:", "operation"})
    EXPECT_EQ(count_of(words, outcome.output), 1) << words << " in\n" << outcome.output;
  EXPECT_EQ(count_of(outcome.output.substr(0, outcome.output.find('\n')), outcome.output), 1);
  EXPECT_THAT(folder.get("history.svg"), HasSubstr("</svg>"));
}

TEST_F(Launched, TakesStandardInputComplexColumnsAndAGuessWithAnEmptyRank) {
  const std::string banner = "%%MatrixMarket matrix array complex general\n2 2\n";
  folder.put("b.mtx", banner + "7 0\n12 0\n0 7\n0 12\n");
  folder.put("guess.mtx", banner + "1 0\n3 0\n0 0\n0 0\n");
  const Json report = json_on(3, "solve /dev/stdin b.mtx --guess guess.mtx -o x.mtx", "a.mtx");
  EXPECT_EQ(report["columns"][0]["iterations"], 0);
  expect_solution("x.mtx", {{0, 1}, {0, 3}}, 1);
}

TEST_F(Launched, GivesEachRankTheCoordinatesOfItsNodes) {
  const auto solve_chain = [&](int nodes) {
    std::string matrix = fmt::format("%%MatrixMarket matrix coordinate real symmetric\n{0} {0} {1}\n",
                                     3 * nodes, 6 * nodes - 3);
    for (int row = 1; row <= 3 * nodes; ++row)
      matrix += fmt::format("{0} {0} 3\n", row) + (row > 3 ? fmt::format("{} {} -1\n", row, row - 3) : "");
    std::string coordinates;
    for (int node = 0; node < nodes; ++node)
      coordinates += fmt::format("{} {} {}\n", node, node % 2, node % 3);
    folder.put("chain.mtx", matrix);
    folder.put("nodes.txt", coordinates);
    return json_on(3, "solve chain.mtx --coordinates nodes.txt")["ranks"];
  };
  EXPECT_EQ(solve_chain(202), 3);
  EXPECT_EQ(solve_chain(4), 1);
}

TEST_F(Launched, LeavesADenseMatrixToTheFirstRank) {
  const Outcome outcome = run_on(3, "solve dense.mtx b.txt -o x.mtx --json");
  EXPECT_EQ(Json::parse(outcome.output)["ranks"], 1);
  EXPECT_EQ(count_of("the first rank solves alone", outcome.errors), 1);
  expect_solution("x.mtx", {1, 3});
}

TEST_F(Launched, FailsOnceAndOnAllRanks) {
  folder.put("bad.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 1\n3 1 1\n");
  expect_one_message("solve bad.mtx", "bad.mtx: line 3");
  expect_one_message("solve a.mtx -o absent/x.mtx", "absent/x.mtx: cannot write");
  expect_one_message("solve a.mtx --transport post", "--transport");
  expect_one_message("info bad.mtx", "bad.mtx: line 3");

  const Outcome unsolved = run_on(3, "solve plate.mtx -ksp_type cg -pc_type none -ksp_max_it 1 -o x.mtx");
  EXPECT_EQ(unsolved.status, 1);
  EXPECT_EQ(count_of("x.mtx was not written", unsolved.errors), 1);

  const Outcome odd_one =
      script_on(3, R"(mkdir odd 2>/dev/null && odd=--odd; "$resolvent" solve a.mtx $odd)");
  EXPECT_EQ(odd_one.status, 2);
  EXPECT_EQ(count_of("--odd", odd_one.errors), 1);
}

TEST_F(Launched, StopsInGoodOrderWhenOneRankIsInterrupted) {
  // The first rank prints the residuals, so the signal comes once the iterations have begun.
  const Outcome outcome = script_on(3, R"(
    "$resolvent" solve plate.mtx -ksp_type richardson -pc_type none -ksp_richardson_scale 1e-30 \
      -ksp_max_it 1000000000 -ksp_monitor --json -o x.mtx 2>>residuals &
    if mkdir chosen 2>/dev/null; then
      until [ -s residuals ]; do sleep 0.05; done
      kill -TERM $!
    fi
    wait $!)");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(Json::parse(outcome.output)["reason"], "interrupted");
  EXPECT_FALSE(std::filesystem::exists(folder.path("x.mtx")));
}

TEST_F(Launched, OtherCommandsWorkOnce) {
  EXPECT_EQ(json_on(2, "info a.mtx"), json_of("info a.mtx"));
  EXPECT_EQ(count_of("cpu ", run_on(2, "devices").output), 1);
  EXPECT_EQ(run_on(2, "convert /dev/stdin b.petsc", "b.txt").status, 0);
  expect_solution("b.petsc", {7, 12});
}

TEST_F(Launched, NeedsNoMpiWithoutALauncher) {
  const std::string command = fmt::format("cd '{}' && LD_DEBUG=files '{}' solve a.mtx >stdout 2>loaded",
                                          folder.path("."), RESOLVENT_PROGRAM);
  ASSERT_EQ(std::system(command.c_str()), 0);
  EXPECT_THAT(folder.get("loaded"), HasSubstr("libresolvent.so"));
  EXPECT_THAT(folder.get("loaded"), Not(HasSubstr("libmpi")));
  expect_refusal("solve a.mtx --transport staged", "mpirun");
}

}  // namespace
}  // namespace resolvent::testing
