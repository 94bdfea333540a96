#pragma once

namespace resolvent::petsc {

/// Lists the -resolvent_ options, if the program was given -help.
void print_help_if_asked();

}  // namespace resolvent::petsc
