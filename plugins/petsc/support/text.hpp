#pragma once

// What the plug-in prints.

#include <petscviewer.h>

#include <string>

#include "resolvent/context.hpp"
#include "resolvent/report.hpp"

namespace resolvent::petsc {

/// Prints lines of text, if the viewer takes text.
void print_lines(PetscViewer viewer, const std::string& text);

/// Prints a line on PETSc's standard error. Where each rank has an object of its own, only the first does.
void warn(MPI_Comm ranks, const std::string& sentence);

/// A line on the device.
std::string describe(const Context& context);
/// Lines on how a solve ended.
std::string describe(const Report& report);

}  // namespace resolvent::petsc
