// How a supervisor tells a long call from a stuck one.
#pragma once

#include <atomic>

#include "redtune/base.hpp"

namespace redtune {

// Increment this, from any thread, on each piece of progress: a compile, a chunk of data, a launch.
inline std::atomic<u64> heartbeat{0};

}  // namespace redtune
