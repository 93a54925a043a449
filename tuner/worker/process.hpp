// One worker process, from its start to its death.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "tuner/worker/channel.hpp"

namespace redtune::tuner::worker {

// Both calls throw DeviceLost if the worker says so, dies, stays silent or talks nonsense; it is then of no
// further use.
class Process {
 public:
  // Throws CannotMeasure if the command cannot be started.
  Process(std::vector<std::string> command, std::chrono::milliseconds silence_limit);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  void send(const Message& request);

  // Throws the worker's InputError or CannotMeasure as its own.
  std::string await_reply();

 private:
  [[noreturn]] void fail(const std::system_error& error);

  std::chrono::milliseconds silence_limit_;
  std::unique_ptr<Channel> channel_;
  pid_t pid_ = 0;
};

}  // namespace redtune::tuner::worker
