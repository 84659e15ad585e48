#include "index-service/memory/recall/legacy_order.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <map>

#include "common/clock.h"
#include "index-service/storage/tables/record_table.h"

namespace remora::memory {
namespace {

using search::Fusion;

// Confidence and priors choose among this many rows. It does not follow the limit, so that a shorter answer
// is the start of a longer one.
constexpr size_t kReorderDepth = 100;

// The similarity that holding all of the query's words is worth.
constexpr double kSimilarityOfWords = 0.5;

double HoursBetween(absl::Time earlier, absl::Time later) {
  return std::max(absl::ToDoubleHours(later - earlier), 0.0);
}

// The word match is a floor whether or not the row has a vector, so lacking one is never an advantage.
double Similarity(const search::Hit& hit, const Settings& settings) {
  const double by_words = kSimilarityOfWords * (hit.literal ? 1 : hit.coverage);
  if (!hit.cosine) return by_words;
  const double range = std::max(settings.cosine_ceil - settings.cosine_floor, 1e-6);
  return std::clamp((*hit.cosine - settings.cosine_floor) / range, by_words, 1.0);
}

bool OrdersByConfidence(const Settings& settings) {
  return settings.confidence_enabled && settings.confidence_ordering == "legacy";
}

bool Reorders(const Settings& settings) {
  return OrdersByConfidence(settings) || settings.episode_penalty_enabled || settings.prior_age_rate > 0;
}

// Plain multiplication would raise a negative score.
double Demoted(double score, double factor) { return score - std::abs(score) * (1 - factor); }

double ConfidenceIn(const Recalled& row) { return row.scoring.confidence.value_or(Confidence()).score; }

void NameSignal(const Settings& settings, Recalled& row) {
  const search::Hit hit = MatchOf(row);
  Scoring& scoring = row.scoring;
  const auto name = [&](std::string_view signal, double score) {
    scoring.signal = signal;
    scoring.score = Demoted(score, scoring.prior);
  };
  scoring.fusion = FusionOf(settings);
  if (OrdersByConfidence(settings)) {
    name("confidence", ConfidenceIn(row));
  } else if (scoring.fusion != Fusion::kCascade) {
    name(scoring.fusion == Fusion::kStandardised ? "rsf" : "rrf", hit.score);
  } else {
    name(hit.cosine ? "cosine" : "bm25", hit.cosine.value_or(hit.words));
  }
}

// Each of `kept` that has fallen beyond the limit takes the place of the last other row within it.
void KeepWithin(size_t limit, std::span<const RecordRef> kept, std::vector<Recalled>& rows) {
  const auto is_kept = [&](const Recalled& row) { return std::ranges::find(kept, row.ref) != kept.end(); };
  size_t free_places = limit - kept.size();
  std::vector<Recalled> within;
  std::vector<Recalled> beyond;
  for (Recalled& row : rows) {
    const bool takes_free_place = !is_kept(row) && free_places > 0;
    if (takes_free_place) --free_places;
    (takes_free_place || is_kept(row) ? within : beyond).push_back(std::move(row));
  }
  std::ranges::move(beyond, std::back_inserter(within));
  rows = std::move(within);
}

std::optional<double> RelevanceOf(const Settings& settings, const Recalled& row) {
  if (OrdersByConfidence(settings)) return row.scoring.confidence.value_or(Confidence()).relevance;
  return FusionOf(settings) == Fusion::kCascade ? MatchOf(row).cosine : std::nullopt;
}

}  // namespace

Fusion FusionOf(const Settings& settings) {
  if (settings.recall_mode == "rrf") return Fusion::kReciprocalRank;
  return settings.recall_mode == "cascade" ? Fusion::kCascade : Fusion::kStandardised;
}

size_t SearchDepth(const Settings& settings, size_t limit) {
  return Reorders(settings) ? std::max(limit, kReorderDepth) : limit;
}

bool Ageing::NeedsSpan(const Settings& settings) { return settings.confidence_enabled || Reorders(settings); }

absl::StatusOr<Ageing> Ageing::Load(const Settings& settings, storage::Connection& snapshot,
                                    storage::RecordFilter scope, absl::Time now, search::Interval span) {
  std::optional<absl::Time> latest_episode;
  if (settings.episode_penalty_enabled) {
    scope.order = storage::RecordFilter::Order::kNewestFirst;
    RETURN_IF_ERROR(storage::EpisodeTable(snapshot).Walk(scope, [&](const storage::Episode& episode) {
      if (!episode.is_digest()) latest_episode = episode.created;
      return !latest_episode;
    }));
  }
  return Ageing(settings, now, span, latest_episode);
}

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

void Reorder(const Settings& settings, size_t limit, std::vector<Recalled>& rows) {
  for (Recalled& row : rows) NameSignal(settings, row);
  if (!Reorders(settings)) return;
  std::vector<RecordRef> literal;
  for (const Recalled& row : std::span(rows).first(std::min(limit, rows.size()))) {
    if (MatchOf(row).literal) literal.push_back(MatchOf(row).ref);
  }
  const bool by_confidence = OrdersByConfidence(settings);
  std::multimap<double, Recalled, std::greater<>> by_score;  // Keeps the order of equals.
  for (Recalled& row : rows) {
    const double score = Demoted(by_confidence ? ConfidenceIn(row) : MatchOf(row).score, row.scoring.prior);
    by_score.emplace(score, std::move(row));
  }
  rows.clear();
  for (auto& [score, row] : by_score) rows.push_back(std::move(row));
  KeepWithin(limit, literal, rows);
}

void Autocut(const Settings& settings, size_t limit, std::vector<Recalled>& rows) {
  std::vector<double> scores;
  for (const Recalled& row : std::span(rows).first(std::min(limit, rows.size()))) {
    const std::optional<double> relevance = RelevanceOf(settings, row);
    if (!relevance) return;
    scores.push_back(*relevance);
  }
  if (!settings.autocut_enabled || std::ssize(scores) < settings.autocut_min_results) return;

  std::ranges::sort(scores, std::greater());
  double widest = 0;
  double least_kept = 0;
  for (size_t i = 1; i < scores.size(); ++i) {
    if (scores[i - 1] - scores[i] <= widest) continue;
    widest = scores[i - 1] - scores[i];
    least_kept = scores[i - 1];
  }
  if (widest == 0 || widest < settings.autocut_min_gap_ratio * scores.front()) return;
  std::erase_if(rows, [&](const Recalled& row) {
    return !MatchOf(row).literal && !row.scoring.cue_rank && RelevanceOf(settings, row) < least_kept;
  });
}

void CountRecalls(Core& core, const Call& call, const RecallQuery& query, std::span<const Recalled> rows) {
  if (!core.settings().confidence_enabled || call.paused || call.only_reads || query.deep) return;
  std::vector<int64_t> ids;
  for (const Recalled& row : rows) {
    if (row.match && row.match->ref.kind == RecordKind::kMemory) ids.push_back(row.match->ref.id);
  }
  if (ids.empty()) return;
  const std::string now = FormatRowTime(core.now());
  const absl::Status counted = core.WriteOnce(call, [&](storage::Connection& connection) -> absl::Status {
    for (const int64_t id : ids) RETURN_IF_ERROR(storage::CountRecall(connection, query.agent, id, now));
    return absl::OkStatus();
  });
  if (!counted.ok()) spdlog::warn("a recall was not counted: {}", Message(counted));
}

}  // namespace remora::memory
