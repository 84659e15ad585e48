// The embedder, and the vectors that it has made or should have.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "index-service/memory/health/checks.h"
#include "index-service/storage/sums/census.h"
#include "index-service/storage/tables/record_text.h"
#include "index-service/tasks/task_kinds.h"

namespace remora::health {
namespace {

using storage::Connection;
using storage::Episode;
using storage::Memory;
using storage::StoredVector;

constexpr int64_t kStraysPerWrite = 256;

// A record has at most one of these.
// kQueued is no fault yet: the vector is missing, and the queue is at work on it.
enum class Fault : uint8_t {
  kNone,
  kQueued,
  kMissing,
  kNonFinite,
  kOtherModel,
  kWrongWidth,
  kPassagesMissing
};

struct Model {
  storage::ModelId id = storage::kNoModel;
  size_t width = 0;
};

absl::StatusOr<Model> CurrentModel(Inspection& inspection) {
  const storage::ModelId id = inspection.CurrentModel();
  ASSIGN_OR_RETURN(const auto known, inspection.core().Read([](Connection& connection) {
    return storage::ModelTable(connection).ListKnown();
  }));
  const auto model = std::ranges::find(known, id, &storage::ModelTable::Known::id);
  return model == known.end() ? Model() : Model{id, model->probe.size()};
}

bool IsFinite(const StoredVector& vector) {
  return std::ranges::all_of(storage::VectorFromBytes(vector.bytes),
                             [](float value) { return std::isfinite(value); });
}

Fault FaultOf(const std::vector<StoredVector>& vectors, size_t wanted, const Model& model) {
  if (vectors.empty()) return wanted == 0 ? Fault::kNone : Fault::kMissing;
  if (!std::ranges::all_of(vectors, IsFinite)) return Fault::kNonFinite;
  if (wanted == 0 || model.id == storage::kNoModel || !vectors.front().model) return Fault::kNone;
  for (const StoredVector& vector : vectors) {
    if (vector.model != model.id) return Fault::kOtherModel;
    if (vector.bytes.size() != model.width * sizeof(float)) return Fault::kWrongWidth;
  }
  return vectors.size() < wanted ? Fault::kPassagesMissing : Fault::kNone;
}

struct Survey {
  Model model;
  int64_t scanned = 0;
  int64_t memories = 0;  // With the fault, as are the episodes.
  int64_t episodes = 0;
  int64_t embedded = 0;

