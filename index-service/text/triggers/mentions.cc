#include "index-service/text/triggers/mentions.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "common/utf8.h"
#include "index-service/text/stop_words.h"
#include "index-service/text/triggers/programs.h"

namespace remora::triggers {
namespace {

using Form = Mention::Form;
using Stance = Mention::Stance;

constexpr std::string_view kNegations =
    "never not no don't dont avoid stop nor cannot can't shouldn't mustn't discourage discourages forbid "
    "forbids ban bans nie niemals nicht nunca jamais";
constexpr std::string_view kRunning = "run runs running execute invoke";
constexpr std::string_view kUsing = "use uses using prefer try call";
constexpr std::string_view kExtensions =
    "c cc cpp h hpp cs go rs py pyi rb php java kt swift js jsx mjs cjs ts tsx vue svelte css scss html sh "
    "sql prisma proto graphql json jsonl yaml yml toml ini cfg conf xml csv lock mod sum md mdc rst txt tf "
    "tfstate tfvars gradle cmake ipynb pem snap sqlite";

struct Piece {
  enum class Type : uint8_t { kWord, kCode, kPause, kEnd };  // A comma or a colon pauses; a clause ends.

  Type type = Type::kEnd;
  std::string text;
  std::string folded;  // Of a word.
};

void AddWord(std::string_view word, std::vector<Piece>& pieces) {
  const size_t start = std::min(word.find_first_not_of("(\"'["), word.size());
  if (word.starts_with('(')) pieces.push_back({Piece::Type::kPause});
  word.remove_prefix(start);
  if (word.starts_with("**") && word.find('/') == std::string_view::npos) word.remove_prefix(2);
  std::string_view bare = word == "." ? word : word.substr(0, word.find_last_not_of(".,;:!?)\"']") + 1);
  const std::string_view marks = word.substr(bare.size());
  if (bare.ends_with("**") && !bare.ends_with("/**")) bare.remove_suffix(2);
  if (IsIn(bare, "- -- * — –")) {
    pieces.push_back({Piece::Type::kEnd});
  } else if (!bare.empty()) {
    pieces.push_back({Piece::Type::kWord, std::string(bare), absl::AsciiStrToLower(std::string(bare))});
  }
  if (marks.find_first_of(".;!?") != std::string_view::npos) {
    pieces.push_back({Piece::Type::kEnd});
  } else if (marks.find_first_of(",:)") != std::string_view::npos) {
    pieces.push_back({Piece::Type::kPause});
  }
}

std::vector<Piece> CutIntoPieces(std::string_view text) {
  std::vector<Piece> pieces;
  bool follows_code = false;
  while (!text.empty()) {
    const size_t ticks = std::min(text.find_first_not_of('`'), text.size());
    const size_t closing = ticks == 0 ? std::string_view::npos : text.find(text.substr(0, ticks), ticks);
    size_t length = std::max<size_t>(ticks, 1);
    if (closing != std::string_view::npos) {
      std::string_view code = text.substr(ticks, closing - ticks);
      if (ticks >= 3) code.remove_prefix(code.find('\n') + 1);  // The fence's language.
      pieces.push_back({Piece::Type::kCode, std::string(utf8::Trim(code))});
      length = closing + ticks;
    } else if (text.front() == '\n') {
      // A line may have been wrapped, or may follow "Never run:".
      const bool starts_item =
          text.size() > 1 && !absl::ascii_islower(text[1]) && text[1] != '`' && text[1] != ' ';
      if (starts_item) pieces.push_back({Piece::Type::kEnd});
    } else if (ticks == 0 && !absl::ascii_isspace(text.front())) {
      length = std::min(text.find_first_of(" \t\r\n`"), text.size());
      const std::string_view word = text.substr(0, length);
      AddWord(follows_code && word == "." ? ";" : word, pieces);
    }
    follows_code = closing != std::string_view::npos;
    text.remove_prefix(length);
  }
  return pieces;
}

bool LooksLikeFlag(std::string_view word) {
  static const LazyRE2 flag = {R"(--?[A-Za-z0-9][\w-]*(?:=\S+)?)"};
  return word.starts_with('-') && RE2::FullMatch({word.data(), word.size()}, *flag);
}

bool LooksLikePath(std::string_view word, bool is_code) {
  if (IsIn(word, "Makefile Dockerfile Gemfile Justfile Jenkinsfile CODEOWNERS node_modules")) return true;
  if (word.find_first_of("./") == std::string_view::npos || word.find("..") != std::string_view::npos)
    return false;
  static const LazyRE2 path = {R"([\pL\pN_.*?/~@+-]*[\pL\pN][\pL\pN_.*?/~@+-]*)"};
  if (!RE2::FullMatch({word.data(), word.size()}, *path) || word.starts_with('-') || word.starts_with('@'))
    return false;
  const std::string_view name = word.substr(word.rfind('/') + 1);
  const size_t dot = name.rfind('.');
  const std::string_view extension = dot == std::string_view::npos ? "" : name.substr(dot + 1);
  if (name == word) {
    if (word.starts_with('.'))
      return dot > 0 || (word.size() > 3 && !IsIn(extension, kExtensions) && word != ".NET");
    const bool is_product = extension == "js" && absl::ascii_isupper(word.front()) && !is_code;  // Node.js
    return IsIn(extension, kExtensions) && !is_product;
  }
  return is_code || name.empty() || IsIn(extension, kExtensions) || word.starts_with('.') ||
         word.starts_with("~/") || word.find('*') != std::string_view::npos;
}

class MentionFinder {
 public:
  explicit MentionFinder(std::string_view text) : pieces_(CutIntoPieces(text)) {}

