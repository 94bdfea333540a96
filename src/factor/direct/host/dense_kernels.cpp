// Unlike the rest of the library, this file fuses multiplications with additions, which doubles its speed.
// A complex array is read as its real and imaginary parts in turn.

#include "factor/direct/host/dense_kernels.hpp"

#include <algorithm>
#include <cstring>

#define RV_UNROLL_ON_HOST _Pragma("GCC unroll 8")

namespace resolvent::detail::host {
namespace {

// NOLINTBEGIN(*-avoid-c-arrays, modernize-use-using): std::array and an alias both drop the vector attribute.

template <class Real, int Width>
struct Lanes {
  typedef Real Type __attribute__((vector_size(sizeof(Real) * Width)));
};

/// A register of so many numbers. It is passed by reference, whose convention no instruction set changes.
template <class Real, int Width>
struct Register {
  using Type = typename Lanes<Real, Width>::Type;

  static void load(Type& to, const void* from) { std::memcpy(&to, from, sizeof to); }
  static void subtract_from(void* target, const Type& value) {
    Type old;
    load(old, target);
    old -= value;
    std::memcpy(target, &old, sizeof old);
  }
  /// Multiplies each complex number by i.
  static void times_i(Type& to, const Type& from) {
    Type exchanged;
    Type signs;
    RV_UNROLL_ON_HOST
    for (int lane = 0; lane < Width; ++lane) {
      exchanged[lane] = from[lane ^ 1];
      signs[lane] = lane % 2 == 0 ? -1 : 1;
    }
    to = exchanged * signs;
  }
};

/// y −= A x, in the first rows that fill `Count` registers, and again while enough are left. Returns the rows
/// done.
template <class S, int Width, int Count>
Index subtract_product_in_registers(S* y, const S* a, Index stride, const S* x, Index rows, int columns) {
  using R = Register<RealOf<S>, Width>;
  constexpr int step = Width / parts_of<S>;
  Index row = 0;
  for (; row + step * Count <= rows; row += step * Count) {
    typename R::Type sums[parts_of<S>][Count] = {};
    for (int j = 0; j < columns; ++j) {
      RV_UNROLL_ON_HOST
      for (int r = 0; r < Count; ++r) {
        typename R::Type entries;
        R::load(entries, a + row + r * step + j * stride);
        sums[0][r] += entries * real(x[j]);
        if constexpr (is_complex<S>) sums[1][r] += entries * imag(x[j]);
      }
    }
    RV_UNROLL_ON_HOST
    for (int r = 0; r < Count; ++r) {
      if constexpr (is_complex<S>) {
        R::times_i(sums[1][r], sums[1][r]);
        sums[0][r] += sums[1][r];
      }
      R::subtract_from(y + row + r * step, sums[0][r]);
    }
  }
  return row;
}

/// Ever narrower registers take the rows that are left.
template <class S, int Width, int Count>
void subtract_product_in_steps(S* y, const S* a, Index stride, const S* x, Index rows, int columns) {
  const Index done = subtract_product_in_registers<S, Width, Count>(y, a, stride, x, rows, columns);
  if constexpr (Width * Count > parts_of<S>) {
    if (done == rows) return;
    subtract_product_in_steps<S, (Count > 1 ? Width : Width / 2), 1>(y + done, a + done, stride, x,
                                                                     rows - done, columns);
  }
}

/// Long columns go a few at a time, since the processor prefetches only so many streams.
template <class S, int Width>
void subtract_product_by(S* y, const S* a, Index stride, const S* x, Index rows, int columns) {
  const int together = rows > 256 ? 8 : columns;
  for (int j = 0; j < columns; j += together)
    subtract_product_in_steps<S, Width, 4>(y, a + j * stride, stride, x + j, rows,
                                           std::min(together, columns - j));
}

/// y −= Aᵀx, for `Count` columns.
template <class S, int Width, int Count>
void subtract_dots(S* y, const S* a, Index stride, const S* x, Index rows) {
  using R = Register<RealOf<S>, Width>;
  constexpr int step = Width / parts_of<S>;
  typename R::Type sums[Count][parts_of<S>] = {};
  Index row = 0;
  for (; row + step <= rows; row += step) {
    typename R::Type factors[parts_of<S>];
    R::load(factors[0], x + row);
    if constexpr (is_complex<S>) R::times_i(factors[1], factors[0]);
    RV_UNROLL_ON_HOST
    for (int j = 0; j < Count; ++j) {
      typename R::Type entries;
      R::load(entries, a + row + j * stride);
      for (int part = 0; part < parts_of<S>; ++part) sums[j][part] += entries * factors[part];
    }
  }
  RV_UNROLL_ON_HOST
  for (int j = 0; j < Count; ++j) {
    S total{};
    RV_UNROLL_ON_HOST
    for (int lane = 0; lane < Width; lane += parts_of<S>) {
      if constexpr (is_complex<S>) {
        total += S{sums[j][0][lane] - sums[j][0][lane + 1], sums[j][1][lane + 1] - sums[j][1][lane]};
      } else {
        total += sums[j][0][lane];
      }
    }
    for (Index i = row; i < rows; ++i) total += a[i + j * stride] * x[i];
    y[j] -= total;
  }
}

template <class S, int Width>
double largest_by(const S* x, Index size) {
  const auto* parts = reinterpret_cast<const RealOf<S>*>(x);
  RealOf<S> most = 0;
#pragma omp simd reduction(max : most)
  for (Index i = 0; i < size * parts_of<S>; ++i) most = std::abs(parts[i]) > most ? std::abs(parts[i]) : most;
  return most;
}

template <class S, int Width>
void substitute_forward_by(const S* l, Index rows, int columns, S* x) {
  constexpr int block = 8;
  for (int first = 0; first < columns; first += block) {
    const int end = std::min(first + block, columns);
    for (int j = first; j < end; ++j) {
      for (int i = j + 1; i < end; ++i) x[i] -= l[i + j * rows] * x[j];
    }
    subtract_product_in_steps<S, Width, 4>(x + end, l + end + first * rows, rows, x + first, rows - end,
                                           end - first);
  }
}

template <class S, int Width>
void substitute_backward_by(const S* l, Index rows, int columns, S* x) {
  constexpr int block = 4;
  int end = columns;
  for (; end >= block; end -= block) {
    const int first = end - block;
    subtract_dots<S, Width, block>(x + first, l + end + first * rows, rows, x + end, rows - end);
    for (int j = end - 2; j >= first; --j) {
      for (int i = j + 1; i < end; ++i) x[j] -= l[i + j * rows] * x[i];
    }
  }
  for (; end > 0; --end)
    subtract_dots<S, Width, 1>(x + end - 1, l + end + (end - 1) * rows, rows, x + end, rows - end);
}

/// Fill that decays soon leaves the range of single precision, and x86 takes a hundred cycles for each
/// subnormal number. While this lives, the thread takes them for zero.
template <class Real>
struct FlushToZero {};

#ifdef __SSE2__
template <>
class FlushToZero<float> {
 public:
  FlushToZero() { __builtin_ia32_ldmxcsr(modes_ | in_results | in_operands); }
  FlushToZero(const FlushToZero&) = delete;
  FlushToZero& operator=(const FlushToZero&) = delete;
  ~FlushToZero() { __builtin_ia32_ldmxcsr(modes_); }

