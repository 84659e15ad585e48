#include "cli/markdown/page.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "cli/markdown/escapes.h"
#include "common/status.h"
#include "common/store/traits.h"
#include "common/utf8.h"

namespace remora::cli::files {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr std::string_view kMarkerStart = "<!-- mem:";
constexpr std::string_view kEndStart = "<!-- remora:end ";
constexpr std::string_view kCommentEnd = "-->";
constexpr std::string_view kFilePrefix = "file:";
constexpr std::string_view kWhenStart = "when:\"";
constexpr std::string_view kEscapedInWhen = "\"<>";
constexpr std::string_view kEscapedInMarker = " <>";

// Not utf8::Trim: other spaces are written unescaped, and must read back.
std::string_view TrimEnd(std::string_view text) {
  return text.substr(0, absl::StripTrailingAsciiWhitespace({text.data(), text.size()}).size());
}

std::string_view TrimStart(std::string_view text) {
  return text.substr(text.size() - absl::StripLeadingAsciiWhitespace({text.data(), text.size()}).size());
}

std::string TitleStart(std::string_view kind) {
  return fmt::format("# {}{}s for ", absl::ascii_toupper(static_cast<unsigned char>(kind[0])),
                     kind.substr(1));
}

std::string Title(const Place& place) {
  return TitleStart(place.kind) + (place.project.empty() ? "every project" : EscapeName(place.project, "<"));
}

// Of any place, since the file may have been moved.
bool IsTitle(std::string_view line) {
  return std::ranges::any_of(kMemoryKinds,
                             [&](std::string_view kind) { return line.starts_with(TitleStart(kind)); });
}

// Each line after the first that is not empty gets `prefix`.
std::string Indented(std::string_view text, std::string_view prefix) {
  std::string indented;
  for (size_t end = 0; (end = text.find('\n')) != kNone;) {
    indented += text.substr(0, end + 1);
    text.remove_prefix(end + 1);
    indented += text.starts_with('\n') ? TrimEnd(prefix) : prefix;
  }
  return indented.append(text);
}

// The column at which the text of a list item starts, or 0 if `line` is none. Any space may follow the sign:
// pasted text has no-break spaces, and an input method types wide ones.
size_t BulletWidth(std::string_view line) {
  const size_t indent = line.find_first_not_of(' ');
  if (indent > 3 || line == "* * *") return 0;
  const size_t sign = line.find_first_not_of("0123456789", indent);
  if (sign == kNone || std::string_view(sign == indent ? "-*+" : ".)").find(line[sign]) == kNone) return 0;
  size_t next = sign + 1;
  return next == line.size() || utf8::IsSpace(utf8::Next(line, next)) ? sign + 2 : 0;
}

// The backticks or tildes with which `line` opens or closes a block of code.
std::string_view FenceOf(std::string_view line) {
  line = TrimStart(line);
  if (!line.starts_with("```") && !line.starts_with("~~~")) return {};
  const std::string_view fence = line.substr(0, line.find_first_not_of(line[0]));
  return line[0] == '`' && line.find('`', fence.size()) != kNone ? std::string_view() : fence;
}

// Whether `line` ends a list item even with no blank line before it.
bool Interrupts(std::string_view line) {
  return line.starts_with('#') || line.starts_with('>') || line.starts_with("---") || line == "* * *" ||
         !FenceOf(line).empty() || (line.starts_with("<!--") && !line.starts_with(kMarkerStart));
}

// Takes `when:"..."` out of a marker, whose other parts hold no space.
absl::Status TakeWhen(std::string& inside, std::string& when) {
  size_t start = inside.find(kWhenStart);
  while (start != kNone &&
         (start == 0 || !absl::ascii_isblank(static_cast<unsigned char>(inside[start - 1]))))
    start = inside.find(kWhenStart, start + 1);
  if (start == kNone) return absl::OkStatus();
  const size_t text = start + kWhenStart.size();
  const size_t end = inside.find('"', text);
  if (end == kNone) return InvalidArgument("the marker's when has lost its closing quotation mark");
  when = UnescapeName(std::string_view(inside).substr(text, end - text));
  inside.erase(start, end + 1 - start);
  return utf8::IsValid(when) ? absl::OkStatus()
                             : InvalidArgument("the marker holds a %-escape that is not UTF-8");
}

absl::Status ReadMarker(std::string inside, Block& block) {
  RETURN_IF_ERROR(TakeWhen(inside, block.marks.when));
  const std::vector<std::string> words = absl::StrSplit(inside, absl::ByAnyChar(" \t"), absl::SkipEmpty());
  if (words.empty() || !absl::SimpleAtoi(words[0], &block.id) || block.id <= 0)
    return InvalidArgument("the marker has lost its number; put it back, or remove the marker");
  for (size_t i = 1; i < words.size(); ++i) {
    const std::string word = UnescapeName(words[i]);
    if (!utf8::IsValid(word)) return InvalidArgument("the marker holds a %-escape that is not UTF-8");
    if (const std::optional<Stamp> stamp = Stamp::Parse(word); stamp && i == 1) {
      block.stamp = *stamp;
    } else if (word.starts_with('#')) {
      block.marks.tags.push_back(word.substr(1));
    } else if (word.starts_with(kFilePrefix)) {
      block.marks.files.push_back(word.substr(kFilePrefix.size()));
    } else if (word == "pinned") {
      block.marks.pinned = true;
    } else if (word == "resolved") {
      block.marks.resolved = true;
    } else if (word != "locked") {
      return InvalidArgument(
          R"("{}" means nothing in a marker; it takes pinned, resolved, #TAG, file:PATH and one when:"TEXT")",
          word);
    }
  }
  return absl::OkStatus();
}

class Parser {
 public:
  absl::Status Take(std::string_view typed, size_t number, bool is_last);
  absl::StatusOr<Page> Finish();

