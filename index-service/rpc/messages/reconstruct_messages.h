#pragma once

#include "index-service/memory/reconstruct/reconstruct.h"
#include "remora/v1/reconstruct.pb.h"

namespace remora::rpc {

// In a mode, its `used_tokens` is an estimate of its own size as JSON.
v1::ReconstructResponse ResponseOf(const reconstruct::Reconstruction& result,
                                   const reconstruct::Asked& asked);

}  // namespace remora::rpc