 private:
  static constexpr unsigned in_results = 1U << 15;
  static constexpr unsigned in_operands = 1U << 6;
  unsigned modes_ = __builtin_ia32_stmxcsr();
};
#endif

/// A tile of C is `Count` registers high, and stays in registers (Goto and van de Geijn, ACM TOMS 34(3),
/// 2008). A complex product is a real one of twice the depth, with l and i l side by side (Van Zee, 2020).
template <class Real, int Width>
struct Tiles {
  using R = Register<Real, Width>;
  static constexpr int line = 64 / sizeof(Real);
  static constexpr int most_registers = 3;
  static constexpr int height = most_registers * Width;
  static constexpr int width =
      sizeof(typename R::Type) == 64 ? 8 : 4;  // AVX-512 has twice as many registers.
  static constexpr int strip = RowBlockUpdate<Real>::strip;

  template <int Count>
  static void subtract(Real* c, Index stride, const Real* l, const Real* w, int depth, Index columns) {
    typename R::Type sums[width][Count] = {};
    for (int j = 0; j < std::min<Index>(width, columns); ++j) {
      for (int at = 0; at < Count * Width + line - 1; at += line) __builtin_prefetch(c + j * stride + at, 1);
    }
    for (int k = 0; k < depth; ++k) {
      typename R::Type entries[Count];
      RV_UNROLL_ON_HOST
      for (int r = 0; r < Count; ++r) R::load(entries[r], l + k * height + r * Width);
      RV_UNROLL_ON_HOST
      for (int j = 0; j < width; ++j) {
        RV_UNROLL_ON_HOST
        for (int r = 0; r < Count; ++r) sums[j][r] += entries[r] * w[k * strip + j];
      }
    }
    RV_UNROLL_ON_HOST
    for (int j = 0; j < width; ++j) {
      RV_UNROLL_ON_HOST
      for (int r = 0; r < Count; ++r) {
        if (j < columns) R::subtract_from(c + j * stride + r * Width, sums[j][r]);
      }
    }
  }

