#include "index-service/text/outline.h"

#include <algorithm>
#include <iterator>

#include "common/utf8.h"
#include "index-service/text/cues.h"
#include "index-service/text/passages.h"

namespace remora::text {
namespace {

bool IsOneOf(char32_t character, std::u32string_view set) {
  return set.find(character) != std::u32string_view::npos;
}

// The code fences and brackets that are closed, by their start. A bracket must close within its paragraph,
// so that a stray one costs nothing.
std::vector<Span> Enclosures(std::u32string_view text) {
  constexpr std::u32string_view kFence = U"```";
  constexpr std::u32string_view kOpeners = U"([{（「『【";
  constexpr std::u32string_view kClosers = U")]}）」』】";
  std::vector<Span> enclosures;
  std::vector<size_t> open;
  for (size_t at = 0; at < text.size(); ++at) {
    const std::u32string_view rest = text.substr(at);
    if (rest.starts_with(kFence)) {
      const size_t close = rest.find(kFence, kFence.size());
      if (close == std::u32string_view::npos) continue;
      enclosures.push_back({at, at + close + kFence.size()});
      at = enclosures.back().end - 1;
    } else if (rest.starts_with(U"\n\n") || rest.starts_with(U"\n\r\n")) {
      open.clear();
    } else if (IsOneOf(text[at], kOpeners)) {
      open.push_back(at);
    } else if (!open.empty() && text[at] == kClosers[kOpeners.find(text[open.back()])]) {
      enclosures.push_back({open.back(), at + 1});
      open.pop_back();
    }
  }
  std::ranges::sort(enclosures);
  return enclosures;
}

// Where each sentence or line but the first starts.
std::vector<size_t> SentenceStarts(std::u32string_view text) {
  const std::vector<Span> enclosures = Enclosures(text);
  auto enclosure = enclosures.begin();
  size_t enclosed_until = 0;
  std::vector<size_t> starts;
  bool begun = false;
  bool ended = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char32_t character = text[at];
    if (utf8::IsSpace(character)) {
      ended = ended || (begun && (character == U'\n' || IsOneOf(text[at - 1], U".!?")));
      continue;
    }
    const bool is_stop = IsOneOf(character, U"。．！？।");
    if (ended && !is_stop && at >= enclosed_until) starts.push_back(at);
    begun = true;
    ended = is_stop;
    for (; enclosure != enclosures.end() && enclosure->begin <= at; ++enclosure) {
      enclosed_until = std::max(enclosed_until, enclosure->end);
    }
  }
  return starts;
}

// `cuts` rise, and lie inside the text.
std::vector<Span> CutAt(const std::vector<size_t>& cuts, size_t length) {
  std::vector<Span> parts = {{0, length}};
  for (const size_t cut : cuts) {
    parts.back().end = cut;
    parts.push_back({cut, length});
  }
  return parts;
}

}  // namespace

size_t IndexAt(std::span<const Span> parts, size_t offset) {
  return static_cast<size_t>(std::ranges::upper_bound(parts, offset, {}, &Span::begin) - parts.begin()) - 1;
}

Outline::Outline(std::string text) : text_(std::move(text)) {
  std::u32string characters;
  for (size_t position = 0; position < text_.size();) {
    offsets_.push_back(position);
    characters += utf8::Next(text_, position);
  }
  offsets_.push_back(text_.size());

  std::vector<size_t> node_starts;
  const std::vector<std::string_view> passages = Passages(text_);
  for (size_t i = 1; i < passages.size(); ++i) {
    const auto byte = static_cast<size_t>(passages[i].data() - text_.data());
    node_starts.push_back(static_cast<size_t>(std::ranges::lower_bound(offsets_, byte) - offsets_.begin()));
  }
  nodes_ = CutAt(node_starts, length());

  std::vector<size_t> sentence_starts = SentenceStarts(characters);
  std::vector<size_t> block_starts;
  std::ranges::set_union(node_starts, sentence_starts, std::back_inserter(block_starts));
  blocks_ = CutAt(block_starts, length());

  std::erase_if(sentence_starts, [&](size_t start) { return OpensWithQualifier(Slice({start, length()})); });
  statements_ = CutAt(sentence_starts, length());
}

std::string_view Outline::Slice(Span span) const {
  return std::string_view(text_).substr(offsets_[span.begin], offsets_[span.end] - offsets_[span.begin]);
}

Span Outline::Trimmed(Span span) const {
  const auto is_space = [&](size_t at) {
    size_t position = offsets_[at];
    return utf8::IsSpace(utf8::Next(text_, position));
  };
  while (span.size() > 0 && is_space(span.begin)) ++span.begin;
  while (span.size() > 0 && is_space(span.end - 1)) --span.end;
  return span;
}

}  // namespace remora::text
