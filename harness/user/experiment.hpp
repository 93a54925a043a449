// The launches of one probe, among poison and guard zones, on a GPU or on the tests' emulator.
#pragma once

#include <functional>

#include "harness/user/binding.hpp"
#include "harness/user/expectation.hpp"

namespace redtune::harness {

// A launch that was refused, which leaves the GPU usable.
struct LaunchFailed : std::runtime_error {
  LaunchFailed(int code, const std::string& message) : std::runtime_error(message), code(code) {}
  int code;  // A cudaError_t.
};

// Calls take effect in order.
class Hardware {
 public:
  using Enqueue = std::function<void(void* stream)>;

  virtual ~Hardware() = default;

  // Valid until the next call. Null if there is no room.
  virtual char* memory(u64 bytes) = 0;
  virtual void fill(char* to, unsigned char byte, u64 bytes) = 0;
  // Writes the elements, and leaves their padding alone.
  virtual void load(char* input, const Problem& problem, const Pattern& pattern) = 0;
  // Either side may be host memory.
  virtual void copy(void* to, const void* from, u64 bytes) = 0;

  // Fills shared memory, enqueues and waits. Throws LaunchFailed or DeviceLost.
  virtual void run(const Enqueue& enqueue, unsigned char shared_byte, double timeout_s) = 0;
};

// The memory is: a margin, the inputs, a margin, and the scratch with its zones.
class Experiment {
 public:
  // Wide enough that reading a whole tile too far gives a wrong value, which says more than a fault.
  static constexpr u64 margin_bytes = 1 << 20;

  struct Memory {
    u64 input_bytes;
    u64 scratch_bytes;
    std::vector<Zone> zones;
  };
  // Whether to look for changes to the input, and whether to mend them before each launch.
  enum class Input { read_only, watched, restored };

  virtual ~Experiment() = default;

  // `timeout_s` is for each launch; 0 scales it with the input.
  Observation run(double timeout_s);

 protected:
  Experiment(Hardware& hardware, const Probe& probe, Memory memory, Input input);

  // Once the memory is there: what one launch enqueues, step by step.
  virtual std::vector<Hardware::Enqueue> start() = 0;
  // Writes the inputs, and says what they are.
  virtual std::string load(Data data) = 0;
  // `scratch` is a copy on the host.
  virtual Reading read(const char* scratch) = 0;

  // Whether the launch under way has the data of the one before it.
  [[nodiscard]] bool is_repeat() const;
  [[nodiscard]] bool is_written(const Zone& zone, const char* scratch) const;

  Hardware& hardware_;
  const Probe& probe_;
  const Input input_use_;
  const std::vector<char> file_;
  char* input_ = nullptr;
  char* scratch_ = nullptr;
  Observation observation_;

 private:
  [[nodiscard]] unsigned char first_byte(const Zone& zone) const;
  std::vector<char> input_start();
  void inspect_guards(const Zone& zone, const char* start);
  void inspect(const std::string& data);

  Memory memory_;
};

// One whose results are the spec's operator on one input.
class ReductionExperiment : public Experiment {
 protected:
  ReductionExperiment(Hardware& hardware, const Probe& probe, Memory memory, Zone results,
                      AnswerCache& answers, Input input);

  [[nodiscard]] virtual std::vector<long double> results_from(const char* zone) const;

 private:
  std::string load(Data data) override;
  Reading read(const char* scratch) override;

  Zone results_;
  AnswerCache& answers_;
  InputData loaded_;
};

}  // namespace redtune::harness
