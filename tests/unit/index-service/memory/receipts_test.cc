// The order of a receipt's numbers is a stored format, because a retry can cross an upgrade. Each test puts
// in the receipt that an earlier release wrote, and retries its request.
#include <gmock/gmock.h>

#include "index-service/memory/calibration/calibrate.h"
#include "index-service/memory/capture/capture.h"
#include "index-service/memory/changes/undo.h"
#include "index-service/memory/records/agents.h"
#include "index-service/memory/records/episodes.h"
#include "index-service/memory/records/forget.h"
#include "index-service/memory/records/revise.h"
#include "index-service/memory/transfer/backup.h"
#include "index-service/memory/transfer/import.h"
#include "index-service/memory/transfer/merge.h"
#include "tests/unit/index-service/core_fixture.h"

namespace remora::memory {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;

class ReceiptsTest : public CoreTest {
 protected:
  // A request that has been served, with this receipt.
  Call Served(std::string_view numbers, std::string_view text = "") {
    Call call{.request_id = fmt::format("request {}", ++requests_)};
    EXPECT_OK(core_->Write([&](storage::Connection& connection) {
      return connection.Run(
          "INSERT INTO receipts (request_id, created_us, numbers, text) VALUES ($1, $2, $3, $4)",
          {call.request_id, clock_.Now(), numbers, text});
    }));
    return call;
  }

  // The stored "numbers|text" of a request.
  std::string Stored(const Call& call) {
    const auto row = core_->Read([&](storage::Connection& snapshot) {
      return snapshot.First("SELECT numbers, text FROM receipts WHERE request_id = $1", {call.request_id},
                            [](const storage::Row& found) { return found.Text(0) + "|" + found.Text(1); });
    });
    return row.value().value_or("none");
  }

  static void ExpectOneToThirteen(const ImportReport& report) {
    EXPECT_THAT(report.memories, FieldsAre(1, 2, 3));
    EXPECT_THAT(report.episodes, FieldsAre(4, 5, 6));
    EXPECT_THAT(report.profiles, FieldsAre(7, 8, 0));
    EXPECT_THAT(report.associations, FieldsAre(9, 10, 11));
    EXPECT_EQ(report.folders, 12);
    EXPECT_EQ(report.folder_members, 13);
  }

