#include <optional>

#include "core/buffer.hpp"
#include "support/devices.hpp"
#include "support/placement.hpp"
#include "vector/refusal.hpp"

namespace resolvent::testing {
namespace {

using Doubles = std::vector<double>;

/// Three entries that no vector owns. The user reads and writes them in stream order.
class UsersMemory {
 public:
  UsersMemory(const Context& context, Memory where)
      : backend_(where == Memory::host ? detail::backend_of(context).host() : detail::backend_of(context)),
        buffer_(backend_, 3) {
    write({1, 2, 3});
  }

  double* data() const { return buffer_.data(); }
  void write(const Doubles& values) {
    backend_.copy(data(), values.data(), {buffer_.bytes()}, detail::Direction::to_device);
  }
  Doubles read() const {
    Doubles values(3);
    backend_.copy(values.data(), data(), {buffer_.bytes()}, detail::Direction::to_host);
    return values;
  }

 private:
  detail::Backend& backend_;
  detail::Buffer<double> buffer_;
};

void on_both_sides(void (*test)(const Context& context, Memory where, UsersMemory& memory)) {
  on_every_device([&](const Context& context) {
    for (const Memory where : {Memory::host, Memory::device}) {
      SCOPED_TRACE(where == Memory::host ? "host memory" : "device memory");
      UsersMemory memory(context, where);
      test(context, where, memory);
    }
  });
}

TEST(WrappedMemory, SeesEveryWriteAndShowsTheUsers) {
  on_both_sides([](const Context& context, Memory where, UsersMemory& memory) {
    {
      auto x = Vector<double>::wrap(context, memory.data(), 3, where);
      x.scale(2);
      EXPECT_EQ(memory.read(), (Doubles{2, 4, 6}));
      x.view(1, 1).host_overwrite()[0] = 9;
      EXPECT_EQ(memory.read(), (Doubles{2, 9, 6}));
      memory.write({5, 6, 7});
      x.values_changed();
      EXPECT_EQ(x.sum(), 18);
      EXPECT_EQ(x.to_host(), (Doubles{5, 6, 7}));
      x.bind_to_cpu();
      x.shift(1);
    }
    EXPECT_EQ(memory.read(), (Doubles{6, 7, 8}));
  });
}

TEST(WrappedMemory, OnTheDeviceIsUsedInPlace) {
  on_every_device([](const Context& context) {
    const UsersMemory memory(context, Memory::device);
    auto x = Vector<double>::wrap(context, memory.data(), 3, Memory::device);
    const Tally tally(context);
    x.scale(2);
    EXPECT_EQ(x.device_read().data(), memory.data());
    EXPECT_EQ(tally.uploads() + tally.downloads() + tally.allocations() + tally.waits(), 0);
  });
}

TEST(WrappedMemory, TwoWrapsOfTheSameEntriesCannotBeInputAndOutput) {
  on_both_sides([](const Context& context, Memory where, UsersMemory& memory) {
    auto front = Vector<double>::wrap(context, memory.data(), 2, where);
    auto back = Vector<double>::wrap(context, memory.data() + 1, 2, where);
    EXPECT_EQ(refusal<AccessError>([&] { back.copy_from(front); }),
              "vector copy: an output and another operand use the same memory of the user's");
    EXPECT_EQ(dot(front, back), 8);
    back.view(1, 1).axpy(1, front.view(1, 1));
    EXPECT_EQ(memory.read(), (Doubles{1, 2, 5}));
  });
}

TEST(WrappedMemory, BadPointersAreRefused) {
  on_every_device([](const Context& context) {
    EXPECT_EQ(refusal<InputError>([&] { Vector<double>::wrap(context, nullptr, 1, Memory::host); }),
              "the pointer to the user's memory is null");
    EXPECT_EQ(Vector<double>::wrap(context, nullptr, 0, Memory::device).norm(), 0);
    alignas(16) std::array<double, 3> parts{};
    auto* misaligned = reinterpret_cast<std::complex<double>*>(&parts[1]);
    EXPECT_EQ(refusal<InputError>(
                  [&] { Vector<std::complex<double>>::wrap(context, misaligned, 1, Memory::host); }),
              "the user's memory must be aligned to 16 bytes");
    EXPECT_THROW(Vector<double>(context, 1).values_changed(), InputError);
  });
}

TEST(BorrowedMemory, BothSidesAreRightAfterItIsHandedBack) {
  on_both_sides([](const Context& context, Memory where, UsersMemory& memory) {
    for (const Placement placement : placements) {
      SCOPED_TRACE(to_string(placement));
      memory.write({1, 2, 3});
      Vector<double> x(context, 3);
      const Doubles own = place(x, Doubles{10, 20, 30}, placement);
      Vector<double> last = x.view(2, 1);
      {
        const Borrowed loan = x.borrow(memory.data(), where);
        x.scale(2);
        last.host_modify()[0] += 1;
      }
      EXPECT_EQ(memory.read(), (Doubles{2, 4, 7}));
      EXPECT_EQ(x.sum(), own[0] + own[1] + own[2]);
      EXPECT_EQ(x.to_host(), own);
    }
  });
}

TEST(BorrowedMemory, OutlivesTheVectorAndIsNeverFreed) {
  on_both_sides([](const Context& context, Memory where, UsersMemory& memory) {
    const Index in_use = context.counters().bytes_in_use;
    std::optional<Vector<double>> x(std::in_place, context, 3);
    Borrowed loan = x->borrow(memory.data(), where);
    x->set(4);
    x.reset();
    loan.hand_back();
    loan.hand_back();
    EXPECT_EQ(context.counters().bytes_in_use, in_use);
    EXPECT_EQ(memory.read(), (Doubles{4, 4, 4}));
  });
}

TEST(BorrowedMemory, LoansNestAndMayEndInAnyOrder) {
  on_both_sides([](const Context& context, Memory where, UsersMemory& memory) {
    const UsersMemory second(context, where);
    Vector<double> x(context, 3);
    Borrowed outer = x.borrow(memory.data(), where);
    x.scale(2);
    Borrowed inner = x.borrow(second.data(), where);
    x.scale(3);
    outer.hand_back();
    EXPECT_EQ(x.sum(), 18);
    inner.hand_back();
    EXPECT_EQ(memory.read(), (Doubles{2, 4, 6}));
    EXPECT_EQ(second.read(), (Doubles{3, 6, 9}));
    EXPECT_EQ(x.sum(), 0);
  });
}

TEST(BorrowedMemory, IsRefusedByViewsAndDuringGuards) {
  on_both_sides([](const Context& context, Memory where, UsersMemory& memory) {
    Vector<double> x(context, 3);
    EXPECT_THROW(x.view(0, 2).borrow(memory.data(), where).hand_back(), InputError);
    std::optional guard(x.host_read());
    EXPECT_THROW(x.borrow(memory.data(), where).hand_back(), AccessError);
    guard.reset();
    Borrowed loan = x.borrow(memory.data(), where);
    guard.emplace(x.host_read());
    EXPECT_THROW(loan.hand_back(), AccessError);
    EXPECT_EQ(x.sum(), 6);
  });
}

TEST(BorrowedMemory, AWriteToItWhileItIsOutOfDateIsReported) {
  on_accelerators([](const Context& context) {
    Doubles memory{1, 2, 3};
    Vector<double> x(context, 3);
    const Borrowed loan = x.borrow(memory.data(), Memory::host);
    x.scale(2);
    EXPECT_THROW(x.values_changed(), AccessError);
    EXPECT_EQ(x.sum(), 12);
  });
}

TEST(AdoptedMemory, IsDeletedOnceAfterTheLastViewAndItsWork) {
  on_both_sides([](const Context& context, Memory where, UsersMemory& memory) {
    std::vector<double*> deleted;
    Vector<double> copy(context, 2);
    {
      const auto deleter = [&](double* data) { deleted.push_back(data); };
      const auto view = Vector<double>::adopt(context, memory.data(), 3, where, deleter).view(1, 2);
      copy.copy_from(view);
      EXPECT_TRUE(deleted.empty());
    }
    EXPECT_EQ(deleted, std::vector{memory.data()});
    if (context.device() == Device::simulated) std::fill_n(memory.data(), 3, 0.0);  // Out of stream order.
    EXPECT_EQ(copy.to_host(), (Doubles{2, 3}));
  });
}

TEST(AdoptedMemory, StaysTheUsersIfItIsRefused) {
  double memory = 1;
  bool deleted = false;
  const auto deleter = [&](double* /*data*/) { deleted = true; };
  EXPECT_THROW(Vector<double>::adopt(Context::cpu(), &memory, -1, Memory::host, deleter), InputError);
  EXPECT_THROW(Vector<double>::adopt(Context::cpu(), &memory, 1, Memory::host, nullptr), InputError);
  EXPECT_FALSE(deleted);
}

TEST(PinnedMemory, StartsAsZerosEvenWhenItIsReused) {
  on_every_device([](const Context& context) {
    for (const Index size : {0, 10, 10, 100'000}) {
      auto x = Vector<double>::pinned(context, size);
      EXPECT_EQ(x.to_host(), Doubles(size));
      std::ranges::fill(x.host_overwrite(), 1.0);
      x.scale(2);
      EXPECT_EQ(x.to_host(), Doubles(size, 2));
    }
  });
}

TEST(PinnedMemory, AHostAccessWaitsForTheUsersCopyIntoIt) {
  const Context context = Context::simulated();
  const UsersMemory source(context, Memory::device);
  auto x = Vector<double>::pinned(context, 3);
  // An on_device copy is the simulated device's asynchronous one.
  detail::backend_of(context).copy(x.host_overwrite().data(), source.data(), {3 * sizeof(double)},
                                   detail::Direction::on_device);
  EXPECT_EQ(x.to_host(), (Doubles{1, 2, 3}));
}

TEST(Binding, IsSharedWithViewsAndCanBeUndone) {
  on_accelerators([](const Context& context) {
    Vector<double> x(context, Doubles{1, 2, 3});
    x.bind_to_cpu();
    const Tally tally(context);
    x.view(0, 2).scale(2);
    EXPECT_EQ(x.sum(), 9);
    EXPECT_EQ(tally.allocations() + tally.uploads() + tally.waits(), 0);
    x.bind_to_cpu(false);
    EXPECT_EQ(x.sum(), 9);
    EXPECT_EQ(tally.uploads(), 1);
  });
}

TEST(WrappedMemory, IsWrittenThroughWhileAnotherPartIsGuarded) {
  on_every_device([](const Context& context) {
    std::vector<double> users(4);
    auto wrapped = Vector<double>::wrap(context, users.data(), 4, Memory::host);
    const auto guard = wrapped.view(0, 2).device_modify();
    wrapped.view(2, 2).set(7);
    EXPECT_EQ(users, (std::vector<double>{0, 0, 7, 7}));
  });
}

}  // namespace
}  // namespace resolvent::testing
