#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "index-service/memory/core/core.h"

namespace remora::memory {

// A zero or empty field means its setting.
struct CalibrationRequest {
  std::string agent;  // "": the whole store.
  std::string method;
  int64_t sample_size = 0;
  double z_factor = 0;
  double percentile = 0;
};

struct CalibrationReport {
  struct Separation {
    std::string_view proxy;  // What stood in for related pairs: "temporal" or "nn_fallback".
    double youden_j = 0;
    double mean = 0;
    double admit_rate = 0;
  };

  CalibrationRequest request;  // As it was carried out.
  std::string model;
  size_t sampled = 0;
  size_t width = 0;

  // Of the cosines between all sampled pairs.
  size_t pairs = 0;
  double mean = 0;
  double deviation = 0;
  double median = 0;
  double p95 = 0;
  double admit_rate = 0;

  std::optional<Separation> separation;
  double old_threshold = 0;
  double new_threshold = 0;
  double min_similarity = 0;  // What the gate makes of the new one.
};

// Measures from which cosine an agent's memories count as related, and saves that. The same store gives the
// same answer. FailedPrecondition: fewer than ten memories have a vector of the current model.
absl::StatusOr<CalibrationReport> Calibrate(Core& core, const Call& call, CalibrationRequest request);

}  // namespace remora::memory
