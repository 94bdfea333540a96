#include "io/petsc/petsc_scalar_check.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "io/petsc/petsc_format.hpp"

namespace resolvent::detail {

namespace {

// Windows spread evenly over the values of the first few objects.
std::set<std::uint64_t> sample_of_values(InputStream& input, const std::vector<PetscLayout>& layouts) {
  constexpr Index objects = 3;
  constexpr Index windows = 8;
  constexpr Index window_values = 128;
  constexpr Index value_bytes = sizeof(std::uint64_t);
  std::set<std::uint64_t> sample;
  std::vector<char> room;
  for (Index k = 0; k < std::min(objects, std::ssize(layouts)); ++k) {
    const ObjectInfo& object = layouts[k].object;
    const Index count = object.stored_entries;
    const Index start =
        layouts[k].body +
        (object.storage == Storage::sparse ? (object.rows + count) * layouts[k].index_bytes : 0);
    for (Index first = 0; first < count; first += std::max(count / windows, window_values)) {
      const std::string_view bytes = input.bytes_at(
          start + first * value_bytes, std::min(window_values, count - first) * value_bytes, room);
      for (Index at = 0; at + value_bytes <= std::ssize(bytes); at += value_bytes)
        sample.insert(petsc::from_big_endian<std::uint64_t>(bytes.data() + at));
    }
  }
  return sample;
}

// The base 2 logarithm of the odds for c64. As a float, a double's low half has a random exponent, which is
// within 12 of the high half's one time in ten; an imaginary part's nearly always is. A short imaginary part
// such as 0.5 is rarer still. Each low half counts once, since doubles such as 0.1 and 0.2 share theirs.
double evidence_of_imaginary_parts(const std::set<std::uint64_t>& sample) {
  std::set<std::uint32_t> seen{0};
  double bits = 0;
  for (const std::uint64_t value : sample) {
    const auto high = static_cast<std::uint32_t>(value >> 32);
    const auto low = static_cast<std::uint32_t>(value);
    // A float that was widened to a double has 29 zeros at its end.
    if (std::countr_zero(low) >= 29 || !seen.insert(low).second) continue;
    const auto exponent = [](std::uint32_t half) { return static_cast<int>((half >> 23) & 255); };
    const bool is_imaginary = high << 1 == 0 || std::abs(exponent(high) - exponent(low)) <= 12;
    bits += !is_imaginary ? -3 : std::countr_zero(low) >= 16 ? 8 : 3.3;
  }
  return bits;
}

// With no imaginary parts, every low half is zero while the high halves use their last bit, as few fractions
// do.
bool seems_real_pairs(const std::set<std::uint64_t>& sample) {
  Index full_fractions = 0;
  for (const std::uint64_t value : sample) {
    if (static_cast<std::uint32_t>(value) != 0) return false;
    const auto number = std::bit_cast<double>(value);
    full_fractions += std::countr_zero(value) == 32 && number != std::trunc(number) ? 1 : 0;
  }
  return full_fractions > 0 && 4 * full_fractions >= std::ssize(sample);
}

}  // namespace

void check_for_single_complex(InputStream& input, const std::vector<PetscLayout>& layouts,
                              std::vector<std::string>& warnings) {
  constexpr double likely = 6;
  constexpr double certain = 40;
  constexpr std::string_view remedy =
      "a PETSc file does not record its scalar type, so name it with --file-scalar c64 or f64 (file_dtype in "
      "Python, petsc_scalar in C++)";
  const std::set<std::uint64_t> sample = sample_of_values(input, layouts);
  const double evidence = evidence_of_imaginary_parts(sample);
  if (evidence >= certain)
    input.fail(fmt::format("the values look like c64, which is as wide as f64; {}", remedy));
  if (evidence >= likely || seems_real_pairs(sample))
    warnings.push_back(
        fmt::format("{}: the values are read as f64, but could be c64; {}", input.path(), remedy));
}

}  // namespace resolvent::detail
