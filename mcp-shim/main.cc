#include <CLI/CLI.hpp>

#include "common/setting_flags.h"
#include "mcp-shim/stdio_server.h"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  constexpr const char* kProgram = "remora-mcp";
  CLI::App app("Remora's MCP server, on standard input and output. Register it in your editor.", kProgram);
  remora::SettingValues flags;
  remora::AddSettingFlags(app, flags);
  CLI11_PARSE(app, argc, argv);

  remora::PrepareProcess();
  absl::StatusOr<remora::Settings> settings = remora::LoadProcessSettings(kProgram, flags);
  // An editor shows little of why a server failed. So we start anyway, and each call reports a bad setting
  // until it is mended.
  remora::ExitStatus(kProgram, settings.status());
  remora::shim::ServiceClient client(std::move(settings).value_or(remora::Settings()),
                                     {.reload_settings = true, .host = "mcp"});
  remora::shim::ServeStdio(client);
}
