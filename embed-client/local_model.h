// The life of a model that runs in this process: fetched, loaded, at work, stopped.
#pragma once

#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>
#include <absl/time/time.h>

#include <cstdint>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "common/settings/model_catalogue.h"
#include "embed-client/embedder.h"
#include "embed-client/encoder/encoder.h"
#include "embed-client/hub.h"
#include "embed-client/scheduler.h"
#include "embed-client/stop_signal.h"
#include "embed-client/tokenizer/tokenizer.h"

namespace remora::embed {

// A model at work. Thread-safe.
struct LoadedModel {
  LoadedModel(std::unique_ptr<Tokenizer> loaded_tokenizer, Encoder loaded_encoder, Prompts its_prompts,
              ModelIdentity model);

  const std::unique_ptr<const Tokenizer> tokenizer;
  const Encoder encoder;
  const Prompts prompts;
  const std::shared_ptr<const ModelIdentity> identity;
  Scheduler scheduler;
};

// Loads the files in `source.folder` and tries them on the probe. An error says what is wrong with them and
// which models would work.
absl::StatusOr<std::unique_ptr<LoadedModel>> LoadModel(const ModelSource& source);

// Fetches and loads a model on a thread of its own. After a failure it tries again, first after `first_pause`
// and then ever less often. A file that is damaged is fetched again. Thread-safe.
class LocalModel {
 public:
  explicit LocalModel(ModelSource source, absl::Duration first_pause = absl::Seconds(2));
  ~LocalModel();

  // Waits for a model that is being loaded, but not for one that is being fetched.
  absl::StatusOr<std::shared_ptr<LoadedModel>> Await(absl::Time deadline) ABSL_LOCKS_EXCLUDED(mu_);

  // Scheduler::Run. If `model` can no longer read its file, it is checked, fetched and loaded anew.
  absl::StatusOr<std::vector<Vector>> Run(LoadedModel& model, std::vector<Tokens> sequences, Purpose purpose,
                                          absl::Time deadline) ABSL_LOCKS_EXCLUDED(mu_);

  // Null until the model is loaded.
  std::shared_ptr<const ModelIdentity> identity() const ABSL_LOCKS_EXCLUDED(mu_);
  // Scheduler::NoteQuery, if the model is loaded.
  void NoteQuery() ABSL_LOCKS_EXCLUDED(mu_);
  EmbedderState state() const ABSL_LOCKS_EXCLUDED(mu_);

  // Abandons a download, and makes running and later calls return Cancelled.
  void Stop() ABSL_LOCKS_EXCLUDED(mu_);

 private:
  enum class Stage : uint8_t { kFetching, kLoading, kReady, kFailed };

  bool NothingToWaitFor() const ABSL_SHARED_LOCKS_REQUIRED(mu_);
  bool NeedsAttention() const ABSL_SHARED_LOCKS_REQUIRED(mu_);
  void KeepLoaded(absl::Duration first_pause) ABSL_LOCKS_EXCLUDED(mu_);
  void Prepare(absl::Duration pause);
  absl::Status FetchAndLoad();
  absl::Status Load() ABSL_LOCKS_EXCLUDED(mu_);
  void Enter(Stage stage, std::string detail) ABSL_LOCKS_EXCLUDED(mu_);

  const ModelSource source_;
  StopSignal stop_;

  mutable absl::Mutex mu_;
  Stage stage_ ABSL_GUARDED_BY(mu_) = Stage::kLoading;
  std::string detail_ ABSL_GUARDED_BY(mu_);
  std::shared_ptr<LoadedModel> model_ ABSL_GUARDED_BY(mu_);
  bool stopped_ ABSL_GUARDED_BY(mu_) = false;  // `stop_` again, for those who wait on `mu_`.
  std::thread preparer_;
};

}  // namespace remora::embed