  int requests_ = 0;
};

TEST_P(ReceiptsTest, Store) {
  const NewMemory memory{.agent = "a", .content = "x"};
  ASSERT_OK_AND_ASSIGN(const StoreOutcome stored, Store(*core_, Served("0 7 1 4 5"), memory));
  EXPECT_EQ(stored.result, StoreOutcome::Result::kStored);
  EXPECT_EQ(stored.id, 7);
  EXPECT_TRUE(stored.embedded);
  EXPECT_THAT(stored.superseded, ElementsAre(4, 5));
  EXPECT_EQ(Store(*core_, Served("1 7 0"), memory)->result, StoreOutcome::Result::kKnownMsgId);
  EXPECT_EQ(Store(*core_, Served("2 7 0"), memory)->result, StoreOutcome::Result::kKnownContent);
}

TEST_P(ReceiptsTest, NewIds) {
  EXPECT_EQ(ArchiveEpisode(*core_, Served("7"), {.agent = "a", .summary = "x"})->id, 7);
  EXPECT_EQ(*BeginRun(*core_, Served("8"), "repair"), 8);
}

TEST_P(ReceiptsTest, DeleteAgentData) {
  EXPECT_THAT(*DeleteAgentData(*core_, Served("1 2 3 4 5"), "a", false), FieldsAre(1, 2, 3, 4, 5));
}

TEST_P(ReceiptsTest, Forget) {
  ASSERT_OK_AND_ASSIGN(const Forgotten forgotten, Forget(*core_, Served("1 2 3 4 5 6 7 8 9 0 2"),
                                                         {.agent = "a", .refs = {"mem:1", "mem:2", "ep:3"}}));
  EXPECT_THAT(forgotten.went.counts, ElementsAre(1, 2, 3, 4, 5, 6, 7, 8));
  EXPECT_EQ(forgotten.went.locked, 9);
  EXPECT_THAT(forgotten.not_found, ElementsAre(0, 2));
}

TEST_P(ReceiptsTest, Revise) {
  EXPECT_THAT(*Revise(*core_, Served("1 2 3"), "a", "", std::vector<Change>(2)),
              FieldsAre(1, ElementsAre(2, 3)));
}

TEST_P(ReceiptsTest, Capture) {
  EXPECT_THAT(
      *capture::Capture(*core_, Served("1 2 3 4 5 6 7"), {.agent = "a"}),
      FieldsAre(1, 2, 3, 4, 5, 6, 0, false, ::testing::IsEmpty(), RecordRef{RecordKind::kEpisode, 7}));
  EXPECT_FALSE(capture::Capture(*core_, Served("1 2 3 4 5 6 0"), {.agent = "a"})->digest);
}

TEST_P(ReceiptsTest, Import) {
  const auto nothing = [](RecordSink /*sink*/) { return absl::OkStatus(); };
  ASSERT_OK_AND_ASSIGN(const ImportReport report,
                       Import(*core_, Served("1 2 3 4 5 6 7 8 9 10 11 12 13", "one\ntwo"), {}, nothing));
  ExpectOneToThirteen(report);
  EXPECT_THAT(report.problems, ElementsAre("one", "two"));
}

TEST_P(ReceiptsTest, Merge) {
  ASSERT_OK_AND_ASSIGN(const MergeReport report,
                       Merge(*core_, Served("1 2 3 4 5 6 7 8 9 10 11 12 13 0 0 0 14 15 16 17"),
                             {.source = "a", .target = "b", .mode = "move"}));
  ExpectOneToThirteen(report.copied);
  EXPECT_THAT(report.deleted, FieldsAre(1, 4, 7, 14, 0));
  EXPECT_THAT(report.left, FieldsAre(15, 16, 17));
}

TEST_P(ReceiptsTest, Restore) {
  const storage::StagedDatabase backup(folder_.path() / "memory.db");
  ASSERT_OK(BackUp(*core_, backup));
  ASSERT_OK_AND_ASSIGN(const RestoreReport report, Restore(*core_, Served("1 2 3", "old.bak"), backup));
  EXPECT_THAT(report.totals, FieldsAre(1, 2, 3));
  EXPECT_EQ(report.previous, "old.bak");
}

TEST_P(ReceiptsTest, Calibrate) {
  for (int i = 0; i < 10; ++i) Remember(fmt::format("note {}", i));
  ASSERT_TRUE(Settle());
  EXPECT_EQ(Calibrate(*core_, Served("", "0.125"), {.agent = "a"})->old_threshold, 0.125);
}

TEST_P(ReceiptsTest, AreWrittenInTheSameOrder) {
  const Call store{.request_id = "store"};
  ASSERT_OK(
      Store(*core_, store, {.agent = "a", .content = "limit is 9", .supersedes = {Remember("limit is 4")}}));
  EXPECT_EQ(Stored(store), "0 2 1 1|");

  const Call forget{.request_id = "forget"};
  ASSERT_OK(Forget(*core_, forget, {.agent = "a", .refs = {"mem:1", "mem:9"}}));
  EXPECT_EQ(Stored(forget), "1 0 0 0 0 0 0 0 0 1|");

  const Call import{.request_id = "import"};
  ASSERT_OK(Import(*core_, import, {}, [](RecordSink sink) {
    RETURN_IF_ERROR(sink(1, Unreadable{"one"}));
    return sink(2, Unreadable{"two"});
  }));
  EXPECT_EQ(Stored(import), "0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0|line 1: one\nline 2: two");

  const Call copy{.request_id = "copy"};
  ASSERT_OK(Merge(*core_, copy, {.source = "a", .target = "b"}));
  EXPECT_EQ(Stored(copy), "1 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0|");

  const Call move{.request_id = "move"};
  ASSERT_OK(Merge(*core_, move, {.source = "a", .target = "b", .mode = "move"}));
  EXPECT_EQ(Stored(move), "0 1 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1 0 0|");
}

ON_ENGINES(ReceiptsTest, "Sqlite");

}  // namespace
}  // namespace remora::memory
