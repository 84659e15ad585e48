#include "embed-client/local_model.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "common/status.h"
#include "embed-client/backend.h"
#include "embed-client/encoder/model_folder.h"

namespace remora::embed {
namespace {

constexpr absl::Duration kLongestPause = absl::Minutes(5);
// A backfill should not take over a developer's machine.
constexpr unsigned kMaxWorkers = 4;

absl::StatusOr<std::unique_ptr<LoadedModel>> ReadModel(const ModelSource& source) {
  ASSIGN_OR_RETURN(ModelFolder folder, ReadModelFolder(source.folder, source.role));
  if (source.bears_rounding) folder.encoder.precision = Precision::kFastest;
  ASSIGN_OR_RETURN(std::unique_ptr<Tokenizer> tokenizer, MakeTokenizer(folder.tokenizer));
  ASSIGN_OR_RETURN(Encoder encoder, Encoder::Load(folder.encoder, folder.weights));
  Prompts prompts = source.prompts.value_or(folder.prompts);
  // The probe is a document, so that stored vectors are made anew if the prompt for documents matters to
  // them.
  const Tokens tokens = tokenizer->Tokenize(prompts.document + std::string(kProbeText), encoder.max_tokens());
  ASSIGN_OR_RETURN(std::vector<Vector> probe, encoder.Encode({&tokens, 1}, [] {}));
  return std::make_unique<LoadedModel>(std::move(tokenizer), std::move(encoder), std::move(prompts),
                                       ModelIdentity{.name = source.name, .probe = std::move(probe.front())});
}

}  // namespace

LoadedModel::LoadedModel(std::unique_ptr<Tokenizer> loaded_tokenizer, Encoder loaded_encoder,
                         Prompts its_prompts, ModelIdentity model)
    : tokenizer(std::move(loaded_tokenizer)),
      encoder(std::move(loaded_encoder)),
      prompts(std::move(its_prompts)),
      identity(std::make_shared<const ModelIdentity>(std::move(model))),
      scheduler(std::bind_front(&Encoder::Encode, &encoder),
                std::clamp(std::thread::hardware_concurrency(), 1U, kMaxWorkers)) {}

absl::StatusOr<std::unique_ptr<LoadedModel>> LoadModel(const ModelSource& source) {
  absl::StatusOr<std::unique_ptr<LoadedModel>> model = ReadModel(source);
  if (model.ok() || !source.files.empty()) return model;
  return absl::Status(model.status().code(),
                      fmt::format("{}. A model folder must hold a BERT in safetensors, like those of {}",
                                  Message(model.status()), ModelNames(source.role)));
}

LocalModel::LocalModel(ModelSource source, absl::Duration first_pause) : source_(std::move(source)) {
  const bool fetched = IsFetched(source_);
  Enter(fetched ? Stage::kLoading : Stage::kFetching, fetched ? "loading" : "downloading");
  preparer_ = std::thread(&LocalModel::KeepLoaded, this, first_pause);
}

LocalModel::~LocalModel() {
  Stop();
  preparer_.join();
}

EmbedderState LocalModel::state() const {
  const absl::MutexLock lock(&mu_);
  EmbedderState state{.phase = EmbedderState::Phase::kPreparing, .model = source_.name, .detail = detail_};
  if (stage_ == Stage::kReady) state.phase = EmbedderState::Phase::kReady;
  if (stage_ == Stage::kFailed) state.phase = EmbedderState::Phase::kFailing;
  return state;
}

std::shared_ptr<const ModelIdentity> LocalModel::identity() const {
  const absl::MutexLock lock(&mu_);
  return model_ != nullptr ? model_->identity : nullptr;
}

void LocalModel::NoteQuery() {
  const absl::MutexLock lock(&mu_);
  if (model_ != nullptr) model_->scheduler.NoteQuery();
}

void LocalModel::Stop() {
  stop_.Raise();
  const absl::MutexLock lock(&mu_);
  stopped_ = true;
  if (model_ != nullptr) model_->scheduler.Stop();
}

absl::StatusOr<std::shared_ptr<LoadedModel>> LocalModel::Await(absl::Time deadline) {
  const absl::MutexLock lock(&mu_);
  mu_.AwaitWithDeadline(absl::Condition(this, &LocalModel::NothingToWaitFor), deadline);
  if (stopped_) return Stopped();
  if (stage_ == Stage::kReady) return model_;
  if (stage_ == Stage::kLoading) return DeadlineExceeded("the local model is still loading");
  return Unavailable("the local model is not ready: {}", detail_);
}

absl::StatusOr<std::vector<Vector>> LocalModel::Run(LoadedModel& model, std::vector<Tokens> sequences,
                                                    Purpose purpose, absl::Time deadline) {
  absl::StatusOr<std::vector<Vector>> vectors = model.scheduler.Run(std::move(sequences), purpose, deadline);
  if (!absl::IsUnavailable(vectors.status())) return vectors;
  const absl::MutexLock lock(&mu_);
  if (stage_ == Stage::kReady && model_.get() == &model) {
    stage_ = Stage::kLoading;
    detail_ = "loading";
  }
  return vectors;
}

bool LocalModel::NothingToWaitFor() const { return stopped_ || stage_ != Stage::kLoading; }

bool LocalModel::NeedsAttention() const { return stopped_ || stage_ != Stage::kReady; }

void LocalModel::KeepLoaded(absl::Duration first_pause) {
  while (!stop_.raised()) {
    Prepare(first_pause);
    const absl::MutexLock lock(&mu_);
    mu_.Await(absl::Condition(this, &LocalModel::NeedsAttention));
  }
}

void LocalModel::Prepare(absl::Duration pause) {
  // Damaged weights may well load, and give vectors that mean nothing.
  const bool intact = IsFetched(source_) && IsIntact(source_);
  if (!intact) Enter(Stage::kFetching, "downloading");
  absl::Status status = intact ? Load() : FetchAndLoad();
  while (!status.ok() && !stop_.raised()) {
    Enter(Stage::kFailed, std::string(Message(status)));
    if (!stop_.Sleep(pause)) return;
    pause = std::min(2 * pause, kLongestPause);
    status = FetchAndLoad();
  }
}

absl::Status LocalModel::FetchAndLoad() {
  const auto report = [this](int64_t done, int64_t total) {
    Enter(Stage::kFetching,
          fmt::format("downloading, {}% of {} MB", 100 * done / total, (total + 500'000) / 1'000'000));
  };
  RETURN_IF_ERROR(Fetch(source_, report, stop_));
  return Load();
}

absl::Status LocalModel::Load() {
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

void LocalModel::Enter(Stage stage, std::string detail) {
  const absl::MutexLock lock(&mu_);
  stage_ = stage;
  detail_ = std::move(detail);
}

}  // namespace remora::embed
