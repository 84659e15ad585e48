// The editors whose hooks we answer.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace remora::cli::hooks {

enum class Host : uint8_t { kClaudeCode, kCodex, kCursor, kGeminiCli, kVsCode };

// In the order of Host.
inline constexpr std::array<std::string_view, 5> kHostNames = {"claude-code", "codex", "cursor", "gemini-cli",
                                                               "vscode"};

inline std::string_view NameOf(Host host) { return kHostNames.at(static_cast<size_t>(host)); }

inline std::optional<Host> FindHost(std::string_view name) {
  const auto* const found = std::ranges::find(kHostNames, name);
  if (found == kHostNames.end()) return std::nullopt;
  return static_cast<Host>(found - kHostNames.begin());
}

}  // namespace remora::cli::hooks
