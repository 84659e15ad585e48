#include "cli/code/sketch.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "client/project/git_config.h"
#include "common/hash.h"

namespace remora::cli::code {
namespace {

// Sorted, each once.
std::vector<uint32_t> LineHashes(std::string_view text) {
  constexpr size_t kShortestLine = 5;  // Shorter ones, such as "else", are in any file.
  std::vector<uint32_t> hashes;
  std::string line;
  const auto end_line = [&] {
    if (line.size() >= kShortestLine) hashes.push_back(static_cast<uint32_t>(StableHash(line)));
    line.clear();
  };
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '\n' || c == '\r') end_line();
    if (byte >= 0x80 || absl::ascii_isalnum(byte)) line += c;
  }
  end_line();
  std::ranges::sort(hashes);
  hashes.erase(std::ranges::unique(hashes).begin(), hashes.end());
  return hashes;
}

bool CanBeSketched(std::string_view text) {
  return text.size() <= kLargestSketched && text.find('\0') == std::string_view::npos;
}

// A link is not followed, since it may lead out of the repository.
std::optional<std::string> ReadToSketch(const std::filesystem::path& file) {
  std::error_code error;
  if (std::filesystem::is_symlink(file, error) || std::filesystem::file_size(file, error) > kLargestSketched)
    return std::nullopt;
  return ReadBytes(file);
}

}  // namespace

Sketch Sketch::OfText(std::string_view text) {
  constexpr size_t kFewestLines = 5;
  constexpr size_t kSampledLines = 128;
  Sketch sketch;
  if (CanBeSketched(text)) sketch.hashes_ = LineHashes(text);
  sketch.hashes_.resize(
      sketch.hashes_.size() < kFewestLines ? 0 : std::min(sketch.hashes_.size(), kSampledLines));
  return sketch;
}

Sketch Sketch::OfFile(const std::filesystem::path& file) { return OfText(ReadToSketch(file).value_or("")); }

Sketch Sketch::Decode(const std::string& encoded) {
  Sketch sketch;
  for (const absl::string_view word : absl::StrSplit(encoded, ',')) {
    if (uint32_t hash = 0; absl::SimpleHexAtoi(word, &hash)) sketch.hashes_.push_back(hash);
  }
  return sketch;
}

std::string Sketch::Encode() const { return fmt::format("{:x}", fmt::join(hashes_, ",")); }

bool Sketch::IsRewrittenIn(const std::filesystem::path& file) const {
  const std::optional<std::string> text = empty() ? std::nullopt : ReadToSketch(file);
  if (!text || !CanBeSketched(*text)) return false;
  const std::vector<uint32_t> now = LineHashes(*text);
  const auto kept =
      std::ranges::count_if(hashes_, [&](uint32_t hash) { return std::ranges::binary_search(now, hash); });
  return kept * 3 <= std::ssize(hashes_);
}

}  // namespace remora::cli::code
