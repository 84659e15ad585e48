#include "training/examples.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <limits>
#include <set>

#include "common/os/file.h"
#include "common/status.h"

namespace remora::training {
namespace {

// The first are in the order of Statement::Kind.
constexpr auto kLabels = std::to_array<std::string_view>(
    {"rule", "correction", "decision", "preference", "role", "stack", "fact", "objection", "none"});
constexpr size_t kCorrection = 1;
constexpr size_t kObjection = 7;
constexpr size_t kNone = 8;

// Neighbouring blocks stay in one fold, and so do most of a scenario's versions in the other languages.
constexpr size_t kBlocksTogether = 14;

struct Block {
  bool after_reply = false;
  std::string prompt;
  std::vector<size_t> labels;  // One for each byte of `prompt`.
};

absl::StatusOr<Block> ParseBlock(const std::string& written, const std::filesystem::path& file) {
  Block block;
  for (const std::string& line : std::vector<std::string>(absl::StrSplit(written, '\n', absl::SkipEmpty()))) {
    if (line.starts_with("> ")) {
      block.after_reply = true;
      continue;
    }
    const size_t colon = line.find(": ");
    const auto* const label = std::ranges::find(kLabels, line.substr(0, colon));
    if (colon == std::string::npos || label == kLabels.end())
      return InvalidArgument("{}: expected `> reply` or `label: sentence`, not: {}", file.string(), line);
    block.prompt += line.substr(colon + 2) + "\n";
    block.labels.resize(block.prompt.size(), static_cast<size_t>(label - kLabels.begin()));
  }
  return block;
}

void AddExamples(const Block& block, bool english, size_t fold, std::vector<Example>& examples) {
  const auto readings = text::statements::Read(block.prompt, std::numeric_limits<size_t>::max());
  for (size_t i = 0; i < readings.size(); ++i) {
    const std::string_view sentence = readings[i].sentence.text;
    const size_t label = block.labels[static_cast<size_t>(sentence.data() - block.prompt.data())];
    Example example = {.text = std::string(sentence),
                       .own = OwnFeatures(readings[i]),
                       .in_exchange = FeaturesInExchange(readings, i, block.after_reply),
                       .thresholds = ThresholdsFor(WordingOf(readings[i])),
                       .english = english,
                       .fold = fold};
    if (label < kObjection) example.kind = static_cast<text::Statement::Kind>(label);
    // A bug report that opens a conversation would be an objection after a reply.
    if (label == kCorrection || label == kObjection) {
      example.objects = true;
    } else if (label != kNone || (block.after_reply && i == 0)) {
      example.objects = false;
    }
    examples.push_back(std::move(example));
  }
}

}  // namespace

absl::StatusOr<std::vector<Example>> ReadExamples(const std::filesystem::path& folder) {
  std::set<std::filesystem::path> files;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (entry.path().extension() == ".txt") files.insert(entry.path());
  }
  if (files.empty()) return NotFound("{} has no examples", folder.string());
  std::vector<Example> examples;
  for (const std::filesystem::path& file : files) {
    ASSIGN_OR_RETURN(const std::string content, ReadFile(file));
    const std::vector<std::string> blocks = absl::StrSplit(content, "\n\n");
    for (size_t i = 0; i < blocks.size(); ++i) {
      ASSIGN_OR_RETURN(const Block block, ParseBlock(blocks[i], file));
      AddExamples(block, file.filename().string().starts_with("en"), i / kBlocksTogether % kFolds, examples);
    }
  }
  return examples;
}

}  // namespace remora::training
