#include "index-service/text/claims/clauses.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "index-service/text/claims/vocabulary.h"
#include "index-service/text/claims/words.h"
#include "index-service/text/literals.h"
#include "index-service/text/stemmer.h"
#include "index-service/text/stop_words.h"
#include "index-service/text/terms.h"
#include "index-service/text/tokens.h"
#include "index-service/text/unicode.h"

namespace remora::claims {
namespace {

// What a word does in a clause.
enum class Role : uint8_t { kContent, kFrames, kUses, kNegates, kPermits, kPlace, kCondition, kReason };

struct RoleWords {
  Role role;
  const char* english;
  const char* foreign;
};

constexpr auto kRoleWords = std::to_array<RoleWords>({
    // Told before they are stemmed, which would make "mainly" the branch "main".
    {Role::kFrames, "always really mostly mainly usually generally primarily instead still simply",
     "immer stets bitte jetzt mehr siempre ahora toujours désormais maintenant sempre agora altijd voortaan "
     "zawsze teraz всегда теперь отныне больше"},
    {Role::kUses, "use uses used using",
     "benutze benutz benutzen benutzt verwende verwenden verwendet nutze nutzen nimm usa usar usamos usen "
     "utiliza utilices utilizar utilise utilisez utiliser utilisons usare usate usiamo utilizza utilize "
     "gebruik "
     "gebruiken używaj użyj używamy używać используй используйте используем использовать"},
    {Role::kNegates, "not no dont cannot never avoid hate dislike",
     "nicht nie niemals kein keine keinen keinem keiner nunca jamás ne pas jamais non mai não nao niet nooit "
     "geen "
     "nigdy не никогда нельзя"},
    {Role::kPermits, "may", "darfst kannst puedes peux puoi pode możesz можно можешь"},
    {Role::kPlace, "in for on under inside within during",
     "für im bei para en pour dans per nel em voor dla w для в"},
    {Role::kCondition, "if when whenever while unless except until",
     "wenn falls cuando quand quando jeśli если когда"},
    {Role::kReason, "because otherwise", "weil porque parce perché omdat ponieważ потому"},
});

struct Part {
  Role role = Role::kContent;
  bool foreign = false;
};

Part PartOf(const std::string& folded) {
  static const auto* const parts = [] {
    auto* table = new absl::flat_hash_map<std::string, Part>;
    for (const RoleWords& words : kRoleWords) {
      for (const absl::string_view word : absl::StrSplit(words.english, ' '))
        table->emplace(word, Part{words.role});
      for (const absl::string_view word : absl::StrSplit(words.foreign, ' '))
        table->emplace(word, Part{words.role, true});
    }
    return table;
  }();
  const auto found = parts->find(folded);
  return found == parts->end() ? Part{} : found->second;
}

// Its key is empty if it says nothing.
Word ReadWord(std::string_view token, bool opens_clause) {
  static const LazyRE2 number = {R"(.*\d.*|two|three|four|five|six|seven|eight|nine|ten|twelve|twice)"};
  static const LazyRE2 qualifier = {
      "before|after|above|below|up|down|off|only|without|unless|except|until|vor|nach|ohne|nur|sin|avant|"
      "sans|senza|sem|"
      "zonder|przed|po|bez|tylko|до|без|только"};
  static const LazyRE2 branch = {"main|master|trunk"};
  std::string key = text::Fold(token);
  if (RE2::FullMatch(key, *number)) return {key, Word::Sort::kNumber};
  if (RE2::FullMatch(key, *qualifier)) return {key, Word::Sort::kQualifier};
  if (text::IsStopWord(key)) return {};
  const bool named = RE2::FullMatch(key, *branch) || text::IsIdentifier(token) ||
                     (!opens_clause && text::ClassAt(token, 0) == text::CharClass::kUpper);
  if (key == "adding" || key == "added") key = "add";  // The stemmer would make it "ad".
  text::Stem(key);
  return {CanonicalWord(key), named ? Word::Sort::kName : Word::Sort::kPlain};
}

// "Use uv to install packages" says no more than "use uv", but "npm install" is a command.
void DropPurposes(std::vector<Word>& words) {
  std::vector<Word> purposes;
  for (size_t tool = 0; tool < words.size(); ++tool) {
    for (size_t i = 0; i < words.size(); ++i) {
      const bool is_command = i == tool + 1 && i + 1 == words.size() && !words[i].limits;
      if (!is_command && IsPurposeOf(words[tool].key, words[i].key)) purposes.push_back(words[i]);
    }
  }
  words = Without(std::move(words), purposes);
}

class ClauseReader {
 public:
  explicit ClauseReader(std::string_view text) : text_(text) {}

