#include "harness/cases/loaded_case.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "harness/data/pattern.hpp"
#include "harness/user/experiment.hpp"
#include "runtime/errors.hpp"

namespace redtune::harness {
namespace {

using detail::CaseEntry;

constexpr size_t max_buffers = 256;
constexpr u64 max_buffer_bytes = u64{1} << 48;

// Not a std::exception, so that the body's own handlers let it pass.
struct LeaveBody {};

// A float's sign is the top bit of its last byte.
void drop_signs(const DeclaredBuffer& buffer, std::vector<char>& elements) {
  if (!is_real(buffer.type)) return;
  for (u64 i = buffer.element_bytes; i <= elements.size(); i += buffer.element_bytes) elements[i - 1] &= 0x7f;
}

// One run of a body.
class Visit final : public detail::CaseHost {
 public:
  enum class Conditions { obeyed, ignored, end_the_body };

  Definitions axes;
  const Declaration* outline = nullptr;
  Conditions conditions = Conditions::obeyed;
  Evaluation* evaluation = nullptr;
  std::span<char* const> addresses;  // If there are any, it launches.
  void* stream = nullptr;

  Declaration run(const CaseEntry& entry, Extent extent) {
    try {
      entry.body(*this, extent.rows, extent.columns);
    } catch (const LeaveBody&) {
      return std::move(declared_);
    } catch (const LaunchFailed&) {
      throw;
    } catch (const DeviceLost&) {
      throw;
    } catch (const std::exception& error) {
      if (is_launching_) throw LaunchFailed(unknown_cuda_error, error.what());
      throw InputError(fmt::format("the case {}: {}", entry.name, error.what()));
    }
    return std::move(declared_);
  }

 private:
  static constexpr int unknown_cuda_error = 999;

  detail::PlacedBuffer buffer(const detail::CaseBuffer& buffer) override {
    const auto index = static_cast<u32>(declared_.buffers.size());
    if (index == max_buffers) throw InputError(fmt::format("it has more than {} buffers", max_buffers));
    if (static_cast<double>(buffer.rows) * buffer.columns * buffer.element_bytes > max_buffer_bytes) {
      throw InputError(fmt::format("buffer {} has {}x{} elements, which no GPU holds", index + 1, buffer.rows,
                                   buffer.columns));
    }
    const DeclaredBuffer& declared = declared_.buffers.emplace_back(buffer);
    detail::PlacedBuffer placed = {index};
    if (!addresses.empty()) placed.device = addresses[checked(index, addresses.size())];
    if (evaluation != nullptr && declared.is_read()) {
      std::vector<char>& elements = evaluation->inputs[checked(index, evaluation->inputs.size())];
      // An empty input still has an address.
      elements.reserve(1);
      elements.resize(declared.bytes());
      if (evaluation->magnitudes) drop_signs(declared, elements);
      placed.host = elements.data();
    }
    return placed;
  }

  static u32 checked(u32 index, size_t count) {
    if (index >= count) throw InputError("it declares other buffers from one run of its body to the next");
    return index;
  }

  void given(u32 input) override {
    DeclaredBuffer& buffer = declared_.buffers.at(input);
    if (!buffer.is_read()) throw InputError("from() and within() are for inputs");
    buffer.given = true;
    if (evaluation != nullptr && evaluation->magnitudes) drop_signs(buffer, evaluation->inputs[input]);
  }

  i64 axis(const detail::CaseAxis& axis) override {
    const std::string name = axis.name;
    if (axis.count == 0) throw InputError(fmt::format("the axis {} needs at least one value", name));
    if (std::ranges::contains(declared_.axes, name, &DeclaredAxis::name))
      throw InputError(fmt::format("it declares the axis {} twice", name));
    const std::vector values(axis.values, axis.values + axis.count);
    if (outline != nullptr) {
      const auto known = std::ranges::find(outline->axes, name, &DeclaredAxis::name);
      if (known == outline->axes.end() || known->values != values)
        throw InputError(
            fmt::format("the axis {} changes with the shape or with another axis; declare it "
                        "always, and leave values out with c.require",
                        name));
    }
    const auto current = axis.current == nullptr ? std::nullopt : std::optional(*axis.current);
    declared_.axes.push_back({name, values, current, axis.is_macro});
    const auto given = axes.find(name);
    const i64 value = given == axes.end() ? current.value_or(values[0]) : evaluate(given->second, {});
    if (axis.is_macro && value != current) {
      throw InputError(
          fmt::format("{0} is {1} though it was compiled with -D{0}={2}; put #ifndef {0} round "
                      "its #define",
                      name, current.value(), value));
    }
    return value;
  }

