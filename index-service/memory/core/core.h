#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <type_traits>

#include "common/clock.h"
#include "common/settings/settings.h"
#include "embed-client/embedder.h"
#include "embed-client/reranker.h"
#include "index-service/memory/core/call.h"
#include "index-service/memory/core/former_texts.h"
#include "index-service/memory/core/injection_log.h"
#include "index-service/memory/core/open_conversations.h"
#include "index-service/resident/index_keeper.h"
#include "index-service/resident/index_pool.h"
#include "index-service/storage/database.h"
#include "index-service/storage/tables/receipt_table.h"
#include "index-service/tasks/task_runner.h"
#include "index-service/vectors/advisor.h"
#include "index-service/vectors/fluency.h"
#include "index-service/vectors/vectorizer.h"

namespace remora::memory {

embed::EmbedderOptions EmbedderOptionsFrom(const Settings& settings);

template <typename Fn>
using ResultOf = std::invoke_result_t<Fn, storage::Connection&>;

// An open store and the parts that work on it. Every use case takes one. Thread-safe.
class Core {
 public:
  using EmbedderFactory = std::function<std::unique_ptr<embed::Embedder>(const embed::EmbedderOptions&)>;

  // The part of a scrub that needs the layers above this one.
  using CopyScrubber = std::function<absl::Status(Core&)>;

  // Fills in unset settings from those saved in the store, and starts the background work.
  static absl::StatusOr<std::unique_ptr<Core>> Open(Settings settings,
                                                    std::unique_ptr<storage::Database> database,
                                                    const Clock& clock, const EmbedderFactory& make_embedder,
                                                    CopyScrubber scrub_copies = nullptr);
  // Saves the snapshots that the next start would miss, which may take some seconds.
  ~Core();
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;

  // Ends background work and embedding. Calls go on being served, without vectors.
  void Stop();

  // Read, Write and WriteOnce are a use case's only way to a transaction. `work` takes a Connection and
  // returns a Status or a StatusOr, and so do they. storage::Database has the guarantees and the errors.

  // Runs `work` on one snapshot.
  template <typename Fn>
  auto Read(Fn work) const {
    return WithResult(work, [this](Work erased) { return database_->Read(erased); });
  }

  // Runs `work` in a write transaction, and then wakes the task queue and the index keeper. OK means
  // committed and synced.
  template <typename Fn>
  auto Write(Fn work) {
    return WithResult(work, [this](Work erased) { return WriteAndWake(erased); });
  }

  // Like Write, but a request that has been served before gets its earlier result, and `work` does not run.
  // Only the result's receipt fields are returned, the first time too: see storage::Receipt.
  template <typename Fn>
  ResultOf<Fn> WriteOnce(const Call& call, Fn work) {
    using Result = ResultOf<Fn>;
    const absl::StatusOr<storage::Receipt> receipt =
        WriteWithReceipt(call, [&](storage::Connection& connection) -> absl::StatusOr<storage::Receipt> {
          if constexpr (std::is_same_v<Result, absl::Status>) {
            RETURN_IF_ERROR(work(connection));
            return storage::Receipt();
          } else {
            ASSIGN_OR_RETURN(auto result, work(connection));
            return storage::ToReceipt(std::move(result));
          }
        });
    if constexpr (!std::is_same_v<Result, absl::Status>) {
      if (receipt.ok()) return storage::FromReceipt<typename Result::value_type>(*receipt);
    }
    return receipt.status();
  }

  // Those of storage::Database. They change nothing in the store.
  absl::Status CopyTo(const std::filesystem::path& target) const { return database_->CopyTo(target); }
  absl::Status RequireAlone() const { return database_->RequireAlone(); }
  int64_t SizeInBytes() const { return database_->SizeInBytes(); }

  // Removes what erased text has left in the snapshots, the database's own files and the copies beside it.
  absl::Status Scrub();

  const Settings& settings() const { return settings_; }
  // The cosine above which the model's texts are related. VECTOR_MIN_SIMILARITY for a model outside the
  // catalogue.
  double model_similarity() const;
  // The gate's threshold: VECTOR_MIN_SIMILARITY if it was set, else the model's.
  double min_similarity() const;
  absl::Time now() const { return clock_.Now(); }
  const storage::Database& database() const { return *database_; }
  Vectorizer& vectorizer() { return vectorizer_; }
  embed::Reranker& reranker() { return *reranker_; }
  FluencyGauge& fluency() { return fluency_; }
  IndexPool& indexes() { return indexes_; }
  Advisor& advisor() { return advisor_; }
  tasks::TaskRunner& runner() { return runner_; }
  FormerTexts& former_texts() { return former_texts_; }
  OpenConversations& conversations() { return conversations_; }
  InjectionLog& injections() { return injections_; }

 private:
  using Work = storage::Database::Work;

  Core(Settings settings, std::unique_ptr<storage::Database> database, const Clock& clock,
       const EmbedderFactory& make_embedder);

  static std::optional<float> CatalogueSimilarity(const Settings& settings);

  // Runs `work` inside `transact`, and returns its result unless the transaction fails.
  template <typename Fn>
  static ResultOf<Fn> WithResult(Fn& work, absl::FunctionRef<absl::Status(Work)> transact) {
    if constexpr (std::is_same_v<ResultOf<Fn>, absl::Status>) {
      return transact(work);
    } else {
      ResultOf<Fn> result;
      RETURN_IF_ERROR(transact([&](storage::Connection& connection) {
        result = work(connection);
        return result.status();
      }));
      return result;
    }
  }

  absl::Status WriteAndWake(Work work);
  absl::StatusOr<storage::Receipt> WriteWithReceipt(
      const Call& call, absl::FunctionRef<absl::StatusOr<storage::Receipt>(storage::Connection&)> work);

  const Settings settings_;
  const std::optional<float> catalogue_similarity_ = CatalogueSimilarity(settings_);
  const Clock& clock_;
  absl::Mutex scrubbing_copies_;
  CopyScrubber scrub_copies_;
  const std::unique_ptr<storage::Database> database_;
  tasks::TaskRunner runner_;
  Vectorizer vectorizer_;
  const std::unique_ptr<embed::Reranker> reranker_;
  FluencyGauge fluency_;
  const std::unique_ptr<const Snapshots> snapshots_;
  IndexPool indexes_;
  IndexKeeper keeper_;
  Advisor advisor_;
  FormerTexts former_texts_;
  OpenConversations conversations_;
  InjectionLog injections_{*database_};
};

}  // namespace remora::memory