 private:
  bool InBullet() const { return is_open_ && page_.blocks.back().is_bullet; }
  bool ContinuesBullet(std::string_view line) const;
  void Open(size_t number, bool is_bullet);
  void Close();
  absl::Status AddToBullet(std::string_view text, bool is_last);
  absl::Status AddToProse(std::string_view line, size_t number);

  Page page_;
  bool is_open_ = false;  // The last block may go on.
  bool after_blank_ = false;
  size_t bullet_width_ = 0;
  std::string fence_;  // Of the block of code that the prose is in.
  size_t fence_line_ = 0;
};

absl::Status Parser::Take(std::string_view typed, size_t number, bool is_last) {
  const std::string_view line = TrimEnd(typed);
  if (line.starts_with("<<<<<<<") || line.starts_with(">>>>>>>"))
    return InvalidArgument("this is a marker of a merge conflict; resolve the conflict first");
  if (!utf8::IsValid(line) || line.find('\0') != kNone)
    return InvalidArgument("this is not UTF-8 text; save the file as UTF-8");
  if (!fence_.empty()) return AddToProse(typed, number);
  const bool continues = ContinuesBullet(line);
  after_blank_ = line.empty();
  if (line.empty()) {
    if (is_open_) page_.blocks.back().text += '\n';
  } else if (TrimStart(line).starts_with(kEndStart) && line.ends_with(kCommentEnd)) {
    Close();
    const std::string_view rest = TrimStart(line).substr(kEndStart.size());
    if (!page_.edition) page_.edition = rest.substr(0, rest.find(' '));
  } else if (continues) {
    const size_t indent = line[0] == '\t' ? 1 : std::min(line.find_first_not_of(' '), bullet_width_);
    return AddToBullet(line.substr(indent), is_last);
  } else if (const size_t width = BulletWidth(line); width > 0) {
    Open(number, true);
    bullet_width_ = width;
    return AddToBullet(line.substr(utf8::Prefix(line, width).size()), is_last);
  } else if (page_.blocks.empty() && !page_.has_title && IsTitle(line)) {
    page_.has_title = true;
  } else {
    return AddToProse(typed, number);
  }
  return absl::OkStatus();
}

bool Parser::ContinuesBullet(std::string_view line) const {
  if (!InBullet() || line.empty()) return false;
  if (line[0] == '\t' || line.find_first_not_of(' ') >= bullet_width_) return true;
  return !after_blank_ && BulletWidth(line) == 0 && !Interrupts(line);
}

void Parser::Open(size_t number, bool is_bullet) {
  Close();
  page_.blocks.push_back({.line = number, .is_bullet = is_bullet});
  is_open_ = true;
}

void Parser::Close() {
  if (!std::exchange(is_open_, false)) return;
  Block& block = page_.blocks.back();
  block.text =
      block.is_bullet ? UnescapeText(TrimStart(TrimEnd(block.text))) : std::string(TrimEnd(block.text));
}

absl::Status Parser::AddToBullet(std::string_view text, bool is_last) {
  Block& block = page_.blocks.back();
  const size_t start = text.find(kMarkerStart);
  if (start == kNone) {
    block.text.append(text).push_back('\n');
    return absl::OkStatus();
  }
  const size_t inside = start + kMarkerStart.size();
  const size_t end = text.find(kCommentEnd, inside);
  if (block.id != 0 || text.find(kMarkerStart, inside) != kNone)
    return InvalidArgument(
        "this bullet has two markers; give each memory a bullet at the margin, or remove one");
  std::string rest(TrimEnd(text.substr(0, start)));
  if (end != kNone) {
    RETURN_IF_ERROR(ReadMarker(std::string(text.substr(inside, end - inside)), block));
    rest += text.substr(end + kCommentEnd.size());
  } else if (!is_last || page_.edition) {
    return InvalidArgument("the marker has lost its \"{}\"", kCommentEnd);
  }
  if (!rest.empty()) block.text.append(rest).push_back('\n');
  return absl::OkStatus();
}

absl::Status Parser::AddToProse(std::string_view line, size_t number) {
  // Taking it for prose would make its memory look removed.
  if (line.find(kMarkerStart) != kNone) {
    return fence_.empty() ? InvalidArgument("this memory is in no bullet; start it with \"- \" at the margin")
                          : InvalidArgument("this memory is in the block of code of line {}", fence_line_);
  }
  if (!is_open_ || InBullet()) Open(number, false);
  page_.blocks.back().text.append(line).push_back('\n');
  if (const std::string_view fence = FenceOf(line); fence_.empty()) {
    fence_ = fence;
    fence_line_ = number;
  } else if (fence.starts_with(fence_)) {
    fence_.clear();
  }
  return absl::OkStatus();
}

absl::StatusOr<Page> Parser::Finish() {
  if (!fence_.empty()) return InvalidArgument("{}: this block of code is never closed", fence_line_);
  Close();
  return std::move(page_);
}

}  // namespace

