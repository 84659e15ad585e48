// `remora list`, `show` and `history`.
#include <absl/strings/str_join.h>

#include <CLI/App.hpp>
#include <nlohmann/json.hpp>

#include "cli/base/terminal.h"
#include "cli/commands/arguments.h"
#include "cli/commands/commands.h"
#include "cli/commands/memory_text.h"
#include "common/local_time.h"
#include "common/status.h"
#include "common/store/traits.h"

namespace remora::cli {
namespace {

using client::Json;
using client::Member;

constexpr int64_t kPageRows = 500;
constexpr size_t kPreviewCharacters = 120;

struct BrowseOptions {
  std::vector<std::string> refs;
  std::string ref;
  int64_t limit = 30;
  bool all = false;
  bool full = false;
};

template <typename Names>
std::vector<std::string> OrAll(const Names& names) {
  std::vector<std::string> choices(names.begin(), names.end());
  choices.emplace_back("all");
  return choices;
}

void PrintListed(const Json& row, bool full) {
  const std::string content = row.value("content", "");
  const std::string project = row.value("project_id", "");
  PrintRow(fmt::format("mem:{}", row["id"].get<int64_t>()), row.value("timestamp", ""),
           Badges(row) + (full ? Printable(content, kRowIndent) : Preview(content, kPreviewCharacters)) +
               (project.empty() ? "" : "  " + Styled(Style::kFaint, "(" + PrintableLine(project) + ")")) +
               WhenLine(row));
}

// A reply that has spent its budget holds only the start of a text.
absl::Status MakeWhole(const Context& context, Json& row) {
  if (!row.contains("content_truncated")) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Json whole, FetchRecord(context, row.value("ref", "")));
  row["content"] = whole["content"];
  row.erase("content_truncated");
  row.erase("content_len");
  return absl::OkStatus();
}

// Why a list is empty, and what to do about it.
std::string WhyNothingIsListed(const Context& context, Json arguments) {
  if (!arguments.contains("tier")) {
    arguments["tier"] = "turn";
    arguments["limit"] = 1;
    const absl::StatusOr<Json> turns = RunTool(context, "list_memories", arguments);
    if (turns.ok() && !Member(*turns, "memories").empty()) {
      return "Conversations have been captured, but nothing from them is curated yet. `remora list --tier "
             "candidate` lists what was learnt from them, `remora list --tier turn` lists their turns, and "
             "`remora recall WORDS` searches them.";
    }
  }
  for (const char* filter : {"kind", "tags", "pinned", "status", "conversation"}) {
    if (arguments.contains(filter)) return "No memories match these filters.";
  }
  return "No memories to list. `remora store TEXT` makes one.";
}

absl::Status List(const Context& context, const Arguments& filters, const BrowseOptions& options) {
  ASSIGN_OR_RETURN(Json arguments, filters.For(context));
  Json rows = Json::array();
  int64_t count = 0;
  bool more = true;
  while (more && (options.all || count < options.limit)) {
    arguments["limit"] = options.all ? kPageRows : std::min(kPageRows, options.limit - count);
    ASSIGN_OR_RETURN(Json page, RunTool(context, "list_memories", arguments));
    arguments["cursor"] = Member(page, "next_cursor");
    more = arguments["cursor"].is_string();
    for (Json& row : page["memories"]) {
      ++count;
      if (options.full || context.json) RETURN_IF_ERROR(MakeWhole(context, row));
      if (context.json) {
        rows.push_back(std::move(row));
      } else {
        PrintListed(row, options.full);
      }
    }
  }
  Print(context, {{"memories", std::move(rows)}, {"count", count}, {"more", more}}, [&] {
    std::fflush(stdout);
    if (count == 0) fmt::print(stderr, "{}\n", WhyNothingIsListed(context, arguments));
    if (more) fmt::print(stderr, "There are older ones; --all lists them too.\n");
  });
  return absl::OkStatus();
}

// "cli, conversation 41c2".
std::string Author(const Json& entry) {
  std::vector<std::string> parts;
  for (const auto& [key, label] :
       {std::pair("host", ""), {"client", "client "}, {"conversation", "conversation "}}) {
    if (const std::string name = entry.value(key, ""); !name.empty()) parts.push_back(label + name);
  }
  return absl::StrJoin(parts, ", ");
}

// Only its history knows a memory's project, lock and author.
absl::StatusOr<Json> Describe(const Context& context, const std::string& ref) {
  ASSIGN_OR_RETURN(Json record, FetchRecord(context, ref));
  if (!ref.starts_with("mem:")) return record;
  ASSIGN_OR_RETURN(const Json result,
                   RunTool(context, "get_history", {{"agent_id", context.agent()}, {"ref", ref}}));
  for (Json entry : result["history"]) {
    if (entry["ref"] != ref || entry["status"] == "edited") continue;
    entry.erase("content");
    entry.erase("content_truncated");
    record.update(entry);
  }
  return record;
}

void PrintRecord(const Json& record) {
  const auto line = [](std::string_view label, const std::string& value) {
    if (!value.empty())
      fmt::print("{} {}\n", Styled(Style::kFaint, fmt::format("{:<14}", label)), PrintableLine(value));
  };
  std::string badges = Badges(record);
  if (!badges.empty()) badges = " " + badges.substr(0, badges.size() - 1);
  fmt::print("{}{}\n", Styled(Style::kCyan, record.value("ref", "")), badges);
  line("Project", record.value("project_id", ""));
  for (const auto& [key, label] : {std::pair("timestamp", "Date"),
                                   {"valid_from", "Valid from"},
                                   {"valid_until", "Valid until"},
                                   {"expires_at", "Expires"},
                                   {"superseded_by", "Superseded by"},
                                   {"superseded_at", "Superseded"},
                                   {"retired_at", "Retired"},
                                   {"confirmed_at", "Confirmed"}}) {
    line(label, ShownLocally(record.value(key, "")));
  }
  line("When", record.value("when", ""));
  line("Files", absl::StrJoin(record.value("files", std::vector<std::string>()), ", "));
  if (record.value("ref", "").starts_with("ep:")) {
    line("Conversation", record.value("conversation", ""));
  } else {
    line("Written by", Author(record));
  }
  if (const Json& metadata = Member(record, "metadata"); !metadata.empty())
    line("Metadata", client::ToText(metadata));
  fmt::print("\n{}\n", Printable(record.value("content", "")));
}

absl::Status Show(const Context& context, const BrowseOptions& options) {
  ASSIGN_OR_RETURN(const Json refs, ParseRefs(options.refs));
  Json items = Json::array();
  for (const Json& ref : refs) {
    ASSIGN_OR_RETURN(items.emplace_back(), Describe(context, ref.get<std::string>()));
  }
  Print(context, {{"items", items}}, [&] {
    for (const Json& record : items) {
      if (&record != &items.front()) fmt::print("\n");
      PrintRecord(record);
    }
  });
  return absl::OkStatus();
}

void PrintHistory(const Json& result) {
  if (const int64_t omitted = result.value("omitted", 0); omitted > 0)
    fmt::print("{} not shown.\n", Count(omitted, "older entry is", "older entries are"));
  for (const Json& entry : result["history"]) {
    const std::string status = entry.value("status", "");
    const std::string author = Author(entry);
    PrintRow(
        entry.value("ref", ""), entry.value("at", ""),
        fmt::format("{}{}\n{}{}{}{}", Styled(status == "current" ? Style::kGreen : Style::kYellow, status),
                    Styled(Style::kFaint, author.empty() ? "" : "; written by " + PrintableLine(author)),
                    kRowIndent, Printable(entry.value("content", ""), kRowIndent),
                    entry.contains("content_truncated") ? "…" : "", WhenLine(entry)));
  }
}

absl::Status History(const Context& context, const BrowseOptions& options) {
  std::string ref = options.ref;
  if (ref != "profile") {
    ASSIGN_OR_RETURN(const int64_t id, ParseMemoryRef(ref));
    ref = RecordRef{.id = id}.ToString();
  }
  ASSIGN_OR_RETURN(const Json result,
                   RunTool(context, "get_history", {{"agent_id", context.agent()}, {"ref", ref}}));
  Print(context, result, [&] { PrintHistory(result); });
  return absl::OkStatus();
}

}  // namespace

