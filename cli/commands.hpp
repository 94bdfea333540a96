#pragma once

// Each command takes what its arguments said, and throws InputError for bad input.

#include <optional>
#include <string>

#include "resolvent/context.hpp"
#include "resolvent/dense_matrix.hpp"
#include "resolvent/eigenpairs.hpp"
#include "resolvent/file_info.hpp"
#include "resolvent/options.hpp"

namespace resolvent::cli {

class Ranks;

enum class ExitStatus { success = 0, not_solved = 1, bad_input = 2 };

/// The files that describe the mesh of edge elements.
struct EdgeMeshPaths {
  std::string gradient;
  std::string coordinates;
};

struct SolveRequest {
  std::string matrix;
  std::optional<std::string> rhs;
  std::optional<std::string> guess;
  std::optional<std::string> coordinates;
  std::optional<std::string> near_null_space;
  std::optional<std::string> fields;
  std::optional<std::string> schur_matrix;
  std::optional<std::string> output;
  std::optional<EdgeMeshPaths> edge_mesh;  ///< With it, `coordinates` is empty.
  std::optional<std::string> plot;
  std::optional<ScalarType> file_scalar;
  std::optional<Device> device;  ///< Empty for the best there is.
  std::string transport = "auto";
  SolverOptions options;
  Form form = Form::plain;
  int repeat = 1;
  bool json = false;
  bool log_view = false;
};

struct EigenpairsRequest {
  std::string a;
  std::optional<std::string> b;
  std::optional<std::string> guess;
  std::optional<std::string> vectors;
  std::optional<std::string> values;
  std::optional<ScalarType> file_scalar;
  std::optional<Device> device;
  std::string transport = "auto";
  EigenOptions options;
  bool json = false;
  bool log_view = false;
};

struct InfoRequest {
  std::string file;
  std::optional<std::string> plot;
  std::optional<ScalarType> file_scalar;
  bool json = false;
};

struct ConvertRequest {
  std::string input;
  std::string output;
  std::optional<ScalarType> file_scalar;
  std::optional<Symmetry> symmetry;
  std::optional<ValueField> field;
  bool wide_indices = false;
};

ExitStatus solve(const SolveRequest& request, Ranks& ranks);
/// Solves a built-in system. The request names no files.
ExitStatus demo(const SolveRequest& request, Index cells_per_edge, Ranks& ranks);
ExitStatus eigenpairs(const EigenpairsRequest& request, Ranks& ranks);
void info(const InfoRequest& request);
void convert(const ConvertRequest& request);
void devices();

/// The device named, or else the best for a matrix of that size.
Context open_device(std::optional<Device> device, double multiply_adds_in_a_product);

}  // namespace resolvent::cli
