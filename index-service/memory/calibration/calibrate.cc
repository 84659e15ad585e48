#include "index-service/memory/calibration/calibrate.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <tuple>

#include "index-service/memory/calibration/calibration.h"
#include "index-service/storage/tables/vector_table.h"

namespace remora::memory {
namespace {

using storage::Connection;
using storage::SampledMemory;
using storage::Sampling;
using Sample = std::vector<SampledMemory>;

constexpr size_t kFewestVectors = 10;
constexpr size_t kFewestRelatedPairs = 10;
constexpr double kLargestZ = 10;

// Below this, being stored together says too little about being related, as after a bulk load.
constexpr double kLeastTemporalJ = 0.3;

absl::Status ApplyDefaults(const Settings& settings, CalibrationRequest& request) {
  if (request.method.empty()) request.method = settings.calibrate_method;
  if (request.sample_size == 0) request.sample_size = settings.calibrate_sample_size;
  if (request.z_factor == 0) request.z_factor = settings.calibrate_z_factor;
  if (request.percentile == 0) request.percentile = settings.calibrate_percentile;
  if (std::cmp_less(request.sample_size, kFewestVectors)) {
    return InvalidArgument("sample_size must be at least {}", kFewestVectors);
  }
  request.sample_size = std::min(request.sample_size, settings.calibrate_max_sample);
  request.z_factor = std::clamp(request.z_factor, -kLargestZ, kLargestZ);
  if (request.percentile > 1) request.percentile /= 100;
  if (request.percentile <= 0 || request.percentile > 1) {
    return InvalidArgument("percentile must be a share up to 1, or a percentage up to 100");
  }
  return absl::OkStatus();
}

float Dot(std::span<const float> a, std::span<const float> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0F);
}

// Leaves out damaged vectors, which the health checks report: those of an odd width, or not of unit length.
absl::StatusOr<Sample> TakeSample(Connection& snapshot, const CalibrationRequest& request,
                                  storage::ModelId model, Sampling sampling) {
  ASSIGN_OR_RETURN(Sample sample,
                   SampleMemories(snapshot, request.agent, model, request.sample_size, sampling));
  if (sample.empty()) return sample;
  std::vector<size_t> widths;
  for (const SampledMemory& memory : sample) widths.push_back(memory.vector.size());
  std::ranges::sort(widths);
  std::erase_if(sample, [&](const SampledMemory& memory) {
    const bool is_unit = std::abs(Dot(memory.vector, memory.vector) - 1) < 0.01F;  // False for NaN too.
    return !is_unit || memory.vector.size() != widths[widths.size() / 2];
  });
  return sample;
}

// The distribution of some cosines. There must be at least one.
class Distribution {
 public:
  explicit Distribution(std::vector<float> values) : sorted_(std::move(values)) {
    std::ranges::sort(sorted_);
    const auto count = static_cast<double>(size());
    mean_ = std::accumulate(sorted_.begin(), sorted_.end(), 0.0) / count;
    double squares = 0;
    for (const float value : sorted_) squares += (value - mean_) * (value - mean_);
    deviation_ = std::sqrt(squares / count);
  }

  size_t size() const { return sorted_.size(); }
  double mean() const { return mean_; }
  double deviation() const { return deviation_; }

  // Linearly interpolated. `share` is from 0 to 1.
  double Quantile(double share) const {
    const double place = share * static_cast<double>(size() - 1);
    const auto below = static_cast<size_t>(place);
    return std::lerp(double{sorted_[below]}, double{sorted_[std::min(below + 1, size() - 1)]},
                     place - std::floor(place));
  }

  // The share that is `threshold` or more.
  double AdmitRate(double threshold) const {
    const auto first = std::ranges::partition_point(sorted_, [&](float value) { return value < threshold; });
    return static_cast<double>(sorted_.end() - first) / static_cast<double>(size());
  }

