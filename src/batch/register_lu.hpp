#pragma once

// Dense LU with scaled partial pivoting, or Cholesky as LDLᴴ, in the registers of a group of threads: one
// thread, part of a warp, a warp or a team. The matrix is read once, into shared memory, where the check
// finds it again.
//
// Lane l has rows l, l + Lanes, … and part p has columns p, p + Parts, …, each in a slot. No row moves: it
// only notes the step at which it was the pivot. Columns stay unscaled, so PA = (D + L) D⁻¹ (D + U). A
// smaller system takes the last rows and columns, and skips the first steps.

#include "backend/grid.hpp"
#include "batch/group.hpp"
#include "batch/systems.hpp"

namespace resolvent::detail::batch {

template <class V, int Rows, int Lanes, int Parts>
struct RegisterLu {
  using R = RealOf<V>;
  static constexpr CpuRole cpu_role = CpuRole::simulation;
  static constexpr int rows = Rows;
  static constexpr int height = Rows / Lanes;
  static constexpr int slots = Rows / Parts;
  static constexpr int width = Parts == 1 ? 2 : 1;  ///< The vectors that a part solves for at once.
  static constexpr int max_threads = Parts == 1 ? 64 : Lanes * Parts;
  static constexpr int groups = max_threads / (Lanes * Parts);

  struct Own {
    V a[height][slots];
    V y[height][width];
    int step[height];  ///< Rows until the row is a pivot, and −1 if the system has no such row.
    int key_offset[height];
  };

  static constexpr int spare_registers = Lanes <= 4 ? 64 : 48;
  static constexpr int registers = std::min<int>(sizeof(Own) / 4 + spare_registers, 255);
  static constexpr int occupancy = std::max(65536 / registers / max_threads, 1);

  struct alignas(16) Arrays {
    alignas(16) V pivot_row[Parts][slots];
    alignas(16) V vectors[Parts][Rows][width];
    V inverses[Rows];  ///< Of the pivots.
    V matrix[Rows][Rows + 1];
    V pivot_column[2][Parts > 1 ? Rows : 1];  ///< On its way to the other parts. Steps take turns.
    R norms[Rows];
    R probe[Rows];
    int pivots[Parts > 1 ? Rows : 1];
    Ending endings[Parts];
  };
  /// An odd number of 16 bytes puts the groups of a warp in different banks.
  static constexpr int group_bytes = sizeof(Arrays) | 16;

  Systems<V> systems;
  bool is_cholesky;
  int lookahead;  ///< The systems that the device holds at once.

  RV_KERNEL void operator()(const SizedTeam& team) const {
    Threads::template in_team<groups>([&](int index) {
      const Index item = Index{team.index} * groups + index;
      Threads threads;
      // A group with no system of its own repeats the last, and writes nothing.
      Solve{systems,
            threads,
            *reinterpret_cast<Arrays*>(team.shared + index * group_bytes),
            systems.system(lesser<Index>(item, systems.count - 1)),
            item < systems.count,
            Rows - systems.rows,
            is_cholesky}
          .run(item + lookahead);
    });
  }

 private:
  using Threads = Group<Own, Lanes, Parts>;
  using OnePart = Part<Own, Lanes>;
  static constexpr int row_mask = std::bit_ceil(unsigned{Rows}) - 1;

  struct Solve {
    const Systems<V>& systems;
    Threads& threads;
    Arrays& shared;
    int system;
    bool writes;
    int first;
    bool is_cholesky;

    RV_KERNEL void run(Index later_item) {
      stage(later_item);
      load();
      factor();
      // Vector 0 is the probe, and the others are the right-hand sides.
      RV_ROLLED
      for (int vector = 0; vector <= systems.columns; vector += Parts * width) {
        start_vectors(vector);
        exchange_matrices();
        sweep<true>(vector);
        sweep<false>(vector);
        exchange_matrices();
        finish_vectors(vector);
        threads.each_part([&](const OnePart& part) {
          RV_ROLLED
          for (int k = 0; k < width; ++k) {
            const int column = vector + part.index * width + k - 1;
            if (column >= 0 && column < systems.columns) check(part, k, column);
          }
        });
      }
      threads.sync();
      threads.each([&](Own&, int lane, int part) {
        if (lane != 0 || part != 0 || !writes) return;
        Ending ending = shared.endings[0];
        for (int other = 1; other < Parts; ++other) ending += shared.endings[other];
        systems.record(system, ending, Method::preonly,
                       is_cholesky ? Preconditioner::cholesky : Preconditioner::lu);
      });
    }