  std::vector<Mention> Run() && {
    while (at_ < pieces_.size()) {
      const Piece& piece = pieces_[at_];
      const size_t found = mentions_.size();
      size_t length = 1;
      if (piece.type == Piece::Type::kCode) {
        ReadCode(piece.text);
      } else if (piece.type != Piece::Type::kWord) {
        if (piece.type == Piece::Type::kEnd || !GoesOn()) StartClause();
      } else if (length = ReadPlain(); length == 0) {
        ReadCue(piece.folded);
        length = 1;
      }
      at_ += length;
      if (mentions_.size() > found) mention_end_ = at_;
    }
    return std::move(mentions_);
  }

 private:
  // An end beyond the text.
  const Piece& PieceAt(size_t place) const { return place < pieces_.size() ? pieces_[place] : end_; }
  std::string_view Ahead(size_t steps) const { return PieceAt(at_ + steps).folded; }
  std::string_view Behind(size_t steps) const { return PieceAt(at_ - steps).folded; }
  bool IsBreak(size_t place) const { return PieceAt(place).type >= Piece::Type::kPause; }

  // Whether what is named up to `place` stands by itself, as in "use docker here" but not "use docker
  // volumes".
  bool EndsAt(size_t place) const {
    const std::string_view next = PieceAt(place).folded;
    return IsBreak(place) || text::IsStopWord(next) ||
           IsIn(next,
                "directly again anymore anywhere ever here instead locally manually please without "
                "unless except use straight first");
  }

  // Whether a pause is only that of a list, or of "never, ever".
  bool GoesOn() const {
    const Piece& next = PieceAt(at_ + 1);
    if (IsIn(next.folded, "or nor ever") || Behind(1) == "ever") return true;
    const bool is_item =
        next.type == Piece::Type::kCode || IsKnownProgram(next.text) || LooksLikePath(next.text, false);
    const bool lists =
        !clause_has_mention_ || PieceAt(at_ + 2).type == Piece::Type::kPause || IsIn(Ahead(2), "or and nor");
    return is_item && (lists || (is_listing_ && IsBreak(at_ + 2)));
  }

  void StartClause() {
    stance_ = Stance::kOther;
    clause_has_mention_ = is_listing_ = false;
    clause_start_ = at_ + 1;
    ++clause_;
  }

