#include "index-service/vectors/advisor.h"

#include "common/status.h"

namespace remora::memory {
namespace {

using Phase = embed::EmbedderState::Phase;

constexpr size_t kMostClientsRemembered = 4096;

// `runbook` holds only the repair.
Advisory Diagnose(const embed::EmbedderState& state, const absl::Status& failure, int64_t failed_queries) {
  if (state.phase == Phase::kOff) {
    return {.reason = "Embeddings are switched off.",
            .evidence = "The embedding mode is none.",
            .runbook = "To switch them on, set REMORA_EMBEDDING_MODE=local and run `remora stop`."};
  }
  if (state.phase == Phase::kPreparing) {
    return {.reason = "The embedding model is not ready yet.",
            .evidence = state.detail,
            .runbook = "This passes by itself; `remora status` shows the progress."};
  }
  return {.fault = failed_queries >= 2,
          .reason = "The embedder is not answering.",
          .evidence = failure.ok() ? state.detail : std::string(Message(failure)),
          .runbook = fmt::format(
              "Check {}; `remora status` shows the cause. Recall recovers by itself once it answers.",
              state.model)};
}

}  // namespace

Advisory NotReranked(const embed::EmbedderState& reranker, const absl::Status& failure) {
  const bool broken = reranker.phase == Phase::kFailing;
  return {.fault = broken,
          .reason = "The reranker did not answer, so the memories are in their usual order.",
          .evidence = std::string(Message(failure)),
          .runbook = broken ? "Check REMORA_RERANK_MODEL." : "This passes by itself."};
}

std::optional<Advisory> Advisor::Advise(const std::string& client, const embed::EmbedderState& state,
                                        const absl::Status& failure, int64_t failed_queries) {
  const absl::MutexLock lock(&mutex_);
  const bool healthy = failure.ok() && state.phase != Phase::kOff && failed_queries == 0;
  if (healthy || told_.size() >= kMostClientsRemembered) told_.clear();
  if (healthy) return std::nullopt;
  Advisory advisory = Diagnose(state, failure, failed_queries);
  advisory.runbook =
      told_.emplace(client, advisory.fault).second
          ? fmt::format(
                "Tell the user once: memories are being matched by words only, so one that is phrased "
                "differently can be missed. Nothing is lost. {} REMORA_DEGRADED_ADVISORY=false silences "
                "this.",
                advisory.runbook)
          : "Still matching by words only.";
  return advisory;
}

}  // namespace remora::memory
