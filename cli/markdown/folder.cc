#include "cli/markdown/folder.h"

#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "cli/base/local_files.h"
#include "cli/markdown/layout.h"
#include "common/os/encoding.h"
#include "common/os/shared_file.h"
#include "common/os/text_file.h"
#include "common/status.h"
#include "common/utf8.h"

namespace remora::cli::files {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kStateFolder = ".remora-sync";
constexpr size_t kMaxLineBytes = size_t{16} << 20U;

fs::path BasePath(std::string_view origin) { return fs::path(kStateFolder) / ("base-" + Digest(origin, 10)); }

absl::StatusOr<std::vector<std::string>> ReadLines(File file) {
  LineReader reader(std::move(file), kMaxLineBytes);
  std::vector<std::string> lines;
  while (true) {
    ASSIGN_OR_RETURN(std::optional<std::string> line, reader.Next());
    if (!line) return lines;
    lines.push_back(*std::move(line));
  }
}

// A file that was cut short may end in the first bytes of a character.
void DropHalfCharacter(std::string& line) {
  for (const std::string_view rest : {"\xA0", "\xA0\x80", "\xA0\x80\x80", "\x80\x80", "\x80\x80\x80"}) {
    if (const std::string whole = line + std::string(rest); utf8::IsValid(whole)) {
      line = utf8::Prefix(whole, utf8::Length(whole) - 1);
      return;
    }
  }
}

std::string InTheMannerOf(const std::string& bytes, const std::string& text) {
  const size_t end = bytes.find_first_of("\r\n");
  const bool has_crlf = end != std::string::npos && bytes[end] == '\r';
  return std::string(bytes.starts_with(kUtf8Mark) ? kUtf8Mark : "") +
         (has_crlf ? absl::StrReplaceAll(text, {{"\n", "\r\n"}}) : text);
}

}  // namespace

absl::StatusOr<std::vector<std::string>> Folder::MarkdownFiles() const {
  std::vector<std::string> paths;
  for (const std::string_view top : kTopFolders) {
    RETURN_IF_ERROR(RefuseLinks(top));
    std::error_code error;
    fs::recursive_directory_iterator entry(root_ / top, error);
    if (error == std::errc::no_such_file_or_directory) continue;
    for (; !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
      const std::string name = entry->path().filename();
      std::error_code ignored;
      // A repository in there is somebody's work, not our output.
      if (name.starts_with('.') ||
          (entry->is_directory(ignored) && fs::exists(entry->path() / ".git", ignored))) {
        entry.disable_recursion_pending();
      } else if (absl::EndsWithIgnoreCase(name, ".md") && !entry->is_symlink(ignored) &&
                 entry->is_regular_file(ignored)) {
        paths.push_back(entry->path().lexically_relative(root_));
      }
    }
    if (error) return FailedPrecondition("cannot read {}: {}", (root_ / top).string(), error.message());
  }
  std::ranges::sort(paths);
  return paths;
}

std::string Folder::Signature() const {
  const absl::StatusOr<std::vector<std::string>> paths = MarkdownFiles();
  if (!paths.ok()) return std::string(Message(paths.status()));
  std::string signature;
  for (const std::string& path : *paths) signature += fmt::format("{} {}\n", path, FileVersion(root_ / path));
  return signature;
}

absl::StatusOr<Sheet> Folder::ReadSheet(const std::string& path, Place place) const {
  const std::string shown = root_ / path;
  Sheet sheet{.path = path, .place = std::move(place)};
  const std::string version = FileVersion(shown);
  ASSIGN_OR_RETURN(File file, File::Open(shown, File::Mode::kRead));
  ASSIGN_OR_RETURN(sheet.bytes, file.ReadToEnd());
  RETURN_IF_ERROR(file.Rewind());
  absl::StatusOr<std::vector<std::string>> lines = ReadLines(std::move(file));
  if (!lines.ok()) return Annotate(lines.status(), shown);
  // Only in a file that we wrote: in another, such a byte is an accented letter of some other encoding.
  if (!lines->empty() && !sheet.bytes->ends_with('\n') && lines->front().find("s for ") != std::string::npos)
    DropHalfCharacter(lines->back());
  for (const std::string& line : *lines) sheet.text.append(line).push_back('\n');
  absl::StatusOr<Page> page = ParsePage(*lines);
  if (((!page.ok() || !page->edition) && IsBeingWritten(shown)) || FileVersion(shown) != version)
    return absl::AbortedError(fmt::format("another program is writing {}", shown));
  if (!page.ok()) return InvalidArgument("{}:{}", shown, Message(page.status()));
  sheet.page = *std::move(page);
  return sheet;
}