  // Line 0 is the header's own, for a value that a constant's list lacks.
  void require(bool holds, int line) override {
    declared_.has_conditions = declared_.has_conditions || line != 0;
    if (conditions == Conditions::end_the_body && declared_.has_conditions) throw LeaveBody{};
    if (holds || conditions == Conditions::ignored) return;
    declared_.refusal = line == 0 ? "has a value that its c.constant does not list"
                                  : fmt::format("breaks the c.require on line {}", line);
    throw LeaveBody{};
  }

  void require_behaviour(u32 behaviour) override {
    declared_.required.push_back(static_cast<Requirement>(behaviour));
  }

  void max_error(double roundoffs) override {
    if (!(roundoffs > 0)) throw InputError("max_error must be above 0, such as 64");
    declared_.max_error = roundoffs;
  }

  double* room_for(u32 output, u64 count) {
    DeclaredBuffer& buffer = declared_.buffers.at(output);
    if (buffer.use != BufferUse::output && buffer.use != BufferUse::input_output)
      throw InputError(fmt::format("it expects something of buffer {}, which is no output", output + 1));
    if (std::exchange(buffer.expected, true))
      throw InputError(fmt::format("it has two expectations for buffer {}", output + 1));
    if (evaluation == nullptr) return nullptr;
    evaluation->values.resize(evaluation->inputs.size());
    std::vector<double>& values = evaluation->values.at(output);
    values.reserve(1);
    values.assign(count, 0);
    return values.data();
  }

  double* expect(u32 output) override { return room_for(output, declared_.buffers.at(output).count()); }

  double* expect(u32 output, const detail::CaseReduction& reduction) override {
    declared_.buffers.at(output).reduction = {reduction.op, reduction.plain_input, reduction.rows,
                                              reduction.columns};
    return room_for(output, reduction.rows * reduction.columns);
  }

  bool launching(void** where) override {
    ++declared_.launches;
    *where = stream;
    return is_launching_ = !addresses.empty();
  }

  void launch_failed(int code, const char* message) override { throw LaunchFailed(code, message); }

  Declaration declared_;
  bool is_launching_ = false;
};

const CaseEntry* first_case_in(const std::string& library) {
  void* handle = dlopen(std::filesystem::absolute(library).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw InputError(fmt::format("the case cannot be loaded: {}", dlerror()));
  const auto list = reinterpret_cast<const CaseEntry* (*)()>(dlsym(handle, "redtune_cases"));
  return list == nullptr ? nullptr : list();
}

const CaseEntry* find_case(const CaseEntry* first, const std::string& name) {
  if (first == nullptr) {
    throw InputError("it has no REDTUNE_CASE; write one, or give a JSON spec that describes a kernel in it");
  }
  if (first->version != detail::case_interface_version)
    throw InputError("it was built with the headers of another version of redtune; build it again");
  if (name.empty() && first->next == nullptr) return first;
  std::vector<std::string> names;
  for (const CaseEntry* entry = first; entry != nullptr; entry = entry->next) {
    if (name == entry->name) return entry;
    names.insert(names.begin(), entry->name);
  }
  throw InputError(fmt::format("{}; add one of its cases to the file's name: :{}",
                               name.empty() ? "it has several cases" : "it has no case " + name,
                               fmt::join(names, ", :")));
}

}  // namespace

LoadedCase::LoadedCase(const std::string& library, const std::string& name)
    : LoadedCase(first_case_in(library), name) {}

LoadedCase::LoadedCase(const CaseEntry* first, const std::string& name)
    : entry_(find_case(first, name)), outline_(outline_at(outline_extent)) {}

Declaration LoadedCase::outline_at(Extent extent) const {
  Visit visit;
  visit.conditions = Visit::Conditions::ignored;
  return visit.run(*entry_, extent);
}

Declaration LoadedCase::declare(Extent extent, const Definitions& axes) const {
  Visit visit;
  visit.axes = axes;
  visit.outline = &outline_;
  return visit.run(*entry_, extent);
}

bool LoadedCase::has_conditions(Extent extent, const Definitions& axes) const {
  Visit visit;
  visit.axes = axes;
  visit.outline = &outline_;
  visit.conditions = Visit::Conditions::end_the_body;
  return visit.run(*entry_, extent).has_conditions;
}

void LoadedCase::evaluate(Extent extent, const Definitions& axes, Evaluation& evaluation) const {
  Visit visit;
  visit.axes = axes;
  visit.evaluation = &evaluation;
  visit.run(*entry_, extent);
}

void LoadedCase::launch(Extent extent, const Definitions& axes, std::span<char* const> buffers,
                        void* stream) const {
  Visit visit;
  visit.axes = axes;
  visit.addresses = buffers;
  visit.stream = stream;
  visit.run(*entry_, extent);
}

}  // namespace redtune::harness
