#include "cli/editors/touched_files.h"

#include <absl/strings/str_split.h>

#include <nlohmann/json.hpp>

#include "common/utf8.h"

namespace remora::cli::hooks {
namespace {

using client::Json;
using client::Member;
using Files = std::vector<std::string>;

constexpr size_t kMostFiles = 1000;  // That Inject takes.

bool IsOneOf(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

bool IsFileTool(Host host, std::string_view tool) {
  switch (host) {
    case Host::kClaudeCode:
    case Host::kCodex:
      return IsOneOf(tool, {"Edit", "MultiEdit", "Write", "NotebookEdit"});
    case Host::kCursor:
      return IsOneOf(tool, {"Read", "ReadFile", "Write", "Edit", "StrReplace", "Delete", "EditNotebook"});
    case Host::kGeminiCli:
      return IsOneOf(tool, {"read_file", "write_file", "replace"});
    case Host::kVsCode:
      return IsOneOf(
          tool, {"create_file", "replace_string_in_file", "multi_replace_string_in_file",
                 "insert_edit_into_file", "edit_notebook_file", "editFiles", "createFile", "Edit", "Write"});
  }
  return false;
}

void Add(std::string_view file, Files& files) {
  if (!file.empty() && files.size() < kMostFiles && std::ranges::find(files, file) == files.end())
    files.emplace_back(file);
}

void AddNamed(const Json& value, Files& files) {
  if (value.is_string()) {
    Add(value.get_ref<const std::string&>(), files);
  } else if (value.is_array()) {
    for (const Json& item : value) AddNamed(item, files);
  } else if (value.is_object()) {
    for (const char* key : {"file_path", "filePath", "path", "absolute_path", "notebook_path",
                            "target_notebook", "files", "replacements"}) {
      AddNamed(Member(value, key), files);
    }
  }
}

// The lines of a patch's hunks start with a sign or a space, so none of them can pass for a header.
void AddPatched(const Json& value, Files& files) {
  if (value.is_structured()) {
    for (const Json& part : value) AddPatched(part, files);
  }
  if (!value.is_string() || value.get_ref<const std::string&>().find("*** Begin Patch") == std::string::npos)
    return;
  for (const absl::string_view piece : absl::StrSplit(value.get_ref<const std::string&>(), '\n')) {
    const std::string_view line(piece.data(), piece.size());
    for (const std::string_view header :
         {"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "}) {
      if (line.starts_with(header)) Add(utf8::Trim(line.substr(header.size())), files);
    }
  }
}

}  // namespace

std::vector<std::string> TouchedFiles(Host host, std::string_view tool, const Json& input) {
  Files files;
  // Codex also applies a patch that is given to its shell.
  if (IsOneOf(tool, {"apply_patch", "ApplyPatch"}) || (host == Host::kCodex && tool == "Bash")) {
    AddPatched(input, files);
  } else if (IsFileTool(host, tool) && input.is_object()) {
    AddNamed(input, files);
  }
  return files;
}

}  // namespace remora::cli::hooks
