#include "io/matlab/matlab_elements.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <bit>

#include "io/array_object.hpp"
#include "io/validation.hpp"

namespace resolvent::detail {

namespace {

// Inflates the bytes from `position` to `end` and throws them away, adding their number to `expanded`.
bool inflates_to_its_checksum(InputStream& input, Index position, Index end, Index& expanded) {
  constexpr Index chunk_bytes = 256 << 10;
  z_stream stream{};
  if (inflateInit(&stream) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, inflateEnd);
  std::vector<char> room;
  std::vector<Bytef> sink(chunk_bytes);
  int status = Z_OK;
  while (status == Z_OK) {
    if (stream.avail_in == 0) {
      const std::string_view bytes = input.bytes_at(position, std::min(chunk_bytes, end - position), room);
      position += std::ssize(bytes);
      stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
      stream.avail_in = bytes.size();
    }
    stream.next_out = sink.data();
    stream.avail_out = sink.size();
    status = inflate(&stream, Z_NO_FLUSH);
    check_expansion(input, expanded += chunk_bytes - stream.avail_out);
  }
  return status == Z_STREAM_END;
}

}  // namespace

// Each element starts with two 32-bit numbers: its type, and the bytes that follow.
Index count_matlab_elements(InputStream& input) {
  constexpr Index tag_bytes = 8;
  constexpr double compressed_type = 15;
  const bool is_little_endian = input.peek(matlab_header_bytes).ends_with("IM");
  const NumberLoader load = number_loader(NumberKind::unsigned_integer, 4,
                                          is_little_endian != (std::endian::native == std::endian::little));
  const Index size = input.bytes_left();
  std::vector<char> room;
  Index count = 0;
  Index expanded = 0;
  for (Index position = matlab_header_bytes; position < size; ++count) {
    const std::string_view tag = input.bytes_at(position, tag_bytes, room);
    const Index body = position + tag_bytes;
    position = std::ssize(tag) < tag_bytes ? size + 1 : body + static_cast<Index>(load(tag.data() + 4));
    if (position > size)
      throw BadData(fmt::format("the file ends within variable {}: it is cut off", count + 1));
    if (load(tag.data()) == compressed_type && !inflates_to_its_checksum(input, body, position, expanded))
      throw BadData(fmt::format("the compressed data of variable {} is damaged", count + 1));
  }
  return count;
}

}  // namespace resolvent::detail
