// Repairs, when another write comes between a check and its repair.
#include "index-service/memory/health/inspection.h"

#include <gmock/gmock.h>

#include "common/status.h"
#include "index-service/storage/tables/change_log.h"
#include "index-service/storage/tables/record_table.h"
#include "tests/support/status_checks.h"
#include "tests/unit/index-service/core_fixture.h"

namespace remora::health {
namespace {

using storage::Connection;
using storage::Memory;

class InspectionTest : public memory::CoreTest {
 protected:
  using Change = absl::FunctionRef<absl::Status(Connection&, const storage::LockedAgent&, Memory)>;

  // Sets out to remove every memory, and returns how many it did. Each is changed once it has been judged.
  int64_t RemoveAllAfter(Change change) {
    const memory::Call call;
    Inspection inspection(*core_, call, {.agent = "a", .fix = true});
    const auto judge = [](Connection& /*snapshot*/, const Memory& /*memory*/) {
      return Verdict<Memory>::Remove();
    };
    const auto observe = [&](Connection& /*snapshot*/, const Memory& memory,
                             const Verdict<Memory>& /*verdict*/) {
      return core_->Write([&](Connection& connection) -> absl::Status {
        ASSIGN_OR_RETURN(const storage::LockedAgent agent, storage::ChangeLog(connection).Lock("a"));
        return change(connection, agent, memory);
      });
    };
    const absl::StatusOr<Tally> tally = inspection.Sweep<Memory>(judge, observe);
    EXPECT_OK(tally);
    return tally.ok() ? tally->repaired : -1;
  }
};

TEST_P(InspectionTest, AMemoryThatWasRetiredMeanwhileIsLeft) {
  Remember("the kiln is hot");
  const auto retire = [&](Connection& connection, const storage::LockedAgent& agent, Memory memory) {
    memory.traits.validity.retired = clock_.Now();
    return storage::MemoryTable(connection).Replace(agent, memory);
  };
  EXPECT_EQ(RemoveAllAfter(retire), 0);
}

TEST_P(InspectionTest, AnAgentThatWasErasedMeanwhileStaysGone) {
  Remember("the kiln is hot");
  const auto erase = [](Connection& connection, const storage::LockedAgent& agent, const Memory& memory) {
    RETURN_IF_ERROR(storage::MemoryTable(connection).Delete(agent, memory.id));
    return storage::ChangeLog(connection).Erase(agent);
  };
  EXPECT_EQ(RemoveAllAfter(erase), 0);
  ASSERT_OK_AND_ASSIGN(const auto agents,
                       core_->Read([](Connection& c) { return storage::ChangeLog(c).Agents(); }));
  EXPECT_THAT(agents, ::testing::IsEmpty());
}

ON_ENGINES(InspectionTest, "Sqlite", "Postgres");

}  // namespace
}  // namespace remora::health
