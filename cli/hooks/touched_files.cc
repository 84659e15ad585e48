#include "cli/hooks/touched_files.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "common/utf8.h"

namespace remora::cli::hooks {
namespace {

using client::Json;
using client::Member;
using Files = std::vector<std::string>;

constexpr size_t kMostFiles = 1000;  // The most that the Inject RPC takes.
constexpr std::array<std::string_view, 2> kPatchTools = {"apply_patch", "ApplyPatch"};

bool IsListed(std::string_view tool, std::span<const std::string_view> tools) {
  return std::ranges::find(tools, tool) != tools.end();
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

std::vector<std::string> TouchedFiles(const HookSupport& hooks, std::string_view tool, const Json& input) {
  Files files;
  if (IsListed(tool, kPatchTools) || IsListed(tool, hooks.patch_tools)) AddPatched(input, files);
  if (IsListed(tool, hooks.file_tools) && input.is_object()) AddNamed(input, files);
  return files;
}

}  // namespace remora::cli::hooks
