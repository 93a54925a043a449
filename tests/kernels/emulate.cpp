#include "tests/kernels/emulate.hpp"

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <array>
#include <span>
#include <stdexcept>

#include "redtune/defaults.hpp"
#include "tests/kernels/devices.hpp"
#include "tests/kernels/reference.hpp"
#include "tests/kernels/views.hpp"

namespace redtune::test {
namespace {

constexpr u64 max_elements = 40000;
constexpr u64 max_threads = 12000;

bool all_are(std::span<const std::byte> bytes, unsigned char value) {
  return std::ranges::all_of(bytes, [&](std::byte byte) { return byte == std::byte{value}; });
}

// Poison on both sides shows a stray write, and spoils the result of a stray read. Under AddressSanitizer
// even a read that is thrown away is caught.
class Guarded {
 public:
  explicit Guarded(const Bytes& contents, u64 shift_bytes = 0)
      : storage_(contents.size() + shift_bytes + 2 * zone_bytes, std::byte{simt::poison}),
        bytes_(storage_.data() + zone_bytes + shift_bytes, contents.size()) {
    std::ranges::copy(contents, bytes_.begin());
    for (const auto zone : zones()) ASAN_POISON_MEMORY_REGION(zone.data(), zone.size());
  }

  std::span<std::byte> bytes() const { return bytes_; }

  bool intact() const {
    ASAN_UNPOISON_MEMORY_REGION(storage_.data(), storage_.size());
    return std::ranges::all_of(zones(), [](auto zone) { return all_are(zone, simt::poison); });
  }

 private:
  static constexpr u64 zone_bytes = 4096;

  std::array<std::span<const std::byte>, 2> zones() const {
    return {{{storage_.data(), bytes_.data()}, {bytes_.data() + bytes_.size(), zone_bytes}}};
  }

