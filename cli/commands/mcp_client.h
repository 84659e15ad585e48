#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "client/json/json.h"
#include "common/os/process.h"
#include "common/os/subprocess.h"

namespace remora::cli {

// Runs a real `remora-mcp` and talks to it as an editor does, one call at a time.
class McpClient {
 public:
  // `name` is what the editor calls itself.
  static absl::StatusOr<McpClient> Start(const std::string& name, const Environment& environment);

  // A failure that the tool reports becomes the status.
  absl::StatusOr<client::Json> CallTool(std::string_view name, const client::Json& arguments);

 private:
  explicit McpClient(ChildProcess shim) : shim_(std::move(shim)) {}

  absl::Status Send(client::Json message);
  absl::StatusOr<client::Json> Request(std::string_view method, client::Json params);

  ChildProcess shim_;
  int64_t last_id_ = 0;
};

}  // namespace remora::cli
