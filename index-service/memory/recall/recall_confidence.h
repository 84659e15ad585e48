// What time and use make of a match: its confidence, and the factors that demote old rows.
#pragma once

#include <optional>

#include "common/settings/settings.h"
#include "index-service/memory/recall/recalled.h"

namespace remora::memory {

// Judges the rows of one scope at one moment.
class Ageing {
 public:
  // `span` holds the times of the scope's rows. `latest_episode` is when its newest episode was archived.
  Ageing(const Settings& settings, absl::Time now, search::Interval span,
         std::optional<absl::Time> latest_episode)
      : settings_(settings), now_(now), span_(span), latest_episode_(latest_episode) {}

  // With `deep`, age and completion do not count.
  Confidence ConfidenceOf(const storage::Memory& memory, const search::Hit& hit, bool deep) const;
  Confidence ConfidenceOf(const storage::Episode& episode, const search::Hit& hit, bool deep) const;

  // The age prior times the episode penalty: from 0 to 1, and 1 while both are off.
  double PriorOf(const search::Hit& hit) const;

 private:
  Confidence Weigh(const search::Hit& hit, double boost, double completion, bool deep) const;

  const Settings& settings_;
  const absl::Time now_;
  const search::Interval span_;
  const std::optional<absl::Time> latest_episode_;
};

}  // namespace remora::memory
