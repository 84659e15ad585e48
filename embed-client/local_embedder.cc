#include "embed-client/local_embedder.h"

#include <algorithm>
#include <functional>
#include <thread>
#include <utility>

#include "common/status.h"
#include "embed-client/encoder.h"
#include "embed-client/model_folder.h"
#include "embed-client/scheduler.h"
#include "embed-client/tokenizer.h"

namespace remora::embed {
namespace {

constexpr absl::Duration kLongestPause = absl::Minutes(5);
// A backfill should not take over a developer's machine.
constexpr unsigned kMaxWorkers = 4;

// A model at work.
struct LoadedModel {
  LoadedModel(Tokenizer loaded_tokenizer, Encoder loaded_encoder, ModelIdentity model)
      : tokenizer(std::move(loaded_tokenizer)),
        encoder(std::move(loaded_encoder)),
        identity(std::make_shared<const ModelIdentity>(std::move(model))),
        scheduler(std::bind_front(&Encoder::Encode, &encoder),
                  std::clamp(std::thread::hardware_concurrency(), 1U, kMaxWorkers)) {}

  const Tokenizer tokenizer;
  const Encoder encoder;
  const std::shared_ptr<const ModelIdentity> identity;
  Scheduler scheduler;
};

absl::StatusOr<std::unique_ptr<LoadedModel>> LoadModel(const ModelSource& source) {
  ASSIGN_OR_RETURN(const ModelFolder folder, ReadModelFolder(source.folder));
  ASSIGN_OR_RETURN(Tokenizer tokenizer, Tokenizer::Create(folder.tokenizer));
  ASSIGN_OR_RETURN(Encoder encoder, Encoder::Load(folder.encoder, folder.weights));
  ASSIGN_OR_RETURN(std::vector<Vector> probe, encoder.Encode({{tokenizer.Tokenize(kProbeText)}}, [] {}));
  return std::make_unique<LoadedModel>(std::move(tokenizer), std::move(encoder),
                                       ModelIdentity{.name = source.name, .probe = std::move(probe.front())});
}

class LocalEmbedder final : public Backend {
 public:
  LocalEmbedder(ModelSource source, absl::Duration first_pause) : source_(std::move(source)) {
    const bool fetched = IsFetched(source_);
    Enter(fetched ? Stage::kLoading : Stage::kFetching, fetched ? "loading" : "downloading");
    preparer_ = std::thread(&LocalEmbedder::Prepare, this, fetched, first_pause);
  }

  ~LocalEmbedder() override {
    Stop();
    preparer_.join();
  }

  absl::StatusOr<Embeddings> Embed(std::span<const std::string> texts, Purpose purpose,
                                   absl::Time deadline) override {
    ASSIGN_OR_RETURN(LoadedModel* const model, AwaitModel(deadline));
    std::vector<Tokens> sequences;
    sequences.reserve(texts.size());
    for (const std::string& text : texts) sequences.push_back(model->tokenizer.Tokenize(text));
    ASSIGN_OR_RETURN(std::vector<Vector> vectors,
                     model->scheduler.Run(std::move(sequences), purpose, deadline));
    return Embeddings{.vectors = std::move(vectors), .model = model->identity};
  }

  EmbedderState state() const override {
    const absl::MutexLock lock(&mu_);
    EmbedderState state{.phase = EmbedderState::Phase::kPreparing, .model = source_.name, .detail = detail_};
    if (stage_ == Stage::kReady) state.phase = EmbedderState::Phase::kReady;
    if (stage_ == Stage::kFailed) state.phase = EmbedderState::Phase::kFailing;
    return state;
  }

  std::shared_ptr<const ModelIdentity> model() const override {
    const absl::MutexLock lock(&mu_);
    return model_ != nullptr ? model_->identity : nullptr;
  }

  void Stop() override {
    stop_.Raise();
    const absl::MutexLock lock(&mu_);
    stopped_ = true;
    if (model_ != nullptr) model_->scheduler.Stop();
  }

 private:
  enum class Stage : uint8_t { kFetching, kLoading, kReady, kFailed };

  absl::StatusOr<LoadedModel*> AwaitModel(absl::Time deadline) {
    const absl::MutexLock lock(&mu_);
    mu_.AwaitWithDeadline(absl::Condition(this, &LocalEmbedder::NothingToWaitFor), deadline);
    if (stopped_) return Stopped();
    if (stage_ == Stage::kReady) return model_.get();
    if (stage_ == Stage::kLoading) return DeadlineExceeded("the local model is still loading");
    return Unavailable("the local model is not ready: {}", detail_);
  }

  bool NothingToWaitFor() const ABSL_SHARED_LOCKS_REQUIRED(mu_) {
    return stopped_ || stage_ != Stage::kLoading;
  }

  void Prepare(bool fetched, absl::Duration pause) {
    // The first attempt spares a cold start the checksums. Later ones verify them, and so repair damage.
    absl::Status status = fetched ? Load() : FetchAndLoad();
    while (!status.ok() && !stop_.raised()) {
      Enter(Stage::kFailed, std::string(Message(status)));
      if (!stop_.Sleep(pause)) return;
      pause = std::min(2 * pause, kLongestPause);
      status = FetchAndLoad();
    }
  }

  absl::Status FetchAndLoad() {
    const auto report = [this](int64_t done, int64_t total) {
      Enter(Stage::kFetching,
            fmt::format("downloading, {}% of {} MB", 100 * done / total, (total + 500'000) / 1'000'000));
    };
    RETURN_IF_ERROR(Fetch(source_, report, stop_));
    return Load();
  }

  absl::Status Load() {
    {
      // Nobody should wait for another try at a model that would not load before.
      const absl::MutexLock lock(&mu_);
      if (stage_ == Stage::kFetching) {
        stage_ = Stage::kLoading;
        detail_ = "loading";
      }
    }
    ASSIGN_OR_RETURN(std::unique_ptr<LoadedModel> model, LoadModel(source_));
    const absl::MutexLock lock(&mu_);
    model_ = std::move(model);
    stage_ = Stage::kReady;
    detail_.clear();
    return absl::OkStatus();
  }

  void Enter(Stage stage, std::string detail) {
    const absl::MutexLock lock(&mu_);
    stage_ = stage;
    detail_ = std::move(detail);
  }

  const ModelSource source_;
  StopSignal stop_;

  mutable absl::Mutex mu_;
  Stage stage_ ABSL_GUARDED_BY(mu_) = Stage::kLoading;
  std::string detail_ ABSL_GUARDED_BY(mu_);
  std::unique_ptr<LoadedModel> model_ ABSL_GUARDED_BY(mu_);  // Set once.
  bool stopped_ ABSL_GUARDED_BY(mu_) = false;                // `stop_` again, for those who wait on `mu_`.
  std::thread preparer_;
};

}  // namespace

std::unique_ptr<Backend> MakeLocalEmbedder(ModelSource source, absl::Duration first_pause) {
  return std::make_unique<LocalEmbedder>(std::move(source), first_pause);
}

}  // namespace remora::embed
