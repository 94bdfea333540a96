#pragma once

// PETSc's binary format: objects one after another, all numbers big-endian, integers of 32 or 64 bits.
//
//   Vec         1211214  rows                  rows values
//   sparse Mat  1211216  rows  cols  entries   rows row lengths, entries columns, entries values
//   dense Mat   1211216  rows  cols  -1        rows × cols values, row after row
//   IS          1211218  size                  size indices

#include <algorithm>
#include <array>
#include <bit>

#include "resolvent/types.hpp"

namespace resolvent::detail::petsc {

constexpr Index vec_class_id = 1211214;
constexpr Index mat_class_id = 1211216;
constexpr Index index_set_class_id = 1211218;
constexpr Index dense_marker = -1;

template <class Number>
using Bytes = std::array<char, sizeof(Number)>;

template <class Number>
Number from_big_endian(const char* source) {
  Bytes<Number> bytes{};
  std::copy_n(source, bytes.size(), bytes.begin());
  if constexpr (std::endian::native == std::endian::little) std::ranges::reverse(bytes);
  return std::bit_cast<Number>(bytes);
}

template <class Number>
Bytes<Number> to_big_endian(Number number) {
  auto bytes = std::bit_cast<Bytes<Number>>(number);
  if constexpr (std::endian::native == std::endian::little) std::ranges::reverse(bytes);
  return bytes;
}

}  // namespace resolvent::detail::petsc