void AddBrowseCommands(CLI::App& app, std::vector<Command>& commands) {
  const auto options = std::make_shared<BrowseOptions>();

  CLI::App* list = app.add_subcommand("list", "List memories, newest first");
  const Arguments filters(list);
  filters.Project("Only this project, and what holds in all; . is this folder's");
  filters.Kind("Only this kind");
  filters.Tags("Only with this tag; may be repeated");
  filters.Flag("--pinned", "pinned", "Only the pinned");
  filters.Choice("--status", "status", OrAll(kCurrencyNames), "By default, all but the retired");
  filters.Choice("--tier", "tier", OrAll(kTierNames),
                 "By default curated; the others come from conversations");
  filters.Text("--conversation", "conversation", "ID", "Only this conversation's turns");
  CLI::Option* limit = list->add_option("-n,--limit", options->limit, "How many at most; by default, 30")
                           ->check(CLI::Range(1, INT32_MAX).description(""));
  list->add_flag("--all", options->all, "No limit")->excludes(limit);
  list->add_flag("--full", options->full, "Show texts whole");
  commands.push_back({list, [=](const Context& context) { return List(context, filters, *options); }});

  CLI::App* show = app.add_subcommand("show", "Show a memory or an episode whole");
  show->add_option("ref", options->refs, "Such as mem:7, 7 or ep:3")->type_name("REF")->required();
  commands.push_back({show, [options](const Context& context) { return Show(context, *options); }});

  CLI::App* history = app.add_subcommand("history", "Show how a memory changed, and who changed it");
  history->add_option("ref", options->ref, "Such as mem:7 or 7, or profile")->type_name("REF")->required();
  commands.push_back({history, [options](const Context& context) { return History(context, *options); }});
}

}  // namespace remora::cli
