#pragma once

#include "embed-client/http_client.h"

namespace remora::embed {

// The body at `url`, which must come whole within `timeout`, with the status 200.
absl::StatusOr<std::string> FetchDocument(const Url& url, absl::Duration timeout, size_t most_bytes);

}  // namespace remora::embed
