// The built-in operators as the host pipeline takes them.
#pragma once

#include <string_view>

#include "redtune/host/results.hpp"

namespace redtune::harness {

detail::HostOperator host_operator_of(std::string_view op, Type type);

}  // namespace redtune::harness
