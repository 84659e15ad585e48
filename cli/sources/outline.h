// A Markdown text, by its headings.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace remora::cli::sources {

struct Section {
  // A paragraph, a block of code, or an item of a list, as it is written.
  struct Block {
    std::string text;
    bool is_item = false;
    bool is_code = false;
  };

  std::vector<std::string> headings;  // From the outermost to its own. None before the first heading.
  std::vector<Block> blocks;

  std::string_view heading() const {
    return headings.empty() ? std::string_view() : std::string_view(headings.back());
  }
};

struct Outline {
  std::vector<Section> sections;
  std::vector<std::string> includes;  // The paths in "@docs/style.md", outside code.
  std::vector<std::string> code_spans;
};

// `markdown` is valid UTF-8. Comments, rulers and lines that only include a file are left out.
Outline OutlineOf(std::string_view markdown);

// The section's text in parts of about `bytes`, each of which makes sense alone: no block is divided, code
// stays with the words before it, and each part of a list has the line that introduces it.
std::vector<std::string> PartsOf(const Section& section, size_t bytes);

// Cuts at the last paragraph, line or word that fits.
std::vector<std::string_view> Pieces(std::string_view text, size_t most_characters);

}  // namespace remora::cli::sources
