#pragma once

#include <absl/time/clock.h>

#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "embed-client/embedder.h"

namespace remora::embed {

inline constexpr absl::Time kNoDeadline = absl::InfiniteFuture();

inline absl::StatusOr<Embeddings> Embed(Embedder& embedder, const std::vector<std::string>& texts,
                                        Purpose purpose = Purpose::kDocument,
                                        absl::Time deadline = kNoDeadline) {
  return embedder.Embed(texts, purpose, deadline);
}

// Of unit vectors.
inline double Cosine(const Vector& a, const Vector& b) {
  return a.size() == b.size() ? std::inner_product(a.begin(), a.end(), b.begin(), 0.0) : -1;
}

// Waits for another thread to make `condition` true. Returns false if it looks as if it never will.
inline bool Eventually(const std::function<bool()>& condition) {
  const absl::Time limit = absl::Now() + absl::Minutes(1);
  while (!condition()) {
    if (absl::Now() > limit) return false;
    absl::SleepFor(absl::Milliseconds(1));
  }
  return true;
}

}  // namespace remora::embed
