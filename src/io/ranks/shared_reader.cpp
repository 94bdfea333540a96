#include "io/ranks/shared_reader.hpp"

#include <zlib.h>

#include <algorithm>
#include <filesystem>

#include "core/internals.hpp"
#include "io/ranks/deal_rows.hpp"
#include "io/ranks/same_error.hpp"
#include "io/validation.hpp"

namespace resolvent::detail {

namespace {

uLong checksum_of(InputStream& input) {
  constexpr Index chunk_bytes = 1 << 20;
  std::vector<char> room;
  uLong sum = 0;
  for (Index position = 0; position < input.size_on_disk(); position += chunk_bytes) {
    const std::string_view bytes = input.bytes_at(position, chunk_bytes, room);
    sum = crc32_z(sum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  }
  return sum;
}

}  // namespace

SharedReader::SharedReader(std::string path, std::optional<ScalarType> petsc_scalar, ReadProgress progress)
    : path_(std::move(path)),
      progress_(std::move(progress)),
      whole_(std::make_unique<ObjectReader>(path_, petsc_scalar, progress_)) {}

SharedReader::SharedReader(const Context& context, std::string path, std::optional<ScalarType> petsc_scalar,
                           ReadProgress progress)
    : path_(std::move(path)), progress_(std::move(progress)) {
  on_first_rank(ranks_of(context),
                [&] { whole_ = std::make_unique<ObjectReader>(path_, petsc_scalar, progress_); });
  if (context.is_distributed()) share(context);
}

void SharedReader::share(const Context& context) {
  const Communicator& ranks = ranks_of(context);
  const bool is_first = ranks.rank() == 0;
  if (is_first) {
    objects_ = whole_->objects_left();
    layouts_ = whole_->seekable_objects_left();
  }
  ranks.broadcast(objects_, 0);
  ranks.broadcast(layouts_, 0);
  const Index size = ranks.total(is_first ? whole_->input().size_on_disk() : 0);
  if (!ranks.all(!layouts_.empty() && open_for_own_rows(size)) || !see_the_same_bytes(ranks))
    layouts_.clear();
  share_warnings(ranks);
  if (!is_first) whole_.reset();
  context_ = context;
}

void SharedReader::share_warnings(const Communicator& ranks) {
  if (ranks.rank() == 0) warnings_ = whole_->warnings();
  warnings_.resize(ranks.total(ranks.rank() == 0 ? warnings_.size() : 0));
  for (std::string& warning : warnings_) ranks.broadcast(warning, 0);
  has_other_content_ = ranks.any(ranks.rank() == 0 && whole_->has_other_content());
}

/// The file may be on the first rank's node alone, and /dev/stdin is another file on each rank.
bool SharedReader::open_for_own_rows(Index size) {
  if (std::error_code ignored;
      std::filesystem::file_size(path_, ignored) != static_cast<std::uintmax_t>(size))
    return false;
  try {
    return input_.emplace(path_, progress_).is_seekable();
  } catch (const FileError&) {
    return false;
  }
}

/// On a shared file system the ranks have one file open. Copies on their own disks are compared by checksum.
bool SharedReader::see_the_same_bytes(const Communicator& ranks) {
  const auto all_equal = [&](const auto& own) {
    const auto values = ranks.all_gather(own);
    return std::equal(values.begin() + 1, values.end(), values.begin());
  };
  InputStream& own = ranks.rank() == 0 ? whole_->input() : *input_;
  if (all_equal(own.identity())) return true;
  uLong sum = 0;
  with_same_error(ranks, [&] { sum = checksum_of(own); });
  if (all_equal(sum)) return true;
  if (ranks.rank() == 0)
    whole_->warn("the ranks' copies of this file differ, so only the first rank's is read");
  return false;
}

std::vector<ObjectInfo> SharedReader::objects_left() const {
  if (!context_) return whole_->objects_left();
  return {objects_.begin() + static_cast<Index>(objects_read_), objects_.end()};
}

std::optional<ObjectInfo> SharedReader::next() const {
  if (!context_) return whole_->next();
  return objects_read_ < objects_.size() ? std::optional(objects_[objects_read_]) : std::nullopt;
}

ObjectInfo SharedReader::expect_next(const Context& context) {
  if (!context_ && context.is_distributed()) share(context);
  if (context_ && whole_ && objects_read_ == 0 && context == context_->local()) context_.reset();
  if (context_ && *context_ != context)
    throw InputError(path_ + ": the ranks of one context share this reader, so it cannot read into another");
  const std::optional<ObjectInfo> object = next();
  if (!object) fail(no_object_left);
  return *object;
}

template <Scalar T>
Contents<T> SharedReader::read(const RowLayout& rows, int threads) {
  const ObjectInfo object = expect_next(rows.context());
  const auto oriented = [&](Contents<T> whole) {
    return rows.rows() == object.rows ? std::move(whole) : as_column(std::move(whole));
  };
  if (!context_) return oriented(whole_->read<T>(threads));

  const Communicator& ranks = ranks_of(*context_);
  check_scalar_type<T>(path_, object);
  const std::size_t place = std::exchange(objects_read_, objects_.size());
  Contents<T> contents;
  if (!layouts_.empty() && rows.rows() == object.rows) {
    contents =
        read_petsc_rows<T>(*input_, layouts_[place], rows.first_row(), rows.local_rows(), ranks, threads);
  } else {
    on_first_rank(ranks, [&] {
      contents = oriented(layouts_.empty() ? whole_->read<T>(threads)
                                           : read_petsc_object<T>(*input_, layouts_[place], threads));
    });
    share_warnings(ranks);
    contents = deal_rows(std::move(contents), rows);
  }
  ranks.agree();
  objects_read_ = place + 1;
  return contents;
}

#define RV_INSTANTIATE(T) template Contents<T> SharedReader::read(const RowLayout&, int);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
