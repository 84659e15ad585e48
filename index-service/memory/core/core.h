#pragma once

#include <functional>
#include <memory>

#include "common/clock.h"
#include "common/settings/settings.h"
#include "embed-client/embedder.h"
#include "embed-client/reranker.h"
#include "index-service/vectors/advisor.h"
#include "index-service/memory/core/call.h"
#include "index-service/vectors/fluency.h"
#include "index-service/resident/index_keeper.h"
#include "index-service/resident/index_pool.h"
#include "index-service/vectors/vectorizer.h"
#include "index-service/storage/database.h"
#include "index-service/storage/tables/receipt_table.h"
#include "index-service/tasks/task_runner.h"

namespace remora::memory {

embed::EmbedderOptions EmbedderOptionsFrom(const Settings& settings);

// An open store and the parts that work on it. Every use case takes one. Thread-safe.
class Core {
 public:
  using EmbedderFactory = std::function<std::unique_ptr<embed::Embedder>(const embed::EmbedderOptions&)>;

  // Takes the settings that nobody chose from what the store remembers, and starts the background work.
  static absl::StatusOr<std::unique_ptr<Core>> Open(Settings settings,
                                                    std::unique_ptr<storage::Database> database,
                                                    const Clock& clock, const EmbedderFactory& make_embedder);
  // Saves the snapshots that the next start would miss, which may take some seconds.
  ~Core();
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;

  // Ends background work and embedding. Calls go on being served, without vectors.
  void Stop();

  // Runs `work` in a write transaction, unless this request has been served before, in which case the
  // earlier receipt is returned. OK means committed and synced.
  absl::StatusOr<storage::Receipt> WriteOnce(
      const Call& call, absl::FunctionRef<absl::StatusOr<storage::Receipt>(storage::Connection&)> work);

  // Database::Write, for background work that may change many records.
  absl::Status Write(storage::Database::Work work);

  // Removes what erased text has left in the snapshots and in the database's own files.
  absl::Status Scrub();

  const Settings& settings() const { return settings_; }
  // The cosine from which the model calls two texts related. For one that we do not know, the setting says.
  double model_similarity() const;
  // The gate's: the setting if someone chose it, else the model's.
  double min_similarity() const;
  absl::Time now() const { return clock_.Now(); }
  storage::Database& database() { return *database_; }
  Vectorizer& vectorizer() { return vectorizer_; }
  embed::Reranker& reranker() { return *reranker_; }
  FluencyGauge& fluency() { return fluency_; }
  IndexPool& indexes() { return indexes_; }
  Advisor& advisor() { return advisor_; }
  tasks::TaskRunner& runner() { return runner_; }

 private:
  Core(Settings settings, std::unique_ptr<storage::Database> database, const Clock& clock,
       const EmbedderFactory& make_embedder);

  static std::optional<float> CatalogueSimilarity(const Settings& settings);

  const Settings settings_;
  const std::optional<float> catalogue_similarity_ = CatalogueSimilarity(settings_);
  const Clock& clock_;
  const std::unique_ptr<storage::Database> database_;
  tasks::TaskRunner runner_;
  Vectorizer vectorizer_;
  const std::unique_ptr<embed::Reranker> reranker_;
  FluencyGauge fluency_;
  const std::unique_ptr<const Snapshots> snapshots_;
  IndexPool indexes_;
  IndexKeeper keeper_;
  Advisor advisor_;
};

}  // namespace remora::memory