absl::StatusOr<std::vector<Sheet>> Folder::Read(std::vector<std::string>& strays) const {
  ASSIGN_OR_RETURN(const std::vector<std::string> paths, MarkdownFiles());
  std::vector<Sheet> sheets;
  for (const std::string& path : paths) {
    std::optional<Place> place = PlaceOf(path);
    if (!place) {
      strays.push_back(path);
      continue;
    }
    absl::StatusOr<Sheet> sheet = ReadSheet(path, *std::move(place));
    // An editor that saves by renaming has just moved it away.
    if (absl::IsNotFound(sheet.status())) return absl::AbortedError(sheet.status().message());
    RETURN_IF_ERROR(sheet.status());
    sheets.push_back(*std::move(sheet));
  }
  return sheets;
}

bool Folder::HasHeldAll() const {
  std::error_code error;
  return fs::is_directory(root_ / kStateFolder, error) && fs::is_directory(root_ / kGlobalFolder, error) &&
         !fs::is_empty(root_ / kGlobalFolder, error);
}

std::string Folder::ReadBase(std::string_view origin) const {
  return ReadFile(root_ / BasePath(origin)).value_or("");
}

absl::Status Folder::RefuseLinks(const fs::path& path) const {
  fs::path partial = root_;
  for (const fs::path& part : path) {
    partial /= part;
    if (std::error_code error; fs::is_symlink(partial, error))
      return FailedPrecondition("{} is a link, which a sync does not follow; remove it", partial.string());
  }
  return absl::OkStatus();
}

absl::StatusOr<File> Folder::Lock() const {
  const fs::path state = root_ / kStateFolder;
  RETURN_IF_ERROR(RefuseLinks(fs::path(kStateFolder) / "lock"));
  RETURN_IF_ERROR(CreatePrivateFolders(state));
  ASSIGN_OR_RETURN(File lock, File::Open(state / "lock", File::Mode::kAppend));
  if (!lock.TryLock())
    return absl::AbortedError(fmt::format("another sync of {} is running", root_.string()));
  if (!IdentifyFile(state / ".gitignore")) RETURN_IF_ERROR(WritePrivateFile(state / ".gitignore", "*\n"));
  return lock;
}

absl::StatusOr<bool> Folder::Replace(const Sheet& sheet, const std::optional<std::string>& text) const {
  const fs::path path = root_ / sheet.path;
  const fs::path draft = root_ / kStateFolder / "draft";
  RETURN_IF_ERROR(RefuseLinks(sheet.path));
  if (text) {
    RETURN_IF_ERROR(CreatePrivateFolders(path.parent_path()));
    return ReplaceIfUnchanged(path, sheet.bytes, InTheMannerOf(sheet.bytes.value_or(""), *text), draft);
  }
  ASSIGN_OR_RETURN(const bool removed, RemoveIfUnchanged(path, sheet.bytes.value_or(""), draft));
  std::error_code not_empty;
  fs::path parent = fs::path(sheet.path).parent_path();
  while (!parent.empty() && fs::remove(root_ / parent, not_empty)) parent = parent.parent_path();
  return removed;
}

absl::Status Folder::WriteBase(std::string_view origin, std::string_view text) const {
  return WritePrivateFile(root_ / BasePath(origin), text);
}

}  // namespace remora::cli::files
