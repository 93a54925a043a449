#include "harness/user/binding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/data/numbers.hpp"
#include "harness/data/pattern.hpp"
#include "harness/operator_table.hpp"

namespace redtune::harness {
namespace {

bool is_output(Role role) { return role == Role::output || role == Role::zeroed_output; }

std::string text_of(Parameter parameter) {
  const std::string type(parameter.type == Type::other ? "another type" : name_of(parameter.type));
  return parameter.pointer ? "a pointer to " + type : type + " by value";
}

Parameter parameter_where(const KernelSpec& spec, const Signature& signature, bool (*wanted)(Role)) {
  Parameter parameter =
      signature.at(std::ranges::find_if(spec.arguments, wanted, role_of) - spec.arguments.begin());
  if (parameter.type == Type::other) parameter.type = spec.type;  // void*, or a vector type.
  return parameter;
}

// An output that is taken by value passes here: that is a fault of the kernel, which running it shows.
std::string mismatch(const KernelSpec& spec, Role role, Parameter parameter) {
  if (role == Role::value) return parameter.pointer || parameter.type == Type::other ? "a number" : "";
  if (!parameter.pointer) return is_output(role) && parameter.type != Type::other ? "" : "a pointer";
  const bool has_element_type =
      role == Role::input || (is_output(role) && spec.finish == KernelFinish::relaunch);
  if (has_element_type && parameter.type != Type::other && parameter.type != spec.type)
    return text_of({spec.type, true});
  return role != Role::input && parameter.read_only ? "a pointer that it can write through" : "";
}

}  // namespace

void check_signature(const KernelSpec& spec, const Signature& signature) {
  if (signature.size() != spec.arguments.size()) {
    std::string takes;
    for (const Parameter parameter : signature) takes += (takes.empty() ? ": " : "; ") + text_of(parameter);
    throw InputError(fmt::format("{}: arguments has {} entries, but {} takes {}{}", spec.file,
                                 spec.arguments.size(), spec.kernel, signature.size(), takes));
  }
  for (size_t i = 0; i < signature.size(); ++i) {
    const std::string wanted = mismatch(spec, role_of(spec.arguments[i]), signature[i]);
    if (wanted.empty()) continue;
    throw InputError(fmt::format("{}: argument {}, '{}', is {}, but {} takes {} there", spec.file, i + 1,
                                 spec.arguments[i], wanted, spec.kernel, text_of(signature[i])));
  }
}

Parameter input_of(const KernelSpec& spec, const Signature& signature) {
  return parameter_where(spec, signature, [](Role role) { return role == Role::input; });
}

Parameter output_of(const KernelSpec& spec, const Signature& signature) {
  return parameter_where(spec, signature, is_output);
}

Binding::Binding(const KernelSpec& spec, KernelPlan plan, Signature signature)
    : spec_(spec), plan_(std::move(plan)), signature_(std::move(signature)) {
  try {
    for (const Pass& pass : plan_.passes) {
      std::vector<u64>& words = words_.emplace_back(signature_.size());
      for (size_t i = 0; i < words.size(); ++i) {
        const Role role = role_of(spec.arguments[i]);
        if (role == Role::value) words[i] = value_of(i, pass.variables);
        if (role == Role::value || role == Role::input) continue;
        const bool one_a_block =
            role == Role::partials || (is_output(role) && spec.finish != KernelFinish::result);
        if (is_output(role)) outputs_.push_back(zones_.size());
        words[i] = scratch_bytes_;
        zones_.push_back({role, is_output(role) ? output_of(spec, signature_).type : signature_[i].type,
                          words[i], one_a_block ? volume(pass.launch.grid) : 1});
        scratch_bytes_ = round_up(scratch_bytes_ + zones_.back().bytes(), 256) + 2 * zone_guard_bytes;
      }
    }
  } catch (const InputError& error) {
    plan_.refusal = error.what();
  }
}

u64 Binding::value_of(size_t argument, const Variables& variables) const {
  const Type type = signature_[argument].type;
  const auto value = static_cast<long double>(evaluate(spec_.arguments[argument], variables));
  const long double end = std::ldexp(1.0L, precision_bits(type) - (is_unsigned(type) ? 0 : 1));
  if (!is_real(type) && (value >= end || value < (is_unsigned(type) ? 0 : -end))) {
    throw InputError(fmt::format("{} is {:.0f}, which the kernel's {} parameter cannot hold",
                                 spec_.arguments[argument], value, name_of(type)));
  }
  u64 word = 0;
  store_number(type, value, &word);
  return word;
}

Zone Binding::result_zone() const {
  Zone zone = zones_.at(outputs_.back());
  if (spec_.finish != KernelFinish::host) zone.count = 1;
  return zone;
}

long double Binding::result_from(const char* result_zone_bytes) const {
  const Zone zone = result_zone();
  const Tally tally = operator_row(spec_.op).tally;
  const bool adds = !is_extreme(tally);
  const bool highest = tally == Tally::max;
  return with_type(zone.type, [&]<class T>(T element) {
    std::conditional_t<is_float<T>, double, long double> result = 0;
    for (u64 i = 0; i < zone.count; ++i) {
      std::memcpy(static_cast<void*>(&element), result_zone_bytes + i * sizeof(T), sizeof(T));
      const decltype(result) value = widen(element);
      if (adds) {
        result += value;
      } else if (i == 0 || std::isnan(value) || (highest ? value > result : value < result)) {
        result = value;
      }
    }
    return static_cast<long double>(result);
  });
}

std::vector<BoundPass> Binding::passes(const void* input, char* scratch) const {
  std::vector<BoundPass> passes;
  for (size_t number = 0; number < words_.size(); ++number) {
    std::vector<u64> words = words_[number];
    for (size_t i = 0; i < words.size(); ++i) {
      const Role role = role_of(spec_.arguments[i]);
      if (role == Role::value) continue;
      const void* pointer = role == Role::input ? input : scratch + words[i];
      words[i] = signature_[i].pointer ? reinterpret_cast<u64>(pointer) : 0;
    }
    passes.push_back({plan_.passes[number].launch, plan_.passes[number].definitions, std::move(words)});
    input = scratch + zones_[outputs_[number]].offset;
  }
  return passes;
}

}  // namespace redtune::harness
