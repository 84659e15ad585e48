#include "index-service/vectors/vectorizer.h"

#include <absl/strings/numbers.h>
#include <absl/time/clock.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "index-service/storage/tables/store_info.h"
#include "index-service/tasks/task_kinds.h"

namespace remora::memory {
namespace {

using storage::Connection;
using storage::ModelId;

constexpr std::string_view kCurrentModel = "current_model";
constexpr absl::Duration kWritePatience = absl::Seconds(2);
constexpr absl::Duration kQueryPatience = absl::Seconds(10);
constexpr size_t kMostTextsInline = 24;

absl::StatusOr<ModelId> StoredModel(Connection& connection) {
  ASSIGN_OR_RETURN(const std::optional<std::string> text, storage::StoreInfo(connection).Find(kCurrentModel));
  ModelId model = storage::kNoModel;
  return text && absl::SimpleAtoi(*text, &model) ? model : storage::kNoModel;
}

}  // namespace

absl::Time Within(absl::Duration patience, absl::Time deadline) {
  const absl::Time now = absl::Now();
  return now + std::min(patience, (deadline - now) / 2);
}

absl::Status Vectorizer::Start() {
  if (!enabled()) return absl::OkStatus();
  ASSIGN_OR_RETURN(current_model_, database_.Get(StoredModel));
  if (current_model_ == storage::kNoModel) return absl::OkStatus();
  // A hook may be waiting for this start, so a slow disk must not hold it up. Any embedding checks the model
  // too.
  queueing_check_ = std::async(std::launch::async, [this] {
    database_
        .Write([&](Connection& connection) {
          return tasks::TaskQueue(connection).Add(CheckModelTask(), clock_.Now());
        })
        .IgnoreError();
    runner_.Wake();
  });
  queueing_check_.wait_for(std::chrono::milliseconds(200));
  return absl::OkStatus();
}

absl::StatusOr<Embedded> Vectorizer::Embed(std::span<const std::string> texts, embed::Purpose purpose,
                                           absl::Time deadline) {
  absl::StatusOr<embed::Embeddings> result = embedder_->Embed(texts, purpose, deadline);
  if (failing_.exchange(!result.ok()) && result.ok()) runner_.Resume();
  RETURN_IF_ERROR(result.status());
  failed_queries_ = 0;
  ASSIGN_OR_RETURN(const ModelId model, Recognise(result->model));
  if (database_.IsShared()) {
    // The host that started last decides the model. If the others switched it back, the store would be
    // re-embedded endlessly.
    ASSIGN_OR_RETURN(const ModelId stored, database_.Get(StoredModel));
    if (stored != model)
      return Unavailable(
          "another host has given the store another model; restart this one, with the embedder that all "
          "should use");
  }
  return Embedded{.model = model, .vectors = std::move(result->vectors)};
}

absl::StatusOr<Embedded> Vectorizer::EmbedQuery(const std::string& query, absl::Time deadline) {
  absl::StatusOr<Embedded> result =
      Embed({&query, 1}, embed::Purpose::kQuery, Within(kQueryPatience, deadline));
  if (!result.ok()) ++failed_queries_;
  return result;
}

RecordVectors Vectorizer::EmbedNow(std::vector<std::string> texts, absl::Time deadline) {
  if (!enabled() || texts.empty()) return {};
  const bool complete = texts.size() <= kMostTextsInline;
  if (!complete) texts.resize(1);
  absl::StatusOr<Embedded> result = Embed(texts, embed::Purpose::kDocument, Within(kWritePatience, deadline));
  return result.ok() ? RecordVectors{*std::move(result), complete} : RecordVectors();
}

absl::StatusOr<bool> Vectorizer::Save(Connection& connection, const storage::LockedAgent& agent,
                                      RecordRef record, const RecordVectors& vectors) const {
  ASSIGN_OR_RETURN(const ModelId current, StoredModel(connection));
  const bool usable = !vectors.vectors.empty() && vectors.model == current;
  RETURN_IF_ERROR(
      storage::VectorTable(connection)
          .Put(agent, record, current, usable ? vectors.vectors : std::span<const storage::Vector>()));
  tasks::TaskQueue queue(connection);
  const tasks::TaskKey task = EmbedTask(agent.id, record);
  RETURN_IF_ERROR(usable && vectors.complete ? queue.Cancel(task) : queue.Add(task, clock_.Now()));
  return usable;
}

absl::Status Vectorizer::QueueTurn(Connection& connection, const storage::Memory& turn) const {
  if (TextsToEmbed(turn).empty()) return absl::OkStatus();
  constexpr int64_t kLatestSecond = int64_t{1} << 40;
  return tasks::TaskQueue(connection)
      .Add(EmbedTask(turn.agent, turn.ref()), clock_.Now(),
           kLatestSecond - absl::ToUnixSeconds(turn.created));
}

absl::Status Vectorizer::WhileModelsChange(absl::FunctionRef<absl::Status()> replace) {
  const absl::MutexLock lock(&mutex_);
  RETURN_IF_ERROR(replace());
  recognised_.reset();
  RETURN_IF_ERROR(Start());
  runner_.Resume();
  return absl::OkStatus();
}

absl::StatusOr<ModelId> Vectorizer::Recognise(const std::shared_ptr<const embed::ModelIdentity>& identity) {
  const absl::MutexLock lock(&mutex_);
  if (identity != recognised_) {
    ASSIGN_OR_RETURN(current_model_, database_.Update([&](Connection& connection) {
      return MakeCurrent(connection, *identity);
    }));
    recognised_ = identity;
    runner_.Resume();
  }
  return current_model_.load();
}

absl::StatusOr<ModelId> Vectorizer::MakeCurrent(Connection& connection,
                                                const embed::ModelIdentity& identity) {
  RETURN_IF_ERROR(connection.Exclude(kCurrentModel));
  storage::ModelTable models(connection);
  ASSIGN_OR_RETURN(const auto known, models.ListKnown());
  const auto match = std::ranges::find_if(
      known, [&](const auto& model) { return embed::Agree(model.probe, identity.probe); });
  ASSIGN_OR_RETURN(const ModelId model,
                   match != known.end() ? match->id : models.AddKnown(identity.name, identity.probe));
  ASSIGN_OR_RETURN(const ModelId previous, StoredModel(connection));
  if (model == previous) return model;
  // Otherwise a concurrent write on another host could still save a vector of the old model.
  if (previous != storage::kNoModel) RETURN_IF_ERROR(connection.ExcludeAll());
  RETURN_IF_ERROR(storage::StoreInfo(connection).Put(kCurrentModel, std::to_string(model)));
  if (previous == storage::kNoModel) return model;  // Every record is in the queue already.

  size_t queued = 0;
  ASSIGN_OR_RETURN(const std::vector<std::string> agents, storage::ChangeLog(connection).Agents());
  for (const std::string& agent : agents) {
    ASSIGN_OR_RETURN(std::vector<RecordRef> records, storage::VectorTable(connection).Lacking(agent, model));
    std::ranges::sort(records, std::greater(), &RecordRef::id);
    for (const RecordRef record : records) {
      RETURN_IF_ERROR(tasks::TaskQueue(connection).Add(EmbedTask(agent, record), clock_.Now()));
    }
    queued += records.size();
  }
  spdlog::info("the embedder now runs another model ({}); {} records will be embedded again", identity.name,
               queued);
  return model;
}

}  // namespace remora::memory
