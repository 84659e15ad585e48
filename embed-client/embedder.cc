#include "embed-client/embedder.h"

#include <utility>

#include "common/status.h"
#include "embed-client/hub.h"
#include "embed-client/local_embedder.h"
#include "embed-client/query_cache.h"
#include "embed-client/remote_embedder.h"

namespace remora::embed {
namespace {

// Refuses every call: vectors are off, or the options cannot work.
class RefusingEmbedder final : public Embedder {
 public:
  RefusingEmbedder(absl::Status refusal, EmbedderState state)
      : refusal_(std::move(refusal)), state_(std::move(state)) {}

  absl::StatusOr<Embeddings> Embed(std::span<const std::string> /*texts*/, Purpose /*purpose*/,
                                   absl::Time /*deadline*/) override {
    return stop_.raised() ? Stopped() : refusal_;
  }
  EmbedderState state() const override { return state_; }
  void Stop() override { stop_.Raise(); }

 private:
  const absl::Status refusal_;
  const EmbedderState state_;
  StopSignal stop_;
};

absl::StatusOr<std::unique_ptr<Backend>> MakeBackend(const EmbedderOptions& options) {
  if (options.mode != Mode::kLocal) return MakeRemoteEmbedder(options);
  ASSIGN_OR_RETURN(ModelSource source, LocateModel(options));
  return MakeLocalEmbedder(std::move(source));
}

}  // namespace

std::unique_ptr<Embedder> MakeEmbedder(const EmbedderOptions& options) {
  if (options.mode == Mode::kNone) {
    return std::make_unique<RefusingEmbedder>(
        FailedPrecondition("embeddings are off (REMORA_EMBEDDING_MODE is none)"), EmbedderState{});
  }
  absl::StatusOr<std::unique_ptr<Backend>> backend = MakeBackend(options);
  if (!backend.ok()) {
    const std::string cause(Message(backend.status()));
    return std::make_unique<RefusingEmbedder>(
        absl::UnavailableError(cause),
        EmbedderState{.phase = EmbedderState::Phase::kFailing,
                      .model = options.mode == Mode::kLocal ? options.local_model : "",
                      .detail = cause});
  }
  if (options.cache_size == 0) return *std::move(backend);
  return WithQueryCache(*std::move(backend), options.cache_size, options.cache_ttl);
}

}  // namespace remora::embed
