#include "tuner/worker/channel.hpp"

#include <sys/socket.h>

#include <array>

#include "tuner/worker/codec.hpp"
#include "tuner/worker/frame.hpp"

namespace redtune::tuner::worker {
namespace {

// The bytes that a send or a receive moved. Ctrl-Z interrupts it, and so restarts its timeout.
size_t transferred(ssize_t result) {
  if (result > 0) return static_cast<size_t>(result);
  if (result < 0 && errno == EINTR) return 0;
  throw std::system_error(result == 0 ? EPIPE : errno, std::generic_category());
}

}  // namespace

void Channel::send(const Message& message) {
  const std::string frame = make_frame(encode(message.topic, message.body));
  const std::scoped_lock lock(sending_);
  for (std::string_view rest = frame; !rest.empty();) {
    rest.remove_prefix(transferred(::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL)));
  }
}

Message Channel::receive() {
  std::array<char, 65536> buffer{};
  for (;;) {
    std::string_view rest = received_;
    if (const auto bytes = take_frame(rest)) {
      Message message{};
      decode(*bytes, message.topic, message.body);
      received_.erase(0, received_.size() - rest.size());
      return message;
    }
    received_.append(buffer.data(), transferred(recv(socket_.get(), buffer.data(), buffer.size(), 0)));
  }
}

}  // namespace redtune::tuner::worker
