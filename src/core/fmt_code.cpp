// The compiled part of fmt, so that each of our libraries has its own, and shares no symbol of fmt's with a
// program. FMT_HEADER_ONLY would do the same, but would compile it again for every file that formats.

#include <fmt/format-inl.h>

// fmt's headers leave these to its library.
FMT_BEGIN_NAMESPACE
namespace detail {
template dragonbox::decimal_fp<float> dragonbox::to_decimal(float) noexcept;
template dragonbox::decimal_fp<double> dragonbox::to_decimal(double) noexcept;
template thousands_sep_result<char> thousands_sep_impl<char>(locale_ref);
template char decimal_point_impl<char>(locale_ref);
}  // namespace detail
FMT_END_NAMESPACE
