#include "index-service/memory/calibration/thresholds.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace remora::memory {

Population::Population(std::vector<float> values) : sorted_(std::move(values)) {
  std::ranges::sort(sorted_);
  const auto count = static_cast<double>(size());
  mean_ = std::accumulate(sorted_.begin(), sorted_.end(), 0.0) / count;
  double squares = 0;
  for (const float value : sorted_) squares += (value - mean_) * (value - mean_);
  deviation_ = std::sqrt(squares / count);
}

double Population::Quantile(double share) const {
  const double place = share * static_cast<double>(size() - 1);
  const auto below = static_cast<size_t>(place);
  return std::lerp(double{sorted_[below]}, double{sorted_[std::min(below + 1, size() - 1)]},
                   place - std::floor(place));
}

double Population::AdmitRate(double threshold) const {
  const auto first = std::ranges::partition_point(sorted_, [&](float value) { return value < threshold; });
  return static_cast<double>(sorted_.end() - first) / static_cast<double>(size());
}

Cut BestCut(const Population& related, const Population& all) {
  constexpr int kCuts = 256;
  const double lowest = std::min(related.Quantile(0), all.Quantile(0));
  const double highest = std::max(related.Quantile(1), all.Quantile(1));
  Cut best{.threshold = lowest};
  for (int i = 1; i < kCuts; ++i) {
    const double threshold = std::lerp(lowest, highest, static_cast<double>(i) / (kCuts - 1));
    const double youden_j = related.AdmitRate(threshold) - all.AdmitRate(threshold);
    if (youden_j > best.youden_j) best = {threshold, youden_j};
  }
  return best;
}

}  // namespace remora::memory
