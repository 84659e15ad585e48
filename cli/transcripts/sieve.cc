#include "cli/transcripts/sieve.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "common/os/encoding.h"
#include "common/shell/outcome.h"
#include "common/utf8.h"

namespace remora::cli::capture {
namespace {

// Room for the longest turn that the service takes, with every character escaped.
constexpr size_t kLongestText = size_t{4} << 20U;
constexpr size_t kLongestKey = 8192;
constexpr size_t kMostBytes = size_t{24} << 20U;
constexpr size_t kLongestShortText = size_t{64} << 10U;
constexpr size_t kMostValues = 400'000;

// For all the outputs of a record, which may be a whole conversation. Any more become null.
constexpr size_t kMostEndBytes = size_t{8} << 20U;

// Whether a "\n" starts at `at` in a piece of a JSON text. False if that depends on what precedes the piece.
bool IsEscapedNewline(std::string_view text, size_t at, bool is_start) {
  const size_t other = text.find_last_not_of('\\', at);
  if (other == std::string_view::npos) return is_start && at % 2 == 0;
  return (at - other) % 2 == 1;
}

// Takes a "\uXXXX" from the start of `text`, if it is one and lies in this range.
std::optional<char32_t> TakeCodeUnit(std::string_view& text, uint32_t least, uint32_t most) {
  if (text.size() < 6 || !text.starts_with("\\u")) return std::nullopt;
  uint32_t unit = 0;
  const char* const end = text.data() + 6;
  if (std::from_chars(text.data() + 2, end, unit, 16).ptr != end || unit < least || unit > most)
    return std::nullopt;
  text.remove_prefix(6);
  return unit;
}

// `text` starts with a backslash. What is malformed becomes U+FFFD: a program may print anything.
char32_t TakeEscape(std::string_view& text) {
  constexpr char32_t kReplacement = 0xFFFD;
  if (const std::optional<char32_t> unit = TakeCodeUnit(text, 0, 0xFFFF)) {
    if (*unit < 0xD800 || *unit > 0xDFFF) return *unit;
    const std::optional<char32_t> low = *unit < 0xDC00 ? TakeCodeUnit(text, 0xDC00, 0xDFFF) : std::nullopt;
    return low ? 0x10000 + ((*unit - 0xD800) << 10U) + (*low - 0xDC00) : kReplacement;
  }
  constexpr std::string_view kLetters = R"(n"\trbf/)";
  constexpr std::u32string_view kMeanings = U"\n\"\\\t\r\b\f/";
  const size_t which = text.size() > 1 ? kLetters.find(text[1]) : std::string_view::npos;
  text.remove_prefix(which == std::string_view::npos ? 1 : 2);
  return which == std::string_view::npos ? kReplacement : kMeanings[which];
}

std::string Unescaped(std::string_view text) {
  const bool is_ascii =
      std::ranges::all_of(text, [](char byte) { return static_cast<unsigned char>(byte) < 0x80; });
  std::string plain;
  plain.reserve(text.size());
  while (!text.empty()) {
    const size_t slash = std::min(text.find('\\'), text.size());
    plain += text.substr(0, slash);
    text.remove_prefix(slash);
    if (!text.empty()) utf8::Append(TakeEscape(text), plain);
  }
  return is_ascii || utf8::IsValid(plain) ? plain : utf8::Repair(plain);
}

// Gathers a text, still escaped, in bounded memory.
class Ends {
 public:
  void Add(std::string_view piece) {
    const size_t room = std::min(kEnd - head_.size(), piece.size());
    head_ += piece.substr(0, room);
    piece.remove_prefix(room);
    rest_ += piece.size();
    if (piece.size() >= kEnd) tail_.clear();
    tail_ += piece.substr(piece.size() - std::min(piece.size(), kEnd));
    if (tail_.size() > 2 * kEnd) tail_.erase(0, tail_.size() - kEnd);
  }

  // Half a line could be half a secret, or half a character.
  std::string Take() && {
    if (rest_ <= kEnd) return std::move(head_) + tail_;
    constexpr size_t kNowhere = std::string_view::npos;
    size_t end = head_.rfind("\\n");
    while (end != kNowhere && !IsEscapedNewline(head_, end, true))
      end = end == 0 ? kNowhere : head_.rfind("\\n", end - 1);
    head_.resize(end == kNowhere ? 0 : end + 2);
    const std::string_view tail = std::string_view(tail_).substr(tail_.size() - kEnd);
    size_t start = tail.find("\\n");
    while (start != kNowhere && !IsEscapedNewline(tail, start, false)) start = tail.find("\\n", start + 1);
    if (start != kNowhere) head_ += tail.substr(start + 2);
    return std::move(head_);
  }

