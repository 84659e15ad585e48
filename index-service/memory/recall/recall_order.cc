#include "index-service/memory/recall/recall_order.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <map>
#include <span>

namespace remora::memory {
namespace {

using search::Fusion;

bool OrdersByConfidence(const Settings& settings) {
  return settings.confidence_enabled && settings.confidence_ordering == "legacy";
}

// Plain multiplication would raise a negative score.
double Demoted(double score, double factor) { return score - std::abs(score) * (1 - factor); }

search::Hit MatchOf(const Recalled& row) { return row.match.value_or(search::Hit()); }

double ConfidenceIn(const Recalled& row) { return row.standing.confidence.value_or(Confidence()).score; }

void NameSignal(const Settings& settings, Recalled& row) {
  const search::Hit hit = MatchOf(row);
  Standing& standing = row.standing;
  const auto name = [&](std::string_view signal, double score) {
    standing.signal = signal;
    standing.score = Demoted(score, standing.prior);
  };
  standing.fusion = FusionOf(settings);
  if (OrdersByConfidence(settings)) {
    name("confidence", ConfidenceIn(row));
  } else if (standing.fusion != Fusion::kCascade) {
    name(standing.fusion == Fusion::kStandardised ? "rsf" : "rrf", hit.score);
  } else {
    name(hit.cosine ? "cosine" : "bm25", hit.cosine.value_or(hit.words));
  }
}

void Raise(std::span<Recalled> rows, size_t from, size_t to) {
  const std::span<Recalled> passed = rows.subspan(to, from - to + 1);
  std::ranges::rotate(passed, passed.end() - 1);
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
  if (OrdersByConfidence(settings)) return row.standing.confidence.value_or(Confidence()).relevance;
  return FusionOf(settings) == Fusion::kCascade ? MatchOf(row).cosine : std::nullopt;
}

}  // namespace

Fusion FusionOf(const Settings& settings) {
  if (settings.recall_mode == "rrf") return Fusion::kReciprocalRank;
  return settings.recall_mode == "cascade" ? Fusion::kCascade : Fusion::kStandardised;
}

bool Reorders(const Settings& settings) {
  return OrdersByConfidence(settings) || settings.episode_penalty_enabled || settings.prior_age_rate > 0;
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
    const double score = Demoted(by_confidence ? ConfidenceIn(row) : MatchOf(row).score, row.standing.prior);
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
    return !MatchOf(row).literal && !row.standing.cue_rank && RelevanceOf(settings, row) < least_kept;
  });
}

void MarkCued(search::Interval period, std::vector<Recalled>& rows) {
  size_t marked = 0;
  for (Recalled& row : rows) {
    if (period.Contains(MatchOf(row).time)) row.standing.cue_rank = marked++;
  }
}

std::vector<RecordRef> RaiseCued(size_t limit, std::vector<Recalled>& rows, CueReport& report) {
  const auto doubt = static_cast<size_t>(report.certainty);
  std::vector<RecordRef> seated;
  size_t place = std::min(doubt, limit - 1);
  for (size_t from = 0; from < rows.size(); ++from) {
    if (!rows[from].standing.cue_rank) continue;
    // A hunch about the time does not unseat the very words that were asked for.
    if (place == 0 && MatchOf(rows.front()).literal && !MatchOf(rows[from]).literal) place = 1;
    if (place >= limit) break;
    if (from >= limit) seated.push_back(MatchOf(rows[from]).ref);
    if (from < limit && place < from) ++report.moved;
    if (place < from) Raise(rows, from, place);
    place += doubt + 2;
  }
  report.seated = seated.size();
  return seated;
}

}  // namespace remora::memory
