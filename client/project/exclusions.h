#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "client/project/exclusion_patterns.h"
#include "common/settings/settings.h"

namespace remora {

// The setting CAPTURE_EXCLUDE. A pattern covers whatever lies below what it matches, and a project that it
// covers in one place or under one name is covered in all. Not thread-safe.
class Exclusions {
 public:
  explicit Exclusions(const Settings& settings);

  bool empty() const { return items_.empty(); }

  // Either may be empty.
  bool Covers(std::string_view project, const std::filesystem::path& folder) const;

  // For a folder that is known only by its slug.
  bool CoversSlug(std::string_view slug) const;

  // A sentence for each item that can match nothing.
  std::vector<std::string> Problems() const;

 private:
  // What the patterns cover without matching it.
  struct Reach {
    std::set<std::string, std::less<>> names;
    std::set<std::string> removed_worktrees;
  };

  bool Matches(std::string_view name) const;
  bool CoversName(std::string_view name) const;
  const Reach& reach() const;

  std::filesystem::path home_;
  std::vector<ExclusionItem> items_;
  mutable std::optional<Reach> reach_;  // Found on first use.
};

}  // namespace remora
