#include "cli/code/file_log.h"

#include <array>

#include "cli/transcripts/fields.h"
#include "common/status.h"
#include "common/utf8.h"

namespace remora::cli::code {
namespace {

enum LogField : uint8_t { kLogHash, kLogTime, kLogAuthor, kLogSubject, kLogBody, kLogTrailers, kLogFields };

FileCommit CommitFrom(const std::array<std::string, kLogFields>& fields) {
  std::string_view body = utf8::Trim(fields[kLogBody]);
  if (const std::string_view trailers = utf8::Trim(fields[kLogTrailers]); body.ends_with(trailers))
    body.remove_suffix(trailers.size());
  return {.hash = fields[kLogHash],
          .time = absl::FromUnixSeconds(static_cast<int64_t>(capture::AsNumber(fields[kLogTime]))),
          .author = fields[kLogAuthor],
          .subject = fields[kLogSubject],
          .reason = std::string(utf8::Trim(body))};
}

absl::StatusOr<std::vector<FileCommit>> ReadLogWith(const Git& git, const std::string& path,
                                                    const std::vector<std::string>& options) {
  GitCall call{.arguments = {"log", "-z", "--format=%H%x00%at%x00%an%x00%s%x00%b%x00%(trailers)"}};
  call.arguments.insert(call.arguments.end(), options.begin(), options.end());
  call.arguments.insert(call.arguments.end(), {"HEAD", "--", path});
  std::vector<FileCommit> commits;
  std::array<std::string, kLogFields> fields;
  size_t filled = 0;
  int paths_left = 0;
  RETURN_IF_ERROR(git.Stream(call, '\0', [&](std::string_view piece) {
    constexpr size_t kLongestStatus = 5;
    if (paths_left > 0) {
      if (paths_left-- == 2) commits.back().renamed_from = utf8::Repair(piece);
    } else if (filled == 0 && piece.size() <= kLongestStatus) {
      if (piece.starts_with('\n')) piece.remove_prefix(1);
      // git goes on into the file that this one was copied from, whose past is its own.
      if (commits.empty() || piece.starts_with('C')) return false;
      paths_left = piece.starts_with('R') ? 2 : 1;
    } else {
      fields.at(filled) = utf8::Repair(piece);
      filled = (filled + 1) % kLogFields;
      if (filled == 0) commits.push_back(CommitFrom(fields));
    }
    return true;
  }));
  return commits;
}

}  // namespace

absl::StatusOr<std::vector<FileCommit>> ReadFileLog(const Git& git, const std::string& path) {
  if (std::error_code error; !std::filesystem::is_directory(git.root() / path, error)) {
    absl::StatusOr<std::vector<FileCommit>> followed = ReadLogWith(git, path, {"--follow", "--name-status"});
    // A partial clone lacks the contents by which a file is followed.
    if (!absl::IsFailedPrecondition(followed.status())) return followed;
  }
  return ReadLogWith(git, path, {});
}

}  // namespace remora::cli::code
