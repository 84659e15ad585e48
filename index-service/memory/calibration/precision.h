// How much evidence an agent's recalls ask for. A precision is a beta: the weight of a wrong row against a
// miss.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "index-service/memory/core/core.h"
#include "index-service/search/channels/query.h"

namespace remora::memory {

// "lenient", "balanced", "strict" or "custom".
std::string_view PrecisionName(double beta);

// The beta of agents that have chosen none.
double GlobalBeta(const Settings& settings);

absl::StatusOr<std::optional<double>> GetPrecision(Core& core, const std::string& agent);

// A positive `beta` wins over `name`; with neither, the agent's choice is cleared. Returns what it now is.
absl::StatusOr<std::optional<double>> SetPrecision(Core& core, const Call& call, const std::string& agent,
                                                   std::string_view name, double beta);

struct GateSettings {
  search::Precision precision;
  double min_similarity = 0;
  bool calibrated = false;
};

// What the agent's precision and calibration make of the gate, for vectors of `model`.
absl::StatusOr<GateSettings> GateSettingsFor(storage::Connection& snapshot, const Core& core,
                                             std::string_view agent, storage::ModelId model, bool deep);

}  // namespace remora::memory
