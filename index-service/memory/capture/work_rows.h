// Turns the steps of each exchange into rows: one for its work, and one for each fix.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "index-service/memory/capture/arrival.h"
#include "index-service/memory/capture/screen.h"
#include "index-service/text/work/progress.h"

namespace remora::capture {

// It only reads, so a dry run decides the same.
class WorkRows {
 public:
  // All must outlive this.
  WorkRows(storage::Connection& connection, const memory::Call& call, const Batch& batch,
           const std::string& project, const Screened& screened)
      : connection_(connection), call_(call), batch_(batch), project_(project), screened_(screened) {}

  // For a batch's exchanges in order, once their fates are known. Steps that were read before give nothing.
  absl::StatusOr<std::vector<storage::Memory>> Of(std::span<const Arrival> exchange);

 private:
  absl::Status Load();
  absl::StatusOr<work::Step> StepOf(const Arrival& arrival);
  absl::StatusOr<bool> IsWithheld(const std::string& item);
  bool HasOwnSteps(const Arrival& opening) const;
  absl::StatusOr<bool> Claim(const std::string& id);
  storage::Memory Row(std::string id, storage::Voice voice, std::span<const work::Step> steps,
                      const Arrival& last) const;

  storage::Connection& connection_;
  const memory::Call& call_;
  const Batch& batch_;
  const std::string& project_;
  const Screened& screened_;
  bool is_loaded_ = false;
  work::Progress progress_;
  absl::Time stored_until_ = absl::InfinitePast();
  std::set<std::string> claimed_;
};

}  // namespace remora::capture