 private:
  std::vector<float> sorted_;
  double mean_ = 0;
  double deviation_ = 0;
};

struct Cut {
  double threshold = 0;
  double youden_j = 0;  // The share of related pairs that it admits, less that of the others.
};

// The lowest of 256 evenly spaced cuts that best tells the two apart.
Cut BestCut(const Distribution& related, const Distribution& all) {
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

struct Cosines {
  std::vector<float> of_pairs;
  std::vector<float> to_nearest;
};

Cosines CompareAll(const Sample& sample) {
  Cosines cosines{.to_nearest = std::vector<float>(sample.size(), -1)};
  cosines.of_pairs.reserve(sample.size() * (sample.size() - 1) / 2);
  for (size_t i = 0; i < sample.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      const float cosine = Dot(sample[i].vector, sample[j].vector);
      cosines.of_pairs.push_back(cosine);
      for (const size_t end : {i, j}) cosines.to_nearest[end] = std::max(cosines.to_nearest[end], cosine);
    }
  }
  return cosines;
}

// Between each memory and its agent's next, if that follows within `window`.
std::vector<float> CompareAdjacent(const Sample& latest, absl::Duration window) {
  std::vector<std::tuple<std::string_view, absl::Time, size_t>> timeline;
  for (size_t i = 0; i < latest.size(); ++i) {
    if (const auto time = ParseTimestamp(latest[i].timestamp))
      timeline.emplace_back(latest[i].agent, *time, i);
  }
  std::ranges::sort(timeline);
  std::vector<float> cosines;
  for (size_t i = 1; i < timeline.size(); ++i) {
    const auto& [agent, time, index] = timeline[i - 1];
    const auto& [next_agent, next_time, next_index] = timeline[i];
    if (agent == next_agent && next_time - time <= window)
      cosines.push_back(Dot(latest[index].vector, latest[next_index].vector));
  }
  return cosines;
}

double ClampAndRound(double threshold, const Settings& settings) {
  return std::round(std::clamp(threshold, settings.calibrate_floor, 1.0) * 1e4) / 1e4;
}

void Separate(const Settings& settings, const Distribution& all, std::vector<float> adjacent,
              std::vector<float> nearest, CalibrationReport& report) {
  const bool temporal = adjacent.size() >= kFewestRelatedPairs &&
                        BestCut(Distribution(adjacent), all).youden_j >= kLeastTemporalJ;
  const Distribution related(std::move(temporal ? adjacent : nearest));
  const Cut cut = BestCut(related, all);
  report.new_threshold = ClampAndRound(cut.threshold, settings);
  report.separation = {.proxy = temporal ? "temporal" : "nn_fallback",
                       .youden_j = cut.youden_j,
                       .mean = related.mean(),
                       .admit_rate = related.AdmitRate(report.new_threshold)};
}

CalibrationReport Measure(const Settings& settings, const CalibrationRequest& request, const Sample& spread,
                          const Sample& latest) {
  Cosines cosines = CompareAll(spread);
  const Distribution all(std::move(cosines.of_pairs));
  CalibrationReport report{.request = request,
                           .sampled = spread.size(),
                           .width = spread.front().vector.size(),
                           .pairs = all.size(),
                           .mean = all.mean(),
                           .deviation = all.deviation(),
                           .median = all.Quantile(0.5),
                           .p95 = all.Quantile(0.95)};
  if (request.method == "percentile") {
    report.new_threshold = ClampAndRound(all.Quantile(request.percentile), settings);
  } else if (request.method == "zscore") {
    report.new_threshold = ClampAndRound(all.mean() + request.z_factor * all.deviation(), settings);
  } else {
    Separate(settings, all, CompareAdjacent(latest, absl::Minutes(settings.calibrate_temporal_window_min)),
             std::move(cosines.to_nearest), report);
  }
  report.admit_rate = all.AdmitRate(report.new_threshold);
  return report;
}

// Returns the threshold that it replaces.
absl::StatusOr<double> Save(Core& core, const Call& call, const std::string& agent,
                            const Calibration& calibration) {
  const auto write = [&](Connection& connection) -> absl::StatusOr<std::string> {
    ASSIGN_OR_RETURN(const std::optional<Calibration> old,
                     FindCalibration(connection, agent, calibration.model));
    RETURN_IF_ERROR(SaveCalibration(connection, agent, calibration));
    return old && old->model == calibration.model ? fmt::format("{}", old->threshold) : "";
  };
  ASSIGN_OR_RETURN(const std::string replaced, core.WriteOnce(call, write));
  double old_threshold = 0;
  return absl::SimpleAtod(replaced, &old_threshold) ? old_threshold : core.min_similarity();
}

}  // namespace

absl::StatusOr<CalibrationReport> Calibrate(Core& core, const Call& call, CalibrationRequest request) {
  const Settings& settings = core.settings();
  RETURN_IF_ERROR(ApplyDefaults(settings, request));
  const storage::ModelId model = core.vectorizer().current_model();
  Sample spread;
  Sample latest;
  RETURN_IF_ERROR(core.Read([&](Connection& snapshot) -> absl::Status {
    ASSIGN_OR_RETURN(spread, TakeSample(snapshot, request, model, Sampling::kEvenlySpread));
    if (request.method != "separation") return absl::OkStatus();
    ASSIGN_OR_RETURN(latest, TakeSample(snapshot, request, model, Sampling::kLatest));
    return absl::OkStatus();
  }));
  if (spread.size() < kFewestVectors) {
    return FailedPrecondition("calibration needs {} memories with vectors, and found {}", kFewestVectors,
                              spread.size());
  }

  CalibrationReport report = Measure(settings, request, spread, latest);
  const Calibration calibration{
      .model = model, .measured = core.now(), .threshold = report.new_threshold, .median = report.median};
  ASSIGN_OR_RETURN(report.old_threshold, Save(core, call, request.agent, calibration));
  report.min_similarity = calibration.MinSimilarity(core.min_similarity());
  report.model = core.vectorizer().state().model;
  return report;
}

}  // namespace remora::memory
