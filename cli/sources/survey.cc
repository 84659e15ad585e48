#include "cli/sources/survey.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "cli/sources/document.h"
#include "cli/sources/outline.h"
#include "cli/transcripts/paths.h"
#include "cli/transcripts/value.h"
#include "common/os/text_file.h"
#include "common/status.h"
#include "common/utf8.h"

namespace remora::cli::sources {
namespace {

namespace fs = std::filesystem;

constexpr int kDeepestInclude = 4;

bool IsVendored(const std::string& path) {
  static const LazyRE2 vendored = {
      R"((?i)(?:^|/)(?:node_modules|bower_components|vendor|vendored|_vendor|third[-_]?party|3rdparty|extern|)"
      R"(external|deps|_deps|pods|\.?venv|site-packages|testdata|(?:__)?fixtures(?:__)?)/)"};
  return RE2::PartialMatch(path, *vendored);
}

absl::StatusOr<std::set<std::string>> ListMarkdown(const SurveyRequest& request) {
  std::set<std::string> listed;
  const auto add = [&](std::string_view path) {
    if (IsMarkdown(path) && utf8::IsValid(path) && !IsVendored(std::string(path))) listed.emplace(path);
    return true;
  };
  if (request.git != nullptr) {
    RETURN_IF_ERROR(request.git->Stream(
        {.arguments = {"ls-files", "-z", "--cached", "--others", "--exclude-standard"}}, '\0', add));
  } else if (request.whole) {
    for (const char* pattern : {"*", ".claude/*", ".claude/rules/**/*", ".cursor/rules/**/*", ".github/**/*",
                                "adr/*", "decisions/*", "doc*/**/*"}) {
      for (const fs::path& path : capture::FindPaths(request.root, pattern))
        add(path.lexically_relative(request.root).native());
    }
  }
  return listed;
}

absl::StatusOr<std::string> ReadMarkdown(const fs::path& file) {
  ASSIGN_OR_RETURN(std::string text, ReadTextFile(file));
  if (text.find('\0') != std::string::npos) return InvalidArgument("{} is not text", file.string());
  // The service sees one section at a time, and so not a span that covers several.
  static const LazyRE2 private_span = {R"((?is)(^|[^`])<private>.*?</private>)"};
  RE2::GlobalReplace(&text, *private_span, R"(\1)");
  return text;
}

class Surveyor {
 public:
  Surveyor(const SurveyRequest& request, std::set<std::string> listed)
      : request_(request), listed_(std::move(listed)) {}

  Survey Take() && {
    for (const std::string& path : listed_) {
      if (const std::optional<InstructionFile> file = InstructionFileAt(path)) {
        AddInstructions(path, *file);
      } else if (request_.whole && IsDecisionRecord(path)) {
        AddDecision(path);
      }
    }
    for (const std::string& path : request_.named) {
      if (const std::optional<InstructionFile> file = InstructionFileAt(path)) {
        if (!listed_.contains(path)) AddInstructions(path, *file);
      } else if (IsDecisionRecord(request_.in_repository ? path
                                                         : (request_.root.filename() / path).native())) {
        if (!survey_.read.contains(path)) AddDecision(path);
      } else if (!survey_.read.contains(path)) {
        if (const std::optional<Text> text = Read(path)) Add(*text, ReadNotes(text->content).passages);
      }
    }
    std::erase_if(survey_.passages, [&](const Passage& passage) { return !IsWanted(passage.file); });
    return std::move(survey_);
  }

 private:
  struct Text {
    std::string path;  // After following links.
    std::string content;
  };

  bool IsWanted(const std::string& path) const { return request_.whole || request_.named.contains(path); }

  void Complain(const std::string& path, std::string_view problem) {
    if (IsWanted(path) && std::ranges::count(survey_.problems, problem) == 0)
      survey_.problems.emplace_back(problem);
  }

  std::optional<Text> Read(const std::string& path) {
    const fs::path file = RealPath(request_.root / path);
    const std::string target = file.lexically_relative(request_.root);
    std::error_code error;
    if (fs::status(file, error).type() == fs::file_type::not_found) return std::nullopt;
    if (!listed_.contains(target) && !request_.named.contains(target)) {
      Complain(
          path,
          fmt::format("{} is a link to something that is not the repository's own Markdown, and was not read",
                      path));
      return std::nullopt;
    }
    absl::StatusOr<std::string> content = fs::is_regular_file(file, error) || error
                                              ? ReadMarkdown(file)
                                              : InvalidArgument("{} is not a file", path);
    if (!content.ok()) {
      Complain(target, Message(content.status()));
      survey_.unread.insert(target);
      return std::nullopt;
    }
    if (IsWanted(target)) survey_.read.insert(target);
    return Text{target, *std::move(content)};
  }

  void AddInstructions(const std::string& path, const InstructionFile& file) {
    const std::optional<Text> text = Read(path);
    if (!text) return;
    Document document = ReadInstructions(text->content, file);
    const bool in_project = request_.whole || request_.in_repository;
    Add(*text, std::move(document.passages),
        in_project ? LoadersOf(file, request_.root) : LoadersOfUsersFile(request_.root / path));
    if (IncluderOf(file).empty()) return;
    std::set<std::string> seen = {text->path};
    AddIncludes(path, document.includes, file, 1, seen);
  }

