#pragma once

#include <absl/status/statusor.h>

#include "cli/capture/chat_exports.h"
#include "cli/editors/editor.h"

namespace remora::cli::capture {

// What a file holds. At most one of `editor`, `chat_service` and `is_graph` is set.
struct Format {
  const Editor* editor = nullptr;
  const ChatService* chat_service = nullptr;
  bool is_graph = false;  // The MCP memory server's.
  Framing framing = Framing::kLines;

  bool is_known() const { return editor != nullptr || chat_service != nullptr || is_graph; }
};

// Goes by the first records. An export of Remora's or CPersona's is none of these formats.
absl::StatusOr<Format> Recognise(const std::filesystem::path& path);

}  // namespace remora::cli::capture
