#include "harness/user/operator_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/data/numbers.hpp"
#include "harness/data/tolerance.hpp"
#include "harness/workload.hpp"

namespace redtune::harness {
namespace {

using Kind = Pattern::Kind;

constexpr u64 sample_bytes = 2 * vector_bytes;

struct Law {
  const char* complaint;
  const char* left;
  const char* right;
  u32 elements;  // 0 for a pack.
};

// In the order of try_laws.
constexpr std::array<Law, own::law_count> laws = {{
    {"has an identity that changes the result", "combine(identity, a)", "a", 1},
    {"is not commutative", "combine(a, b)", "combine(b, a)", 2},
    {"is not associative", "combine(combine(a, b), c)", "combine(a, combine(b, c))", 3},
    {"cannot combine two identities", "combine(a, combine(identity, identity))", "a", 1},
    {"has a lift_pack that disagrees with its lift", "lift_pack", "lifting one by one", 0},
}};

std::string listed(Type type, const char* numbers, u32 count) {
  std::string text;
  for (u32 i = 0; i < count; ++i)
    text += fmt::format("{}{:.9g}", i == 0 ? "" : ", ", load_number(type, numbers + i * bytes_of(type)));
  return count == 1 ? text : "(" + text + ")";
}

bool agree(const Fields& fields, const char* left, const char* right) {
  for (u32 i = 0; i < fields.count; ++i) {
    const u32 offset = i * bytes_of(fields.type);
    const long double a = load_number(fields.type, left + offset);
    const long double b = load_number(fields.type, right + offset);
    const bool same = is_real(fields.type) ? is_within(static_cast<double>(a), static_cast<double>(b),
                                                       fields.allowance(right + offset))
                                           : a == b;
    if (!same) return false;
  }
  return true;
}

}  // namespace

double Fields::allowance(const char* expected) const {
  const auto size = static_cast<double>(std::abs(load_number(type, expected)));
  return std::isfinite(size) ? tolerance * std::max(size, 1.0) : 0;
}

Fields fields_of(const own::Facts& facts) {
  Fields fields{static_cast<Type>(std::min(facts.field, static_cast<int>(Type::other)))};
  if (fields.type == Type::other)
    fields.type = facts.result_bytes % 8 == 0   ? Type::u64
                  : facts.result_bytes % 4 == 0 ? Type::u32
                                                : Type::u8;
  fields.count = facts.result_bytes / bytes_of(fields.type);
  if (is_real(fields.type) && !facts.order_free) {
    const double usual = fields.type == Type::f64 ? 1e-10 : fields.type == Type::f32 ? 1e-4 : 1e-2;
    fields.tolerance = facts.tolerance >= 0 ? facts.tolerance : usual;
  }
  return fields;
}

own::Walk walk_of(const Problem& problem, const std::optional<StridedView>& view) {
  own::Walk walk{.offset_bytes = problem.offset_bytes, .outputs = output_count(problem)};
  walk.parts = std::clamp<u64>((1 << 18) / std::max<u64>(walk.outputs, 1), 1, 1 << 14);
  if (view) {
    walk.kept = view->kept;
    walk.reduced = view->reduced;
    return walk;
  }
  const Layout layout = problem.layout;
  (layout == Layout::whole || layout == Layout::columns ? walk.reduced : walk.kept)
      .append(problem.rows, static_cast<i64>(problem.pitch));
  (layout == Layout::columns ? walk.kept : walk.reduced).append(problem.columns, 1);
  return walk;
}

std::vector<char> law_inputs(Type type) {
  std::vector<char> inputs(law_samples * sample_bytes);
  const u64 count = inputs.size() / bytes_of(type);
  for (u64 i = 0; i < count; ++i) {
    // Small numbers first, which make the clearest counterexample.
    const Pattern pattern{i < count / 2 ? Kind::sparse : is_real(type) ? Kind::uniform : Kind::wide, type};
    store_number(type, value_at(pattern, i), &inputs[i * bytes_of(type)]);
  }
  return inputs;
}

std::string broken_law(Type type, const Fields& fields, std::span<const char> inputs,
                       std::span<const char> results) {
  const u64 bytes = fields.count * bytes_of(fields.type);
  for (u32 number = 0; number < laws.size(); ++number) {
    for (u64 sample = 0; sample < law_samples; ++sample) {
      const char* left = &results[(sample * laws.size() + number) * 2 * bytes];
      if (agree(fields, left, left + bytes)) continue;
      const Law& law = laws.at(number);
      const u32 elements = law.elements != 0 ? law.elements : vector_bytes / bytes_of(type);
      return fmt::format("{}: on {}, {} gives {} but {} gives {}", law.complaint,
                         listed(type, &inputs[sample * sample_bytes], elements), law.left,
                         listed(fields.type, left, fields.count), law.right,
                         listed(fields.type, left + bytes, fields.count));
    }
  }
  return {};
}

}  // namespace redtune::harness
