#include "runtime/operators.hpp"

#include <cstring>

#include "redtune/host/results.hpp"
#include "redtune/traits.hpp"
#include "runtime/dispatch.hpp"

namespace redtune {

const std::vector<OperatorInfo>& built_in_operators() {
#define REDTUNE_ROW(Name, text, summary) {text, #Name, summary},
  static const std::vector<OperatorInfo> table = {REDTUNE_OPERATORS(REDTUNE_ROW)};
#undef REDTUNE_ROW
  return table;
}

OperatorTraits traits_of(std::string_view op, Type type) {
  return with_bound_operator(op, type, []<class Op, class T>(Op, T) { return traits_of<Op, T>(); });
}

HostFinish host_finish_of(std::string_view op, Type type) {
  return with_bound_operator(op, type, []<class Op, class T>(Op, T) -> HostFinish {
    return [](const void* states, u64 count, u64 length, void* result) {
      const auto value = finish_on_host(Op{}, static_cast<const StateOf<Op>*>(states), count, length);
      std::memcpy(result, &value, sizeof value);
    };
  });
}

detail::HostOperator host_operator_of(std::string_view op, Type type) {
  return with_bound_operator(op, type,
                             []<class Op, class T>(Op bound, T) { return detail::host_operator<T>(bound); });
}

}  // namespace redtune
