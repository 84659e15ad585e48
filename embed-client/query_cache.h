#pragma once

#include <absl/time/clock.h>

#include <functional>
#include <memory>

#include "embed-client/backend.h"

namespace remora::embed {

// Answers a repeated query without asking `backend`. Keeps the `capacity` most recently used vectors, each
// for `lifetime` at most, and forgets them all when the back end's model changes.
std::unique_ptr<Embedder> WithQueryCache(std::unique_ptr<Backend> backend, size_t capacity,
                                         absl::Duration lifetime,
                                         std::function<absl::Time()> now = absl::Now);

}  // namespace remora::embed
