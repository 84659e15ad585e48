// What every command of `remora` is given, and how it is registered.
#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <string>
#include <vector>

#include "client/json/json.h"
#include "common/settings/setting_flags.h"

namespace remora::client {
class ServiceClient;
}  // namespace remora::client

namespace remora::cli {

struct Context {
  Settings settings;
  bool json = false;  // Print one JSON object instead of text.

  std::string agent() const { return settings.agent.empty() ? "default" : settings.agent; }
};

struct Command {
  CLI::App* parser;
  std::function<absl::Status(const Context&)> run;
  std::function<int()> exit_status;  // After a run that worked. Without it, 0.
  // Whether it runs on what is sound in a broken config.toml. Without it, no.
  std::function<bool()> bears_broken_config;
};

// Prints `result` as JSON if the user asked for that; otherwise lets `print_text` describe it.
void Print(const Context& context, const client::Json& result, const std::function<void()>& print_text);

void PrintJsonFailure(const absl::Status& status);
// The message, and for a denial its cause too.
std::string FailureText(const absl::Status& status);

// Runs `call` for the agent `only`. If that is empty, which means every agent, and the client's grants are
// narrower, runs it for the client's own agent instead. Leaves in `only` the agent that it ran for.
absl::Status ForAllOrOwnAgent(const Context& context, std::string& only,
                              const std::function<absl::Status()>& call);

// Calls an RPC, whether or not it is a tool, with just these arguments.
absl::StatusOr<client::Json> CallWithJson(client::ServiceClient& client, std::string_view method,
                                          const client::Json& arguments);
// The same on a connection of its own.
absl::StatusOr<client::Json> RunRpc(const Context& context, std::string_view method,
                                    const client::Json& arguments);

// Calls a tool, as an editor would. A failure that the tool reports becomes the status.
absl::StatusOr<client::Json> RunTool(const Context& context, std::string_view name,
                                     const client::Json& arguments);

}  // namespace remora::cli
