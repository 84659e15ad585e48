// Consolidation on a real store, with an embedder that counts words.
#include "index-service/memory/consolidation/consolidate.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "index-service/memory/records/memories.h"
#include "index-service/storage/sqlite/database.h"
#include "tests/support/status_checks.h"
#include "tests/support/temp_folder.h"
#include "tests/unit/index-service/fakes.h"

namespace remora::consolidation {
namespace {

class ConsolidateTest : public ::testing::Test {
 protected:
  // The model calls texts related from the cosine `related`.
  void Open(double related = 0.3) {
    core_.reset();
    Settings settings = *LoadSettings({}, {{"REMORA_HOME", folder_.path()}});
    settings.embedding_mode = "http";
    settings.vector_min_similarity = related;
    core_ = *memory::Core::Open(
        settings, *storage::OpenSqliteDatabase(settings.db_path), clock_,
        [this](const auto& /*options*/) { return std::make_unique<testing::FakeEmbedder>(back_end_); });
  }

  void Store(const std::string& text, const Traits& traits, const std::string& conversation = "") {
    EXPECT_OK(memory::Store(*core_, {.by = {.conversation = conversation}},
                            {.agent = "a", .content = text, .traits = traits}));
  }

  Report Rehearse() {
    const absl::StatusOr<Report> report = Consolidate(*core_, {}, {.agent = "a", .dry_run = true});
    EXPECT_OK(report);
    return report.value_or(Report());
  }

  testing::TempFolder folder_;
  testing::FakeClock clock_;
  testing::FakeBackEnd back_end_;
  std::unique_ptr<memory::Core> core_;
};

Traits Tagged(std::string_view stem, int count) {
  Traits traits;
  for (int i = 0; i < count; ++i) traits.tags.push_back(fmt::format("{}{}", stem, i));
  return traits;
}

TEST_F(ConsolidateTest, DuplicatesStayIfOneCannotHoldTheTagsOfBoth) {
  Open();
  Store("the kiln is hot", Tagged("a", 32));
  Store("The kiln is hot.", Tagged("b", 33));
  Store("the wheel is still", Tagged("a", 32));
  Store("The wheel is still.", Tagged("b", 32));
  const Report report = Rehearse();
  ASSERT_EQ(report.retired.size(), 1);
  EXPECT_EQ(report.retired.front().item.preview, "the wheel is still");
}

TEST_F(ConsolidateTest, CandidatesRecurByTheirModelsOwnScale) {
  const std::string shared =
      "amber birch cedar delta ember fjord grove heron iris juniper kelp lotus maple oak";
  Open();
  Store(shared + " otter pine", {.tier = Tier::kCandidate}, "first");
  Store(shared + " quail", {.tier = Tier::kCandidate}, "second");
  EXPECT_EQ(Rehearse().promoted.size(), 1);

  // Their cosine is about 0.9, which to this model is hardly related.
  Open(0.9);
  EXPECT_EQ(Rehearse().promoted.size(), 0);
}

}  // namespace
}  // namespace remora::consolidation
