#pragma once

#include <absl/status/status.h>
#include <google/protobuf/message.h>

#include "remora/v1/notices.pb.h"

namespace remora::rpc {

// Removes the secrets from every field of `request` that is marked as prose, and counts them in `notices`.
// InvalidArgument: a record's body is all private, or opens <private> and never closes it.
absl::Status Redact(google::protobuf::Message& request, v1::Notices& notices);

}  // namespace remora::rpc
