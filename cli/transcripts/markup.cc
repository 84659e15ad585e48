#include "cli/transcripts/markup.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/utf8.h"

namespace remora::cli::capture {
namespace {

constexpr size_t kNone = std::string_view::npos;

struct Span {
  size_t start = 0;
  size_t end = 0;
};

// The next "<name>" or "<name attributes>".
std::optional<Span> FindTag(std::string_view text, std::string_view name, size_t from) {
  constexpr size_t kLongestAttributes = 1024;
  const std::string opening = fmt::format("<{}", name);
  for (size_t start = from; (start = text.find(opening, start)) != kNone; ++start) {
    const std::string_view rest = text.substr(start + opening.size(), kLongestAttributes);
    if (const size_t length = rest.find('>'); length == 0 || (length != kNone && rest.front() == ' '))
      return Span{.start = start, .end = start + opening.size() + length + 1};
  }
  return std::nullopt;
}

struct Element {
  Span opening;
  Span closing;
};

std::optional<Element> FindElement(std::string_view text, std::string_view name) {
  const std::optional<Span> opening = FindTag(text, name, 0);
  if (!opening) return std::nullopt;
  const std::optional<Span> closing = FindTag(text, fmt::format("/{}", name), opening->end);
  if (!closing) return std::nullopt;
  return Element{.opening = *opening, .closing = *closing};
}

std::string_view Inside(std::string_view text, const Element& element) {
  return text.substr(element.opening.end, element.closing.start - element.opening.end);
}

std::string Rewrite(std::string_view text, std::string_view name, bool keep_inside) {
  std::string kept;
  while (const std::optional<Element> element = FindElement(text, name)) {
    kept += text.substr(0, element->opening.start);
    if (keep_inside) kept += Inside(text, *element);
    text.remove_prefix(element->closing.end);
  }
  return kept += text;
}

}  // namespace

bool OpensWith(std::string_view text, std::initializer_list<std::string_view> openings) {
  text = utf8::TrimStart(text);
  return std::ranges::any_of(openings,
                             [text](std::string_view opening) { return text.starts_with(opening); });
}

std::string WithoutElements(std::string_view text, std::initializer_list<std::string_view> names) {
  std::string kept(text);
  if (text.find("</") == kNone) return kept;
  for (const std::string_view name : names) kept = Rewrite(kept, name, false);
  return kept;
}

std::optional<std::string_view> ElementText(std::string_view text, std::string_view name) {
  const std::optional<Element> element = FindElement(text, name);
  if (!element) return std::nullopt;
  return utf8::Trim(Inside(text, *element));
}

bool Unwrap(std::string& text, std::string_view name) {
  const size_t size = text.size();
  text = Rewrite(text, name, true);
  return text.size() != size;
}

std::vector<std::string_view> TextBlocks(Value content) {
  std::vector<std::string_view> texts;
  for (const Value block : content.is_list() ? content.items() : std::vector{content}) {
    if (block.is_text()) texts.push_back(block.text());
    if (IsOneOf(block["type"].text(), {"", "text", "Text", "input_text", "output_text"}) &&
        block["text"].is_text() && !block["thought"].is_true()) {
      texts.push_back(block["text"].text());
    }
  }
  return texts;
}

void AppendBlock(std::string& text, std::string_view block) {
  if (!utf8::TrimStart(block).empty()) text.append(text.empty() ? "" : "\n\n").append(block);
}

std::string JoinedText(Value content) {
  std::string text;
  for (const std::string_view block : TextBlocks(content)) AppendBlock(text, block);
  return text;
}

}  // namespace remora::cli::capture
