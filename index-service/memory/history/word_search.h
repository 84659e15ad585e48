// Which conversations have all of some words, in their turns, their work or their digest.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "index-service/storage/connection.h"
#include "index-service/storage/records.h"
#include "index-service/storage/tables/record_filter.h"

namespace remora::history {

struct Match {
  std::optional<RecordRef> row;  // The first that has one of the words, if any has.
  std::string excerpt;
};

// The substring index rules out the conversations that lack a rare word. The others are read, which for
// common words soon ends.
class WordSearch {
 public:
  // `words` are between spaces, and a phrase is in double quotes. `snapshot` must outlive the result.
  static absl::StatusOr<WordSearch> For(storage::Connection& snapshot, const std::string& agent,
                                        const std::string& words);

  // `rows` are those of `digest`'s conversation. Nullopt if a word is in neither.
  absl::StatusOr<std::optional<Match>> In(const storage::Episode& digest,
                                          const storage::RecordFilter& rows) const;

 private:
  struct Word {
    std::string folded;
    std::optional<std::set<std::string>> holders;  // The conversations that may have it, if it is rare.
  };

  explicit WordSearch(storage::Connection& snapshot) : snapshot_(&snapshot) {}

  storage::Connection* snapshot_;
  std::vector<Word> words_;
};

}  // namespace remora::history
