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
const client::Json& IdOf(const client::Json& message);

client::Json ResultReply(const client::Json& id, client::Json result);

// A null `id` is left out: plain JSON-RPC writes it, but MCP clients refuse that.
client::Json ErrorReply(const client::Json& id, RpcError code, std::string_view message);

}  // namespace remora::shim
