// Many callers at once, beside all the background work. ThreadSanitizer runs it too.
#include <algorithm>
#include <thread>

#include "index-service/memory/records/forget.h"
#include "index-service/memory/transfer/export.h"
#include "tests/unit/index-service/core_fixture.h"

namespace remora::memory {
namespace {

using ::testing::Contains;
using ::testing::Not;

constexpr int kWriters = 6;
constexpr int kRounds = 30;

class ConcurrencyTest : public CoreTest {
 protected:
  // Stores, changes and deletes rows of its own, each of which the next recall must reflect.
  void Write(int writer) {
    const std::string agent = writer % 2 == 0 ? "a" : "b";
    for (int round = 0; round < kRounds; ++round) {
      const std::string word = fmt::format("w{}r{}x", writer, round);
      const Target target = {.agent = agent, .id = Remember("heron " + word, agent)};
      EXPECT_THAT(Texts(word, agent), Contains("heron " + word));
      if (round % 3 == 0) continue;
      EXPECT_OK(round % 3 == 1 ? DeleteRecord(*core_, {}, RecordKind::kMemory, target).status()
                               : UpdateMemory(*core_, {}, target, {.content = "egret " + word}).status());
      EXPECT_THAT(Texts(word, agent), Not(Contains("heron " + word)));
    }
  }

  void Disturb(int step) {
    clock_.Advance(absl::Seconds(30));
    back_end_.up = step % 4 != 0;
    core_->runner().Resume();
    if (step % 3 == 0) core_->indexes().Unload("a");
    if (step % 7 == 0) ++back_end_.model;
    EXPECT_OK(
        Export(*core_, {.with_vectors = true}, [](const auto& /*record*/) { return absl::OkStatus(); }));
    absl::SleepFor(absl::Milliseconds(5));
  }
};

TEST_P(ConcurrencyTest, EachCallerSeesItsOwnWritesWhileIndexesAndModelsComeAndGo) {
  {
    const std::jthread disturber([&](const std::stop_token& stop) {
      for (int step = 1; !stop.stop_requested(); ++step) Disturb(step);
    });
    std::vector<std::jthread> writers;
    writers.reserve(kWriters);
    for (int writer = 0; writer < kWriters; ++writer) writers.emplace_back([this, writer] { Write(writer); });
  }
  back_end_.up = true;
  ASSERT_TRUE(Settle());
  for (const char* agent : {"a", "b"}) {
    ASSERT_OK_AND_ASSIGN(const RecallResult all,
                         Recall(*core_, {}, {.agent = agent, .text = "egret", .limit = 100}));
    EXPECT_EQ(
        std::ranges::count_if(all.rows, [](const Recalled& row) { return row.content.starts_with("egret"); }),
        kWriters / 2 * kRounds / 3);
  }
}

ON_ENGINES(ConcurrencyTest, "Sqlite", "Postgres");

}  // namespace
}  // namespace remora::memory
