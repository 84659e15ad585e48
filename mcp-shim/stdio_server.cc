#include "mcp-shim/stdio_server.h"

#include <array>
#include <cstdlib>

#include <nlohmann/json.hpp>
#include "mcp-shim/line_framer.h"
#include "mcp-shim/mcp_session.h"

namespace remora::shim {

using client::Json;

void ServeStdio(client::ServiceClient& client) {
  constexpr size_t kMaxMessageBytes = size_t{16} << 20U;
  const File input = StandardInput();
  const File output = StandardOutput();
  // A killed editor may leave our input open in some other child of its own.
  const File editor = WatchParent();

  absl::Mutex output_mutex;
  McpSession session(client, [&](const Json& message) {
    const std::string line = client::ToText(message) + "\n";
    const absl::MutexLock lock(&output_mutex);
    if (!output.Write(line).ok()) std::quick_exit(0);  // Nobody is listening any more.
  });
  LineFramer framer(kMaxMessageBytes, [&](std::string_view text, bool oversized) {
    oversized ? session.RefuseOversized(text, kMaxMessageBytes) : session.Receive(text);
  });

  std::array<char, 65536> buffer{};
  while (WaitReadable(input, absl::InfiniteFuture(), editor)) {
    const size_t count = input.Read(buffer.data(), buffer.size()).value_or(0);
    if (count == 0) break;
    framer.Feed({buffer.data(), count});
  }
  framer.EndLine();
  session.Close();
  // Destructors would wait for a worker that is still starting the service, and the editor will not.
  std::quick_exit(0);
}

}  // namespace remora::shim
