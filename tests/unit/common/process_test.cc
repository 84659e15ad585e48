#include "common/os/process.h"
#include "common/os/subprocess.h"

#include <absl/cleanup/cleanup.h>
#include <gmock/gmock.h>

#include <csignal>
#include <string>

#include "tests/support/status_checks.h"

namespace remora {
namespace {

TEST(ChildProcessTest, IsEndedBySignalsThatWeBlockOrIgnore) {
  sigset_t before;
  pthread_sigmask(SIG_SETMASK, nullptr, &before);
  const absl::Cleanup restore = [&before, on_pipe = std::signal(SIGPIPE, SIG_IGN)] {
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    std::signal(SIGPIPE, on_pipe);
  };
  const File signals = CatchStopSignals();
  for (const std::string name : {"TERM", "PIPE"}) {
    const std::string script = "echo began; kill -" + name + " $$; echo survived";
    ASSERT_OK_AND_ASSIGN(const ChildProcess child,
                         ChildProcess::Start({"/bin/sh", "-c", script}, {}, ChildProcess::Kind::kDaemon));
    EXPECT_EQ(child.output().ReadToEnd().value_or(""), "began\n") << name;
  }
}

}  // namespace
}  // namespace remora
