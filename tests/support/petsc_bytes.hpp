#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <vector>

namespace resolvent::testing {

/// Spells out PETSc binary files, with no help from the library.
struct PetscBytes {
  static constexpr std::int64_t vec = 1211214;
  static constexpr std::int64_t mat = 1211216;
  static constexpr std::int64_t index_set = 1211218;

  int index_bytes = 4;
  int real_bytes = 8;

  std::string integers(const std::vector<std::int64_t>& numbers) const {
    std::string bytes;
    for (const std::int64_t number : numbers) bytes += big_endian(number, index_bytes);
    return bytes;
  }

  std::string reals(const std::vector<double>& numbers) const {
    std::string bytes;
    for (const double number : numbers) {
      bytes += real_bytes == 8 ? big_endian(std::bit_cast<std::uint64_t>(number), 8)
                               : big_endian(std::bit_cast<std::uint32_t>(static_cast<float>(number)), 4);
    }
    return bytes;
  }

  /// [a b; 0 c]
  std::string triangle(const std::vector<double>& values) const {
    return integers({mat, 2, 2, 3, /*lengths*/ 2, 1, /*columns*/ 0, 1, 1}) + reals(values);
  }

  std::string pair(const std::vector<double>& values) const { return integers({vec, 2}) + reals(values); }

  static std::string big_endian(std::uint64_t bits, int width) {
    std::string bytes;
    for (int k = width - 1; k >= 0; --k) bytes += static_cast<char>(bits >> (8 * k));
    return bytes;
  }
};

}  // namespace resolvent::testing
