// The page's API: an allow-list of RPCs, in the tools' JSON, and a few calls that the client answers itself.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>

#include "client/service_client.h"

namespace remora::cli::dashboard {

// Takes and returns JSON text. Thread-safe.
// NotFound: `name` is not on the list. InvalidArgument: `body` does not suit it. Otherwise the call's own
// error.
absl::StatusOr<std::string> Answer(client::ServiceClient& client, std::string_view name,
                                   std::string_view body);

// `{"ok": false, "error": ...}`, with the failure's details.
std::string FailureText(const absl::Status& status);

}  // namespace remora::cli::dashboard
