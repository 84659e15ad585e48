#pragma once

#include <absl/synchronization/mutex.h>

#include <atomic>
#include <future>
#include <memory>
#include <span>
#include <string>

#include "common/clock.h"
#include "embed-client/embedder.h"
#include "index-service/storage/database.h"
#include "index-service/storage/tables/vector_table.h"
#include "index-service/tasks/task_runner.h"
#include "index-service/vectors/embedded_texts.h"

namespace remora::memory {

// Vectors with the store's id for the model that made them.
struct Embedded {
  storage::ModelId model = storage::kNoModel;
  std::vector<storage::Vector> vectors;
};

// The vectors of one record's TextsToEmbed, or of the first alone.
struct RecordVectors : Embedded {
  bool complete = false;  // Otherwise the queue has to make them.
};

// When to stop waiting for a model: after `patience`, or sooner, to leave the caller half of its time.
absl::Time Within(absl::Duration patience, absl::Time deadline);

// Joins the embedder to the store. Every answer says which model made it; when that is not the store's
// current model it becomes so, and every record without its vectors is queued. Thread-safe.
class Vectorizer {
 public:
  Vectorizer(std::unique_ptr<embed::Embedder> embedder, storage::Database& database, const Clock& clock,
             tasks::TaskRunner& runner)
      : embedder_(std::move(embedder)), database_(database), clock_(clock), runner_(runner) {}

  absl::Status Start();
  void Stop() { embedder_->Stop(); }

  // Never call these three inside a transaction.
  absl::StatusOr<Embedded> Embed(std::span<const std::string> texts, embed::Purpose purpose,
                                 absl::Time deadline);
  absl::StatusOr<Embedded> EmbedQuery(const std::string& query, absl::Time deadline);
  // Embeds what it can without delaying a write for long, which may be nothing.
  RecordVectors EmbedNow(std::vector<std::string> texts, absl::Time deadline);

  // Replaces a record's vectors, and queues it unless they are complete and still of the current model.
  // Returns whether any were saved.
  absl::StatusOr<bool> Save(storage::Connection& connection, const storage::LockedAgent& agent,
                            RecordRef record, const RecordVectors& vectors) const;

  // Queues a turn that has just been inserted, unless it needs no vector. The newest are embedded first,
  // after all that was stored on purpose.
  absl::Status QueueTurn(storage::Connection& connection, const storage::Memory& turn) const;

  // Runs `replace`, which gives the store other models under the same ids, and then learns anew which is
  // current.
  absl::Status WhileModelsChange(absl::FunctionRef<absl::Status()> replace);

  bool enabled() const { return state().phase != embed::EmbedderState::Phase::kOff; }
  embed::EmbedderState state() const { return embedder_->state(); }
  // kNoModel in mode `none`, and until an embedder has first answered.
  storage::ModelId current_model() const { return current_model_; }
  // How many queries in a row could not be embedded.
  int64_t failed_queries() const { return failed_queries_; }

 private:
  absl::StatusOr<storage::ModelId> Recognise(const std::shared_ptr<const embed::ModelIdentity>& identity);
  absl::StatusOr<storage::ModelId> MakeCurrent(storage::Connection& connection,
                                               const embed::ModelIdentity& identity);

  const std::unique_ptr<embed::Embedder> embedder_;
  storage::Database& database_;
  const Clock& clock_;
  tasks::TaskRunner& runner_;

  absl::Mutex mutex_;
  std::shared_ptr<const embed::ModelIdentity> recognised_ ABSL_GUARDED_BY(mutex_);
  std::atomic<storage::ModelId> current_model_ = storage::kNoModel;
  std::atomic<int64_t> failed_queries_ = 0;
  std::atomic<bool> failing_ = false;
  std::future<void> queueing_check_;
};

}  // namespace remora::memory