 private:
  static constexpr size_t kEnd = shell::kOutputEndBytes;

  std::string head_;
  std::string tail_;
  size_t rest_ = 0;  // How much came after the head.
};

class Sieve {
 public:
  explicit Sieve(Scanner& scanner) : scanner_(scanner) {}

  Sifted Run(const Selection& selection) && {
    result_.complete = CopyValue(selection);
    return std::move(result_);
  }

 private:
  bool CopyValue(const Selection& selection) {
    result_.too_large = result_.too_large || ++values_ > kMostValues || result_.json.size() > kMostBytes;
    if (result_.too_large) result_.json.clear();
    switch (scanner_.Peek()) {
      case '{':
        return CopyObject(selection);
      case '[':
        return CopyList(selection);
      case '"':
        return CopyText(selection);
      default:
        return ReadWord(result_.json);
    }
  }

  bool CopyObject(const Selection& selection) {
    const Selection* const any = selection.Find("*");
    scanner_.Advance(1);
    result_.json += any ? '[' : '{';
    std::string_view comma;
    for (bool more = scanner_.Peek() != '}'; more; more = scanner_.Take(',')) {
      std::string key;
      if (!ReadText(key, kLongestKey) || !scanner_.Take(':')) return false;
      const Selection* const member = any ? any : selection.Find(key);
      if (member == nullptr || key.size() > kLongestKey) {
        if (!SkipValue()) return false;
        continue;
      }
      result_.json.append(std::exchange(comma, ",")).append(any ? R"({"key":")" : "\"");
      result_.json.append(key).append(any ? R"(","value":)" : "\":");
      if (!CopyValue(*member)) return false;
      if (any) result_.json += '}';
    }
    result_.json += any ? ']' : '}';
    return scanner_.Take('}');
  }

  bool CopyList(const Selection& selection) {
    scanner_.Advance(1);
    result_.json += '[';
    std::string_view comma;
    for (bool more = scanner_.Peek() != ']'; more; more = scanner_.Take(',')) {
      // Without lists in lists, we recurse no deeper than the selection.
      const bool wanted = scanner_.Peek() != '[';
      if (wanted) result_.json += std::exchange(comma, ",");
      if (!(wanted ? CopyValue(selection) : SkipValue())) return false;
    }
    result_.json += ']';
    return scanner_.Take(']');
  }

  bool CopyText(const Selection& selection) {
    const size_t limit = selection.only_if_short() ? kLongestShortText : kLongestText;
    std::string text;
    Ends ends;
    const bool keeps_ends = selection.only_ends() && end_bytes_ < kMostEndBytes;
    const bool may_be_whole = !selection.only_ends() || !selection.opening().empty();
    if (!ReadText(text, may_be_whole ? limit : 0, selection.opening(), keeps_ends ? &ends : nullptr))
      return false;
    const bool is_wanted = may_be_whole && text.starts_with(selection.opening());
    if (!is_wanted && keeps_ends) {
      result_.json.append(R"({"~":)").append(std::to_string(result_.outputs.size())).append("}");
      end_bytes_ += result_.outputs.emplace_back(Unescaped(std::move(ends).Take())).size();
    } else if (!is_wanted || text.size() > limit) {
      if (is_wanted && !selection.only_if_short()) ++result_.long_texts;
      result_.json += "null";
    } else {
      result_.json.append("\"").append(text).append("\"");
    }
    return true;
  }

  bool SkipValue() {
    std::string ignored;
    size_t depth = 0;
    do {
      const char symbol = scanner_.Peek();
      const bool opens = symbol == '{' || symbol == '[';
      const bool closes = symbol == '}' || symbol == ']';
      if (opens || (depth > 0 && (closes || symbol == ',' || symbol == ':'))) {
        scanner_.Advance(1);
        if (opens) ++depth;
        if (closes) --depth;
      } else if (!(symbol == '"' ? ReadText(ignored, 0) : ReadWord(ignored))) {
        return false;
      }
      ignored.clear();
    } while (depth > 0);
    return true;
  }

  // Gives `text` what is between the quotes, still escaped. It stops growing once it is over `limit`, or
  // proves not to start with `opening`. `both_ends` gets all of it.
  bool ReadText(std::string& text, size_t limit, std::string_view opening = "", Ends* both_ends = nullptr) {
    if (!scanner_.Take('"')) return false;
    for (bool escaped = false;;) {
      const std::string_view ahead = scanner_.Ahead();
      if (ahead.empty()) return false;
      const size_t length = std::min(ahead.find('"'), ahead.size());
      size_t slashes = 0;
      while (slashes < length && ahead[length - 1 - slashes] == '\\') ++slashes;
      escaped = (slashes % 2 == 1) != (escaped && slashes == length);
      const bool at_quote = length < ahead.size();
      const bool ends = at_quote && !std::exchange(escaped, false);
      const std::string_view piece = ahead.substr(0, ends ? length : length + 1);
      if (both_ends != nullptr) both_ends->Add(piece);
      if (limit > 0 && text.size() <= limit) {
        text += piece;
        if (text.size() >= opening.size() && !text.starts_with(opening)) limit = 0;
      }
      scanner_.Advance(at_quote ? length + 1 : length);
      if (ends) return true;
    }
  }

  // A number, true, false or null.
  bool ReadWord(std::string& out) {
    constexpr size_t kLongestWord = 400;
    size_t total = 0;
    for (std::string_view ahead; !(ahead = scanner_.Ahead()).empty();) {
      const size_t length = std::min(ahead.find_first_of(",:{}[]\" \t\r\n"), ahead.size());
      total += length;
      if (total > kLongestWord) return false;
      out += ahead.substr(0, length);
      scanner_.Advance(length);
      if (length < ahead.size()) break;
    }
    return total > 0;
  }

  Scanner& scanner_;
  Sifted result_;
  size_t values_ = 0;
  size_t end_bytes_ = 0;
};

}  // namespace

