#pragma once

#include <gtest/gtest.h>

#include "io/format_libraries.hpp"

/// Skips a test, and says why, where libarchive or matio is not installed.
#define RV_SKIP_WITHOUT(library)              \
  try {                                       \
    ::resolvent::detail::library();           \
  } catch (const std::runtime_error& error) { \
    GTEST_SKIP() << error.what();             \
  }
