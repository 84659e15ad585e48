#include "index-service/text/statements/statements.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <deque>
#include <optional>

#include "common/utf8.h"
#include "index-service/text/patterns.h"

namespace remora::text {
namespace {

using Kind = Statement::Kind;

// A turn with more statements is a pasted document. An overlong sentence is not taken either.
constexpr size_t kMostStatements = 12;
constexpr size_t kLongestSentence = 300;
// After more other sentences than this, "remember that" may be part of a paste that nothing marks.
constexpr size_t kMostBeforeInsisting = 1;

// Removes what `pattern` matches from the start of `text`.
bool Strip(std::string_view& text, const LazyRE2& pattern) {
  re2::StringPiece rest(text.data(), text.size());
  if (!RE2::Consume(&rest, *pattern)) return false;
  text = {rest.data(), rest.size()};
  return true;
}

// The lines that are the user's own prose: not code, quotations, markup or pasted output.
std::vector<std::string_view> ProseLines(std::string_view turn) {
  static const LazyRE2 foreign = {R"(^(?:    |\t)|^\s*(?:[>#$|<{\[+]|//|/\*|--|\w+: .*: )|[;{}]\s*$)"};
  static const LazyRE2 bullet = {R"(\s*(?:[-*•]|\d{1,2}[.)])\s+)"};
  std::vector<std::string_view> lines;
  bool fenced = false;
  while (!turn.empty()) {
    const size_t end = std::min(turn.find('\n'), turn.size());
    std::string_view line = turn.substr(0, end);
    turn.remove_prefix(std::min(end + 1, turn.size()));
    const std::string_view trimmed = utf8::Trim(line);
    if (trimmed.starts_with("```") || trimmed.starts_with("~~~")) {
      if (trimmed.find("```", 3) == std::string_view::npos) fenced = !fenced;
    } else if (!fenced && !PartialMatch(line, foreign)) {
      Strip(line, bullet);
      lines.push_back(line);
    }
  }
  return lines;
}

// Takes the first sentence off `line`. A quotation or a code span is never split.
std::string_view NextSentence(std::string_view& line) {
  static const LazyRE2 abbreviation = {R"((?i)\b(?:e\.g|i\.e|vs|cf|mr|ms|dr)\.$)"};
  constexpr size_t kLongestAbbreviation = 5;
  char32_t closer = 0;
  size_t end = 0;
  while (end < line.size()) {
    const char32_t c = utf8::Next(line, end);
    if (closer != 0) {
      if (c == closer) closer = 0;
    } else if (c == U'"' || c == U'`') {
      closer = c;
    } else if (c == U'“' || c == U'「') {
      closer = c + 1;
    } else if (c == U'«' || c == U'„') {
      closer = c == U'«' ? U'»' : U'“';
    } else if (c == U'。' || c == U'！' || c == U'？') {
      break;
    } else if ((c == U'.' || c == U'!' || c == U'?') && end < line.size() && line[end] == ' ') {
      const size_t tail = std::min(end, kLongestAbbreviation);
      if (!PartialMatch(line.substr(end - tail, tail), abbreviation)) break;
    }
  }
  const std::string_view sentence = line.substr(0, end);
  line.remove_prefix(end);
  return utf8::Trim(sentence);
}

// What the patterns read: plain apostrophes, no emphasis, and a stand-in for whatever is quoted.
std::string Plain(std::string_view sentence) {
  static const LazyRE2 quoted = {R"("[^"]*"|“[^”]*”|`[^`]*`|「[^」]*」|«[^»]*»|„[^“]*“)"};
  static const LazyRE2 apostrophe = {"’"};
  static const LazyRE2 emphasis = {R"(\*\*)"};
  std::string plain(sentence);
  RE2::GlobalReplace(&plain, *quoted, "Quoted");
  RE2::GlobalReplace(&plain, *apostrophe, "'");
  RE2::GlobalReplace(&plain, *emphasis, "");
  return plain;
}

struct Form {
  Kind kind;
  const char* pattern;
};

// The first that fits decides. Case is ignored.
constexpr auto kForms = std::to_array<Form>({
    {Kind::kRole,
     R"(^(?:i'm|i am|i work as|i'm working as|i've become|i became|i (?:was|got) promoted to)(?: now| currently)? )"
     R"((?:an? |the )?(?:[\w/+#.-]+ ){0,3}(?:engineer|developer|dev|programmer|scientist|analyst|designer|)"
     R"(architect|manager|researcher|student|teacher|professor|consultant|freelancer|contractor|founder|lead|)"
     R"(maintainer|administrator|admin|sysadmin|tester|writer|director|intern|cto|ceo|sre|dba)(?:[.,!;]|$| )"
     R"((?:at|on|in|for|with|of|and|but|who|so|by|now|these|here|working)\b)|^my (?:role|job|title|job title) is |)"
     R"(^(?:私|僕|自分)は.{0,20}(?:エンジニア|開発者|デザイナー|研究者|学生|マネージャー|プログラマー?)(?:です|だ|をして)|)"
     R"(^我是.{0,15}(?:工程师|开发者|程序员|设计师|研究员|学生|经理|架构师))"},
    {Kind::kStack,
     R"(^i (?:mostly|mainly|usually|primarily|normally|generally) (?:write|code|program|develop|use|work (?:in|with|on)) |)"
     R"(^i (?:code|program|develop) (?:in|on) |^i (?:write|use|work (?:in|with)) .* (?:mostly|daily|every day|all day|at work|for everything)\b|)"
     R"(^my (?:(?:main|primary|usual|daily) \w+|editor|shell|stack|ide|os) is (?:an? )?(?:(?-i:[A-Z])|\w*(?:vim|sh|macs)\b)|)"
     R"(^i(?:'m| am) new to |^i(?:'ve| have) been (?:writing|using|programming in) .* for \w+ years|)"
     R"(^(?:私は|僕は)?(?:普段|主に)は?.{1,30}(?:書いて|使って)(?:います|いる|ます|る)|^我(?:主要|平时|一般|通常)(?:用|使用|写))"},
    {Kind::kPreference,
     R"(^i (?:(?:really|much|strongly|generally|usually|always|personally|now|still|do|don't|do not|no longer) )*)"
     R"((?:prefer|dislike|hate|can't stand) |^i (?:(?:really|don't|do not|no longer) )*(?:like|love) )"
     R"((?:it when |my |to (?:keep|have|see|use|work|write) |(?:[\w-]+ )?[\w-]+s(?:[.,!]|$| (?:over|better|more|that|with|in|any)))|)"
     R"(^i (?:always|never) (?:want|use|write) |^my (?:preference is|preferred \w+|favou?rite \w+)|^(?:please )?call me (?-i:[A-Z])|)"
     R"((?:が好き|が好み|が嫌い|を好み)(?:です|ます|だ)?[。！]?$|^我(?:更|比较|不)?(?:喜欢|偏好|讨厌|习惯))"},
    {Kind::kCorrection,
     R"(^(?:no|nope|wrong|actually|that's (?:wrong|not right))[,.:!;— -]+(?:we|our \w+|(?:this|the) (?:project|repo|team|codebase)) )"
     R"((?:don't |do not |doesn't |never |always |only |no longer )?(?:uses?|keeps?|runs?|deploys?|stores?|calls?|writes?|targets?|supports?) |)"
     R"(^(?:no|nope|wrong|actually)[,.:!;— -]+(?:always|never) [\w-]+ |^(?:i(?:'ve| have)? (?:already )?told you|i keep telling you)\b.*\b(?:not|never|always|don't) |)"
     R"(^we use .*(?:, not|instead of|rather than) |^(?:いいえ|いや|違います|違う)[、。].*(?:ではなく|じゃなく).*使|^不对?[，,]我们(?:用|使用))"},
    {Kind::kDecision,
     R"(^(?:let's|let us|we'll|we will|we're going to) (?:go with|stick with|stick to|standardi[sz]e on|settle on|adopt) |)"
     R"(^(?:let's|we'll|we will|we're going to) use .* (?:for|as|instead of) |^we(?:'re| are) (?:going|sticking) with |)"
     R"(^(?:we|i)(?:'ve| have)? (?:decided|agreed|settled on|opted)\b|^we(?:'ve| have)? (?:chose|chosen|picked|switched|migrated|standardi[sz]ed)\b|)"
     R"(^(?:decision|decided): |^the decision is |(?:ことに(?:しました|した|します|決めた)|に決めました|に決定|を採用(?:します|する|しました))[。！]?$|^(?:我们)?决定)"},
    {Kind::kRule,
     R"(^(?:please )?(?:you (?:should|must) )?(?:always|never|don't ever|do not ever) [\w-]+ |^(?:please )?(?:make sure (?:to|you)|be sure to) (?:always|never) |)"
     R"(^(?:from now on|going forward|in (?:the )?future|as a rule|by convention)\b|\b(?:from now on|going forward)[.!]?$|)"
     R"(^(?:in|for) this (?:project|repo|repository|codebase),? (?:we|always|never|use|don't|do not|all) |)"
     R"(^(?:we|our team|the team) (?:always|never|only (?:use|support|deploy)|(?:don't|do not|no longer) (?:use|allow|commit|support|deploy|merge|push)|)"
     R"(use|uses|keep|prefer|require|follow|indent|deploy (?:on|to|from|with)|store all|write all)\b|)"
     R"(^(?:[\w/.-]+ ){1,5}(?:must|should) (?:always|never) |^(?:all|every) (?:[\w/.-]+ ){1,4}must |^(?:our|the) (?:rule|convention|policy) is |^rule: |)"
     R"(^(?:whenever|every time) you \w+ .*, |^(?:please )?(?:don't|do not) .*\b(?:without asking|ever again|in this (?:project|repo|codebase))\b|)"
     R"(^(?:please )?(?:don't|do not) (?:use|commit|push) .*\b(?:anywhere|directly|to (?:main|master))\b|)"
     R"((?:必ず|常に|絶対に?|今後は?|これからは|いつも).*(?:ください|こと|ないで|して|使って)[。！]?$|禁止(?:です)?[。！]?$|)"
     R"(^请?(?:永远|始终|总是|一律|以后|今后|从现在[起开]|绝对不|千万不|禁止)|^我们(?:一律|总是|从不|统一))"},
});

std::optional<Kind> KindOf(std::string_view plain) {
  static const std::deque<RE2>& patterns = *[] {
    auto* compiled = new std::deque<RE2>;
    for (const Form& form : kForms) compiled->emplace_back(std::string("(?i)") + form.pattern);
    return compiled;
  }();
  for (size_t i = 0; i < kForms.size(); ++i) {
    if (RE2::PartialMatch({plain.data(), plain.size()}, patterns[i])) return kForms[i].kind;
  }
  return std::nullopt;
}

// Whether a sentence in the form of a statement is only about the current task, or depends on earlier
// context.
bool IsTransient(std::string_view plain) {
  static const LazyRE2 passing = {
      R"((?i)\b(?:for now|right now|for the moment|this time|this once|today|tonight|yet|for this (?:one|task|change|)"
      R"(pr|commit|test|run|step|fix)|maybe|perhaps|i guess|not sure|(?:the|your) (?:first|second|third|last|other|latter|former) )"
      R"((?:one|option|approach|version|idea)|option (?:\d|[a-d])|the (?:latter|former)|your (?:suggestion|plan|approach|idea|version))\b|)"
      R"(\b(?:with|on|pick|picked|chose|chosen|prefer) (?:(?:plan|approach|variant|version|number|choice) |#|\()?)"
      R"((?:[a-e]|\d)\)?(?:[.!]*$|,| (?:then|and|please|instead|here|but)\b)|)"
      R"(\b(?:with|prefer|hate|dislike|do|use|on|like) (?:it|that|this|these|those|them)(?: one| way| approach| again)?(?:[.,!]|$)|)"
      R"(^(?:never|always) (?:mind|(?:seen|heard|been|had|got|gets|thought|knew|happy|good|nice|the|an?|fails|returns|shows|works|\w{2,}[^eb]ed)\b)|)"
      R"(^we (?:keep|always|never) (?:\w+ing|get|got|see|saw|hit|had|did|reach|\w+[^e]ed)\b|^i (?:really )?(?:like|love) (?:the|these|those|this|your) |)"
      R"(:$|今回|とりあえず|一旦|这次|暂时)"};
  return PartialMatch(plain, passing);
}

std::optional<Statement> Read(std::string_view sentence) {
  static const LazyRE2 question = {R"([?？][!"')]*$|(?:ですか|ますか|吗|呢)。?$)"};
  static const LazyRE2 filler = {
      R"((?i)(?:(?:also|and|but|oh|ok|okay|so|well|btw|by the way|fyi|just so you know|one more thing|again|anyway|)"
      R"(alright|right|yes|yeah|great|good|thanks|hi|hey|note|important|for context|for the record|in general|personally))"
      R"([,:]\s+|(?:also|and|but|oh|btw|fyi|ok|okay|so)\s+|(?:あと|それと|ちなみに|なお|另外|还有|对了)[、，,])+)"};
  static const LazyRE2 request = {
      R"((?i)(?:please )?(?:(?:remember|keep in mind|bear in mind)(?: that |(?: this)?: |, )|)"
      R"(for future reference[,:]? |(?:覚えておいて(?:ください)?|请?记住)[、，,:：] ?))"};
  static const LazyRE2 reminder = {R"((?i)(?:please )?(?:remember|don't forget)(?: to| that)? )"};
  static const LazyRE2 closing_request = {R"(.{6}(?:を|と)覚えておいて(?:ください)?[。！]?$)"};
  static const LazyRE2 substantial = {R"(\S+ \S+ \S|[\p{Han}\p{Hiragana}\p{Katakana}].{4})"};
  if (utf8::Length(sentence) > kLongestSentence || PartialMatch(sentence, question)) return std::nullopt;
  Strip(sentence, filler);
  const bool insisted = Strip(sentence, request) || PartialMatch(sentence, closing_request);
  // "Remember to run the tests" is about the task at hand, unless what follows is lasting by itself.
  if (!insisted) Strip(sentence, reminder);
  const std::string plain = Plain(sentence);
  if (!PartialMatch(plain, substantial)) return std::nullopt;
  const std::optional<Kind> kind = KindOf(plain);
  if (!insisted && (!kind || IsTransient(plain))) return std::nullopt;
  return Statement{.kind = kind.value_or(Kind::kFact), .text = std::string(sentence), .insisted = insisted};
}

}  // namespace

std::vector<Statement> FindStatements(const Exchange& exchange) {
  const std::string_view turn = exchange.prompt;
  std::vector<Statement> statements;
  size_t others = 0;
  for (std::string_view line : ProseLines(turn)) {
    while (!line.empty()) {
      const std::string_view sentence = NextSentence(line);
      if (std::optional<Statement> statement = Read(sentence)) {
        if (statements.size() == kMostStatements) return {};
        statement->insisted = statement->insisted && others <= kMostBeforeInsisting;
        statement->place = statements.size() + others + 1;
        statement->general = true;
        statements.push_back(*std::move(statement));
      } else if (!sentence.empty()) {
        ++others;
      }
    }
  }
  return statements;
}

std::vector<Statement> FindStatements(const Exchange& exchange, const SentenceModel& /*model*/) {
  return FindStatements(exchange);
}

bool Objects(std::string_view prompt) {
  static const LazyRE2 objection = {R"((?i)^(?:no|nope|wrong|don't|stop|why did)\b)"};
  return PartialMatch(prompt, objection);
}

}  // namespace remora::text
