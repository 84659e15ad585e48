#include "cli/editors/transcript_host.h"

#include <array>

#include "common/utf8.h"

namespace remora::cli::capture {

namespace fs = std::filesystem;

std::span<const Host* const> AllHosts() {
  static const std::array hosts = {&Codex(), &GeminiCli(), &VsCode(), &ClaudeCode(), &Cursor()};
  return hosts;
}

const Host* FindHost(std::string_view name) {
  const auto host = std::ranges::find(AllHosts(), name, &Host::name);
  return host == AllHosts().end() ? nullptr : *host;
}

std::string BareName(const fs::path& transcript) {
  return utf8::Repair((transcript.extension() == ".zst" ? transcript.stem() : transcript).stem().native());
}

}  // namespace remora::cli::capture