  void ReadCue(std::string_view word) {
    const bool advises = (IsIn(word, kUsing) || IsIn(word, kRunning) || word == "always") &&
                         clause_has_mention_ && !IsIn(Behind(1), "or nor") && !IsIn(Behind(1), kNegations);
    if (IsIn(word, kNegations) || (word == "of" && Behind(1) == "instead") ||
        (word == "than" && Behind(1) == "rather") || (word == "you" && Behind(2) == "why") ||
        (word == "over" && clause_has_mention_)) {
      stance_ = Stance::kAvoided;
    } else if (IsIn(word, "before after when whenever")) {
      stance_ = stance_ == Stance::kAvoided && clause_has_mention_ ? Stance::kOther : Stance::kOccasion;
    } else if (advises || IsIn(word, "forget skip without unless until except but so because since")) {
      stance_ = Stance::kOther;
    }
  }

  void Add(std::string text, Form form) {
    is_listing_ = clause_has_mention_ && PieceAt(at_ - 1).type == Piece::Type::kPause;
    const bool opens = at_ == clause_start_ || (at_ == clause_start_ + 1 && Behind(1) == "the");
    mentions_.push_back(
        {std::move(text), form, opens && stance_ == Stance::kOther ? Stance::kSubject : stance_, clause_});
    clause_has_mention_ = true;
  }

  bool IsRun() const { return IsIn(Behind(1), kRunning); }

  void AddPath(std::string_view path) {
    const bool is_edited = IsIn(Behind(1), "edit editing change changing modify touch delete remove in");
    const bool is_script =
        !is_edited && (path.ends_with(".sh") || path.starts_with("./")) && !path.ends_with('/');
    if (IsRun() || is_script) Add(std::string(path), Form::kCommand);
    if (!IsRun()) Add(std::string(path.substr(path.starts_with("~/") ? 2 : 0)), Form::kFile);
  }

  void ReadCode(const std::string& code) {
    static const LazyRE2 command = {R"((?s)(?:\$ )?((?:[A-Z_]+=\S* +)*[a-z./][\w./+-]*(?: +[^\s=(){}].*)?))"};
    static const LazyRE2 source = {
        R"(\w\(|[{};]$| =+>? |^(?:import|from|const|let|var|class|def|new|return|as|async|await|using) )"};
    std::string line;
    if (LooksLikeFlag(code)) {
      Add(code, Form::kFlag);
    } else if (LooksLikePath(code, true)) {
      AddPath(code);
    } else if (RE2::FullMatch(code, *command, &line) && !RE2::PartialMatch(line, *source) &&
               (line.find(' ') != std::string::npos || IsKnownProgram(line) || IsRun())) {
      Add(std::move(line), Form::kCommand);
    }
  }

  // These return how many pieces they took.

  size_t ReadPlain() {
    const std::string& word = pieces_[at_].text;
    if (const size_t length = ReadGitVerb(); length > 0) return length;
    if (const size_t length = ReadPlainCommand(); length > 0) return length;
    if (LooksLikeFlag(word)) {
      Add(word, Form::kFlag);
    } else if (LooksLikePath(word, false)) {
      AddPath(word);
    } else {
      return 0;
    }
    return 1;
  }

  // "never force-push", "before you commit": git goes without saying.
  size_t ReadGitVerb() {
    if (stance_ == Stance::kOther) return 0;
    const std::string_view word = Ahead(0);
    const size_t length = word == "force" && IsIn(Ahead(1), "push pushing") ? 2 : 1;
    if (length == 2 || IsIn(word, "force-push force-pushing")) {
      Add("git push --force", Form::kCommand);
      return length;
    }
    if (!IsIn(Behind(1), "never not don't dont ever avoid stop before when you or each every")) return 0;
    const bool is_git =
        IsBreak(at_ + 1) ||
        IsIn(Ahead(1), "straight directly without unless until or and anything main master") ||
        (Ahead(1) == "to" && (IsIn(Ahead(2), "main master origin upstream develop production") ||
                              Ahead(3) == "branch" || Ahead(4) == "branch"));
    if (IsIn(word, "commit committing") && (is_git || stance_ == Stance::kOccasion || Ahead(1) != "to")) {
      Add("git commit", Form::kCommand);
    } else if (IsIn(word, "push pushing") && is_git) {
      Add("git push", Form::kCommand);
    } else if (IsIn(word, "rebase rebasing")) {
      Add("git rebase", Form::kCommand);
    } else if (IsIn(word, "amend amending")) {
      Add("git commit --amend", Form::kCommand);
    } else {
      return 0;
    }
    return 1;
  }

