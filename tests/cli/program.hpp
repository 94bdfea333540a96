#pragma once

// Runs the program as a user does, and looks at its exit status, its output and its files.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/wait.h>

#include <nlohmann/json.hpp>

#include "resolvent/io.hpp"
#include "support/scratch_folder.hpp"

namespace resolvent::testing {

using ::testing::HasSubstr;
using Json = nlohmann::json;
using C128 = std::complex<double>;

struct Outcome {
  int status = 0;
  std::string output;
  std::string errors;
};

class Program : public ::testing::Test {
 protected:
  Program() {
    std::filesystem::copy_file(RESOLVENT_SAMPLE, folder.path("plate.mtx"));
    folder.put("a.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 1\n1 2 2\n2 2 4\n");
    folder.put("dense.mtx", "%%MatrixMarket matrix array real general\n2 2\n1\n0\n2\n4\n");
    folder.put("b.txt", "7\n12\n");  // The solution is 1, 3.
  }

  Outcome run(const std::string& arguments) const {
    const int status = std::system(
        fmt::format("cd '{}' && '{}' >stdout 2>stderr {}", folder.path("."), RESOLVENT_PROGRAM, arguments)
            .c_str());
    return {WEXITSTATUS(status), folder.get("stdout"), folder.get("stderr")};
  }

  Json json_of(const std::string& arguments, int expected_status = 0) const {
    const Outcome outcome = run(arguments + " --json");
    EXPECT_EQ(outcome.status, expected_status) << outcome.errors;
    return Json::parse(outcome.output);
  }

  void expect_solution(const std::string& name, const std::vector<C128>& expected, Index column = 0) const {
    const std::vector<C128> x = read_dense<C128>(Context::cpu(), folder.path(name)).column(column).to_host();
    ASSERT_EQ(x.size(), expected.size());
    for (std::size_t i = 0; i < x.size(); ++i)
      EXPECT_LE(std::abs(x[i] - expected[i]), 1e-4 * std::abs(expected[i]));
  }

  void expect_refusal(const std::string& arguments, const std::string& message) const {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_EQ(outcome.output, "") << arguments;
    EXPECT_THAT(outcome.errors, HasSubstr(message));
  }

  ScratchFolder folder;
};

}  // namespace resolvent::testing