  Bytes storage_;
  std::span<std::byte> bytes_;
};

Bytes poisoned(u64 bytes) { return {bytes, std::byte{simt::poison}}; }

// Pretends that segments lie far into a huge array, where their offsets cross 2^31 or 2^32.
u64 elements_before(const Problem& problem) {
  if (problem.layout != Layout::segments) return 0;
  return (u64{1} << (problem.offset_bytes == 4 ? 31 : 32)) - round_up(problem.columns / 2, vector_bytes);
}

bool has_good_offsets(const Case& test) {
  return test.offsets.empty() ||
         (std::ranges::is_sorted(test.offsets) && test.offsets.back() <= test.problem.columns);
}

// Streams have no order among themselves, so the falling order takes them backwards too.
void run_plan(const Emulated& kernel, Plan plan, simt::Order order) {
  const auto mains = std::ranges::count(plan.launches, Stage::main, &Launch::stage);
  if (order == simt::Order::falling) std::reverse(plan.launches.begin(), plan.launches.begin() + mains);
  for (const Launch& launch : plan.launches) {
    simt::run(launch, order,
              [&] { (launch.stage == Stage::main ? kernel.main : kernel.partials)(launch.args); });
  }
}

// The emulator's time goes to starting threads, and to the shuffles and barriers of each row or column.
bool is_quick(const Plan& plan, const Config& config, const Problem& problem) {
  u64 threads = 0;
  for (const Launch& launch : plan.launches) threads += volume(launch.grid) * volume(launch.block);
  const Dim3 block = config.block;
  u64 steps = problem.layout == Layout::segments ? 0 : problem.rows * block.x;
  if (problem.layout == Layout::tensor) steps = problem.rows * block.y * block.z;
  if (problem.layout == Layout::columns) steps = problem.columns * block.y * block.z;
  return threads <= max_threads && steps <= max_elements;
}

}  // namespace

std::string emulate(const Emulated& kernel, const Config& config, const Case& test,
                    const DeviceLimits& device, simt::Order order) {
  const Problem& problem = test.problem;
  const Plan sizes = make_plan(config, problem, device);
  if (!sizes.refusal.empty()) return sizes.refusal;
  const bool judged = has_good_offsets(test);
  const u64 skipped = judged && order == simt::Order::falling ? elements_before(problem) : 0;
  const Guarded input(test.input, test.shift_bytes());
  const Guarded offsets(offset_bytes(test, skipped), problem.offset_bytes);
  const Guarded output(poisoned(written_bytes(problem)), lesser(problem.traits.result_bytes, 8U));
  const Guarded partials(poisoned(sizes.partials_bytes));
  const Guarded zeroed{Bytes(sizes.zeroed_bytes)};
  const void* first = test.input.empty() ? detail::advance(nullptr, problem.misalignment_bytes)
                                         : &input.bytes()[test.origin_bytes];
  const Buffers buffers{detail::advance(first, 0 - skipped * problem.traits.element_bytes),
                        offsets.bytes().data(), output.bytes().data(), partials.bytes().data(),
                        zeroed.bytes().data()};
  Plan plan = make_plan(config, problem, device, {}, buffers);
  for (Launch& launch : plan.launches) launch.args.columns += skipped;
  try {
    run_plan(kernel, plan, order);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  if (sizes.host_states > 0) kernel.finish_on_host(buffers, sizes.host_states, element_count(problem));
  for (const Guarded* buffer : {&input, &offsets, &output, &partials, &zeroed}) {
    if (!buffer->intact()) return "a guard zone was written";
  }
  if (!std::ranges::equal(input.bytes(), test.input)) return "the input was written";
  if (!all_are(zeroed.bytes(), 0)) return "the zeroed scratch was not left zero";
  return judged ? mismatch(test, output.bytes()) : "";
}

Config random_config(Random& random, Variant variant, const Problem& problem) {
  Config config{variant};
  if (random.one_in(2)) {
    config.block = random.among<Dim3>({{1},
                                       {3},
                                       {32},
                                       {33},
                                       {64},
                                       {256},
                                       {1024},
                                       {1, 32},
                                       {2, 16, 2},
                                       {8, 4, 3},
                                       {96, 2},
                                       {160},
                                       {7, 5, 3}});
  } else {
    config.block = {static_cast<u32>(random.extent(256)), static_cast<u32>(random.extent(32)),
                    random.among({1U, 1U, 2U, 3U})};
  }
  const auto count = static_cast<u32>(1 + random.extent(200));
  config.grid = random.among(
      {Grid::cover(), Grid::resident(), Grid::blocks(count), Grid::per_multiprocessor(1 + count % 4)});
  config.streams = random.among({1U, 1U, 1U, 1U, 2U, 3U, 7U, max_streams});
  if (volume(config.block) == 0) return config;
  const u64 needed = needed_shared_bytes(info(variant), config.block, problem);
  config.shared_bytes = lesser<u64>(needed + (random.one_in(2) ? random.extent(4 * needed) : 0), ~u32{0});
  return config;
}

std::string emulate_random(const Emulated& kernel, u64 count) {
  const Subject subject{kernel.op, kernel.type, kernel.traits};
  const u64 pair = &subject_of(kernel.op, kernel.type) - all_subjects().data();
  Random random(pair * variant_count + static_cast<u64>(kernel.variant));
  for (u64 done = 0, tries = 0; done < count; ++tries) {
    if (tries == 1000 * count) return "the plan refuses nearly every case of " + subject.op;
    const auto layout = static_cast<Layout>(random.below(4));
    const DeviceLimits device = random.among({sm_90, small_device});
    std::optional<Case> of_view;
    if (serves(info(kernel.variant), Layout::tensor))
      of_view = random_case(random, subject, random_view(random, 1500));
    const Problem problem =
        of_view ? of_view->problem : random_problem(random, layout, subject.traits, max_elements);
    const Config config =
        random.one_in(8) ? default_config(problem, device) : random_config(random, kernel.variant, problem);
    const Plan plan = make_plan(config, problem, device);
    if (config.variant != kernel.variant || !plan.refusal.empty() || !is_quick(plan, config, problem))
      continue;
    const Case test = of_view ? *of_view : random_case(random, subject, problem);
    const auto order = ++done % 2 == 0 ? simt::Order::rising : simt::Order::falling;
    const std::string fault = emulate(kernel, config, test, device, order);
    if (!fault.empty()) return fault + "\n  " + describe(test) + "\n  " + describe(config);
  }
  return {};
}

}  // namespace redtune::test
