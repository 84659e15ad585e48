// Judges how well texts answer a query, with a cross-encoder that reads the two together.
#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "embed-client/embedder.h"

namespace remora::embed {

// Thread-safe. No status or state ever quotes a text.
class Reranker {
 public:
  // Special tokens included.
  static constexpr size_t kMaxQueryTokens = 64;
  static constexpr size_t kMaxPairTokens = 256;

  virtual ~Reranker() = default;

  // The model's logit for each text, in order: finite, and higher for a better answer. One call uses every
  // worker. It waits for a model that is being loaded, but not for one that is being fetched.
  // FailedPrecondition: reranking is off. DeadlineExceeded or Unavailable: not now. Cancelled: after Stop.
  virtual absl::StatusOr<std::vector<float>> Score(std::string_view query, std::span<const std::string> texts,
                                                   absl::Time deadline) = 0;

  virtual EmbedderState state() const = 0;

  // Makes running and later calls fail promptly.
  virtual void Stop() = 0;
};

// Runs `options.rerank_model`, whatever `options.mode` is. Returns at once: the model is fetched and loaded
// in the background. Without one the phase is kOff; options that cannot work give one that is failing.
std::unique_ptr<Reranker> MakeReranker(const EmbedderOptions& options);

}  // namespace remora::embed
