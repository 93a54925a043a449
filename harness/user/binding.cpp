#include "harness/user/binding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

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

// The user's loop over the blocks' results: in double for floats, and modulo 2^64 for integers.
template <class T>
long double joined(std::span<const T> partials, Tally tally) {
  using Wide = std::conditional_t<is_float<T>, double, std::conditional_t<std::is_signed_v<T>, i64, u64>>;
  using Total = std::conditional_t<is_float<T>, double, u64>;
  Wide result = value_of_element<Wide>(partials[0]);
  for (const T partial : partials.subspan(1)) {
    const Wide value = value_of_element<Wide>(partial);
    if (tally == Tally::sum || tally == Tally::count) {
      result = static_cast<Wide>(static_cast<Total>(result) + static_cast<Total>(value));
    } else if (std::isnan(value) || (tally == Tally::min ? value < result : value > result)) {
      result = value;
    }
  }
  return result;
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
  const Type output = output_of(spec, signature).type;
  if (const std::string wanted = result_mismatch(spec.op, output); !wanted.empty())
    throw InputError(
        fmt::format("{}: {}, but the output of {} is {}", spec.file, wanted, spec.kernel, name_of(output)));
}

std::string result_mismatch(std::string_view op, Type output) {
  const OperatorRow& row = operator_row(op);
  const bool indexed = row.shape == ResultShape::indexed;
  const bool fits = indexed ? !is_real(output) : row.type != ResultType::real || is_real(output);
  return fits ? "" : fmt::format("the result of {} is {}", op, indexed ? "an index" : "a float");
}

void add_zone(std::vector<Zone>& zones, u64& scratch_bytes, Role role, Type type, u64 count) {
  zones.push_back({role, type, scratch_bytes, count});
  scratch_bytes = round_up(scratch_bytes + zones.back().bytes(), 256) + 2 * zone_guard_bytes;
}

std::vector<long double> numbers_in(const Zone& zone, const char* bytes) {
  return with_type(zone.type, [&]<class T>(T) {
    std::vector<long double> numbers(zone.count);
    std::ranges::transform(std::span(reinterpret_cast<const T*>(bytes), zone.count), numbers.begin(),
                           value_of_element<long double, T>);
    return numbers;
  });
}

bool joins_partials(std::string_view op) {
  const OperatorRow& row = operator_row(op);
  return row.shape == ResultShape::single && row.type != ResultType::real;
}

Parameter input_of(const KernelSpec& spec, const Signature& signature) {
  return parameter_where(spec, signature, [](Role role) { return role == Role::input; });
}

Parameter output_of(const KernelSpec& spec, const Signature& signature) {
  return parameter_where(spec, signature, is_output);
}

Binding::Binding(const KernelSpec& spec, KernelPlan plan, Signature signature)
    : spec_(spec), plan_(std::move(plan)), signature_(std::move(signature)) {
  if (spec.layout != Layout::whole)
    results_ = plan_.passes.at(0).variables.at(spec.layout == Layout::rows ? "rows" : "columns");
  results_ *= operator_row(spec.op).values();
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
        add_zone(zones_, scratch_bytes_, role,
                 is_output(role) ? output_of(spec, signature_).type : signature_[i].type,
                 std::max(one_a_block ? volume(pass.launch.grid) : 1, is_output(role) ? results_ : 1));
      }
    }
  } catch (const InputError& error) {
    plan_.refusal = error.what();
  }
}

u64 Binding::value_of(size_t argument, const Variables& variables) const {
  const Type type = signature_[argument].type;
  const auto value = static_cast<long double>(evaluate(spec_.arguments[argument], variables));
  if (!is_real(type) && (value > largest_number(type) || value < lowest_number(type))) {
    throw InputError(fmt::format("{} is {:.0f}, which the kernel's {} parameter cannot hold",
                                 spec_.arguments[argument], value, name_of(type)));
  }
  u64 word = 0;
  store_number(type, value, &word);
  return word;
}

Zone Binding::result_zone() const {
  Zone zone = zones_.at(outputs_.back());
  if (spec_.finish != KernelFinish::host) zone.count = results_;
  return zone;
}

std::vector<long double> Binding::results_from(const char* result_zone_bytes) const {
  const Zone zone = result_zone();
  if (spec_.finish != KernelFinish::host) return numbers_in(zone, result_zone_bytes);
  return with_type(zone.type, [&]<class T>(T) {
    return std::vector{joined(std::span(reinterpret_cast<const T*>(result_zone_bytes), zone.count),
                              operator_row(spec_.op).tally)};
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