    RV_KERNEL void stage(Index later_item) {
      const int n = systems.rows;
      const int across = systems.by_rows ? Rows + 1 : 1;
      const int along = systems.by_rows ? 1 : Rows + 1;
      threads.each([&](Own&, int lane, int part) {
        const V* source = systems.matrix(system) + part * n + lane;
        V* target = &shared.matrix[0][0] + first * (Rows + 2) + part * across + lane * along;
        RV_ROLLED
        for (int line = part; line < n; line += Parts, source += Parts * n, target += Parts * across) {
          RV_UNROLL
          for (int i = 0; i < Rows; i += Lanes) {
            if (lane + i < n) start_staging(target + i * along, source + i);
          }
        }
        if (lane < n) prefetch(systems.b + systems.start(system, 0) + lane * n / Lanes);
        if (lane == 0) shared.endings[part] = Ending::none();
        if (Parts > 1 && later_item < systems.count) {
          constexpr int line = 128 / sizeof(V);
          const V* later = systems.matrix(systems.system(later_item));
          for (int i = (part * Lanes + lane) * line; i < n * n; i += Parts * Lanes * line)
            prefetch(later + i);
        }
        finish_staging();
      });
      threads.sync();
    }

    RV_KERNEL void load() {
      threads.each([&](Own&, int lane, int part) {
        RV_ROLLED
        for (int row = first + part * Lanes + lane; row < Rows; row += Parts * Lanes) {
          R norm = 0;
          RV_UNROLL_BY_4
          for (int j = first; j < Rows; ++j) norm += size_of(shared.matrix[row][j]);
          shared.norms[row] = norm;
        }
      });
      threads.sync();
      threads.each([&](Own& own, int lane, int part) {
        RV_UNROLL
        for (int r = 0; r < height; ++r) {
          const int row = lane + r * Lanes;
          own.step[r] = row < first ? -1 : Rows;
          own.key_offset[r] = row - (key_of(shared.norms[row]) & ~row_mask);
          RV_UNROLL
          for (int slot = 0; slot < slots; ++slot) own.a[r][slot] = shared.matrix[row][slot * Parts + part];
        }
      });
    }

    /// The difference of two keys is about the logarithm of the ratio. Its last bits make room for the row.
    RV_KERNEL int choose_pivot(const OnePart& part, int slot, int k) const {
      if (is_cholesky) return k;
      constexpr int none = std::numeric_limits<int>::min();
      const auto offer = [&](const Own& own, int, Largest& best) {
        RV_UNROLL
        for (int r = 0; r < height; ++r) {
          const int ratio = (key_of_size(own.a[r][slot]) & ~row_mask) + own.key_offset[r];
          best += {own.step[r] == Rows ? ratio : none};
        }
      };
      return part.total(offer, Largest{none}).key & row_mask;
    }

    RV_KERNEL void factor() {
      RV_UNROLL
      for (int slot = 0; slot < slots; ++slot) {
        RV_ROLLED
        for (int owner = 0; owner < Parts; ++owner) {
          const int k = slot * Parts + owner;
          if (k < first) continue;
          if constexpr (Parts > 1) {
            threads.each_part([&](const OnePart& part) {
              if (part.index == owner) post_column(part, slot, k, choose_pivot(part, slot, k));
            });
            threads.sync();
          }
          threads.each_part([&](const OnePart& part) {
            const int pivot = Parts > 1 ? shared.pivots[k] : choose_pivot(part, slot, k);
            part.each([&](Own& own, int lane) {
              RV_UNROLL
              for (int r = 0; r < height; ++r) own.step[r] = lane + r * Lanes == pivot ? k : own.step[r];
            });
            is_cholesky ? post_conjugate(part, slot, k) : post_row(part, slot, pivot);
            part.sync();
            eliminate(part, slot, k, pivot);
            part.sync();
          });
        }
      }
    }

    RV_KERNEL void post_column(const OnePart& part, int slot, int k, int pivot) const {
      part.each([&](const Own& own, int lane) {
        RV_UNROLL
        for (int r = 0; r < height; ++r) shared.pivot_column[k % 2][lane + r * Lanes] = own.a[r][slot];
        if (lane == 0) shared.pivots[k] = pivot;
      });
    }

    RV_KERNEL void post_row(const OnePart& part, int slot, int pivot) const {
      RV_UNROLL
      for (int r = 0; r < height; ++r) {
        if (Parts > 1 && static_cast<unsigned>(pivot) / Lanes != static_cast<unsigned>(r)) continue;
        part.each([&](const Own& own, int lane) {
          if (lane + r * Lanes != pivot) return;
          RV_UNROLL
          for (int later = slot; later < slots; ++later)
            shared.pivot_row[part.index][later] = own.a[r][later];
        });
        if (Parts > 1) part.sync();  // It also keeps this a branch, which skips the other rows' stores.
      }
    }

