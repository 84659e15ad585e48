#include "index-service/memory/health/deep_check.h"

#include <cmath>

#include "common/utf8.h"
#include "index-service/memory/calibration/calibration.h"
#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/health/inspection.h"
#include "index-service/memory/health/near_duplicates.h"
#include "index-service/memory/health/source.h"
#include "index-service/storage/sums/census.h"
#include "index-service/storage/tables/profile_table.h"
#include "index-service/storage/tables/record_text.h"
#include "index-service/text/composition.h"
#include "index-service/text/unicode.h"

namespace remora::health {
namespace {

using storage::Connection;
using storage::Episode;
using storage::Memory;
using Ruling = Verdict<Memory>;

constexpr size_t kPreviewLength = 80;
constexpr size_t kLongestName = 64;
constexpr size_t kShortLength = 5;
constexpr int64_t kProfileDays = 30;
constexpr int64_t kCalibrationDays = 90;
constexpr int64_t kVectorsWorthCalibrating = 50;
constexpr size_t kEpisodesPerScan = 16384;
constexpr double kNormTolerance = 0.001;

std::string_view Preview(std::string_view text) { return utf8::Prefix(text, kPreviewLength); }

double Rounded(double cosine) { return std::round(cosine * 1e4) / 1e4; }

class Samples {
 public:
  explicit Samples(size_t most = 5) : most_(most) {}

  void Offer(Facts sample) {
    if (kept_.size() < most_) kept_.push_back(std::move(sample));
  }
  void AddTo(Facts& facts, std::string_view key = "samples") const {
    if (!kept_.empty()) facts.Add(key, kept_);
  }