  int64_t found() const { return memories + episodes; }
};

// Corrupt vectors are deleted at once. The others are harmless, and stay until new ones replace them.
absl::Status Requeue(Inspection& inspection, const std::string& owner, std::span<const RecordRef> records,
                     Fault fault) {
  memory::Core& core = inspection.core();
  return core.Write([&](Connection& connection) -> absl::Status {
    ASSIGN_OR_RETURN(const auto agent, storage::ChangeLog(connection).LockIfPresent(owner));
    if (!agent) return absl::OkStatus();
    for (const RecordRef record : records) {
      RETURN_IF_ERROR(fault == Fault::kNonFinite || fault == Fault::kWrongWidth
                          ? core.vectorizer().Save(connection, *agent, record, {}).status()
                          : tasks::TaskQueue(connection).Add(memory::EmbedTask(owner, record), core.now()));
    }
    return absl::OkStatus();
  });
}

bool IsPreparing(Inspection& inspection) {
  return inspection.core().vectorizer().state().phase == embed::EmbedderState::Phase::kPreparing;
}

// A repair does not wait for the queue.
bool TrustsQueue(Inspection& inspection) {
  return !inspection.fix() && inspection.core().vectorizer().enabled() &&
         inspection.core().runner().Runs(memory::kEmbedTask) &&
         (inspection.ProbeEmbedder().ok() || IsPreparing(inspection));
}

template <typename Kind>
absl::Status Extend(Inspection& inspection, Fault fault, Survey& survey) {
  const bool repair =
      inspection.fix() && (inspection.core().vectorizer().enabled() || fault != Fault::kMissing);
  std::vector<int64_t>& known = inspection.vector_faults(Kind::kKind);
  int64_t& found = Kind::kKind == RecordKind::kMemory ? survey.memories : survey.episodes;
  if (!known.empty() && (!repair || known[static_cast<size_t>(fault)] == 0)) {
    found = known[static_cast<size_t>(fault)];
    survey.scanned += std::reduce(known.begin(), known.end());
    return absl::OkStatus();
  }
  std::vector<int64_t> counts(static_cast<size_t>(Fault::kPassagesMissing) + 1);
  std::vector<RecordRef> due;
  const bool trusts_queue = TrustsQueue(inspection);
  const auto visit = [&](Connection& connection, const Kind& record) -> absl::Status {
    ASSIGN_OR_RETURN(const auto vectors, storage::StoredVectorsOf(connection, record.agent, record.ref()));
    ++survey.scanned;
    Fault own = FaultOf(vectors, memory::TextsToEmbed(record).size(), survey.model);
    if (own == Fault::kMissing && trusts_queue) {
      ASSIGN_OR_RETURN(const bool queued,
                       storage::IsQueued(connection, memory::kEmbedTask, record.agent, record.ref()));
      if (queued) own = Fault::kQueued;
    }
    ++counts[static_cast<size_t>(own)];
    if (own != fault) return absl::OkStatus();
    ++found;
    if (repair) due.push_back(record.ref());
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(inspection.Walk<Kind>(visit, [&](const std::string& owner) {
    if (due.empty()) return absl::OkStatus();
    const tasks::TaskRunner::Pause pause(inspection.core().runner());
    RETURN_IF_ERROR(Requeue(inspection, owner, due, fault));
    survey.embedded += inspection.EmbedAtOnce(owner, due);
    due.clear();
    return absl::OkStatus();
  }));
  known = std::move(counts);
  return absl::OkStatus();
}

template <typename... Kinds>
absl::StatusOr<Survey> Find(Inspection& inspection, Fault fault) {
  Survey survey;
  ASSIGN_OR_RETURN(survey.model, CurrentModel(inspection));
  for (const auto extend : {&Extend<Kinds>...}) RETURN_IF_ERROR(extend(inspection, fault, survey));
  return survey;
}

Issue IssueOf(const Inspection& inspection, const Survey& survey) {
  Issue issue{
      .facts = {{"count", survey.found()}, {"memories", survey.memories}, {"episodes", survey.episodes}},
      .repairable = survey.found()};
  if (inspection.fix()) {
    issue.facts.Add("re_embedded", survey.embedded);
    if (survey.embedded < survey.found()) issue.hint = "The rest are in the queue.";
  }
  return issue;
}

template <Fault Sought>
absl::Status Faulty(Inspection& inspection, Issues& issues) {
  ASSIGN_OR_RETURN(const Survey survey, Find<Memory, Episode>(inspection, Sought));
  if (survey.found() == 0) return absl::OkStatus();
  Issue& issue = issues.emplace_back(IssueOf(inspection, survey));
  if (Sought == Fault::kOtherModel) issue.type = "embedding_model_mismatch";
  if (Sought == Fault::kWrongWidth) {
    issue.type = "embedding_dimension_mismatch";
    issue.facts.Add("expected_dim", survey.model.width);
  }
  return absl::OkStatus();
}

template <typename Kind>
absl::Status Missing(Inspection& inspection, Issues& issues) {
  if (TrustsQueue(inspection)) {
    ASSIGN_OR_RETURN(const Survey queued, Find<Kind>(inspection, Fault::kQueued));
    const char* type = Kind::kKind == RecordKind::kMemory ? "embedding_queued" : "episode_embedding_queued";
    if (queued.found() > 0) {
      issues.push_back({.type = type,
                        .facts = {{"count", queued.found()}},
                        .hint = "Their vectors are being made. Until then, their words find them.",
                        .severity = Severity::kInfo,
                        .finding_kind = type});
    }
  }
  ASSIGN_OR_RETURN(const Survey survey, Find<Kind>(inspection, Fault::kMissing));
  if (survey.found() == 0) return absl::OkStatus();
  const std::string name = Kind::kKind == RecordKind::kMemory ? "null_embedding" : "null_episode_embedding";
  if (!inspection.core().vectorizer().enabled()) {
    issues.push_back({.facts = {{"count", survey.found()}},
                      .hint = "Embeddings are off, so recall matches words only.",
                      .severity = Severity::kInfo,
                      .finding_kind = name + "_expected"});
    return absl::OkStatus();
  }
  Issue& issue = issues.emplace_back(IssueOf(inspection, survey));
  if (survey.found() * 2 > survey.scanned && !inspection.ProbeEmbedder().ok() && !IsPreparing(inspection)) {
    issue.severity = Severity::kCritical;
    issue.finding_kind = name + "_pipeline_down";
  }
  return absl::OkStatus();
}

absl::Status Backend(Inspection& inspection, Issues& issues) {
  if (!inspection.core().vectorizer().enabled() || inspection.ProbeEmbedder().ok()) return absl::OkStatus();
  const embed::EmbedderState state = inspection.core().vectorizer().state();
  const bool preparing = IsPreparing(inspection);
  const char* type = preparing ? "embedding_backend_preparing" : "embedding_backend_unreachable";
  issues.push_back(
      {.type = type,
       .facts = {{"mode", inspection.settings().embedding_mode},
                 {"model", state.model},
                 {"detail", state.detail.empty() ? Message(inspection.ProbeEmbedder()) : state.detail}},
       .hint = "Until it answers, recall matches words only. What is stored meanwhile is embedded then.",
       .severity = preparing ? Severity::kInfo : Severity::kWarn,
       .finding_kind = type});
  return absl::OkStatus();
}

absl::Status DropStrays(Inspection& inspection) {
  for (bool more = true; more;) {
    ASSIGN_OR_RETURN(const auto strays, inspection.core().Read([&](Connection& connection) {
      return storage::Census(connection, inspection.agent()).StrayVectors(kStraysPerWrite);
    }));
    more = std::ssize(strays) == kStraysPerWrite;
    RETURN_IF_ERROR(inspection.core().Write([&](Connection& connection) -> absl::Status {
      for (const auto& [owner, record] : strays) {
        ASSIGN_OR_RETURN(const storage::LockedAgent agent, storage::ChangeLog(connection).Lock(owner));
        RETURN_IF_ERROR(storage::VectorTable(connection).Put(agent, record, storage::kNoModel, {}));
      }
      return absl::OkStatus();
    }));
  }
  return absl::OkStatus();
}

absl::Status Strays(Inspection& inspection, Issues& issues) {
  ASSIGN_OR_RETURN(const int64_t strays, inspection.core().Read([&](Connection& connection) {
    return storage::Census(connection, inspection.agent()).CountStrayVectors();
  }));
  if (strays == 0) return absl::OkStatus();
  issues.push_back({.type = "stray_vectors", .facts = {{"count", strays}}, .repairable = strays});
  return inspection.fix() ? DropStrays(inspection) : absl::OkStatus();
}

}  // namespace

std::span<const Check> VectorChecks() {
  static constexpr std::array kChecks = {
      Check{"embedding_backend", Severity::kWarn, Backend},
      Check{"null_embedding", Severity::kWarn, Missing<Memory>},
      Check{"null_episode_embedding", Severity::kWarn, Missing<Episode>},
      Check{"nonfinite_embedding", Severity::kWarn, Faulty<Fault::kNonFinite>},
      Check{"embedding_dimension", Severity::kCritical, Faulty<Fault::kWrongWidth>},
      Check{"embedding_model", Severity::kWarn, Faulty<Fault::kOtherModel>},
      Check{"missing_nodes", Severity::kInfo, Faulty<Fault::kPassagesMissing>},
      Check{"vector_index", Severity::kInfo, Strays},
      Check{"missing_blocks"},
      Check{"block_index"},
      Check{"coarse_index"},
      Check{"vector_fallback_config"},
  };
  return kChecks;
}

}  // namespace remora::health
