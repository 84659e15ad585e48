#include "tests/support/temp_postgres.h"

#include <gtest/gtest.h>

#include "common/os/process.h"
#include "common/os/subprocess.h"

namespace remora::testing {
namespace {

std::string ReadLine(const File& file) {
  std::string line;
  for (char byte = 0; file.Read(&byte, 1).value_or(0) == 1 && byte != '\n';) line += byte;
  return line;
}

}  // namespace

std::string NewPostgresDatabase() {
  static const absl::StatusOr<ChildProcess> server =
      ChildProcess::Start({"/usr/bin/env", "python3", REMORA_POSTGRES_SCRIPT}, CurrentEnvironment(),
                          ChildProcess::Kind::kAttached);
  const std::string url = server.ok() && server->input().Write("\n").ok() ? ReadLine(server->output()) : "";
  EXPECT_FALSE(url.empty()) << "PostgreSQL did not start; scripts/packages test installs it";
  return url.empty() ? "host=/nonexistent" : url;
}

}  // namespace remora::testing
