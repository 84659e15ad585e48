#include "index-service/memory/recall/recall_confidence.h"

#include <algorithm>
#include <cmath>

#include "common/clock.h"

namespace remora::memory {
namespace {

// The similarity that holding all of the query's words is worth.
constexpr double kSimilarityOfWords = 0.5;

double HoursBetween(absl::Time earlier, absl::Time later) {
  return std::max(absl::ToDoubleHours(later - earlier), 0.0);
}

// Words vouch for a row whether or not it has a vector, so lacking one is never an advantage.
double Similarity(const search::Hit& hit, const Settings& settings) {
  const double by_words = kSimilarityOfWords * (hit.literal ? 1 : hit.coverage);
  if (!hit.cosine) return by_words;
  const double range = std::max(settings.cosine_ceil - settings.cosine_floor, 1e-6);
  return std::clamp((*hit.cosine - settings.cosine_floor) / range, by_words, 1.0);
}

}  // namespace

Confidence Ageing::ConfidenceOf(const storage::Memory& memory, const search::Hit& hit, bool deep) const {
  const absl::Time last_recall = ParseTimestamp(memory.last_recalled_at.value_or("")).value_or(hit.time);
  const double boost = std::log1p(static_cast<double>(std::max<int64_t>(memory.recall_count, 0))) *
                       settings_.recall_boost /
                       (1 + HoursBetween(last_recall, now_) * settings_.boost_decay_rate);
  Confidence confidence = Weigh(hit, boost, 1, deep);
  confidence.age_unknown = !ParseTimestamp(memory.timestamp);
  return confidence;
}

Confidence Ageing::ConfidenceOf(const storage::Episode& episode, const search::Hit& hit, bool deep) const {
  Confidence confidence = Weigh(hit, 0, episode.resolved ? settings_.resolved_decay_factor : 1, deep);
  confidence.age_unknown = !ParseTimestamp(episode.timestamp());
  return confidence;
}

Confidence Ageing::Weigh(const search::Hit& hit, double boost, double completion, bool deep) const {
  const double age = HoursBetween(hit.time, now_);
  // A month is old in a store that spans a week, and recent in one that spans years.
  const double span = std::max(absl::ToDoubleHours(span_.length()), settings_.min_time_range_hours);
  const double rate = settings_.decay_rate / std::max(span / settings_.reference_hours, 1.0);
  const double floor =
      std::min(settings_.decay_floor + boost, std::max(settings_.decay_ceil, settings_.decay_floor));
  const double decay = std::max(1 / (1 + age * rate), floor);
  const double relevance = std::sqrt(Similarity(hit, settings_));
  return {.score = deep ? relevance : relevance * std::sqrt(decay) * completion,
          .relevance = relevance,
          .age_hours = age};
}

double Ageing::PriorOf(const search::Hit& hit) const {
  const double age = HoursBetween(hit.time, settings_.prior_age_anchor == "now" ? now_ : span_.end);
  double prior = std::max(1 / (1 + age * settings_.prior_age_rate), settings_.prior_age_floor);
  if (settings_.episode_penalty_enabled && latest_episode_ && hit.ref.kind == RecordKind::kMemory) {
    prior *= std::max(std::exp(-settings_.episode_decay_rate * HoursBetween(hit.time, *latest_episode_)),
                      settings_.episode_decay_floor);
  }
  return prior;
}

}  // namespace remora::memory
