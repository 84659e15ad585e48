// Where the files of a pattern have gone.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/code/moves.h"

namespace remora::cli::code {

// Of `moves`, those that took a file out of `pattern` from `since` on. If it names none now, also those of
// the last commit that did, however old: that may have been pulled later.
std::vector<const Move*> Departures(const FilePattern& pattern, bool names_any, std::span<const Move> moves,
                                    absl::Time since);

struct Successor {
  std::string pattern;
  const Move* move = nullptr;  // The first that led there.
};

// A file's new names. A folder or a glob has a successor only if most of it has left: the same in its new
// place, or else the files themselves, if they are few.
std::vector<Successor> SuccessorsOf(const FilePattern& pattern, std::span<const Move* const> departures,
                                    const TrackedFiles& tracked);

}  // namespace remora::cli::code
