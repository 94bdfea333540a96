// Plots, progress, Ctrl-C, and the files and options beyond A and b.

#include <pty.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "cli/program.hpp"
#include "support/petsc_bytes.hpp"

namespace resolvent::testing {
namespace {

// The program, with a terminal for its standard error and the file "stdout" for its output.
class OnTerminal {
 public:
  OnTerminal(const ScratchFolder& folder, const std::string& arguments) {
    const std::string command = fmt::format("cd '{}' && TERM=xterm exec '{}' {} >stdout", folder.path("."),
                                            RESOLVENT_PROGRAM, arguments);
    process_ = forkpty(&terminal_, nullptr, nullptr, nullptr);
    if (process_ != 0) return;
    std::signal(SIGINT, SIG_DFL);
    execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
    _exit(127);
  }

  /// Waits for the text, or for the program's end.
  bool shows(const std::string& text) {
    for (char c = 0; screen_.find(text) == std::string::npos; screen_ += c) {
      if (read(terminal_, &c, 1) != 1) return false;
    }
    return true;
  }

  /// Types Ctrl-C, and returns the exit status.
  int interrupt(const std::string& last_words) {
    EXPECT_EQ(::write(terminal_, "\003", 1), 1);
    EXPECT_TRUE(shows(last_words)) << screen_;
    int status = 0;
    waitpid(process_, &status, 0);
    close(terminal_);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

 private:
  int terminal_ = -1;
  pid_t process_ = -1;
  std::string screen_;
};

TEST_F(Program, ShowsProgressOnATerminalAndReportsAtCtrlC) {
  folder.put("x.mtx", "precious");
  OnTerminal program(folder,
                     "solve plate.mtx -o x.mtx --json --device cpu -pc_type none -ksp_type richardson "
                     "-ksp_richardson_scale 1e-30 -ksp_max_it 1e9");
  ASSERT_TRUE(program.shows(" s] iteration "));
  EXPECT_EQ(program.interrupt("x.mtx was not written"), 1);
  const Json report = Json::parse(folder.get("stdout"));
  EXPECT_EQ(report.at("reason"), "interrupted");
  EXPECT_EQ(folder.get("x.mtx"), "precious");
}

// In its natural order this matrix's factors fill in, and take 10¹² operations.
TEST_F(Program, ShowsProgressOfFactorsAndStopsThemAtCtrlC) {
  constexpr int rows = 12'000;
  std::string text =
      fmt::format("%%MatrixMarket matrix coordinate real symmetric\n{0} {0} {1}\n", rows, 2 * rows - 1);
  for (int i = 1; i <= rows; ++i) text += fmt::format("{0} {0} {1}\n", i, rows);
  for (int i = 2; i <= rows; ++i) text += fmt::format("{} 1 1\n", i);
  folder.put("arrow.mtx", text);
  OnTerminal program(
      folder,
      "solve arrow.mtx -o x.mtx --json --device cpu -pc_type lu -pc_factor_mat_ordering_type natural");
  ASSERT_TRUE(program.shows("% of the operations"));
  EXPECT_EQ(program.interrupt("x.mtx was not written"), 1);
  EXPECT_EQ(Json::parse(folder.get("stdout")).at("reason"), "interrupted");
}

TEST_F(Program, ShowsProgressOfAReadAndStopsAtCtrlC) {
  ASSERT_EQ(mkfifo(folder.path("pipe").c_str(), 0600), 0);
  OnTerminal program(folder, "convert pipe out.mtx");
  std::ofstream pipe(folder.path("pipe"));
  pipe << "%%MatrixMarket matrix array real general\n1 1\n" << std::string(3 << 20, ' ') << std::flush;
  EXPECT_TRUE(program.shows("reading pipe: "));
  EXPECT_EQ(program.interrupt("resolvent: interrupted"), 1);
  EXPECT_FALSE(std::filesystem::exists(folder.path("out.mtx")));
}

TEST_F(Program, PlotsEachIterationEvenOfAFailedSolve) {
  const Json report =
      json_of("solve plate.mtx -ksp_type cg -pc_type none -ksp_max_it 4 --plot h.svg --repeat 2", 1);
  EXPECT_EQ(report.at("iterations"), 4);
  EXPECT_THAT(folder.get("h.svg"), HasSubstr("cg with none: iteration_limit after 4 iterations"));
  EXPECT_THAT(folder.get("h.svg"), ::testing::ContainsRegex("points=\"([0-9.]+,[0-9.]+ ){5}\""));
  expect_refusal("solve a.mtx --plot h.png", "must end in .svg");
  expect_refusal("info h.svg --plot ./h.svg", "would replace h.svg");
}

TEST_F(Program, PlotsThePatternUnderAnyName) {
  folder.put("<a&\xE9\x01.mtx", folder.get("a.mtx"));
  for (const char* file : {"dense.mtx", "'<a&\xE9\x01.mtx'"}) {
    EXPECT_EQ(run(fmt::format("info {} --plot p.svg", file)).status, 0);
    EXPECT_THAT(folder.get("p.svg"), HasSubstr("d=\"M0 0h2v1h-2zM1 1h1v1h-1z\""));
  }
  EXPECT_THAT(folder.get("p.svg"), HasSubstr("<title>&lt;a&amp;\uFFFD\uFFFD.mtx</title>"));
}

TEST_F(Program, PrintsTrueResidualsAndTheReasonApartFromJson) {
  folder.put("rc",
             "-ksp_monitor_true_residual\n-ksp_converged_reason\n-ksp_max_it 2 -ksp_type cg -pc_type none\n");
  EXPECT_EQ(json_of("solve plate.mtx -options_file rc", 1).at("iterations"), 2);
  EXPECT_THAT(folder.get("stderr"), HasSubstr("    0 relative residual 1.000000e+00 true 1.000000e+00\n"));
  EXPECT_THAT(folder.get("stderr"), HasSubstr("did not converge due to iteration_limit iterations 2\n"));
}

TEST_F(Program, GivesFieldSplitASchurMatrix) {
  const std::string header = "%%MatrixMarket matrix coordinate real symmetric\n";
  folder.put("kkt.mtx", header + "5 5 9\n1 1 2\n2 1 1\n2 2 1\n3 3 1\n4 1 1\n4 3 1\n5 2 1\n4 4 0\n5 5 0\n");
  folder.put("exact.mtx", header + "2 2 3\n1 1 -2\n2 1 1\n2 2 -2\n");
  const std::string solve = "solve kkt.mtx -o x.mtx -fieldsplit_0_pc_type lu -fieldsplit_1_pc_type lu ";
  EXPECT_GT(json_of(solve + "-pc_fieldsplit_schur_fact_type full").at("iterations"), 1);
  EXPECT_EQ(json_of(solve + "-pc_fieldsplit_schur_fact_type full --schur-matrix exact.mtx").at("iterations"),
            1);
  expect_solution("x.mtx", {1, 1, 1, 1, 1});
  expect_refusal(solve + "--schur-matrix plate.mtx", "the number of rows is 64, but must be 2");
  expect_refusal("solve kkt.mtx -pc_type lu --schur-matrix exact.mtx", "would have no effect");
}

TEST_F(Program, GivesMultigridCoordinatesOrANearNullSpace) {
  std::string nodes;
  std::string vectors;
  for (int i = 0; i < 32; ++i) nodes += fmt::format("{} {}\n", i % 4, i / 4);
  for (int i = 0; i < 64; ++i) vectors += fmt::format("1 {}\n", i);
  folder.put("nodes.txt", nodes);
  folder.put("vectors.txt", vectors);
  const auto residual_with = [&](const std::string& options) {
    const Json report = json_of("solve plate.mtx -pc_gamg_coarse_eq_limit 20 " + options);
    EXPECT_EQ(report.at("preconditioner"), "gamg");
    return report.at("relative_residual");
  };
  const Json unaided = residual_with("");
  EXPECT_NE(residual_with("--coordinates nodes.txt"), unaided);
  EXPECT_NE(residual_with("--near-null-space vectors.txt"), unaided);
  EXPECT_EQ(json_of("solve plate.mtx --coordinates nodes.txt").at("preconditioner"),
            json_of("solve plate.mtx").at("preconditioner"));
  expect_refusal("solve plate.mtx --coordinates vectors.txt", "vectors.txt: the coordinates are 64 x 2");
  expect_refusal("solve plate.mtx --near-null-space nodes.txt", "nodes.txt: the near null space is 32 x 2");
  expect_refusal("solve plate.mtx --coordinates nodes.txt -pc_type ilu", "no effect with -pc_type ilu");
}

TEST_F(Program, TakesTheMeshOfEdgeElements) {
  folder.put("g.mtx", "%%MatrixMarket matrix coordinate real general\n2 3 4\n1 1 -1\n1 2 1\n2 2 -1\n2 3 1\n");
  folder.put("vertices.txt", "0 0\n1 0\n1 1\n");
  const std::string mesh = " --gradient g.mtx --coordinates vertices.txt";
  EXPECT_EQ(json_of("solve a.mtx b.txt" + mesh).at("reason"), "converged");
  EXPECT_EQ(json_of("solve a.mtx b.txt -o x.mtx -pc_type ams" + mesh).at("preconditioner"), "ams");
  expect_solution("x.mtx", {1, 3});
  expect_refusal("solve a.mtx --gradient g.mtx", "--coordinates");
  expect_refusal("solve plate.mtx" + mesh, "g.mtx: the gradient is 2 x 3");
  expect_refusal("solve a.mtx --gradient g.mtx --coordinates b.txt", "b.txt: the coordinates are 2 x 1");
  expect_refusal("solve a.mtx -pc_type ilu" + mesh, "no effect with -pc_type ilu");
}

TEST_F(Program, TakesASparseRightHandSideFromAHarwellBoeingFile) {
  folder.put("a.rua",
             "title\n6 1 1 1 3\nRUA 2 2 3 0\n(3I1) (3I1) (3I1) (3I1)\nM 1 1\n124\n112\n124\n12\n2\n8\n");
  EXPECT_EQ(json_of("solve a.rua -o x.mtx").at("rhs"), "from the matrix's file");
  expect_solution("x.mtx", {-4, 2});
}

TEST_F(Program, ConvertKeepsAFileWhoseIndexSetItWouldLose) {
  const std::string bytes =
      PetscBytes{}.triangle({1, 2, 4}) + PetscBytes{}.integers({PetscBytes::index_set, 1, 0});
  folder.put("a.petsc", bytes);
  expect_refusal("convert a.petsc a.petsc", "write it to another file");
  EXPECT_EQ(folder.get("a.petsc"), bytes);
}

TEST_F(Program, AWriteThatFailsHalfWayLeavesTheOldFileAndNothingElse) {
  folder.put("x.mtx", "precious");
  const auto files = folder.file_count();
  const std::string command = fmt::format("cd '{}' && ulimit -f 1 && '{}' convert plate.mtx x.mtx 2>b.txt",
                                          folder.path("."), RESOLVENT_PROGRAM);
  EXPECT_NE(std::system(command.c_str()), 0);
  EXPECT_THAT(folder.get("b.txt"), HasSubstr("x.mtx: cannot write: File too large"));
  EXPECT_EQ(folder.get("x.mtx"), "precious");
  EXPECT_EQ(folder.file_count(), files);
}

}  // namespace
}  // namespace resolvent::testing
