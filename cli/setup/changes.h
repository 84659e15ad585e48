// Brings files from the entries that the receipt lists to those that are wanted. Undoing wants none.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <vector>

#include "cli/setup/receipt.h"

namespace remora::cli::setup {

// All that happens to one file, under whichever names the entries know it.
struct Change {
  enum class Action : uint8_t {
    kNone,
    kCreate,
    kEdit,
    kRemove,
    kKeep,  // A whole file that the user has written or changed.
  };

  std::vector<Entry> leaving;
  std::vector<Entry> arriving;
  Action action = Action::kNone;
  absl::Status status;  // Why the file is left alone.

  const Entry& first() const { return arriving.empty() ? leaving.front() : arriving.front(); }
};

// Says what would happen, and writes nothing.
std::vector<Change> Preview(const fs::path& home, const Receipt& receipt, const std::vector<Entry>& leaving,
                            const std::vector<Entry>& arriving);

// Makes the changes that had no problem, and puts down in each what came of it. Each file is read afresh, so
// that what others have written since the preview stays. Returns the folder of the backups, if there are any.
absl::StatusOr<fs::path> Apply(const fs::path& home, const Receipt& receipt, std::vector<Change>& changes);

}  // namespace remora::cli::setup
