#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/synchronization/mutex.h>

#include <string_view>
#include <utility>

#include <optional>
#include "index-service/text/unicode.h"
#include "index-service/vectors/vectorizer.h"

namespace remora::memory {

// Measures how well the embedder handles a script, by whether it can pair a few sentences with their English
// translations. That needs no list of models, so it works for a remote one too. Each script is measured once
// per model. Thread-safe.
class FluencyGauge {
 public:
  explicit FluencyGauge(Vectorizer& vectorizer) : vectorizer_(vectorizer) {}

  // From 0 to 1; Latin letters count as read. nullopt: the embedder did not answer just now. Never call it
  // inside a transaction.
  std::optional<float> Of(std::string_view query, storage::ModelId model, absl::Time deadline);

 private:
  std::optional<float> OfScript(text::Script script, storage::ModelId model, absl::Time deadline);

  Vectorizer& vectorizer_;
  absl::Mutex mutex_;
  absl::flat_hash_map<std::pair<storage::ModelId, text::Script>, float> known_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace remora::memory