Selection::Selection(std::initializer_list<std::string_view> paths) {
  for (std::string_view path : paths) {
    const size_t caret = std::min(path.find('^'), path.size());
    std::string_view opening = path.substr(std::min(caret + 1, path.size()));
    path = path.substr(0, caret);
    if (path.ends_with("{}")) {
      path.remove_suffix(2);
      opening = "\"";  // Which no text starts with, unescaped.
    }
    const bool only_if_short = path.ends_with('?');
    const bool only_ends = path.ends_with('~');
    if (only_if_short || only_ends) path.remove_suffix(1);
    Selection* node = this;
    while (!path.empty()) {
      const std::string_view key = path.substr(0, path.find('.'));
      node = &node->members_[std::string(key)];
      path.remove_prefix(std::min(key.size() + 1, path.size()));
    }
    node->only_if_short_ = only_if_short;
    node->only_ends_ = only_ends;
    node->opening_ = opening;
  }
}

Selection Selection::With(const std::string& key, const Selection& other) const {
  Selection both = *this;
  both.only_if_short_ = only_if_short_ || other.only_if_short_;
  both.only_ends_ = only_ends_ || (key.empty() && other.only_ends_);
  if (key.empty() && !other.opening_.empty()) both.opening_ = other.opening_;
  auto& members = (key.empty() ? both : both.members_[key]).members_;
  for (const auto& [name, inner] : other.members_) members[name] = members[name].With("", inner);
  return both;
}

const Selection* Selection::Find(std::string_view key) const {
  const auto member = members_.find(key);
  return member == members_.end() ? nullptr : &member->second;
}

std::string_view Scanner::Ahead() {
  if (piece_.empty() && status_.ok()) {
    const absl::StatusOr<std::string_view> piece = input_.Read();
    status_ = piece.status();
    piece_ = piece.value_or("");
    MeasureLine();
    if (position_ == 0 && piece_.starts_with(kUtf8Mark)) Advance(kUtf8Mark.size());
  }
  return piece_.substr(0, usable_);
}

void Scanner::Advance(size_t count) {
  piece_.remove_prefix(count);
  usable_ -= count;
  position_ += count;
}

char Scanner::Peek() {
  for (std::string_view ahead; !(ahead = Ahead()).empty(); Advance(1)) {
    const char symbol = ahead.front();
    if (symbol != ' ' && symbol != '\t' && symbol != '\r' && symbol != '\n') return symbol;
  }
  return 0;
}

bool Scanner::Take(char symbol) {
  if (Peek() != symbol) return false;
  Advance(1);
  return true;
}

bool Scanner::NextLine() {
  while (!Ahead().empty()) Advance(usable_);
  if (piece_.empty()) return false;
  piece_.remove_prefix(1);
  ++position_;
  MeasureLine();
  return true;
}

void Scanner::MeasureLine() {
  usable_ = by_line_ ? std::min(piece_.find('\n'), piece_.size()) : piece_.size();
}

Sifted Sift(Scanner& scanner, const Selection& selection) { return Sieve(scanner).Run(selection); }

}  // namespace remora::cli::capture
