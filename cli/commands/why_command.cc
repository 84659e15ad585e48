// `remora why`.
#include <fmt/ranges.h>

#include <CLI/App.hpp>
#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/base/terminal.h"
#include "cli/code/file_log.h"
#include "cli/code/follow.h"
#include "cli/code/moves.h"
#include "cli/commands/commands.h"
#include "cli/commands/memory_text.h"
#include "client/json/json_mapping.h"
#include "client/project/project.h"
#include "common/clock.h"
#include "common/status.h"
#include "common/utf8.h"
#include "remora/v1/code.pb.h"

namespace remora::cli {
namespace {

using client::Json;

struct WhyOptions {
  std::string file;
  size_t limit = 10;
};

// What git tells of a file.
struct FilePast {
  std::vector<code::FileCommit> commits;
  code::TrackedFiles tracked;
  std::string missing;  // Why that is not all.
};

FilePast AskGitAbout(const Project& project, const std::string& path) {
  const absl::StatusOr<Git> git = Git::Open(project.root);
  if (!git.ok()) return {.missing = std::string(Message(git.status()))};
  FilePast past{.tracked = code::TrackedFiles::Read(*git).value_or(code::TrackedFiles()),
                .missing = git->MissingHistory()};
  if (git->head().empty()) return past;
  absl::StatusOr<std::vector<code::FileCommit>> commits = code::ReadFileLog(*git, path);
  if (!commits.ok()) past.missing = Message(commits.status());
  past.commits = std::move(commits).value_or(std::vector<code::FileCommit>());
  return past;
}

void AddNamesOfFile(const std::string& path, const FilePast& past, v1::ExplainFileRequest& request) {
  constexpr int kMostNames = 100;
  const auto add = [&](const std::string& name, absl::Time until) {
    if (request.paths_size() == kMostNames ||
        std::ranges::count(request.paths(), name, &v1::ExplainFileRequest::Name::path) > 0)
      return;
    const FilePattern last_part(std::filesystem::path(name).filename().native(), "");
    v1::ExplainFileRequest::Name& added = *request.add_paths();
    added.set_path(name);
    added.set_is_unique(std::ranges::none_of(past.tracked.all(), [&](const std::string& other) {
      return last_part.Names(other) && !FilePattern(path, "").Names(other);
    }));
    if (name != path && std::ranges::binary_search(past.tracked.all(), name))
      added.set_until_seconds(absl::ToUnixSeconds(until) + 1);
  };
  add(path, absl::InfiniteFuture());
  for (const code::FileCommit& commit : past.commits) {
    if (!commit.renamed_from.empty()) add(commit.renamed_from, commit.time);
  }
}

// An imported message is given only if git has not given its commit, perhaps rebased.
Json CommitsOfFile(const FilePast& past, const v1::ExplainFileResponse& remembered) {
  std::vector<code::FileCommit> commits = past.commits;
  for (const v1::ExplainFileResponse::Memory& memory : remembered.memories()) {
    const std::string& text = memory.content();
    const size_t end = std::min(text.find('\n'), text.size());
    const code::FileCommit imported{.hash = memory.commit(),
                                    .time = ParseTimestamp(memory.time()).value_or(absl::UnixEpoch()),
                                    .subject = text.substr(0, end),
                                    .reason = std::string(utf8::Trim(std::string_view(text).substr(end)))};
    if (!memory.has_commit() || std::ranges::any_of(past.commits, [&](const code::FileCommit& commit) {
          return commit.hash == imported.hash || commit.subject == imported.subject;
        }))
      continue;
    commits.insert(
        std::ranges::find_if(commits, [&](const auto& commit) { return commit.time < imported.time; }),
        imported);
  }
  Json list = Json::array();
  for (const code::FileCommit& commit : commits) {
    list.push_back({{"commit", commit.hash},
                    {"time", FormatInstant(commit.time)},
                    {"author", commit.author},
                    {"subject", commit.subject},
                    {"reason", commit.reason}});
  }
  return list;
}

constexpr std::array<std::pair<const char*, const char*>, 6> kWhyLists = {
    {{"warnings", "Warnings"},
     {"rules", "Rules"},
     {"decisions", "Decisions"},
     {"notes", "Other memories"},
     {"commits", "Commits"},
     {"conversations", "Conversations"}}};

Json WhyAsJson(const v1::ExplainFileRequest& request, const FilePast& past,
               const v1::ExplainFileResponse& remembered, size_t limit) {
  Json why = {
      {"file", request.paths(0).path()}, {"earlier_names", Json::array()}, {"omitted", Json::object()}};
  for (int i = 1; i < request.paths_size(); ++i) why["earlier_names"].push_back(request.paths(i).path());
  for (const auto& [key, title] : kWhyLists) why[key] = Json::array();
  for (const v1::ExplainFileResponse::Memory& memory : remembered.memories()) {
    const std::string& kind = memory.kind();
    if (memory.has_commit()) continue;
    Json row = client::ToJson(memory);
    row.erase("commit");
    why[kind == "warning" || kind == "rule" || kind == "decision" ? kind + "s" : "notes"].push_back(
        std::move(row));
  }
  why["commits"] = CommitsOfFile(past, remembered);
  for (const auto& conversation : remembered.conversations())
    why["conversations"].push_back(client::ToJson(conversation));
  for (const auto& [key, title] : kWhyLists) {
    if (why[key].size() <= limit) continue;
    why["omitted"][key] = why[key].size() - limit;
    why[key].erase(why[key].begin() + static_cast<std::ptrdiff_t>(limit), why[key].end());
  }
  if (!past.missing.empty()) why["history_missing"] = past.missing;
  return why;
}

void PrintWhyRow(const Json& row) {
  constexpr size_t kShortHash = 8;
  const auto text = [&](const char* key) { return row.value(key, std::string()); };
  const auto below = [](std::string_view more) {
    constexpr size_t kLongest = 400;
    const std::string_view start = utf8::Prefix(more.substr(0, more.find("\n\n")), kLongest);
    if (start.empty()) return std::string();
    return fmt::format(
        "\n{}{}", kRowIndent,
        Styled(Style::kFaint, Printable(start, kRowIndent) + (start.size() < more.size() ? " …" : "")));
  };
  if (row.contains("commit")) {
    PrintRow(PrintableLine(utf8::Prefix(text("commit"), kShortHash)), text("time"),
             PrintableLine(text("subject")) + below(text("reason")));
  } else if (row.contains("conversation")) {
    PrintRow(text("ref"), text("time"), PrintableLine(text("title")) + below(text("outcome")));
  } else {
    PrintRow(text("ref"), text("time"),
             Badges({{"drift", client::Member(row, "drift")}}) + Printable(text("content"), kRowIndent));
  }
}

void PrintWhy(const Json& why) {
  const auto earlier = why["earlier_names"].get<std::vector<std::string>>();
  fmt::print("{}{}\n", Styled(Style::kBold, PrintableLine(why["file"].get<std::string>())),
             earlier.empty() ? "" : PrintableLine(fmt::format(" (earlier {})", fmt::join(earlier, ", "))));
  bool any = false;
  for (const auto& [key, title] : kWhyLists) {
    if (why[key].empty()) continue;
    any = true;
    fmt::print("\n{}\n", Styled(Style::kBold, title));
    for (const Json& row : why[key]) PrintWhyRow(row);
    if (why["omitted"].contains(key))
      fmt::print("and {} more; --limit shows them.\n", why["omitted"][key].get<size_t>());
  }
  if (!any) fmt::print("No memory, commit or conversation is about it.\n");
  if (why.contains("history_missing"))
    fmt::print("\nNote: {}.\n", PrintableLine(why["history_missing"].get<std::string>()));
}

absl::Status Why(const Context& context, const WhyOptions& options) {
  std::error_code error;
  const std::filesystem::path given = std::filesystem::absolute(options.file, error).lexically_normal();
  if (options.file.empty() || error) return InvalidArgument("name a file or a folder");
  const std::filesystem::path file = given.has_filename() ? given : given.parent_path();
  // A file of another repository is that one's. Outside any, the project is the working folder's.
  const Project around = ProjectOf(file.parent_path());
  const Project project =
      around.is_repository ? ProjectOf(around.root, context.settings) : WorkingProject(context.settings);
  const std::string path = (RealPath(file.parent_path()) / file.filename()).lexically_relative(project.root);
  if (path == ".")
    return InvalidArgument(
        "that is the whole project; name a file or a folder in it, or see `remora list --project .`");
  if (path.empty() || path == ".." || path.starts_with("../"))
    return InvalidArgument("{} is neither in a repository nor in this folder", file.native());
  if (!utf8::IsValid(path)) return InvalidArgument("the file's name is not UTF-8");

  client::ServiceClient client(context.settings, {});
  code::FollowProject(client, context.agent(), project);
  const FilePast past = AskGitAbout(project, path);
  v1::ExplainFileRequest request;
  request.set_agent_id(context.agent());
  request.set_project_id(project.id);
  request.set_root(utf8::Repair(project.root.native()));
  AddNamesOfFile(path, past, request);
  v1::ExplainFileResponse remembered;
  RETURN_IF_ERROR(client.Call(proto::Method("ExplainFile"), request, remembered));
  const Json why = WhyAsJson(request, past, remembered, options.limit);
  const bool is_unknown =
      std::ranges::all_of(kWhyLists, [&](const auto& list) { return why[list.first].empty(); });
  if (is_unknown && !std::filesystem::exists(file, error))
    return NotFound("there is no {}, and no memory, commit or conversation is about it", file.native());
  Print(context, why, [&] { PrintWhy(why); });
  return absl::OkStatus();
}

}  // namespace

void AddWhyCommand(CLI::App& app, std::vector<Command>& commands) {
  const auto options = std::make_shared<WhyOptions>();
  CLI::App* why = app.add_subcommand("why", "Show a file's warnings, decisions, commits and conversations");
  why->add_option("file", options->file, "A file or a folder, which may be gone")->required();
  why->add_option("--limit", options->limit, "The most entries in each list")
      ->capture_default_str()
      ->check(CLI::Range(1, 100'000));
  commands.push_back({why, [options](const Context& context) { return Why(context, *options); }});
}

}  // namespace remora::cli
