#include "embed-client/embedder.h"

#include <utility>

#include "common/status.h"
#include "embed-client/hub.h"
#include "embed-client/local_embedder.h"
#include "embed-client/query_cache.h"
#include "embed-client/refusal.h"
#include "embed-client/remote_embedder.h"

namespace remora::embed {
namespace {

class RefusingEmbedder final : public Refusing<Embedder> {
 public:
  using Refusing::Refusing;

  absl::StatusOr<Embeddings> Embed(std::span<const std::string> /*texts*/, Purpose /*purpose*/,
                                   absl::Time /*deadline*/) override {
    return Refuse();
  }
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
        Refusal::Off("embeddings are off (REMORA_EMBEDDING_MODE is none)"));
  }
  absl::StatusOr<std::unique_ptr<Backend>> backend = MakeBackend(options);
  if (!backend.ok()) {
    return std::make_unique<RefusingEmbedder>(
        Refusal::Failing(options.mode == Mode::kLocal ? options.local_model : "", backend.status()));
  }
  if (options.cache_size == 0) return *std::move(backend);
  return WithQueryCache(*std::move(backend), options.cache_size, options.cache_ttl);
}

}  // namespace remora::embed