    /// Cholesky's pivot row is the conjugate of its column.
    RV_KERNEL void post_conjugate(const OnePart& part, int slot, int k) const {
      V* row = shared.pivot_row[part.index];
      part.each([&](const Own& own, int lane) {
        if constexpr (Parts == 1) {
          RV_UNROLL
          for (int r = 0; r < height; ++r) row[lane + r * Lanes] = conj(own.a[r][slot]);
        } else {
          static_assert(slots <= Lanes);
          if (lane < slots) row[lane] = conj(shared.pivot_column[k % 2][lane * Parts + part.index]);
        }
      });
    }

    RV_KERNEL void eliminate(const OnePart& part, int slot, int k, int pivot) const {
      const V* row = shared.pivot_row[part.index];
      const V inverse = inverse_of(Parts > 1 ? shared.pivot_column[k % 2][pivot] : row[slot]);
      part.each([&](Own& own, int lane) {
        V multipliers[height];
        RV_UNROLL
        for (int r = 0; r < height; ++r) {
          const V entry = Parts > 1 ? shared.pivot_column[k % 2][lane + r * Lanes] : own.a[r][slot];
          multipliers[r] = (own.step[r] > k ? entry : V{}) * inverse;
        }
        RV_UNROLL
        for (int later = Parts > 1 ? slot : slot + 1; later < slots; ++later) {
          const V upper = later > slot || part.index > k % Parts ? row[later] : V{};
          RV_UNROLL
          for (int r = 0; r < height; ++r) subtract_product(own.a[r][later], multipliers[r], upper);
        }
        if (lane == 0 && part.index == 0) shared.inverses[k] = inverse;
      });
    }

    /// Each of several parts sweeps its own vector, and needs all of the factors. So for that time they
    /// change places with the matrix.
    RV_KERNEL void exchange_matrices() {
      if constexpr (Parts > 1) {
        threads.sync();
        threads.each([&](Own& own, int lane, int part) {
          RV_UNROLL
          for (int slot = 0; slot < slots; ++slot) {
            RV_UNROLL
            for (int r = 0; r < height; ++r) {
              V& entry = shared.matrix[lane + r * Lanes][slot * Parts + part];
              const V kept = entry;
              entry = slot * Parts + part < first ? V{} : own.a[r][slot];
              own.a[r][slot] = kept;
            }
          }
        });
      }
    }

    RV_KERNEL void start_vectors(int first_vector) {
      threads.each([&](Own& own, int lane, int part) {
        RV_UNROLL
        for (int r = 0; r < height; ++r) {
          const int i = lane + r * Lanes - first;
          RV_UNROLL
          for (int k = 0; k < width; ++k) {
            const int column = first_vector + part * width + k - 1;
            own.y[r][k] = V{};
            if (i < 0 || column >= systems.columns) continue;
            own.y[r][k] =
                column < 0 ? V(random_entry(i) * shared.norms[i + first]) : systems.rhs(system, column)[i];
          }
        }
      });
    }

    template <bool Forward>
    RV_KERNEL void sweep(int first_vector) {
      threads.sync();
      threads.each_part([&](const OnePart& part) {
        if constexpr (Parts == 1) {
          RV_UNROLL
          for (int turn = 0; turn < Rows; ++turn) {
            const int k = Forward ? turn : Rows - 1 - turn;
            if (k >= first) substitute<Forward, 1>(part, k);
          }
        } else if (first_vector + part.index <= systems.columns) {
          constexpr int block = 4;
          const int start = first / block * block;
          RV_ROLLED
          for (int turn = start; turn < Rows; turn += block)
            substitute<Forward, block>(part, Forward ? turn : Rows - block - (turn - start));
        }
      });
    }

    /// Every lane solves for a block of unknowns, and takes them out of its rows that come later, or earlier.
    template <bool Forward, int Block>
    RV_KERNEL void substitute(const OnePart& part, int start) const {
      auto* posted = shared.vectors[part.index];
      part.each([&](const Own& own, int) {
        RV_UNROLL
        for (int r = 0; r < height; ++r) {
          if (static_cast<unsigned>(own.step[r] - start) >= Block) continue;
          RV_UNROLL
          for (int v = 0; v < width; ++v) posted[Block == 1 ? start : own.step[r]][v] = own.y[r][v];
        }
      });
      part.sync();
      const auto step_at = [&](int turn) { return start + (Forward ? turn : Block - 1 - turn); };
      part.each([&](Own& own, int lane) {
        V unknowns[Block][width];
        RV_UNROLL
        for (int turn = 0; turn < Block; ++turn) {
          const int k = step_at(turn);
          const bool is_real = Block == 1 || k >= first;
          const V* pivot_row = shared.matrix[Block > 1 && is_real ? shared.pivots[k] : 0];
          RV_UNROLL
          for (int v = 0; v < width; ++v) {
            V y = posted[k][v];
            RV_UNROLL
            for (int before = 0; before < turn; ++before)
              subtract_product(y, pivot_row[step_at(before)], unknowns[before][v]);
            unknowns[turn][v] = is_real ? y * shared.inverses[k] : V{};
          }
          RV_UNROLL
          for (int r = 0; r < height; ++r) {
            const V entry = Parts > 1 ? shared.matrix[lane + r * Lanes][k] : own.a[r][Parts > 1 ? 0 : k];
            if (Forward ? own.step[r] <= k : own.step[r] >= k) continue;
            RV_UNROLL
            for (int v = 0; v < width; ++v) subtract_product(own.y[r][v], entry, unknowns[turn][v]);
          }
        }
      });
    }

