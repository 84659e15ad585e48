// The labelled sentences in training/examples/, as the classifier sees them.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "index-service/text/statements/features.h"
#include "index-service/text/statements/statements.h"
#include "index-service/text/statements/thresholds.h"

namespace remora::training {

inline constexpr size_t kFolds = 5;

struct Example {
  std::string text;
  text::statements::Features own;
  text::statements::Features in_exchange;
  text::statements::Thresholds thresholds{};
  std::optional<text::Statement::Kind> kind;  // None unless it is lasting.
  std::optional<bool> objects;                // None where its label does not tell.
  bool english = false;                       // By its file's name.
  size_t fold = 0;
};

// From every .txt file in `folder`, in the order of their names. InvalidArgument names a malformed line.
absl::StatusOr<std::vector<Example>> ReadExamples(const std::filesystem::path& folder);

}  // namespace remora::training
