// One end of the socket between the supervisor and its worker.
#pragma once

#include <mutex>
#include <string>

#include "runtime/files/descriptor.hpp"

namespace redtune::tuner::worker {

// Where a worker finds its end. Standard output would not do: kernels may print.
inline constexpr int worker_descriptor = 3;

// Each request gets one reply, with any number of heartbeats before it.
enum class Topic {
  // Requests
  open,
  expect,
  prepare,
  measure,
  probe,
  // Replies
  done,
  heartbeat,
  input_error,
  cannot_measure,
  device_lost,
};

struct Message {
  Topic topic;
  std::string body;
};

// Both calls throw std::system_error if the other end has gone, or the socket's timeout passes.
class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  // Any thread may send.
  void send(const Message& message);

  // May also throw DamagedBytes.
  Message receive();

 private:
  Descriptor socket_;
  std::mutex sending_;
  std::string received_;
};

}  // namespace redtune::tuner::worker
