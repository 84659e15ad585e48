#include "common/os/process.h"
#include "common/os/subprocess.h"

#include <absl/cleanup/cleanup.h>
#include <absl/time/clock.h>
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

TEST(RunInForegroundTest, ReportsAnExitOrASignalAsAShellDoes) {
  EXPECT_EQ(RunInForeground({"/bin/sh", "-c", "exit 3"}).value_or(-1), 3);
  EXPECT_EQ(RunInForeground({"/bin/sh", "-c", "kill -INT $PPID $$"}).value_or(-1), 128 + SIGINT);
}

TEST(ReplaceProcessTest, PassesTheEnvironmentAndKeepsOursIfItFails) {
  const Environment before = CurrentEnvironment();
  EXPECT_ERROR(ReplaceProcess({"no-such-program"}, {{"CODE", "7"}}), kNotFound, "cannot start");
  EXPECT_EQ(CurrentEnvironment(), before);
  EXPECT_EXIT(ReplaceProcess({"sh", "-c", "exit $CODE"}, {{"CODE", "7"}}).IgnoreError(),
              ::testing::ExitedWithCode(7), "");
}

TEST(WaitReadableTest, WaitsForADeadlineOfAnyLength) {
  ASSERT_OK_AND_ASSIGN(const ChildProcess child, ChildProcess::Start({"/bin/sh", "-c", "read line; echo"}, {},
                                                                     ChildProcess::Kind::kAttached));
  EXPECT_FALSE(WaitReadable(child.output(), absl::InfinitePast()));
  EXPECT_FALSE(WaitReadable(child.output(), absl::Now() + absl::Microseconds(1500)));
  ASSERT_OK(child.input().Write("\n"));
  EXPECT_TRUE(WaitReadable(child.output(), absl::InfiniteFuture()));
}

}  // namespace
}  // namespace remora
