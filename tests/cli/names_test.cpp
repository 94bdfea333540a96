// The flags and the JSON keys that were released. Scripts depend on them: add new ones here, and change none.

#include "cli/program.hpp"

namespace resolvent::testing {
namespace {

/// Each of the sample's keys is there, with a value of the same kind.
void expect_shape(const Json& object, const Json& sample) {
  EXPECT_STREQ(object.type_name(), sample.type_name()) << sample;
  if (sample.is_array()) return expect_shape(object.at(0), sample.at(0));
  if (!sample.is_object()) return;
  for (const auto& field : sample.items()) expect_shape(object.at(field.key()), field.value());
}

TEST_F(Program, KeepsTheKeysOfItsReports) {
  expect_shape(json_of("solve plate.mtx"), R"({
    "converged": true, "reason": "", "iterations": 0, "relative_residual": 0, "method": "", "preconditioner": "",
    "options": "", "device": "", "device_description": "", "setup_seconds": 0, "solve_seconds": 0, "ranks": 0,
    "transport": "", "matrix": "", "rhs": "", "scalar": "", "rows": 0, "cols": 0, "entries": 0,
    "columns": [{"converged": true, "reason": "", "iterations": 0, "relative_residual": 0, "options": ""}],
    "attempts": [
      {"converged": true, "reason": "", "iterations": 0, "relative_residual": 0, "options": "", "why": ""}]
  })"_json);
  const Json info = json_of("info plate.mtx");
  expect_shape(info, R"({
    "file": "", "format": "", "storage": "", "rows": 0, "cols": 0, "scalar": "", "declared_symmetry": "",
    "stored_entries": 0, "entries": 0, "longest_row": 0, "empty_rows": 0, "zeros_on_diagonal": 0
  })"_json);
  EXPECT_TRUE(info.at("following").is_array());
}

TEST_F(Program, KeepsItsFlags) {
  const std::vector<std::pair<std::string, std::vector<std::string>>> flags{
      {"", {"--version", "--help", "demo", "solve", "info", "convert", "devices"}},
      {"solve", {"-o",        "--output",  "--guess",     "--coordinates", "--near-null-space",
                 "--plot",    "--device",  "--transport", "--repeat",      "--file-scalar",
                 "--json",    "-log_view", "auto",        "cpu",           "gpu",
                 "simulated", "staged",    "gpu_aware",   "nccl",          "nvshmem",
                 "f32",       "f64",       "c64",         "c128"}},
      {"info", {"--plot", "--file-scalar", "--json"}},
      {"convert",
       {"--symmetry", "--field", "--wide-indices", "--file-scalar", "general", "symmetric", "skew_symmetric",
        "hermitian", "integer", "pattern"}}};
  for (const auto& [command, names] : flags) {
    const std::string help = run(command + " --help").output;
    for (const std::string& name : names)
      EXPECT_THAT(help, ::testing::ContainsRegex("[ ,{]" + name + "[ ,}\n]"));
  }
}

}  // namespace
}  // namespace resolvent::testing
