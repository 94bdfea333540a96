#include "support/text.hpp"

#include <iomanip>
#include <sstream>

#include "support/ranks.hpp"

namespace resolvent::petsc {

std::string describe(const Context& context) {
  return "device: " + std::string(to_string(context.device())) + ", " + context.description() + "\n";
}

std::string describe(const Report& report) {
  std::ostringstream text;
  text << std::scientific << std::setprecision(1) << "last solve: " << explain(report.reason) << "\n";
  text << "  relative residual: " << report.relative_residual << ", estimated error: ";
  if (report.estimated_error) {
    text << *report.estimated_error << "\n";
  } else {
    text << "unknown\n";
  }
  if (!report.detail.empty()) text << "  " << report.detail << "\n";
  return text.str();
}

void print_lines(PetscViewer viewer, const std::string& text) {
  if (!has_type(viewer, PETSCVIEWERASCII)) return;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);)
    check(PetscViewerASCIIPrintf(viewer, "  %s\n", line.c_str()));
}

void warn(MPI_Comm ranks, const std::string& sentence) {
  if (rank_in(size_of(ranks) > 1 ? ranks : PETSC_COMM_WORLD) == 0)
    check(PetscFPrintf(PETSC_COMM_SELF, PETSC_STDERR, "Resolvent: %s\n", sentence.c_str()));
}

}  // namespace resolvent::petsc
