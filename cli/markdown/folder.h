// The folder on disk. It follows no link, so a cloned repository cannot point a sync at other files.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/markdown/page.h"
#include "common/os/file.h"

namespace remora::cli::files {

// A file of memories, as it was read.
struct Sheet {
  std::string path;
  Place place;
  std::optional<std::string> bytes;  // Empty: there is no such file yet.
  std::string text;                  // In UTF-8, with LF endings.
  Page page;
};

class Folder {
 public:
  explicit Folder(std::filesystem::path root) : root_(std::move(root)) {}

  // Changes whenever a Markdown file does. Reads none of them.
  std::string Signature() const;

  // In order of path. `strays` gets the Markdown files whose names are not those of a place.
  // InvalidArgument names a file and a line. Aborted: a program is still writing one.
  absl::StatusOr<std::vector<Sheet>> Read(std::vector<std::string>& strays) const;

  // Whether a sync has given it the global memories, which only one for every project does.
  bool HasHeldAll() const;

  // Empty if there is none.
  std::string ReadBase(std::string_view origin) const;

  // Creates the folder, and keeps other syncs out while the result is open. The calls below need it.
  // Aborted: another sync holds it.
  absl::StatusOr<File> Lock() const;

  // Writes `text`, with the line endings that the file had, or without `text` removes the file.
  // Returns false, and changes nothing, if the file is no longer as it was read.
  absl::StatusOr<bool> Replace(const Sheet& sheet, const std::optional<std::string>& text) const;

  absl::Status WriteBase(std::string_view origin, std::string_view text) const;

 private:
  absl::StatusOr<std::vector<std::string>> MarkdownFiles() const;
  absl::StatusOr<Sheet> ReadSheet(const std::string& path, Place place) const;
  absl::Status RefuseLinks(const std::filesystem::path& path) const;

  std::filesystem::path root_;
};

}  // namespace remora::cli::files
