#pragma once

#include <google/protobuf/message.h>

#include <cstdint>

namespace remora::rpc {

// The tokens that `reply` will take as a tool's JSON result. Like text::EstimateTokens, it errs high.
int64_t EstimateReplyTokens(const google::protobuf::Message& reply);

}  // namespace remora::rpc
