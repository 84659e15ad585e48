#pragma once

#include <gmock/gmock.h>

#include "index-service/memory/recall/recall.h"
#include "index-service/memory/records/memories.h"
#include "index-service/memory/status/overview.h"
#include "tests/support/status_checks.h"
#include "tests/support/temp_folder.h"
#include "tests/unit/index-service/engines.h"
#include "tests/unit/index-service/fakes.h"

namespace remora::memory {

// The use cases on a real store in a temporary folder. The agent is "a" unless a test says otherwise.
class CoreTest : public testing::OnEachEngine {
 protected:
  void SetUp() override { Restart(); }

  void Restart(const SettingValues& flags = {}) {
    core_.reset();
    const Settings settings = *LoadSettings(flags, {{"REMORA_HOME", folder_.path()}});
    core_ = *Core::Open(settings, OpenDatabase(), clock_, [this](const auto& /*options*/) {
      return std::make_unique<testing::FakeEmbedder>(back_end_);
    });
  }

  int64_t Remember(const std::string& content, const std::string& agent = "a") {
    const absl::StatusOr<StoreOutcome> outcome = Store(*core_, {}, {.agent = agent, .content = content});
    EXPECT_OK(outcome);
    return outcome.ok() ? outcome->id : 0;
  }

  std::vector<Recalled> Rows(const std::string& text, const std::string& agent = "a") {
    const absl::StatusOr<RecallResult> result = Recall(*core_, {}, {.agent = agent, .text = text});
    EXPECT_OK(result);
    return result.ok() ? result->rows : std::vector<Recalled>();
  }

  std::vector<std::string> Texts(const std::string& text, const std::string& agent = "a") {
    std::vector<std::string> texts;
    for (const Recalled& row : Rows(text, agent)) texts.push_back(row.content);
    return texts;
  }

  // Of the best row for `text`; -1 if it has none.
  float Cosine(const std::string& text) {
    const std::vector<Recalled> rows = Rows(text);
    return rows.empty() ? -1 : rows.back().match->cosine.value_or(-1);
  }

  // Lets time pass until the queue has nothing more to do.
  bool Settle() {
    return testing::Eventually([&] {
      clock_.Advance(absl::Seconds(20));
      core_->runner().Resume();
      return GetQueueStatus(*core_)->pending == 0;
    });
  }

  testing::FakeClock clock_;
  testing::FakeBackEnd back_end_;
  std::unique_ptr<Core> core_;
};

}  // namespace remora::memory
