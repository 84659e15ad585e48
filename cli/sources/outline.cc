#include "cli/sources/outline.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <cmark.h>
#include <re2/re2.h>

#include <algorithm>
#include <memory>

#include "common/utf8.h"

namespace remora::cli::sources {
namespace {

constexpr size_t kLongestHeading = 100;

template <typename Visit>
void ForEachNode(cmark_node* root, Visit visit) {
  const std::unique_ptr<cmark_iter, void (*)(cmark_iter*)> nodes(cmark_iter_new(root), cmark_iter_free);
  for (cmark_event_type event = cmark_iter_next(nodes.get()); event != CMARK_EVENT_DONE;
       event = cmark_iter_next(nodes.get())) {
    cmark_node* const node = cmark_iter_get_node(nodes.get());
    const char* const literal = cmark_node_get_literal(node);
    if (event == CMARK_EVENT_ENTER) visit(cmark_node_get_type(node), literal == nullptr ? "" : literal);
  }
}

std::string WordsOf(cmark_node* heading) {
  std::string words;
  ForEachNode(heading, [&](cmark_node_type type, const char* literal) {
    if (type == CMARK_NODE_TEXT || type == CMARK_NODE_CODE) words += literal;
    if (type == CMARK_NODE_SOFTBREAK) words += ' ';
  });
  words = utf8::Repair(words);
  std::ranges::replace(words, '\n', ' ');
  return std::string(utf8::Trim(words));
}

// The top-level blocks, with each list replaced by its items.
std::vector<cmark_node*> BlocksOf(cmark_node* document) {
  std::vector<cmark_node*> blocks;
  for (cmark_node* node = cmark_node_first_child(document); node != nullptr; node = cmark_node_next(node)) {
    if (cmark_node_get_type(node) != CMARK_NODE_LIST) {
      blocks.push_back(node);
      continue;
    }
    for (cmark_node* item = cmark_node_first_child(node); item != nullptr; item = cmark_node_next(item))
      blocks.push_back(item);
  }
  return blocks;
}

void NoteReferences(cmark_node* document, Outline& outline) {
  static const LazyRE2 include = {R"((?:^|\s)@([\w./-]+\.md)\b)"};
  ForEachNode(document, [&](cmark_node_type type, const char* literal) {
    if (type == CMARK_NODE_CODE) outline.code_spans.emplace_back(literal);
    if (type != CMARK_NODE_TEXT) return;
    re2::StringPiece rest(literal);
    for (std::string path; RE2::FindAndConsume(&rest, *include, &path);) outline.includes.push_back(path);
  });
}

void AddBlock(cmark_node_type type, std::string text, Section& section) {
  static const LazyRE2 comment = {R"((?s)<!--.*?(?:-->|$))"};
  static const LazyRE2 only_includes = {R"((?:[-*+\s]*@[\w./~-]+\.md\s*)+)"};
  if (type == CMARK_NODE_HTML_BLOCK) RE2::GlobalReplace(&text, *comment, "");
  text = std::string(utf8::Trim(text));
  if (text.empty() || type == CMARK_NODE_THEMATIC_BREAK || RE2::FullMatch(text, *only_includes)) return;
  section.blocks.push_back({.text = std::move(text),
                            .is_item = type == CMARK_NODE_ITEM,
                            .is_code = type == CMARK_NODE_CODE_BLOCK});
}

bool Introduces(const Section::Block& block) {
  const std::string_view text = block.text;
  return !block.is_item && !block.is_code && (text.ends_with(':') || text.ends_with("**"));
}

}  // namespace

Outline OutlineOf(std::string_view markdown) {
  const std::string text = absl::StrReplaceAll(std::string(markdown), {{"\r\n", "\n"}, {"\r", "\n"}});
  const std::unique_ptr<cmark_node, void (*)(cmark_node*)> document(
      cmark_parse_document(text.data(), text.size(), CMARK_OPT_DEFAULT), cmark_node_free);
  const std::vector<std::string> lines = absl::StrSplit(text, '\n');
  const std::vector<cmark_node*> blocks = BlocksOf(document.get());
  const auto first_line = [&](size_t block) {
    if (block == blocks.size()) return lines.size();
    return std::clamp<size_t>(cmark_node_get_start_line(blocks[block]), 1, lines.size()) - 1;
  };
  Outline outline{.sections = {Section()}};
  NoteReferences(document.get(), outline);
  std::vector<int> levels;
  for (size_t i = 0; i < blocks.size(); ++i) {
    const cmark_node_type type = cmark_node_get_type(blocks[i]);
    const std::string words = type == CMARK_NODE_HEADING ? WordsOf(blocks[i]) : "";
    // A paragraph above a ruler is a heading too, by accident.
    if (type == CMARK_NODE_HEADING && utf8::Length(words) <= kLongestHeading) {
      const int level = cmark_node_get_heading_level(blocks[i]);
      std::erase_if(levels, [&](int outer) { return outer >= level; });
      std::vector<std::string> headings = outline.sections.back().headings;
      headings.resize(levels.size());
      headings.push_back(words);
      levels.push_back(level);
      outline.sections.push_back({.headings = std::move(headings)});
      continue;
    }
    std::string written;
    for (size_t line = first_line(i); line < first_line(i + 1); ++line) {
      written.append(lines[line], 0, lines[line].find_last_not_of(" \t") + 1).append("\n");
    }
    AddBlock(type, std::move(written), outline.sections.back());
  }
  return outline;
}

std::vector<std::string> PartsOf(const Section& section, size_t bytes) {
  std::vector<std::string> parts;
  std::string_view introduction;
  const Section::Block* previous = nullptr;
  for (const Section::Block& block : section.blocks) {
    if (!block.is_item) introduction = {};
    const bool belongs =
        previous != nullptr && ((block.is_code && !previous->is_code) || Introduces(*previous));
    if (previous != nullptr && (belongs || parts.back().size() + block.text.size() <= bytes)) {
      parts.back().append(block.is_item && previous->is_item ? "\n" : "\n\n");
    } else {
      parts.push_back(introduction.empty() ? "" : std::string(introduction) + "\n\n");
    }
    parts.back() += block.text;
    if (Introduces(block) && block.text.size() <= bytes / 2) introduction = block.text;
    previous = &block;
  }
  return parts;
}

std::vector<std::string_view> Pieces(std::string_view text, size_t most_characters) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    std::string_view piece = utf8::Prefix(text, most_characters);
    for (const std::string_view gap : {"\n\n", "\n", " "}) {
      const size_t at = piece.rfind(gap);
      if (piece.size() == text.size() || at == std::string_view::npos || at <= piece.size() / 2) continue;
      piece = piece.substr(0, at);
      break;
    }
    pieces.push_back(utf8::Trim(piece));
    text = utf8::TrimStart(text.substr(piece.size()));
  }
  return pieces;
}

}  // namespace remora::cli::sources
