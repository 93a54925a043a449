#include "tuner/worker/frame.hpp"

#include <functional>

#include "tuner/worker/codec.hpp"

namespace redtune::tuner::worker {
namespace {

constexpr std::string_view marker = "\x89redtune";

struct Header {
  u64 message_bytes;
  u64 checksum;
};

u64 checksum(std::string_view message) { return std::hash<std::string_view>{}(message); }

}  // namespace

std::string make_frame(std::string_view message) {
  return std::string(marker).append(encode(Header{message.size(), checksum(message)})).append(message);
}

std::optional<std::string_view> take_frame(std::string_view& bytes) {
  if (!marker.starts_with(bytes.substr(0, marker.size()))) throw DamagedBytes("it lacks its marker");
  if (bytes.size() < marker.size() + sizeof(Header)) return std::nullopt;
  Decoder decoder{bytes.substr(marker.size())};
  const auto header = decoder.take<Header>();
  if (decoder.rest.size() < header.message_bytes) return std::nullopt;
  const std::string_view message = decoder.take_bytes(header.message_bytes);
  if (checksum(message) != header.checksum) throw DamagedBytes("its checksum is wrong");
  bytes = decoder.rest;
  return message;
}

}  // namespace redtune::tuner::worker
