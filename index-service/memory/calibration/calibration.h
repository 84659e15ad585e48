// What calibrate_threshold has measured.
#pragma once

#include <absl/time/time.h>

#include <optional>
#include <string_view>

#include "index-service/storage/tables/vector_table.h"

namespace remora::memory {

struct Calibration {
  storage::ModelId model = storage::kNoModel;  // It says nothing about any other model's vectors.
  absl::Time measured;
  double threshold = 0;
  double median = 0;  // Of the cosines between sampled memories.

  // The threshold as the gate uses it: kept near the `configured` one, or near the median if that is higher.
  double MinSimilarity(double configured) const;
};

// The calibration that applies to `agent` under `model`: its own, else the whole store's. If neither is of
// that model, a stale one, which the caller can tell by its `model`. nullopt: never calibrated.
absl::StatusOr<std::optional<Calibration>> FindCalibration(storage::Connection& connection,
                                                           std::string_view agent, storage::ModelId model);

// The agent "" is the whole store.
absl::Status SaveCalibration(storage::Connection& connection, std::string_view agent,
                             const Calibration& calibration);

}  // namespace remora::memory
