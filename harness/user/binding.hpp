// Fits a spec's arguments to the kernel's real parameters, and lays out the buffers that they point to.
#pragma once

#include <vector>

#include "harness/user/kernel_plan.hpp"

namespace redtune::harness {

struct Parameter {
  Type type = Type::other;  // Of what a pointer points to.
  bool pointer = false;
  bool read_only = false;
};
using Signature = std::vector<Parameter>;

// Throws InputError if the spec's arguments cannot be passed to such a kernel.
void check_signature(const KernelSpec& spec, const Signature& signature);

// The input's parameter, and the output's.
Parameter input_of(const KernelSpec& spec, const Signature& signature);
Parameter output_of(const KernelSpec& spec, const Signature& signature);

// Whether the result can be made from the blocks' own, as the finishes `host` and `relaunch` make it.
bool joins_partials(std::string_view op);

// "the result of mean is a float", if an output of this type cannot hold it; else empty.
std::string result_mismatch(std::string_view op, Type output);

inline constexpr u64 zone_guard_bytes = 16384;

// A buffer in the scratch, with zone_guard_bytes on either side.
struct Zone {
  Role role;
  Type type;
  u64 offset;
  u64 count;

  [[nodiscard]] u64 bytes() const { return count * (type == Type::other ? vector_bytes : bytes_of(type)); }
  [[nodiscard]] bool zeroed_each_launch() const {
    return role == Role::zeroed_output || role == Role::zeroed_counter;
  }
};

// Puts a zone at `scratch_bytes`, and moves that past it and the guards.
void add_zone(std::vector<Zone>& zones, u64& scratch_bytes, Role role, Type type, u64 count);

// `bytes` is a host copy of the zone.
std::vector<long double> numbers_in(const Zone& zone, const char* bytes);

struct BoundPass {
  Launch launch;
  std::string definitions;
  std::vector<u64> arguments;  // Each in the low bytes of its word.
};

class Binding {
 public:
  Binding(const KernelSpec& spec, KernelPlan plan, Signature signature);

  // Why the plan's values do not fit the parameters; empty if they do.
  [[nodiscard]] const std::string& refusal() const { return plan_.refusal; }
  [[nodiscard]] const std::vector<Zone>& zones() const { return zones_; }
  [[nodiscard]] u64 scratch_bytes() const { return scratch_bytes_; }

  // The part of the last output that the results are made from.
  [[nodiscard]] Zone result_zone() const;
  [[nodiscard]] std::vector<long double> results_from(const char* result_zone_bytes) const;

  [[nodiscard]] std::vector<BoundPass> passes(const void* input, char* scratch) const;

 private:
  u64 value_of(size_t argument, const Variables& variables) const;

  KernelSpec spec_;
  KernelPlan plan_;
  Signature signature_;
  std::vector<Zone> zones_;
  std::vector<std::vector<u64>> words_;  // By pass and argument: a value, or an offset into the scratch.
  std::vector<size_t> outputs_;          // By pass: its output's zone.
  u64 results_ = 1;                      // How many numbers the results are.
  u64 scratch_bytes_ = zone_guard_bytes;
};

}  // namespace redtune::harness
