#pragma once

#include <cstdint>
#include <map>

namespace remora::cli::capture {

// Why something was not imported.
enum class Skip : uint8_t {
  kNotConversation,
  kInjected,
  kSubagent,
  kUndone,
  kRepeated,
  kForgotten,
  kInactive,
  kExcluded,
  kTooLong,
  kUnknown,
  kBroken,
  kUnfinished,
};

using Skips = std::map<Skip, int64_t>;

}  // namespace remora::cli::capture