  Reading Read() && {
    const std::vector<text::Token> tokens = text::Tokens(text_);
    const std::vector<bool> is_stop_word = text::FindForeignStopWords(text_, tokens);
    reading_.foreign = std::ranges::count(is_stop_word, true) > 0;
    size_t end = 0;
    for (size_t i = 0; i < tokens.size(); ++i) {
      const auto start = static_cast<size_t>(tokens[i].text.data() - text_.data());
      const std::string_view gap = text_.substr(end, start - end);
      end = start + tokens[i].text.size();
      ReadGap(gap);
      if (tokens[i].unspaced) {
        reading_.foreign = true;
        text::ForEachTerm(tokens[i].text, [&](const text::Term& term) { Add({std::string(term.key)}); });
      } else if (gap.ends_with(" -") || gap.ends_with(" --")) {
        Add({"-" + std::string(tokens[i].text), Word::Sort::kName});  // A flag, whose case matters.
      } else {
        ReadToken(tokens[i].text, is_stop_word[i]);
      }
      ++open_.tokens;
    }
    EndSentence();
    return std::move(reading_);
  }

 private:
  // The clause that is being read.
  struct Open {
    Clause clause;
    size_t tokens = 0;
    bool after_content = false;
    bool limiting = false;     // The words that follow say where or when.
    bool conditional = false;  // They are a condition.
    bool subordinate = false;  // It does not stand alone: "in tests", "or yarn".
    bool explains = false;
  };

  void ReadGap(std::string_view gap) {
    static const LazyRE2 sentence_end = {R"([.!?]\S*\s|[;\n。])"};
    static const LazyRE2 pause = {R"([,、—]|:\s|\s(?:--?|–)\s)"};
    if (gap == " ") return;
    if (RE2::PartialMatch({gap.data(), gap.size()}, *sentence_end)) {
      EndSentence();
    } else if (RE2::PartialMatch({gap.data(), gap.size()}, *pause)) {
      EndClause();
    }
  }

  void ReadToken(std::string_view token, bool is_stop_word) {
    const std::string folded = text::Fold(token);
    const bool opens = open_.tokens == 0;
    const bool after_content = std::exchange(open_.after_content, false);
    Part part = PartOf(folded);
    // "USA" and "May" are names.
    if (!opens && (part.foreign || part.role == Role::kPermits) && token != folded) part = {};
    reading_.foreign |= part.foreign;
    switch (part.role) {
      case Role::kFrames:
        directs_ |= folded == "always";
        return;
      case Role::kUses:
        // "Don't use pip use uv", "in tests use SQLite".
        if (after_content && !part.foreign && folded == "use" && (open_.clause.rejects || open_.subordinate))
          EndClause();
        directs_ |= folded == "use" || part.foreign;
        open_.clause.uses = true;
        return;
      case Role::kNegates:
        Negate(folded, part.foreign, after_content);
        return;
      case Role::kPermits:
        reading_.permits = true;
        return;
      case Role::kReason:
        EndClause();
        open_.explains = directs_;
        return;
      case Role::kCondition:
        open_.conditional = true;
        if (folded == "unless" || folded == "except" || folded == "until")
          Add({folded, Word::Sort::kQualifier});
        [[fallthrough]];
      case Role::kPlace:
        open_.limiting = true;
        open_.subordinate |= opens;
        return;
      case Role::kContent:
        ReadContent(token, folded, is_stop_word);
        return;
    }
  }

