// How the editors that run in a terminal reopen one of their conversations, or take over another's.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/os/process.h"

namespace remora::cli {

struct ResumeSupport {
  using Arguments = std::vector<std::string>;

  std::string_view editor;  // Its `name`.
  std::string_view program;
  Arguments (*reopen)(const std::string& id);
  // Starts a conversation that is given the file `summary`, which is alone in its folder.
  Arguments (*take_over)(const std::filesystem::path& summary);
  // How much of an id a transcript's path has.
  size_t id_in_path = std::string::npos;
  // Optional. Whether `program` has the conversation, for an editor whose transcripts do not tell.
  bool (*keeps)(const std::string& id, const Environment& environment) = nullptr;
};

std::span<const ResumeSupport> ResumingEditors();

// By the editor's name or its program's. Null if there is none.
const ResumeSupport* FindResumeSupport(std::string_view name);

// What the editor still has of a conversation.
struct OwnRecord {
  std::filesystem::path folder;  // Where it began. Empty if that is not known.
};

// Nullopt if it has nothing on this machine, or if `id` could pass for an option or a path.
std::optional<OwnRecord> FindOwnRecord(const ResumeSupport& support, const std::string& id,
                                       const Environment& environment);

}  // namespace remora::cli
