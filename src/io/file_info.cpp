#include "resolvent/file_info.hpp"

#include <array>

namespace resolvent {

namespace {

template <class Enum, class... Names>
std::string_view name_of(Enum value, Names... names) {
  return std::array{names...}.at(static_cast<std::size_t>(value));
}

}  // namespace

std::string_view to_string(FileFormat format) {
  return name_of(format, "matrix_market", "petsc_binary", "number_list", "harwell_boeing", "numpy", "matlab",
                 "octave_text");
}

std::string_view to_string(ScalarType type) { return name_of(type, "f32", "f64", "c64", "c128"); }

std::string_view to_string(Storage storage) { return name_of(storage, "sparse", "dense"); }

std::string_view to_string(ValueField field) { return name_of(field, "auto", "integer", "pattern"); }

std::string_view to_string(Symmetry symmetry) {
  return name_of(symmetry, "general", "symmetric", "skew_symmetric", "hermitian");
}

}  // namespace resolvent
