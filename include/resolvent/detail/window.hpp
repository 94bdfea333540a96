#pragma once

// How the public containers hold their memory. Not part of the public interface.

#include <functional>
#include <memory>
#include <optional>

#include "resolvent/row_layout.hpp"

namespace resolvent::detail {

class Mirror;

enum class Intent { read, modify, overwrite };

/// A column-major array. A vector has one column.
struct Layout {
  Index rows = 0;
  Index cols = 1;
  Index leading_dimension = 0;
  Index element_size = 0;
};

struct Region {
  Index row = 0;
  Index col = 0;
  Index rows = 0;
  Index cols = 0;

  friend bool operator==(const Region&, const Region&) = default;
};

/// A live access to one side of a region.
class Lease {
 public:
  Lease(std::shared_ptr<Mirror> mirror, Memory side, Intent intent, Region region);
  Lease(Lease&& other) noexcept = default;
  Lease& operator=(Lease&& other) noexcept;
  ~Lease();

  void* data() const { return data_; }

 private:
  std::shared_ptr<Mirror> mirror_;
  Index ticket_ = 0;
  void* data_ = nullptr;
};

/// A region of a mirrored buffer: all of it, or a view. One that was moved from throws on use.
/// It may be this rank's part of a distributed object, whose rows are then the global ones only by that name.
class Window {
 public:
  /// All zeros. Each side is allocated on first use. A distributed context splits the rows evenly.
  Window(const Context& context, Layout layout, bool pinned = false);
  Window(const RowLayout& rows, Index cols, Index element_size, bool pinned = false);
  /// The user's memory. With no deleter it is only wrapped.
  Window(const Context& context, Layout layout, void* data, Memory where, std::function<void(void*)> deleter);

  // These are not inline, since their reference counts would slow the compiler at every use.
  Window(const Window& other) noexcept;
  Window(Window&& other) noexcept;
  Window& operator=(const Window& other) noexcept;
  Window& operator=(Window&& other) noexcept;
  ~Window();

  Index rows() const { return region_.rows; }
  Index cols() const { return region_.cols; }
  Index leading_dimension() const;
  const Context& context() const;

  bool is_distributed() const { return row_layout_.has_value(); }
  Index global_rows() const { return row_layout_ ? row_layout_->rows() : rows(); }
  RowLayout row_layout() const;
  Window local() const;
  /// For a part that is known to fit.
  Window placed_in(const RowLayout& layout) const;
  /// The same, after the ranks have checked that together.
  Window as_part_of(const RowLayout& layout) const;
  /// Copies the first column's global rows to host memory. Collective.
  void gather(void* whole) const;

  /// The region is relative to this window. Throws InputError if it reaches outside, or leaves out any of a
  /// distributed object's global rows.
  Window view(Region region, bool writable) const;
  Lease lease(Memory side, Intent intent) const;

  /// Throws InputError if this is a view, saying that it cannot do the action.
  void require_whole(const char* action) const;
  /// With no deleter the memory is only wrapped.
  void replace_memory(void* data, Memory where, std::function<void(void*)> deleter) const;
  void values_changed() const;
  void bind_to_cpu(bool bound) const;
  bool bound_to_cpu() const;

  Mirror& mirror() const;
  const Region& region() const { return region_; }
  bool writable() const { return writable_; }
  /// Throws AccessError if this is a view of a const object.
  void require_writable() const;

  /// Whether both show exactly the same entries.
  friend bool operator==(const Window& a, const Window& b) {
    return a.mirror_ == b.mirror_ && a.region_ == b.region_;
  }

 private:
  std::shared_ptr<Mirror> mirror_;
  Region region_;
  bool writable_ = true;
  std::optional<RowLayout> row_layout_;
};

/// The user's deleter as Window takes it. An empty one stays empty.
template <class T>
std::function<void(void*)> untyped_deleter(std::function<void(T*)> deleter) {
  if (!deleter) return nullptr;
  return [deleter = std::move(deleter)](void* memory) { deleter(static_cast<T*>(memory)); };
}

/// Returns the context; but throws InputError if it is distributed, saying what to use instead.
const Context& on_one_rank(const Context& context, const char* operation, const char* instead);

}  // namespace resolvent::detail
