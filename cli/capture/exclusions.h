#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "common/settings/settings.h"

namespace remora::cli::capture {

// The setting CAPTURE_EXCLUDE. A pattern also covers whatever lies below what it matches.
class Exclusions {
 public:
  explicit Exclusions(const Settings& settings);

  // Either may be empty.
  bool Covers(std::string_view project, const std::filesystem::path& folder) const;

  // For a folder that is known only by its slug.
  bool CoversSlug(std::string_view slug) const;

 private:
  std::vector<std::string> patterns_;
};

}  // namespace remora::cli::capture
