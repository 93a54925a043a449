// The JSON form of the gate's samples.
#pragma once

#include "tuner/gate/judge.hpp"
#include "tuner/json/fields.hpp"

namespace redtune::tuner::json {

void fields(auto& io, gate::Run& run) {
  io("samples_us", run.samples_us);
  io("control_us", run.control_us);
}

void fields(auto& io, gate::Discarded& discarded) {
  io("cause", discarded.cause);
  io("run", discarded.run);
  io("floor", discarded.floor);
}

}  // namespace redtune::tuner::json
