// What the editors' files are written with. Only they include it.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cli/base/local_files.h"
#include "cli/documents/user_file.h"
#include "cli/editors/editor.h"
#include "cli/transcripts/markup.h"
#include "cli/transcripts/paths.h"
#include "cli/transcripts/records.h"
#include "cli/transcripts/work.h"

namespace remora::cli::editors {

namespace fs = std::filesystem;

using capture::AfterLast;
using capture::AppendBlock;
using capture::AsNumber;
using capture::BareName;
using capture::Call;
using capture::Conversation;
using capture::Edit;
using capture::EditsOfPatch;
using capture::ElementText;
using capture::Ending;
using capture::ExitCodeAt;
using capture::ExitCodeOf;
using capture::Fields;
using capture::FindPaths;
using capture::FolderOfSlug;
using capture::ForEachRecord;
using capture::Framing;
using capture::IsOneOf;
using capture::IsUniqueId;
using capture::JoinedText;
using capture::OpensWith;
using capture::PathHints;
using capture::Reader;
using capture::Role;
using capture::Selection;
using capture::Skip;
using capture::Skips;
using capture::Step;
using capture::TextBlocks;
using capture::ToDo;
using capture::ToDosOf;
using capture::Unwrap;
using capture::Utterance;
using capture::Value;
using capture::WithoutElements;
using client::Json;
using setup::Exists;

// As ConfiguredFolder, but absolute and normalised, because the receipt identifies an installation by it.
fs::path SettingsFolder(const Environment& environment, std::string_view variable,
                        const std::string& fallback);

// $XDG_CONFIG_HOME, or ~/.config.
fs::path ConfigFolder(const Environment& environment);

// The value at `path` in a settings file. Null if it is absent, or the file cannot be read.
Json ValueIn(const fs::path& file, const setup::KeyPath& path);

// Reads a transcript's lines until `is_wanted` accepts one. False too if it cannot be read.
bool AnyRecord(const fs::path& transcript, const Selection& members,
               absl::FunctionRef<bool(Value)> is_wanted);

// The first text at `member`, such as "payload.id", in the opening lines of a transcript. Empty if there is
// none.
std::string OpeningText(const fs::path& transcript, std::string_view member);

// `make_reader` for a reader that takes no arguments.
template <typename EditorReader>
std::unique_ptr<Reader> MakeReader(const fs::path& /*transcript*/, bool /*from_start*/) {
  return std::make_unique<EditorReader>();
}

}  // namespace remora::cli::editors