  template <class S>
  static void pack(const RowBlockUpdate<S>& block) {
    const Index rows = block.rows * parts_of<S>;
    for (int k = 0; k < block.depth; ++k) {
      const auto* column = reinterpret_cast<const Real*>(block.l + k * block.l_stride);
      for (Index row = 0; row < rows; row += Width) {
        typename R::Type entries = {};
        if (row + Width <= rows) {
          R::load(entries, column + row);
        } else {
          RV_UNROLL_ON_HOST
          for (int lane = 0; lane < Width; ++lane) entries[lane] = row + lane < rows ? column[row + lane] : 0;
        }
        Real* to = block.scratch + (row / height * block.depth + k) * parts_of<S> * height + row % height;
        std::memcpy(to, &entries, sizeof entries);
        if constexpr (is_complex<S>) {
          R::times_i(entries, entries);
          std::memcpy(to + height, &entries, sizeof entries);
        }
      }
    }
  }

  template <class S>
  static void update(const RowBlockUpdate<S>& block) {
    [[maybe_unused]] const FlushToZero<Real> flushes;
    pack(block);
    const Index rows = block.rows * parts_of<S>;
    const Index stride = block.c_stride * parts_of<S>;
    const int depth = block.depth * parts_of<S>;
    const Index columns = std::min(block.columns, block.diagonal + block.rows);
    for (Index j = 0; j < columns; j += width) {
      const Real* w = block.packed_w + j / strip * strip * depth + j % strip;
      // The first tile of a triangle starts at the register that holds the diagonal.
      for (Index row = std::max<Index>(j - block.diagonal, 0) * parts_of<S> / Width * Width; row < rows;) {
        const Index in_tile = row % height;
        const Index count = std::min<Index>(height - in_tile, rows - row + Width - 1) / Width;
        Real* c = reinterpret_cast<Real*>(block.c) + row + j * stride;
        const Real* l = block.scratch + (row - in_tile) * depth + in_tile;
        if (count == 3) subtract<3>(c, stride, l, w, depth, columns - j);
        if (count == 2) subtract<2>(c, stride, l, w, depth, columns - j);
        if (count == 1) subtract<1>(c, stride, l, w, depth, columns - j);
        row += count * Width;
      }
    }
  }
};

// NOLINTEND(*-avoid-c-arrays, modernize-use-using)

/// A function, with all that it calls, compiled for one instruction set.
template <auto Function, class... Arguments>
RV_HOT auto for_baseline(Arguments... arguments) {
  return Function(arguments...);
}

template <auto Function, class... Arguments>
RV_HOT RV_FOR_AVX2_WITH_FMA auto for_avx2(Arguments... arguments) {
  return Function(arguments...);
}

template <auto Function, class... Arguments>
RV_HOT RV_FOR_AVX512 auto for_avx512(Arguments... arguments) {
  return Function(arguments...);
}

template <int Bytes, auto Function, class Result, class... Arguments>
constexpr auto compiled_as(Result (* /*signature*/)(Arguments...)) -> Result (*)(Arguments...) {
  if constexpr (Bytes == 64) {
    return for_avx512<Function, Arguments...>;
  } else if constexpr (Bytes == 32) {
    return for_avx2<Function, Arguments...>;
  } else {
    return for_baseline<Function, Arguments...>;
  }
}

template <int Bytes, auto Function>
constexpr auto compiled = compiled_as<Bytes, Function>(decltype(Function){});

template <class S, int Bytes, int Width = Bytes / sizeof(RealOf<S>)>
constexpr DenseKernels<S> kernels_of_width{
    compiled<Bytes, subtract_product_by<S, Width>>, compiled<Bytes, largest_by<S, Width>>,
    compiled<Bytes, Tiles<RealOf<S>, Width>::template update<S>>,
    compiled<Bytes, substitute_forward_by<S, Width>>, compiled<Bytes, substitute_backward_by<S, Width>>};

}  // namespace

template <class S>
const DenseKernels<S>& dense_kernels([[maybe_unused]] InstructionSet set) {
  if constexpr (RV_BUILDS_AVX) {
    if (set == InstructionSet::avx512) return kernels_of_width<S, 64>;
    if (set == InstructionSet::avx2 && has_fused_multiply_add()) return kernels_of_width<S, 32>;
  }
  return kernels_of_width<S, 16>;
}

#define RV_INSTANTIATE(S) template const DenseKernels<S>& dense_kernels(InstructionSet);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail::host