  void ReadContent(std::string_view token, const std::string& folded, bool is_stop_word) {
    const bool opens = open_.tokens == 0;
    // "Never use pip, it is slow". An "it" that goes on to demand something is no reason.
    if (opens && (folded == "it" || folded == "they")) open_.explains = directs_;
    if (folded == "must" || folded == "should") open_.explains = false;
    if (folded == "or" && open_.tokens <= 2 && !open_.clause.uses) open_.subordinate = true;
    if (folded == "and" || folded == "or") reading_.lists = true;
    // "Not all" allows some.
    if (open_.clause.rejects && (folded == "all" || folded == "every" || folded == "each"))
      reading_.permits = true;
    if (folded == "too" || (folded == "also" && !opens)) adds_ = true;
    Word word = ReadWord(token, opens);
    const bool qualifies = word.sort == Word::Sort::kQualifier;
    if (word.key.empty() || (is_stop_word && !qualifies)) return;
    open_.subordinate |= opens && qualifies && folded != "only";
    Add(std::move(word));
  }

  void Negate(const std::string& word, bool is_foreign, bool after_content) {
    // In a condition it does not turn the rule. After a noun, Portuguese "no" is "in the".
    if ((open_.conditional && !(open_.subordinate && word == "never")) ||
        (word == "no" && reading_.foreign && after_content)) {
      Add({"not", Word::Sort::kQualifier});
      return;
    }
    Clause& clause = open_.clause;
    // "Use pnpm not npm".
    if (word == "not" && after_content && clause.uses && !clause.rejects) EndClause();
    const bool follows_comma = open_.tokens == 0 && !sentence_.empty();
    clause.contrasts = (word == "not" && open_.tokens == 0) || (follows_comma && word == "never");
    // In other languages two negations are one: "ne … jamais".
    clause.rejects = is_foreign || !clause.rejects;
    open_.limiting = false;
    open_.subordinate = false;
    directs_ |= open_.tokens <= 1;
  }

  void Add(Word word) {
    word.limits = open_.limiting;
    open_.after_content = true;
    AddWords(open_.clause.words, {&word, 1});
  }

  void EndClause() {
    Open ended = std::exchange(open_, {});
    Clause& clause = ended.clause;
    const bool names_value = Has(clause.words, Word::Sort::kNumber) || Has(clause.words, Word::Sort::kName);
    if (clause.words.empty() || (ended.explains && !names_value)) return;
    // "Never npm" is a contrast, and "never use mocks" a rule.
    if (clause.uses || (clause.words.size() > 1 && !Has(clause.words, Word::Sort::kName) && ended.tokens > 4))
      clause.contrasts = false;
    // A lone word goes on with a list: "never use npm, yarn, bun".
    ended.subordinate |= ended.tokens == 1 && !sentence_.empty() && !reading_.foreign;
    sentence_.push_back(std::move(ended));
  }

  // A subordinate clause joins the one before it, or failing that the one after.
  void EndSentence() {
    EndClause();
    std::vector<Clause> clauses;
    std::vector<Word> leading;
    for (Open& part : std::exchange(sentence_, {})) {
      if (part.subordinate) {
        AddWords(clauses.empty() ? leading : clauses.back().words, part.clause.words);
      } else {
        clauses.push_back(std::move(part.clause));
      }
    }
    if (clauses.empty() && !leading.empty()) clauses.emplace_back();
    if (!clauses.empty()) AddWords(clauses.front().words, leading);
    for (Clause& clause : clauses) {
      DropPurposes(clause.words);
      reading_.permits |= adds_ && clause.uses && !clause.rejects;
      reading_.clauses.push_back(std::move(clause));
    }
  }

  std::string_view text_;
  Reading reading_;
  std::vector<Open> sentence_;  // Its clauses before `open_`.
  Open open_;
  bool directs_ = false;  // The text so far is a rule, and not a fact.
  bool adds_ = false;     // "We also use yarn".
};

}  // namespace

Reading ReadClauses(std::string_view text) { return ClauseReader(text).Read(); }

}  // namespace remora::claims