    /// A small pivot raises the probe, which alone might have missed it. A bad one makes it infinite.
    RV_KERNEL void finish_vectors(int first_vector) {
      threads.sync();
      threads.each([&](const Own& own, int lane, int part) {
        RV_UNROLL
        for (int r = 0; r < height; ++r) {
          const int k = own.step[r];
          if (k < 0) continue;
          const V inverse = shared.inverses[k];
          RV_UNROLL
          for (int v = 0; v < width; ++v) shared.vectors[part][k][v] = own.y[r][v] * inverse;
          if (first_vector > 0 || part > 0) continue;
          shared.probe[k] =
              is_cholesky && !(real(inverse) > 0)
                  ? std::numeric_limits<R>::infinity()
                  : greater(size_of(own.y[r][0]), shared.norms[lane + r * Lanes]) * size_of(inverse);
        }
      });
      threads.sync();
    }

    RV_KERNEL void check(const OnePart& part, int vector, int column) const {
      const auto x = [&](int j) { return shared.vectors[part.index][j][vector]; };
      const double unit = part.template total<Largest>([&](Own& own, int lane, Largest& largest) {
                                RV_UNROLL
                                for (int r = 0; r < height; ++r) {
                                  const int i = lane + r * Lanes - first;
                                  own.y[r][0] = i < 0 ? V{} : systems.rhs(system, column)[i];
                                  largest.add(size_of(own.y[r][0]));
                                }
                              })
                              .unit();
      const auto found =
          part.template total<Measures<V>>([&](const Own& own, int lane, Measures<V>& measures) {
            RowSums<V> sums[height];
            RV_UNROLL_BY_4
            for (int j = first; j < Rows; ++j) {
              RV_UNROLL
              for (int r = 0; r < height; ++r)
                sums[r].add(shared.matrix[lane + r * Lanes][j], x(j), shared.probe[j]);
            }
            RV_UNROLL
            for (int r = 0; r < height; ++r) {
              const int row = lane + r * Lanes;
              if (row < first) continue;
              sums[r].add_rhs(own.y[r][0]);
              measures.add_row(sums[r], own.y[r][0], shared.norms[row], unit);
              measures.add_unknown(x(row), shared.probe[row]);
              if (writes) systems.solution(system, column).set(row - first, x(row));
            }
          });
      const Ending ending = ending_with_factors<V>(judge(found, unit, systems.tolerances));
      part.each([&](Own&, int lane) {
        if (lane == 0) shared.endings[part.index] += ending;
      });
    }
  };
};

// clang-format off
/// `MACRO(V, Rows, Lanes, Parts)` for each size, in ascending order.
#define RV_FOR_EACH_REAL_SHAPE(MACRO, V)                                                              \
  MACRO(V, 2, 1, 1) MACRO(V, 4, 2, 1) MACRO(V, 8, 4, 1) MACRO(V, 12, 4, 1) MACRO(V, 16, 8, 1)         \
  MACRO(V, 32, 32, 1) MACRO(V, 64, 32, 4) MACRO(V, 128, 32, 8)
#define RV_FOR_EACH_COMPLEX_SHAPE(MACRO, V, Most)                                                     \
  MACRO(V, 4, 2, 1) MACRO(V, 16, 16, 1) MACRO(V, 32, 32, 2) MACRO(V, 64, 32, 4) MACRO(V, Most, 32, 8)
#define RV_FOR_EACH_SHAPE(MACRO)                                                                      \
  RV_FOR_EACH_REAL_SHAPE(MACRO, float) RV_FOR_EACH_COMPLEX_SHAPE(MACRO, Complex<float>, 128)          \
  RV_FOR_EACH_REAL_SHAPE(MACRO, double) RV_FOR_EACH_COMPLEX_SHAPE(MACRO, Complex<double>, 96)
// clang-format on

}  // namespace resolvent::detail::batch
