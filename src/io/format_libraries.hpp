#pragma once

// libarchive and matio are loaded when a file first needs them. With what they load in turn, they would
// otherwise bring dozens of libraries into every program.

#include "core/shared_library.hpp"

/// A function of the library, with the type that its header gives it.
#define RV_LIBARCHIVE(name) libarchive()[RV_SYMBOL(name)]
#define RV_MATIO(name) matio()[RV_SYMBOL(name)]

namespace resolvent::detail {

/// These throw BadData, which says what to install, if this machine lacks the library.
const SharedLibrary& libarchive();
const SharedLibrary& matio();

}  // namespace resolvent::detail