absl::StatusOr<Page> ParsePage(const std::vector<std::string>& lines) {
  Parser parser;
  for (size_t number = 1; number <= lines.size(); ++number) {
    if (const absl::Status taken = parser.Take(lines[number - 1], number, number == lines.size());
        !taken.ok())
      return Annotate(taken, std::to_string(number));
  }
  return parser.Finish();
}

bool IsScrap(const Block& block, const Place& place) {
  return !block.is_bullet && block.text.find('\n') == kNone &&
         (Title(place).starts_with(block.text) || kEndStart.starts_with(block.text) ||
          block.text.starts_with(kEndStart));
}

std::string Bullet(const Memory& memory, const Stamp& stamp) {
  const std::string text = EscapeText(memory.text);
  // After the last line of a block of code, the marker would keep the block open.
  std::string bullet =
      fmt::format("- {}{}{}{} {}", Indented(text, "  "), text.find('\n') == kNone ? " " : "\n  ",
                  kMarkerStart, memory.id, stamp.word());
  if (memory.locked) bullet += " locked";
  if (memory.marks.pinned) bullet += " pinned";
  if (memory.marks.resolved) bullet += " resolved";
  for (const std::string& tag : memory.marks.tags)
    bullet.append(" #").append(EscapeName(tag, kEscapedInMarker));
  for (const std::string& file : memory.marks.files)
    bullet.append(" ").append(kFilePrefix).append(EscapeName(file, kEscapedInMarker));
  if (!memory.marks.when.empty())
    bullet += fmt::format(" {}{}\"", kWhenStart, EscapeName(memory.marks.when, kEscapedInWhen));
  return bullet.append(" ").append(kCommentEnd);
}

void PageWriter::AddMemory(const Memory& memory, const Stamp& stamp) {
  if (!std::exchange(ends_in_bullet_, true)) body_ += '\n';
  body_.append(Bullet(memory, stamp)).push_back('\n');
}

void PageWriter::AddProse(std::string_view text) {
  // Indented, it would be read as part of the bullet.
  body_.append("\n").append(std::exchange(ends_in_bullet_, false) ? TrimStart(text) : text).push_back('\n');
}

std::string PageWriter::Finish(const Place& place, std::string_view edition) const {
  const std::string end = fmt::format("\n{}{} (keep this line) {}\n", kEndStart, edition, kCommentEnd);
  return Title(place).append("\n").append(body_).append(end);
}

std::string QuoteRefused(int64_t id, std::string_view text) {
  return fmt::format("> Not applied, because mem:{} is locked:\n> {}", id, Indented(EscapeText(text), "> "));
}

}  // namespace remora::cli::files
