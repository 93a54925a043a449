// The JSON form of the gate's samples.
#pragma once

#include "tuner/gate/estimate.hpp"
#include "tuner/json/fields.hpp"

namespace redtune::tuner::json {

void fields(auto& io, gate::Run& run) {
  io("samples_us", run.samples_us);
  io("control_us", run.control_us);
}

}  // namespace redtune::tuner::json
