// The checked longjmp refuses to change stacks.
#undef _FORTIFY_SOURCE

#include "tests/kernels/simt.hpp"

#include <link.h>
#include <sanitizer/asan_interface.h>
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <deque>
#include <memory>
#include <span>
#include <stdexcept>

namespace redtune::detail {
alignas(16) thread_local uint4 dynamic_vectors[232 * 1024 / 16];
}

namespace redtune::simt {
namespace {

constexpr u32 max_tries = 1000;

// A context starts the fiber, and jumps switch to it from then on: they need no system call.
struct Fiber {
  static constexpr size_t stack_bytes = size_t{128} * 1024;
  std::unique_ptr<char[]> stack = std::make_unique_for_overwrite<char[]>(stack_bytes);
  bool started = false;
  std::jmp_buf place;
};

struct Barrier {
  u32 members = 0;
  u32 round = 0;
  std::vector<u32> waiting;
};

// What threads hand over is kept for two rounds, since some enter the next before others have read.
struct Warp {
  Barrier barrier;
  std::array<std::array<u64, warp_threads>, 2> values;
};

struct RunningBlock {
  const std::function<void()>* kernel = nullptr;
  Order order = Order::rising;
  u32 rank = 0;
  std::deque<u32> ready;
  Barrier barrier;
  std::array<bool, 2> votes{};
  std::vector<Warp> warps;
  bool gave_up = false;
};

std::deque<Fiber> fibers;
RunningBlock block;
std::jmp_buf scheduler;

void suspend() {
  if (_setjmp(fibers[block.rank].place) == 0) _longjmp(scheduler, 1);
}

void release_if_full(Barrier& barrier) {
  if (barrier.waiting.size() < barrier.members) return;
  std::ranges::sort(barrier.waiting);
  if (block.order == Order::rising) std::ranges::reverse(barrier.waiting);
  for (const u32 rank : barrier.waiting) block.ready.push_front(rank);
  barrier.waiting.clear();
  ++barrier.round;
}

void meet(Barrier& barrier) {
  barrier.waiting.push_back(block.rank);
  release_if_full(barrier);
  suspend();
}

Warp& own_warp() { return block.warps[block.rank / warp_threads]; }

[[noreturn]] void fiber_main() {
  for (;;) {
    (*block.kernel)();
    for (Barrier* barrier : {&block.barrier, &own_warp().barrier}) {
      --barrier->members;
      release_if_full(*barrier);
    }
    suspend();
  }
}

void resume(Fiber& fiber) {
  if (_setjmp(scheduler) != 0) return;
  if (std::exchange(fiber.started, true)) _longjmp(fiber.place, 1);
  static ucontext_t context;
  getcontext(&context);
  context.uc_stack = {.ss_sp = fiber.stack.get(), .ss_flags = 0, .ss_size = Fiber::stack_bytes};
  makecontext(&context, fiber_main, 0);
  setcontext(&context);
}

// Shared memory, static and dynamic, is all the thread-local storage that the program itself has.
void poison_shared_memory() {
  const auto poison_first_module = [](dl_phdr_info* module, size_t /*size*/, void* /*data*/) {
    for (const auto& header : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
      if (header.p_type == PT_TLS) std::memset(module->dlpi_tls_data, poison, header.p_memsz);
    }
    return 1;
  };
  dl_iterate_phdr(poison_first_module, nullptr);
}

void run_threads(Order order, const std::function<void()>& kernel) {
  const auto threads = static_cast<u32>(volume(blockDim));
  if (fibers.size() < threads) fibers.resize(threads);
  block = {.kernel = &kernel, .order = order, .barrier = {threads}};
  block.warps.resize(divide_up(threads, warp_threads));
  for (u32 rank = 0; rank < threads; ++rank) {
    ++block.warps[rank / warp_threads].barrier.members;
    block.barrier.waiting.push_back(rank);
  }
  release_if_full(block.barrier);
  while (!block.ready.empty() && !block.gave_up) {
    const u32 rank = block.rank = block.ready.front();
    block.ready.pop_front();
    threadIdx = {rank % blockDim.x, rank / blockDim.x % blockDim.y, rank / blockDim.x / blockDim.y};
    resume(fibers[rank]);
  }
}

void run_block(u32 shared_bytes, Order order, const std::function<void()>& kernel) {
  const auto beyond = std::as_bytes(std::span(detail::dynamic_vectors)).subspan(shared_bytes, 4096);
  poison_shared_memory();
  ASAN_POISON_MEMORY_REGION(beyond.data(), beyond.size());
  run_threads(order, kernel);
  ASAN_UNPOISON_MEMORY_REGION(beyond.data(), beyond.size());
  if (block.barrier.members > 0) {
    fibers.clear();
    throw std::runtime_error(block.gave_up ? "a thread waits for a write that never comes"
                                           : "threads wait at different barriers");
  }
  if (std::ranges::any_of(beyond, [](std::byte byte) { return byte != std::byte{poison}; })) {
    throw std::runtime_error("shared memory was written past Ns");
  }
}

}  // namespace

void run(const Launch& launch, Order order, const std::function<void()>& kernel) {
  blockDim = launch.block;
  gridDim = launch.grid;
  for (u32 y = 0; y < gridDim.y; ++y) {
    for (u32 x = 0; x < gridDim.x; ++x) {
      blockIdx = {x, y, 0};
      run_block(launch.shared_bytes, order, kernel);
    }
  }
}

bool block_any(bool vote) {
  bool& any = block.votes[block.barrier.round % 2];
  any = vote || (any && !block.barrier.waiting.empty());
  meet(block.barrier);
  return any;
}

u32 lane() { return block.rank % warp_threads; }

const u64* exchange(u64 value) {
  Warp& warp = own_warp();
  auto& values = warp.values[warp.barrier.round % 2];
  if (warp.barrier.waiting.empty()) std::memset(values.data(), poison, sizeof(values));
  values[lane()] = value;
  meet(warp.barrier);
  return values.data();
}

void nap(u32 tries) {
  block.gave_up = tries > max_tries;
  block.ready.push_back(block.rank);
  suspend();
}

}  // namespace redtune::simt
