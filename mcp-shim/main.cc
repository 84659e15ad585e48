#include "common/os/subprocess.h"
#include "common/settings/setting_flags.h"
#include "common/status.h"
#include "mcp-shim/stdio_server.h"

namespace {

// It is a program of its own, because loading an HTTP server would slow the start of every shim.
absl::Status BecomeGateway() {
  const remora::Environment environment = remora::CurrentEnvironment();
  ASSIGN_OR_RETURN(const std::filesystem::path program, remora::FindProgram("remora-gateway", environment));
  return remora::ReplaceProcess({program}, environment);
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  constexpr const char* kProgram = "remora-mcp";
  bool http = false;
  const remora::ServerCommandLine command_line = {
      .program = kProgram,
      .description = "Remora's MCP server, on standard input and output. Register it in your editor.",
      .switches = {{"--http", &http, "Serve Streamable HTTP instead, on --http-host and --http-port"}}};
  remora::SettingValues flags;
  if (const std::optional<int> exit_status = command_line.Parse(argc, argv, flags)) return *exit_status;

  remora::PrepareProcess();
  absl::StatusOr<remora::Settings> settings = remora::LoadProcessSettings(kProgram, flags);
  if (http || (settings.ok() && settings->transport != "stdio"))
    return remora::ExitStatus(kProgram, settings.ok() ? BecomeGateway() : settings.status());
  // An editor shows little of why a server failed. So we start anyway, and each call reports a bad setting
  // until it is mended.
  remora::ExitStatus(kProgram, settings.status());
  remora::client::ServiceClient client(std::move(settings).value_or(remora::Settings()),
                                       {.reload_settings = true, .host = "mcp"});
  remora::shim::ServeStdio(client);
}