 private:
  size_t most_;
  std::vector<Facts> kept_;
};

void AddRepairs(const Inspection& inspection, const Tally& tally, Facts& facts) {
  if (inspection.fix()) facts.Add("fixed", tally.repaired);
  if (tally.locked > 0) facts.Add("unfixable_locked", tally.locked);
}

// The "Mika" of "[Mika] hello".
std::string_view LeadingName(std::string_view content) {
  const size_t end = content.find(']');
  if (!content.starts_with('[') || end == std::string_view::npos) return {};
  const std::string_view name = utf8::Trim(content.substr(1, end - 1));
  const std::string_view rest = content.substr(end + 1);
  return utf8::TrimStart(rest).size() < rest.size() && utf8::Length(name) <= kLongestName ? name : "";
}

absl::StatusOr<Facts> NameAnonymousSources(Inspection& inspection) {
  const auto judge = [](Connection& /*connection*/, const Memory& memory) {
    if (AttributionOf(memory) != Attribution::kAnonymousUser) return Ruling::Sound();
    const std::string_view name = LeadingName(memory.content);
    if (name.empty()) return Ruling::Unrepairable();
    Memory named = memory;
    named.source = memory::WithName(memory.source, name);
    memory::DeriveAttribution(named);
    return Ruling::Rewrite(std::move(named));
  };
  Samples named;
  Samples nameless;
  const auto observe = [&](Connection& /*connection*/, const Memory& memory, const Ruling& ruling) {
    if (ruling.rewritten) {
      named.Offer({{"id", memory.id}, {"recovered_name", ruling.rewritten->speaker}});
    } else if (!ruling.sound()) {
      nameless.Offer({{"id", memory.id}, {"content_preview", Preview(memory.content)}});
    }
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(const Tally tally, inspection.Sweep<Memory>(judge, observe));
  const int64_t recoverable = tally.repairable + tally.locked;
  Facts facts = {{"recoverable", recoverable}, {"unrecoverable", tally.found - recoverable}};
  AddRepairs(inspection, tally, facts);
  named.AddTo(facts);
  nameless.AddTo(facts, "unrecoverable_samples");
  return facts;
}

// Length is a poor test: "田中は部長" and "v2.1" are whole facts. So this is true only of a known filler, or
// of a text without words.
bool SaysNothing(std::string_view content) {
  constexpr std::array<std::string_view, 27> kFillers = {
      "",    "k",  "ok", "okay", "yes", "yep", "yeah", "no",  "nope", "sure", "hi",   "hey",  "hello", "bye",
      "thx", "ty", "oh", "ah",   "um",  "hm",  "hmm",  "lol", "haha", "はい", "うん", "了解", "いいえ"};
  const std::string folded = text::Fold(content);
  std::string letters;
  for (size_t position = 0; position < folded.size();) {
    const char32_t character = utf8::Next(folded, position);
    if (character != utf8::kInvalid && text::Classify(character) != text::CharClass::kOther)
      utf8::Append(character, letters);
  }
  return std::ranges::find(kFillers, letters) != kFillers.end();
}

absl::StatusOr<Facts> ShortContent(Inspection& inspection) {
  const auto judge = [](Connection& /*connection*/, const Memory& memory) {
    if (utf8::Length(memory.content) > kShortLength) return Ruling::Sound();
    return SaysNothing(memory.content) ? Ruling::Remove() : Ruling::Unrepairable();
  };
  Samples samples(10);
  const auto observe = [&](Connection& /*connection*/, const Memory& memory, const Ruling& ruling) {
    if (!ruling.sound()) samples.Offer({{"id", memory.id}, {"content", memory.content}});
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(const Tally tally, inspection.Sweep<Memory>(judge, observe));
  Facts facts = {{"count", tally.found}, {"repairable", tally.repairable}};
  AddRepairs(inspection, tally, facts);
  samples.AddTo(facts);
  return facts;
}

absl::StatusOr<Facts> StaleProfile(Inspection& inspection) {
  ASSIGN_OR_RETURN(const auto profile, inspection.core().Read([&](Connection& connection) {
    return storage::ProfileTable(connection).Find(*inspection.agent());
  }));
  const bool stale = profile && ParseTimestamp(profile->updated_at) <
                                    inspection.core().now() - absl::Hours(24 * kProfileDays);
  Facts facts = {{"count", stale ? 1 : 0}, {"threshold_days", kProfileDays}};
  if (stale) facts.Add("last_updated", profile->updated_at);
  return facts;
}

struct Period {
  absl::Time start;
  absl::Time end;
  int64_t episode = 0;
  absl::Time first_memory = absl::InfiniteFuture();  // At or after `start`.
};

// One scan of the memories serves all of `periods`, and leaves those that hold none.
absl::Status KeepEmpty(Inspection& inspection, std::vector<Period>& periods) {
  std::ranges::sort(periods, {},
                    [](const Period& period) { return std::pair(period.start, period.episode); });
  RETURN_IF_ERROR(inspection.Walk<Memory>([&](Connection& /*connection*/, const Memory& memory) {
    const absl::Time time = memory.time();
    auto period = std::ranges::upper_bound(periods, time, {}, &Period::start);
    if (period != periods.begin()) {
      --period;
      period->first_memory = std::min(period->first_memory, time);
    }
    return absl::OkStatus();
  }));
  for (size_t i = periods.size() - 1; i > 0; --i)
    periods[i - 1].first_memory = std::min(periods[i - 1].first_memory, periods[i].first_memory);
  std::erase_if(periods, [](const Period& period) { return period.first_memory <= period.end; });
  return absl::OkStatus();
}

absl::StatusOr<Facts> OrphanedEpisodes(Inspection& inspection) {
  int64_t count = 0;
  Samples samples;
  std::vector<Period> periods;
  const auto sample = [&](Connection& connection) -> absl::Status {
    for (const Period& period : periods) {
      ASSIGN_OR_RETURN(const auto episode, storage::EpisodeTable(connection).Find(period.episode));
      if (!episode) continue;
      ++count;
      samples.Offer({{"id", episode->id},
                     {"summary", Preview(episode->summary)},
                     {"start", episode->start_time.value_or("")},
                     {"end", episode->end_time.value_or("")}});
    }
    periods.clear();
    return absl::OkStatus();
  };
  const auto settle_from = [&](size_t least) {
    if (periods.size() < least) return absl::OkStatus();
    RETURN_IF_ERROR(KeepEmpty(inspection, periods));
    return inspection.core().Read(sample);
  };
  const auto collect = [&](Connection& /*connection*/, const Episode& episode) {
    const std::optional<absl::Time> start = ParseTimestamp(episode.start_time.value_or(""));
    const std::optional<absl::Time> end = ParseTimestamp(episode.end_time.value_or(""));
    if (start && end) periods.push_back({*start, *end, episode.id});
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(inspection.Walk<Episode>(
      collect, [&](const std::string& /*agent*/) { return settle_from(kEpisodesPerScan); }));
  RETURN_IF_ERROR(settle_from(1));
  Facts facts = {{"count", count}};
  samples.AddTo(facts);
  return facts;
}

absl::StatusOr<Facts> CalibrationStaleness(Inspection& inspection) {
  if (!inspection.core().vectorizer().enabled()) return Facts{{"status", "not_applicable"}};
  const storage::ModelId model = inspection.CurrentModel();
  if (model == storage::kNoModel)
    return Facts{{"status", "unknown"}, {"reason", "no embedder has answered yet"}};
  return inspection.core().Read([&](Connection& connection) -> absl::StatusOr<Facts> {
    ASSIGN_OR_RETURN(const auto calibration, memory::FindCalibration(connection, *inspection.agent(), model));
    if (calibration && calibration->model != model)
      return Facts{{"status", "stale_scoring_version"}, {"reason", "it was measured with another model"}};
    if (calibration) {
      const int64_t days = (inspection.core().now() - calibration->measured) / absl::Hours(24);
      return Facts{{"status", days > kCalibrationDays ? "stale" : "ok"}, {"age_days", days}};
    }
    int64_t vectors = 0;
    RETURN_IF_ERROR(storage::WalkMemoryVectors(
        connection, *inspection.agent(), model, INT64_MAX,
        [&](int64_t /*id*/, std::string_view /*bytes*/) { return ++vectors < kVectorsWorthCalibrating; }));
    if (vectors == kVectorsWorthCalibrating) return Facts{{"status", "never_calibrated"}};
    return Facts{{"status", "ok"}, {"reason", "there are too few vectors to calibrate"}};
  });
}

absl::StatusOr<Facts> NearDuplicatePairs(Inspection& inspection) {
  const std::string& agent = *inspection.agent();
  const storage::ModelId model = inspection.CurrentModel();
  if (model == storage::kNoModel)
    return Facts{{"pairs", 0}, {"rows_scanned", 0}, {"skipped", "there is no embedder"}};
  const double bar = NearDuplicateCosine(inspection.core().model_similarity());
  ASSIGN_OR_RETURN(const NearDuplicates found, FindNearDuplicates(inspection.core(), agent, model, bar));
  Facts facts = {{"pairs", found.pairs},
                 {"rows_scanned", found.rows},
                 {"threshold", Rounded(bar)},
                 {"complete", found.compared == found.rows}};
  if (found.compared < found.rows)
    facts.Add("skipped", fmt::format("the pairs among the oldest {} memories", found.rows - found.compared));
  Samples samples(found.closest.size());
  RETURN_IF_ERROR(inspection.core().Read([&](Connection& connection) -> absl::Status {
    for (const NearDuplicates::Pair& pair : found.closest) {
      ASSIGN_OR_RETURN(const auto older, memory::FindBody(connection, agent, {.id = pair.older}));
      ASSIGN_OR_RETURN(const auto newer, memory::FindBody(connection, agent, {.id = pair.newer}));
      samples.Offer({{"id_a", pair.older},
                     {"id_b", pair.newer},
                     {"cosine", Rounded(pair.cosine)},
                     {"preview_a", Preview(older.value_or(""))},
                     {"preview_b", Preview(newer.value_or(""))}});
    }
    return absl::OkStatus();
  }));
  samples.AddTo(facts);
  return facts;
}

// Counts the memories and episodes that `suspect` flags.
using Suspect =
    absl::FunctionRef<absl::StatusOr<std::optional<Facts>>(Connection&, RecordRef, const std::string& body)>;

absl::StatusOr<Facts> CountInBothTables(Inspection& inspection, Suspect suspect) {
  std::array<Tally, 2> tallies;
  Samples samples;
  const auto visit = [&](Connection& connection, const auto& record) -> absl::Status {
    const RecordRef ref = record.ref();
    Tally& tally = tallies.at(static_cast<size_t>(ref.kind));
    ++tally.scanned;
    ASSIGN_OR_RETURN(std::optional<Facts> sample, suspect(connection, ref, memory::BodyOf(record)));
    if (!sample) return absl::OkStatus();
    ++tally.found;
    sample->Add("table", storage::TableOf(ref.kind));
    sample->Add("id", ref.id);
    samples.Offer(*std::move(sample));
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(inspection.Walk<Memory>(visit));
  RETURN_IF_ERROR(inspection.Walk<Episode>(visit));
  const auto& [memories, episodes] = tallies;
  Facts facts = {{"count", memories.found + episodes.found},
                 {"by_table", Facts{{"memories", memories.found}, {"episodes", episodes.found}}},
                 {"rows_scanned", Facts{{"memories", memories.scanned}, {"episodes", episodes.scanned}}},
                 {"complete", true}};
  samples.AddTo(facts);
  return facts;
}

absl::StatusOr<Facts> UnnormalizedContent(Inspection& inspection) {
  return CountInBothTables(
      inspection, [](Connection& /*connection*/, RecordRef /*ref*/, const std::string& body) {
        return text::IsComposed(body) ? std::nullopt : std::optional(Facts{{"excerpt", Preview(body)}});
      });
}

absl::StatusOr<Facts> EmbeddingNorms(Inspection& inspection) {
  const auto suspect = [&](Connection& connection, RecordRef ref,
                           const std::string& /*body*/) -> absl::StatusOr<std::optional<Facts>> {
    ASSIGN_OR_RETURN(const auto vectors, storage::StoredVectorsOf(connection, *inspection.agent(), ref));
    for (const storage::StoredVector& vector : vectors) {
      double squares = 0;
      for (const double value : storage::VectorFromBytes(vector.bytes)) squares += value * value;
      if (std::abs(std::sqrt(squares) - 1) > kNormTolerance) return Facts{{"norm", std::sqrt(squares)}};
    }
    return std::nullopt;
  };
  ASSIGN_OR_RETURN(Facts facts, CountInBothTables(inspection, suspect));
  facts.Add("tolerance", kNormTolerance);
  return facts;
}

constexpr std::array kDeepChecks = {
    std::pair("anonymous_source", &NameAnonymousSources),
    std::pair("short_content", &ShortContent),
    std::pair("stale_profile", &StaleProfile),
    std::pair("orphaned_episodes", &OrphanedEpisodes),
    std::pair("calibration_staleness", &CalibrationStaleness),
    std::pair("near_duplicate", &NearDuplicatePairs),
    std::pair("unnormalized_content", &UnnormalizedContent),
    std::pair("embedding_norm", &EmbeddingNorms),
};

}  // namespace

Selection SelectDeepChecks(std::vector<std::string> asked) {
  Selection selection{.asked = std::move(asked)};
  for (const auto& [name, run] : kDeepChecks) selection.valid.emplace_back(name);
  return selection;
}

absl::StatusOr<DeepReport> DeepCheck(memory::Core& core, const memory::Call& call, const std::string& agent,
                                     bool fix, const Selection& checks) {
  RETURN_IF_ERROR(memory::RequireAgent(agent));
  Inspection inspection(core, call, {.agent = agent, .fix = fix, .reason = "deep_check"});
  DeepReport report;
  for (const auto& [name, run] : kDeepChecks) {
    if (!checks.Has(name)) continue;
    const absl::StatusOr<Facts> result = run(inspection);
    report.checks_run.emplace_back(name);
    report.results.Add(name, result.ok() ? *result : Facts{{"error", Message(result.status())}});
  }
  report.undo_run = inspection.run();
  return report;
}

}  // namespace remora::health
