#include "index-service/memory/reconstruct/reconstruct.h"

#include <algorithm>

#include "common/utf8.h"
#include "index-service/memory/recall/quoting.h"
#include "index-service/memory/reconstruct/sequence.h"

namespace remora::reconstruct {
namespace {

using storage::Connection;

std::vector<RecordRef> RefsOf(std::span<const Row> rows) {
  std::vector<RecordRef> refs(rows.size());
  std::ranges::transform(rows, refs.begin(), &Row::ref);
  return refs;
}

absl::StatusOr<std::vector<std::string>> EntitiesNamed(memory::Graph& graph,
                                                       std::span<const std::string> terms) {
  std::vector<std::string> names;
  for (const std::string& term : terms) {
    ASSIGN_OR_RETURN(const std::vector<storage::Entity> entities, graph.Named(term));
    for (const storage::Entity& entity : entities) {
      const std::string& name = entity.names.front().spelling;
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  return names;
}

// Everything after the ranking, on one snapshot.
class Builder {
 public:
  Builder(const memory::RecallQuery& query, const memory::RankedRows& ranked, Connection& snapshot,
          absl::Time now, Reconstruction& result)
      : query_(query),
        ranked_(ranked),
        snapshot_(snapshot),
        result_(result),
        graph_(snapshot, query.agent, query.scope, now) {}

  absl::Status Select(absl::Duration adjacency) {
    std::vector<Row> rows;
    for (const memory::Recalled& recalled : ranked_.rows) {
      ASSIGN_OR_RETURN(std::optional<Row> row,
                       ReadRow(snapshot_, query_.agent, *recalled.ref, query_.scope.as_of));
      if (row) rows.push_back(*std::move(row));  // Unless it was deleted since it was ranked.
    }
    trace_.candidates = RefsOf(rows);
    ASSIGN_OR_RETURN(std::vector<Cluster> clusters, FormClusters(std::move(rows), graph_, adjacency));

    const Limits& limits = result_.limits;
    EvidenceGatherer gatherer(snapshot_, query_.agent, graph_, trace_.candidates,
                              limits.mode == Mode::kNone ? std::optional(limits.max_hops) : std::nullopt,
                              static_cast<size_t>(limits.max_evidence));
    for (Cluster& cluster : clusters) {
      trace_.clusters.push_back(RefsOf(cluster.rows));
      if (std::ssize(drafts_) == limits.count.value) continue;
      ASSIGN_OR_RETURN(Draft draft, gatherer.Gather(std::move(cluster)));
      drafts_.push_back(std::move(draft));
    }
    result_.max_hops_reached = gatherer.stopped_by_hops();
    return absl::OkStatus();
  }

  absl::Status Quote() {
    const memory::Question question = memory::QuestionOf(query_.text, query_.extra_terms, ranked_.query);
    ASSIGN_OR_RETURN(sequence_, SequenceOf(drafts_, result_.limits, [&](const Row& row) {
                       return memory::QuoterFor(snapshot_, query_.agent, row.ref, row.body, question);
                     }));
    Take(sequence_.steps.size());
    return absl::OkStatus();
  }

  // Takes the longest prefix that fits, or else the first step.
  void HoldToCap(Measure measure) {
    if (measure(result_) <= result_.limits.cap || sequence_.steps.empty()) return;
    size_t fitting = 1;
    for (size_t too_many = sequence_.steps.size(); fitting + 1 < too_many;) {
      const size_t middle = (fitting + too_many) / 2;
      Take(middle);
      (measure(result_) <= result_.limits.cap ? fitting : too_many) = middle;
    }
    Take(fitting);
  }

  absl::Status AddTrace() {
    std::vector<const Row*> rows;
    for (const Draft& draft : drafts_) {
      for (const Row& row : draft.rows) rows.push_back(&row);
    }
    trace_.selected = drafts_.size();
    trace_.terms = query_.extra_terms;
    trace_.coverage = CoverageOf(query_.text, rows);
    trace_.records = rows.size();
    ASSIGN_OR_RETURN(trace_.entities, EntitiesNamed(graph_, trace_.terms));
    result_.trace = trace_;
    return absl::OkStatus();
  }

 private:
  void Take(size_t steps) {
    result_.items = Assemble(drafts_, std::span(sequence_.steps).first(steps));
    result_.used_chars = steps == 0 ? 0 : sequence_.steps[steps - 1].spent;
    result_.cut = sequence_.cut || steps < sequence_.steps.size();
    result_.shortfall = Shortfall();
  }

  std::string_view Shortfall() const {
    const int64_t count = result_.limits.count.value;
    if (count == 0) return "count_zero";
    if (std::ssize(result_.items) == count) return "";
    if (result_.items.size() < drafts_.size()) return "budget_exhausted";
    if (!drafts_.empty()) return "exhausted_candidates";
    return ranked_.gate_refused ? "below_quality_threshold" : "no_relevant_evidence";
  }

  const memory::RecallQuery& query_;
  const memory::RankedRows& ranked_;
  Connection& snapshot_;
  Reconstruction& result_;
  memory::Graph graph_;
  std::vector<Draft> drafts_;
  Sequence sequence_;
  Trace trace_;
};

}  // namespace

absl::StatusOr<Reconstruction> Reconstruct(memory::Core& core, const memory::Call& call,
                                           memory::RecallQuery query, const Asked& asked, Measure measure) {
  Reconstruction result{.limits = LimitsFor(asked, core.settings())};
  query.limit = static_cast<size_t>(result.limits.top_k);
  ASSIGN_OR_RETURN(query.extra_terms, core.Read([&](Connection& snapshot) {
    return memory::Graph(snapshot, query.agent, query.scope, core.now()).AliasesIn(query.text);
  }));
  ASSIGN_OR_RETURN(const memory::RankedRows ranked, memory::RankRows(core, call, query));
  result.notes = static_cast<const memory::RecallNotes&>(ranked);
  result.top_k_reached = result.limits.count.value > 0 && ranked.rows.size() >= query.limit;
  result.quoted_by_words =
      core.vectorizer().enabled() && ranked.query.vectors.empty() && !utf8::Trim(query.text).empty();

  RETURN_IF_ERROR(core.Read([&](Connection& snapshot) -> absl::Status {
    Builder builder(query, ranked, snapshot, core.now(), result);
    RETURN_IF_ERROR(builder.Select(absl::Seconds(core.settings().reconstruct_adjacency_seconds)));
    RETURN_IF_ERROR(builder.Quote());
    if (query.trace) return builder.AddTrace();
    if (asked.mode != Mode::kNone) builder.HoldToCap(measure);
    return absl::OkStatus();
  }));
  return result;
}

}  // namespace remora::reconstruct
