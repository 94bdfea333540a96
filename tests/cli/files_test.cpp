// Which objects of its files the program takes, and that it loses none.

#include <spawn.h>
#include <unistd.h>

#include <csignal>

#include "cli/program.hpp"
#include "support/petsc_bytes.hpp"

namespace resolvent::testing {
namespace {

constexpr PetscBytes petsc_file;

TEST_F(Program, TakesTheVectorOfASystemThatIsNamedAsTheRightHandSide) {
  const std::string system = petsc_file.triangle({1, 2, 4}) + petsc_file.pair({7, 12});
  folder.put("system", system);
  folder.put("copy", system);
  for (const std::string files : {"system system", "system ./system", "system copy", "dense.mtx copy"}) {
    EXPECT_EQ(json_of("solve " + files + " -o x.mtx").at("columns").size(), 1) << files;
    expect_solution("x.mtx", {1, 3});
  }
  folder.put("matrix", petsc_file.triangle({1, 2, 4}));
  expect_refusal("solve matrix matrix", "matrix is named for the right-hand side, but no vector follows");
}

std::string named_array(const std::string& name, int cols, const std::string& two_rows) {
  return fmt::format("# name: {}\n# type: matrix\n# rows: 2\n# columns: {}\n{}\n", name, cols, two_rows);
}

TEST_F(Program, RefusesTheMatrixAsItsOwnRightHandSide) {
  folder.put("matrix", petsc_file.triangle({1, 2, 4}));
  folder.put("copy", folder.get("matrix"));
  folder.put("m", named_array("A", 2, "1 2\n0 4"));
  for (const std::string files : {"matrix copy", "matrix a.mtx", "m:A m", "m m:A", "m:A ./m:A"})
    expect_refusal("solve " + files, "is named for the right-hand side, but no vector follows");
  folder.put("both", folder.get("m") + named_array("F", 2, "7 4\n12 4"));
  EXPECT_EQ(run("solve both:A both:F -o x.mtx").status, 0);
  expect_solution("x.mtx", {2, 1}, 1);
}

TEST_F(Program, TakesOneOfSeveralVariablesAsTheRightHandSide) {
  const std::string coords = named_array("coords", 3, "1 2 3\n4 5 6");
  folder.put("rhs", named_array("b", 1, "7\n12") + coords);
  EXPECT_EQ(json_of("solve a.mtx rhs -o x.mtx").at("columns").size(), 1);
  expect_solution("x.mtx", {1, 3});
  folder.put("wide", named_array("B", 3, "7 4 4\n12 4 4") + named_array("weights", 1, "1\n1"));
  EXPECT_EQ(json_of("solve a.mtx wide -o x.mtx").at("columns").size(), 3);
  expect_solution("x.mtx", {2, 1}, 2);
  folder.put("unclear", named_array("f", 1, "7\n12") + coords);
  expect_refusal("solve a.mtx unclear",
                 "unclear: any of f (2 x 1), coords (2 x 3) could be the right-hand side");
}

TEST_F(Program, MindsAModelsSeveralVectorsOnlyIfItNeedsOne) {
  folder.put("model",
             named_array("K", 2, "1 2\n0 4") + named_array("f", 1, "4\n4") + named_array("u0", 1, "0\n0"));
  EXPECT_EQ(run("solve model b.txt -o x.mtx").status, 0);
  expect_solution("x.mtx", {1, 3});
  expect_refusal("solve model", "resolvent solve MATRIX model:f");
  EXPECT_EQ(run("solve model model:f -o x.mtx").status, 0);
  expect_solution("x.mtx", {2, 1});
}

TEST_F(Program, SolvesForEachVectorOfTheRightHandSidesFile) {
  folder.put("two", petsc_file.pair({7, 12}) + petsc_file.pair({4, 4}));
  EXPECT_EQ(json_of("solve a.mtx two -o x.npy").at("columns").size(), 2);
  expect_solution("x.npy", {1, 3}, 0);
  expect_solution("x.npy", {2, 1}, 1);
  folder.put("guesses", petsc_file.pair({1, 3}) + petsc_file.pair({2, 1}));
  EXPECT_EQ(json_of("solve a.mtx two --guess guesses").at("iterations"), 0);

  folder.put("with_guess", petsc_file.pair({7, 12}) + petsc_file.pair({1, 3}));
  EXPECT_EQ(json_of("solve a.mtx with_guess -ksp_initial_guess_nonzero").at("iterations"), 0);
  folder.put("uneven",
             petsc_file.pair({7, 12}) + petsc_file.integers({PetscBytes::vec, 1}) + petsc_file.reals({1}));
  expect_refusal("solve a.mtx uneven", "uneven: the right-hand side is 1 x 1");
  folder.put("system", petsc_file.triangle({1, 2, 4}) + folder.get("two"));
  EXPECT_THAT(run("solve system").errors, HasSubstr("system: 1 further object is not used"));
}

TEST_F(Program, TakesASquareTableAndARightHandSideOfOneRow) {
  folder.put("a.csv", "u;v\n1;2,0\n0;4\n");
  folder.put("row.mtx", "%%MatrixMarket matrix array real general\n1 2\n7 12\n");
  EXPECT_EQ(json_of("solve a.csv row.mtx -o x.mtx").at("preconditioner"), "lu");
  expect_solution("x.mtx", {1, 3});
  folder.put("series.csv", "0\n7.0\n12.0\n");
  expect_refusal("solve a.csv series.csv", "if its first line is a header, remove that");
}

TEST_F(Program, SolvesInComplexIfTheVectorAfterTheMatrixIs) {
  folder.put("system.txt",
             "# name: A\n# type: matrix\n# rows: 2\n# columns: 2\n1 2\n0 4\n"
             "# name: b\n# type: complex matrix\n# rows: 1\n# columns: 2\n(7,3) (12,4)\n");
  for (const std::string files : {"system.txt", "system.txt:A system.txt:b"}) {
    EXPECT_EQ(json_of("solve " + files + " -o x.mtx").at("scalar"), "c128");
    expect_solution("x.mtx", {{1, 1}, {3, 1}});
  }
  std::filesystem::copy_file(folder.path("system.txt"), folder.path("system.mtx"));
  expect_refusal("solve system.mtx:A -o system.mtx", "would replace system.mtx");
}

TEST_F(Program, ReplacesAGuessOnlyIfItsFileHoldsNothingElse) {
  const std::string guess = petsc_file.pair({5, 5});
  for (const std::string& bytes :
       {guess + guess, guess + petsc_file.integers({PetscBytes::index_set, 1, 0})}) {
    folder.put("g.petsc", bytes);
    expect_refusal("solve a.mtx b.txt --guess g.petsc -o g.petsc", "holds more than the guess");
    EXPECT_EQ(folder.get("g.petsc"), bytes);
  }
  folder.put("g.petsc", guess);
  EXPECT_EQ(run("solve a.mtx b.txt --guess g.petsc -o g.petsc").status, 0);
  expect_solution("g.petsc", {1, 3});
}

TEST_F(Program, ConvertKeepsAFileWhoseCommentsItWouldLose) {
  const std::string text = "%%MatrixMarket matrix array real general\n% measured in 2019\n1 1\n5\n";
  folder.put("p.mtx", text);
  expect_refusal("convert p.mtx p.mtx", "p.mtx holds comments");
  EXPECT_EQ(folder.get("p.mtx"), text);
  EXPECT_EQ(run("convert a.mtx a.mtx --field integer").status, 0);
  EXPECT_THAT(folder.get("a.mtx"), HasSubstr("integer"));
}

TEST_F(Program, GoesOnWhenStandardErrorIsFull) {
  EXPECT_EQ(run("solve missing.mtx 2>/dev/full").status, 2);
  folder.put("system", petsc_file.triangle({1, 2, 4}) + petsc_file.pair({7, 12}) + petsc_file.pair({1, 1}));
  const std::string remarks = "-ksp_monitor -ksp_view -ksp_converged_reason -log_view";
  EXPECT_EQ(json_of("solve system -o x.mtx 2>/dev/full " + remarks).at("converged"), true);
  expect_solution("x.mtx", {1, 3});
}

// Whether the process has a file open in the folder, and has written more than the header with which it
// checks that it can.
bool is_writing_into(pid_t process, const std::string& folder) {
  namespace fs = std::filesystem;
  constexpr std::uintmax_t header_bytes = 100;
  std::error_code gone;
  for (fs::directory_iterator file(fmt::format("/proc/{}/fd", process), gone); !gone && file != end(file);
       file.increment(gone)) {
    std::error_code closed;
    const auto is_inside = [&] { return fs::read_symlink(*file, closed).native().starts_with(folder); };
    // The descriptor may pass to another file before its size is taken, so it is looked at again.
    if (is_inside() && fs::file_size(*file, closed) > header_bytes && !closed && is_inside()) return true;
  }
  return false;
}

TEST_F(Program, LeavesNoTemporaryFileWhenItIsTerminatedWhileWriting) {
  constexpr Index rows = 1 << 20;
  Vector<double> values(Context::cpu(), rows);
  values.set_random(1);
  const std::string input = folder.path("long.petsc");
  write(input, values);
  const ScratchFolder results;
  const std::string output = results.path("x.mtx.gz");
  const std::array<const char*, 5> arguments{RESOLVENT_PROGRAM, "convert", input.c_str(), output.c_str()};
  pid_t process = 0;
  ASSERT_EQ(
      posix_spawn(&process, arguments[0], nullptr, nullptr, const_cast<char**>(arguments.data()), environ),
      0);
  int status = 0;
  while (!is_writing_into(process, std::filesystem::canonical(results.path(".")))) {
    ASSERT_EQ(waitpid(process, &status, WNOHANG), 0);
    usleep(1000);
  }
  kill(process, SIGTERM);
  waitpid(process, &status, 0);
  EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
  EXPECT_EQ(results.file_count(), 1);
  EXPECT_EQ(read_vector<double>(Context::cpu(), output).norm(), values.norm());
}

}  // namespace
}  // namespace resolvent::testing
