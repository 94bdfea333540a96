#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <string>
#include <vector>

#include "io/object_reader.hpp"
#include "resolvent/error.hpp"
#include "support/scratch_folder.hpp"

namespace resolvent::testing {

using C128 = std::complex<double>;

template <class T = double>
using Rows = std::vector<std::vector<T>>;

/// The reader's next object, written out in full.
template <class T = double>
Rows<T> next_rows(detail::ObjectReader& reader) {
  const ObjectInfo object = reader.next().value();
  const detail::Contents<T> contents = reader.read<T>(2);
  Rows<T> a(object.rows, std::vector<T>(object.cols));
  if (const auto* triplets = std::get_if<detail::TripletArrays<T>>(&contents)) {
    for (std::size_t k = 0; k < triplets->values.size(); ++k) {
      a.at(triplets->rows[k]).at(triplets->columns[k]) += triplets->values[k];
    }
  } else if (const auto* csr = std::get_if<detail::CsrArrays<T>>(&contents)) {
    for (Index i = 0; i < object.rows; ++i) {
      for (Index k = csr->row_offsets[i]; k < csr->row_offsets[i + 1]; ++k) {
        a[i].at(csr->columns[k]) += csr->values[k];
      }
    }
  } else {
    const std::vector<T>& values = std::get<detail::DenseArray<T>>(contents).values;
    for (Index k = 0; k < std::ssize(values); ++k) a[k % object.rows].at(k / object.rows) = values[k];
  }
  return a;
}

inline detail::ObjectReader open_bytes(const std::string& bytes, std::optional<ScalarType> scalar = {}) {
  return {ScratchFolder().put("input", bytes), scalar};  // An open file outlives its name.
}

template <class T = double>
Rows<T> rows_of(const std::string& bytes) {
  detail::ObjectReader reader = open_bytes(bytes);
  return next_rows<T>(reader);
}

/// The message of the FileError that an action throws.
inline std::string file_error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const FileError& error) {
    return error.what();
  }
  return "no error";
}

template <class T = double>
std::string refusal_of(const std::string& bytes) {
  return file_error_of([&] { open_bytes(bytes).read<T>(3); });
}

/// Flips a bit of a gzip stream's checksum. From 1.3.2 on, zlib ends what we write with an empty member.
inline std::string with_bad_checksum(std::string bytes) {
  constexpr std::size_t empty_member = 20;
  const bool ends_empty = bytes.ends_with(std::string(8, '\0'));
  bytes[bytes.size() - 8 - (ends_empty ? empty_member : 0)] ^= 1;
  return bytes;
}

/// Each object of a file, written out in full.
template <class T = double>
std::vector<Rows<T>> objects_in(const std::string& name) {
  detail::ObjectReader reader(name, {});
  std::vector<Rows<T>> objects;
  while (reader.next()) objects.push_back(next_rows<T>(reader));
  return objects;
}

inline void expect_refusals(const std::vector<std::pair<std::string, std::string>>& bytes_and_messages) {
  for (const auto& [bytes, message] : bytes_and_messages) {
    EXPECT_THAT(refusal_of(bytes), ::testing::HasSubstr("/input: " + message));
  }
}

}  // namespace resolvent::testing