  void AddIncludes(const std::string& from, const std::vector<std::string>& includes,
                   const InstructionFile& top, int depth, std::set<std::string>& seen) {
    for (const std::string& include : includes) {
      const std::string path = (fs::path(from).parent_path() / include).lexically_normal();
      if (!listed_.contains(path) || !seen.insert(path).second) continue;
      const std::optional<Text> text = Read(path);
      if (!text) continue;
      Document document = ReadInstructions(text->content, InstructionFileAt(path).value_or(top));
      // A README describes, and a decision record is one memory, whoever includes them.
      if (fs::path(path).stem() == "README") document.passages = ReadNotes(text->content).passages;
      if (IsDecisionRecord(path)) document.passages = ReadDecision(text->content).passages;
      Add(*text, std::move(document.passages), {std::string(IncluderOf(top))});
      if (depth < kDeepestInclude) AddIncludes(path, document.includes, top, depth + 1, seen);
    }
  }

  void AddDecision(const std::string& path) {
    const std::optional<Text> text = Read(path);
    if (!text) return;
    Document document = ReadDecision(text->content);
    if (document.is_void) ++survey_.void_decisions;
    if (document.passages.empty()) return;
    std::vector<std::string>& files = document.passages.front().files;
    for (const std::string& span : document.code_spans) {
      if (files.size() < kMostFiles && std::ranges::count(files, span) == 0 && IsOwnPath(span))
        files.push_back(span);
    }
    Add(*text, std::move(document.passages));
  }

  bool IsOwnPath(const std::string& span) const {
    static const LazyRE2 path = {R"(\w[\w-]*(?:[./][\w-]+)+/?|\w[\w-]*/)"};
    std::error_code error;
    return RE2::FullMatch(span, *path) && fs::exists(request_.root / span, error);
  }

  void Add(const Text& text, std::vector<Passage> passages, const std::vector<std::string>& loaders = {}) {
    const absl::Time modified = capture::StampOf(request_.root / text.path).modified;
    for (Passage& passage : passages) {
      const std::string whole = std::move(passage.text);
      passage.file = text.path;
      passage.loaded_by = {loaders.begin(), loaders.end()};
      if (passage.kind != "decision") passage.time = modified;
      for (const std::string_view piece : Pieces(whole, request_.longest_text)) {
        passage.text = piece;
        Merge(passage);
        if (passage.kind == "decision") passage.kind = "fact";  // Only its start says what was decided.
      }
    }
  }

  void Merge(const Passage& passage) {
    const auto [known, is_new] = by_text_.try_emplace(passage.text, survey_.passages.size());
    if (is_new) {
      survey_.passages.push_back(passage);
      return;
    }
    Passage& first = survey_.passages[known->second];
    first.loaded_by.insert(passage.loaded_by.begin(), passage.loaded_by.end());
    if (!IsWanted(first.file)) first.file = passage.file;
    if (passage.files.empty() && !first.files.empty() && first.kind != "decision") {
      first.files.clear();
      first.when = first.kind == passage.kind ? passage.when : first.when;
    }
    for (const std::string& glob : passage.files) {
      if (!first.files.empty() && first.files.size() < kMostFiles &&
          std::ranges::count(first.files, glob) == 0)
        first.files.push_back(glob);
    }
  }

  const SurveyRequest& request_;
  const std::set<std::string> listed_;
  Survey survey_;
  std::map<std::string, size_t> by_text_;
};

}  // namespace

absl::StatusOr<Survey> TakeSurvey(const SurveyRequest& request) {
  ASSIGN_OR_RETURN(std::set<std::string> listed, ListMarkdown(request));
  return Surveyor(request, std::move(listed)).Take();
}

void DatePassages(const SurveyRequest& request, std::vector<Passage>& passages) {
  std::set<std::string> folders;
  for (const Passage& passage : passages) {
    if (!passage.time) folders.insert(fs::path(passage.file).parent_path());
  }
  std::map<std::string, absl::Time, std::less<>> added;
  if (request.git != nullptr && !request.git->head().empty() && !folders.empty()) {
    GitCall log{.arguments = {"log", "-z", "--name-only", "--no-renames", "--format=/%at", "HEAD", "--"}};
    log.arguments.insert(log.arguments.end(), folders.begin(), folders.end());
    int64_t seconds = 0;
    const auto note = [&](std::string_view piece) {
      if (piece.starts_with('\n')) piece.remove_prefix(1);
      if (piece.starts_with('/')) return absl::SimpleAtoi(std::string(piece.substr(1)), &seconds);
      added[std::string(piece)] = absl::FromUnixSeconds(seconds);
      return true;
    };
    request.git->Stream(log, '\0', note).IgnoreError();
  }
  for (Passage& passage : passages) {
    if (passage.time) continue;
    const auto found = added.find(passage.file);
    passage.time =
        found != added.end() ? found->second : capture::StampOf(request.root / passage.file).modified;
  }
}

bool IsMarkdown(const fs::path& file) {
  return file.filename() == ".cursorrules" ||
         capture::IsOneOf(absl::AsciiStrToLower(file.extension().native()),
                          {".md", ".mdc", ".mdx", ".markdown"});
}

}  // namespace remora::cli::sources
