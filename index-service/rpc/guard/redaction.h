#pragma once

#include <absl/status/status.h>
#include <google/protobuf/message.h>

#include "remora/v1/notices.pb.h"

namespace remora::rpc {

// Removes the secrets from every field of `request` that is marked as prose, and counts them in `notices`.
// InvalidArgument: nothing is left of a text to be stored.
absl::Status Redact(google::protobuf::Message& request, v1::Notices& notices);

}  // namespace remora::rpc
