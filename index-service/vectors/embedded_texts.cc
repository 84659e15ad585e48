#include "index-service/vectors/embedded_texts.h"

#include "common/utf8.h"
#include "index-service/text/passages.h"
#include "index-service/text/small_talk.h"

namespace remora::memory {
namespace {

// Two or three sentences, in any script.
constexpr size_t kOpeningBytes = 200;

std::string OpeningOf(std::string_view text) {
  size_t end = std::min(text.size(), kOpeningBytes);
  while (end < text.size() && end > 0 && utf8::IsContinuation(text[end])) --end;
  return std::string(text.substr(0, end));
}

std::vector<std::string> WithPassages(std::string_view text) {
  std::vector<std::string> texts = {std::string(text)};
  for (const std::string_view passage : text::Passages(text)) texts.emplace_back(passage);
  return texts;
}

}  // namespace

std::vector<std::string> TextsToEmbed(const storage::Memory& memory) {
  if (memory.traits.tier == Tier::kTurn) {
    // Commands and errors are found by their words.
    if (storage::IsWork(memory.voice)) return {};
    if (memory.voice == storage::Voice::kAgent && text::IsNarration(memory.content)) return {};
    return {OpeningOf(memory.content)};
  }
  std::vector<std::string> texts = WithPassages(memory.content);
  for (const std::string_view phrase : PhrasesOf(memory.traits.when)) texts.emplace_back(phrase);
  return texts;
}

std::vector<std::string> TextsToEmbed(const storage::Episode& episode) {
  return episode.is_digest() ? std::vector{OpeningOf(episode.summary)} : WithPassages(episode.summary);
}

}  // namespace remora::memory
