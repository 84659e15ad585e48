// Modes `http` and `api`: vectors from another process, which may fail or change its model at any time.
#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <memory>

#include "embed-client/backend.h"

namespace remora::embed {

inline constexpr size_t kMaxTextsPerRequest = 32;

// How to answer 429 and 5xx.
struct RetryPolicy {
  int retries = 0;
  absl::Duration first_pause;    // Doubles with each retry. A longer Retry-After replaces it.
  absl::Duration longest_pause;  // A server that asks for more is not retried.
};

struct RemoteTuning {
  RetryPolicy foreground{
      .retries = 2, .first_pause = absl::Milliseconds(25), .longest_pause = absl::Seconds(1)};
  RetryPolicy background{
      .retries = 4, .first_pause = absl::Milliseconds(200), .longest_pause = absl::Minutes(1)};
  // How long a confirmed identity is believed without sending the probe again.
  absl::Duration identity_lifetime = absl::Seconds(1);
  // For this long after a timeout, foreground calls fail at once.
  absl::Duration timeout_memory = absl::Seconds(5);
};

// Sends nothing until the first call. InvalidArgument names the setting that cannot work.
absl::StatusOr<std::unique_ptr<Backend>> MakeRemoteEmbedder(const EmbedderOptions& options,
                                                            const RemoteTuning& tuning = {});

}  // namespace remora::embed
