#pragma once

#include <absl/status/status.h>
#include <google/protobuf/message.h>

#include <absl/functional/function_ref.h>
#include "index-service/text/secrets/secrets.h"
#include "remora/v1/notices.pb.h"

namespace remora::rpc {

// Removes the secrets from every field of `request` that is marked as prose, and counts them in `notices`.
// InvalidArgument: a record's body is all private, or opens <private> and never closes it.
// `learn` gets the values that were found, and returns all that are known in the conversation, which go too.
absl::Status Redact(google::protobuf::Message& request, v1::Notices& notices,
                    absl::FunctionRef<text::KnownSecrets(const text::KnownSecrets&)> learn);

}  // namespace remora::rpc
