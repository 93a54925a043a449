// Messages on a stream of bytes, for the worker's socket and the journal alike: a marker, a length, a
// checksum, then the message.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace redtune::tuner::worker {

std::string make_frame(std::string_view message);

// Removes the first message from `bytes`. Leaves them alone, and gives nothing, if they end before it does.
// Throws DamagedBytes.
std::optional<std::string_view> take_frame(std::string_view& bytes);

}  // namespace redtune::tuner::worker
