// No editor promises a stable format. A change shows as records of unknown kinds, so their share of each
// editor's latest records is kept in the home, for `remora doctor`.
#pragma once

#include <string>
#include <vector>

#include "cli/capture/session.h"

namespace remora::cli::capture {

// `records` more were read. Returns how many of them were unknown.
int64_t NoteUnknownRecords(const Session& session, std::string_view editor, int64_t records,
                           const Skips& skips);

struct ChangedFormat {
  std::string editor;
  int percent_unknown = 0;
};

std::vector<ChangedFormat> ChangedFormats(const std::filesystem::path& home);

}  // namespace remora::cli::capture
