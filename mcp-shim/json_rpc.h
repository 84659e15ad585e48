// JSON-RPC 2.0 envelopes, as MCP narrows them.
#pragma once

#include <string_view>

#include "client/json/json.h"

namespace remora::shim {

enum class RpcError : int16_t {
  kNotJson = -32700,
  kInvalidRequest = -32600,
  kUnknownMethod = -32601,
  kInvalidParams = -32602,
  kInternal = -32603,
  kUnknownResource = -32002,  // Before the stateless revision.
  kHeaderMismatch = -32020,
  kUnsupportedVersion = -32022,
};

// The message's id if it is a usable one, a string or an integer; otherwise null.
const Json& IdOf(const Json& message);

Json ResultReply(const Json& id, Json result);

// A null `id` is left out: plain JSON-RPC writes it, but MCP clients refuse that.
Json ErrorReply(const Json& id, RpcError code, std::string_view message);

}  // namespace remora::shim
