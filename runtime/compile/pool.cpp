#include "runtime/compile/pool.hpp"

#include <algorithm>

#include "redtune/host/cores.hpp"
#include "runtime/compile/cache.hpp"
#include "runtime/heartbeat.hpp"

namespace redtune {

CompilePool::CompilePool(std::filesystem::path cache_folder) : cache_folder_(std::move(cache_folder)) {
  const unsigned count = std::clamp(usable_cores(), 2U, 33U) - 1;
  while (threads_.size() < count) threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
}

std::shared_future<Binary> CompilePool::submit(Unit unit, Urgency urgency) {
  const std::string key = cache_key(unit);
  const std::scoped_lock lock(mutex_);
  std::shared_future<Binary>& binary = known_[key];
  if (!binary.valid()) {
    binary = std::async(std::launch::deferred, [unit = std::move(unit), folder = cache_folder_] {
      return compile_cached(unit, folder);
    });
  }
  queue_.insert(urgency == Urgency::now ? queue_.begin() : queue_.end(), binary);
  queued_.notify_one();
  return binary;
}

void CompilePool::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (queued_.wait(lock, stop, [&] { return !queue_.empty(); }) && !stop.stop_requested()) {
    const std::shared_future<Binary> binary = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    binary.wait();
    ++heartbeat;
    lock.lock();
  }
}

}  // namespace redtune
