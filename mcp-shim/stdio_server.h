#pragma once

#include "client/service_client.h"

namespace remora::shim {

// Serves MCP on standard input and output until the input ends or the parent process goes, then ends the
// process. Nothing but messages is written to standard output.
[[noreturn]] void ServeStdio(client::ServiceClient& client);

}  // namespace remora::shim
