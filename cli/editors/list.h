// The editors that Remora knows.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "cli/editors/editor.h"

namespace remora::cli {

// In the order in which set-up and the help name them.
std::span<const Editor* const> Editors();

// Null if there is none of that name.
const Editor* FindEditor(std::string_view name);

// Those that have transcripts, in the order in which to ask whether they recognise a line.
std::vector<const Editor*> EditorsWithTranscripts();

// What `remora hook` takes.
std::vector<std::string_view> NamesWithHooks();

// What `remora launch` can start.
std::vector<std::string_view> LaunchablePrograms();

}  // namespace remora::cli