  // Whether the word at `place` goes on with a command that starts here.
  bool IsArgument(size_t place, std::string_view program) const {
    const Piece& piece = PieceAt(place);
    if (piece.type != Piece::Type::kWord) return false;
    const std::string_view last = PieceAt(place - 1).text;
    if (LooksLikeFlag(piece.text) || LooksLikePath(piece.text, false) || IsIn(piece.text, ". / 777"))
      return true;
    if (IsIn(last, "sudo npx bunx uvx -m") && !EndsAt(place))
      return IsKnownProgram(piece.text) || last != "sudo";
    if (last == "origin" || (last == "push" && piece.text == "origin") || last == "run")
      return !EndsAt(place);
    const bool takes_verb =
        HasSubcommands(program) || IsIn(program, "make just ninja sudo npx") || !IsKnownProgram(program);
    if (!takes_verb || (LooksLikeFlag(last) && !IsBreak(place + 1))) return false;
    if (place == at_ + 1) return IsSubcommand(piece.text) || (IsRun() && !EndsAt(place));
    // "git commit messages", "npm test runs slowly": a second verb must not be the sentence's own.
    return IsSubcommand(piece.text) && (EndsAt(place + 1) || LooksLikeFlag(PieceAt(place + 1).text));
  }

  // Whether the words before speak of a program: "not pip", "instead of npm".
  bool IsNamed() const {
    return IsIn(Behind(1), kNegations) || (Behind(1) == "of" && Behind(2) == "instead") ||
           IsIn(Behind(1), "than over before after with");
  }

  size_t ReadPlainCommand() {
    constexpr size_t kMostWords = 12;
    const std::string& program = pieces_[at_].text;
    const bool is_known = IsKnownProgram(program);
    const bool is_script = IsRun() && LooksLikePath(program, false);
    if (!is_known && !is_script && (!IsRun() || EndsAt(at_) || LooksLikeFlag(program))) return 0;
    std::string line = program;
    size_t length = 1;
    bool has_flag = false;
    for (; length < kMostWords && IsArgument(at_ + length, program); ++length) {
      line += " " + pieces_[at_ + length].text;
      has_flag = has_flag || LooksLikeFlag(pieces_[at_ + length].text);
    }
    const bool is_used = IsRun() || IsIn(Behind(1), kUsing);
    const bool is_listed =
        clause_has_mention_ && at_ - mention_end_ <= 2 && (IsIn(Behind(1), "or and") || IsBreak(at_ - 1));
    bool is_command = has_flag || is_script;
    if (is_known && IsEverydayWord(program)) {
      is_command =
          is_command ||
          ((is_used || is_listed) && (length > 1 || (is_used ? EndsAt(at_ + 1) : IsBreak(at_ + 1)))) ||
          (length > 1 && IsSubcommand(Ahead(1)) && EndsAt(at_ + length) && stance_ != Stance::kOther);
    } else if (is_known) {
      is_command = is_command || length > 1 || ((is_used || IsNamed() || is_listed) && EndsAt(at_ + 1));
    }
    if (!is_command) return 0;
    Add(std::move(line), Form::kCommand);
    return length;
  }

  const std::vector<Piece> pieces_;
  const Piece end_;
  std::vector<Mention> mentions_;
  size_t at_ = 0;
  size_t mention_end_ = 0;
  size_t clause_ = 0;
  size_t clause_start_ = 0;
  Stance stance_ = Stance::kOther;
  bool clause_has_mention_ = false;
  bool is_listing_ = false;
};

}  // namespace

std::vector<Mention> FindMentions(std::string_view text) {
  return MentionFinder(absl::StrReplaceAll({text.data(), text.size()},
                                           {{"’", "'"}, {"“", "\""}, {"”", "\""}, {"—", " — "}}))
      .Run();
}

}  // namespace remora::triggers
