// Compiles on all cores but one, each unit once.
#pragma once

#include <condition_variable>
#include <deque>
#include <filesystem>
#include <future>
#include <map>
#include <mutex>
#include <thread>

#include "runtime/compile/nvrtc.hpp"

namespace redtune {

class CompilePool {
 public:
  enum class Urgency { now, later };

  explicit CompilePool(std::filesystem::path cache_folder);

  // Whoever waits for a unit that no thread has started compiles it there and then.
  std::shared_future<Binary> submit(Unit unit, Urgency urgency);

 private:
  void work(const std::stop_token& stop);

  std::filesystem::path cache_folder_;
  std::mutex mutex_;
  std::condition_variable_any queued_;
  std::map<std::string, std::shared_future<Binary>> known_;
  std::deque<std::shared_future<Binary>> queue_;
  std::vector<std::jthread> threads_;
};

}  // namespace redtune
