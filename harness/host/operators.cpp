#include "harness/host/operators.hpp"

#include "harness/dispatch.hpp"

namespace redtune::harness {

detail::HostOperator host_operator_of(std::string_view op, Type type) {
  return with_bound_operator(op, type,
                             []<class Op, class T>(Op bound, T) { return detail::host_operator<T>(bound); });
}

}  // namespace redtune::harness
