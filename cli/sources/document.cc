#include "cli/sources/document.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "cli/editors/editor.h"
#include "cli/sources/front_matter.h"
#include "cli/sources/outline.h"
#include "common/store/sourced.h"
#include "common/utf8.h"

namespace remora::cli::sources {
namespace {

using Format = InstructionFile::Format;

// A rule is injected whole, so it is kept short. Of a fact, a prompt gets an excerpt.
constexpr size_t kRuleBytes = 450;
constexpr size_t kFactBytes = 1200;
constexpr size_t kLongestRule = 1500;
constexpr size_t kLongestDescription = 250;

bool Has(std::string_view text, const LazyRE2& pattern) {
  return RE2::PartialMatch({text.data(), text.size()}, *pattern);
}

std::string WithoutPolicy(std::string text) {
  for (size_t begin = 0; (begin = text.find(kPolicyBegin, begin)) != std::string::npos;) {
    const size_t end = text.find(kPolicyEnd, begin);
    if (end == std::string::npos) break;
    text.erase(begin, end + kPolicyEnd.size() - begin);
  }
  return text;
}

// Names the file or its kind, and no subject.
bool IsGeneral(std::string_view heading) {
  static const LazyRE2 general = {
      R"((?i)^(?:[^\pL]|\b(?:claude|agents?|gemini|copilot|cursor|codex|ai|md|project|repository|general|core|key|)"
      R"(global|basic|hard|golden|important|critical|mandatory|strict|always|never|do|not|don'ts?|do's|rules?|)"
      R"(instructions?|guidelines?|guidance|principles?|conventions?|constraints?|reminders?|notes?|)"
      R"(boundaries|development|for|and|the)\b)*$)"};
  return Has(heading, general);
}

bool IsPadding(const Section& section) {
  static const LazyRE2 contents = {R"((?i)^(?:table of )?contents$|^toc$)"};
  return section.blocks.empty() || Has(section.heading(), contents);
}

bool Commands(std::string_view text) {
  static const LazyRE2 order = {
      R"((?i)\b(?:always|never|must|should|do not|don['’]t|avoid|prefer|make sure|ensure|forbidden)\b|)"
      R"((?:^|[.:*\n-]\s*)(?:use|run|keep|write|follow|add|put|no)\s)"};
  return Has(text, order);
}

std::string KindOfInstruction(const Section& section, std::string_view text, bool opens_file) {
  static const LazyRE2 describes = {
      R"((?i)\b(?:overview|architecture|structure|layout|stack|about|introduction|background|purpose|)"
      R"(director(?:y|ies)|components|modules|glossary|resources|references|links|key files|what is)\b)"};
  return (opens_file || Has(section.heading(), describes)) && !Commands(text) ? "fact" : "rule";
}

std::string KindOfNote(const Section& section) {
  static const LazyRE2 warns = {R"((?i)\b(?:warnings?|gotchas?|pitfalls?|caveats?|traps?|known issues)\b)"};
  static const LazyRE2 rules = {R"((?i)\b(?:rules|conventions|guidelines|style guide|coding style)$)"};
  if (Has(section.heading(), warns)) return "warning";
  return Has(section.heading(), rules) ? "rule" : "fact";
}

// What a file says about when its sections hold.
struct Reach {
  std::vector<std::string> files;
  std::string description;
  bool on_request = false;  // The editor loads it only when somebody asks for it.
};

// As in .gitignore, a name without a folder may be in any.
std::string Below(const std::string& root, std::string glob) {
  if (glob.find('/') == std::string::npos) glob.insert(0, "**/");
  if (glob.starts_with('/')) glob.erase(0, 1);
  return root == "/" && glob.starts_with("**/") ? glob : root + glob;
}

Reach ReachOf(Page& page, const InstructionFile& file) {
  capture::Fields& front = page.front_matter;
  std::string globs;
  if (file.format == Format::kClaudeRule) globs = front["paths"];
  if (file.format == Format::kCopilotRule) globs = front["applyTo"];
  const bool is_optional = file.format == Format::kCopilotRule ||
                           (file.format == Format::kCursorRule &&
                            !absl::AsciiStrToLower(front["alwaysApply"]).starts_with("true"));
  if (file.format == Format::kCursorRule && is_optional) globs = front["globs"];
  if (globs == "null") globs.clear();

  Reach reach;
  const std::string root = file.folder.empty() ? "/" : fmt::format("/{}/", file.folder);
  bool is_all = false;
  for (std::string glob : GlobsIn(globs, kMostFiles)) {
    if (glob.starts_with("./")) glob.erase(0, 1);
    is_all = is_all || glob == "*" || glob == "**" || glob == "**/*";
    if (glob.starts_with('!')) continue;
    reach.files.push_back(Below(root, std::move(glob)));
  }
  reach.on_request = is_optional && reach.files.empty();
  if (is_all) reach.files.clear();
  if (reach.files.empty() && !file.folder.empty()) reach.files = {root + "**"};
  if (is_optional && !is_all) reach.description = utf8::Prefix(front["description"], kLongestDescription);
  return reach;
}

// The innermost two subjects that it stands under. The outermost of several headings is the file's title.
std::string WhenOf(const Section& section, const Reach& reach) {
  std::vector<std::string> phrases;
  for (size_t i = section.headings.size();
       i-- > (section.headings.size() > 1 ? 1 : 0) && phrases.size() < 2;) {
    if (!IsGeneral(section.headings[i])) phrases.push_back(section.headings[i]);
  }
  if (!reach.description.empty()) phrases.push_back(reach.description);
  if (!phrases.empty()) return absl::StrJoin(phrases, "; ");
  return reach.files.empty()
             ? std::string(kAnyTask)
             : fmt::format("changing {}", utf8::Prefix(reach.files.front(), kLongestDescription));
}

void AddPassages(const Section& section, std::string_view part, const Passage& labels, Document& document) {
  static const LazyRE2 file_name = {R"((?i)^[\w.-]*\.md$)"};
  std::string_view title = Has(section.heading(), file_name) ? "" : section.heading();
  if (title.ends_with(':')) title.remove_suffix(1);
  // A listing of that length is looked up, not obeyed.
  const bool is_listing = part.size() > kLongestRule && part.find("```") != std::string_view::npos;
  for (const std::string_view piece : Pieces(part, is_listing ? 4 * kLongestRule : kLongestRule)) {
    Passage passage{.text = fmt::format("{}{}{}", title, title.empty() ? "" : ":\n", piece),
                    .kind = is_listing ? "fact" : labels.kind,
                    .files = labels.files,
                    .heading = absl::StrJoin(section.headings, " > ")};
    if (passage.kind != "fact") passage.when = labels.when;
    document.passages.push_back(std::move(passage));
  }
}

}  // namespace

Document ReadInstructions(const std::string& text, const InstructionFile& file) {
  static const LazyRE2 preamble = {
      R"((?i)^This file (?:provides|gives) (?:guidance|instructions|context) [^\n]*$)"};
  Page page = ParsePage(WithoutPolicy(text));
  const Reach reach = ReachOf(page, file);
  Outline outline = OutlineOf(page.body);
  Document document{.includes = std::move(outline.includes)};
  const bool has_subsections = outline.sections.size() > 2;
  for (Section& section : outline.sections) {
    std::erase_if(section.blocks, [](const Section::Block& block) { return Has(block.text, preamble); });
    if (IsPadding(section)) continue;
    const bool is_title = has_subsections && &section == &outline.sections[1] &&
                          outline.sections[2].headings.size() > section.headings.size();
    std::string whole;
    for (const Section::Block& block : section.blocks) whole += block.text + "\n";
    const bool is_manual = reach.on_request && reach.description.empty();
    const bool opens_file = is_title && std::ranges::none_of(section.blocks, &Section::Block::is_item);
    const std::string kind = is_manual ? "fact" : KindOfInstruction(section, whole, opens_file);
    // What stands right under the title is about no one subject.
    const std::string when = WhenOf(is_title ? Section() : section, reach);
    for (const std::string& part : PartsOf(section, kind == "rule" ? kRuleBytes : kFactBytes))
      AddPassages(section, part, {.kind = kind, .when = when, .files = reach.files}, document);
  }
  return document;
}

Document ReadNotes(const std::string& text) {
  Document document;
  const Outline outline = OutlineOf(ParsePage(WithoutPolicy(text)).body);
  for (const Section& section : outline.sections) {
    if (IsPadding(section)) continue;
    const std::string kind = KindOfNote(section);
    for (const std::string& part : PartsOf(section, kind == "fact" ? kFactBytes : kRuleBytes))
      AddPassages(section, part, {.kind = kind, .when = WhenOf(section, {})}, document);
  }
  return document;
}

}  // namespace remora::cli::sources
