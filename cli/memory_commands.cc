// `remora store` and `remora recall`.
#include <absl/strings/str_join.h>

#include <CLI/App.hpp>
#include <CLI/Formatter.hpp>
#include <nlohmann/json.hpp>

#include "cli/base/terminal.h"
#include "cli/commands.h"
#include "common/status.h"
#include "common/utf8.h"

namespace remora::cli {
namespace {

using shim::Json;
using shim::Member;

struct Options {
  std::vector<std::string> words;
  std::optional<std::string> project;
  std::string channel;
  bool lock = false;
  int limit = 10;
  bool deep = false;
  bool full = false;
};

// CLI11 reads "[a, b]" as a list when an option takes any number of values, but not when it expects very
// many.
void AddWords(CLI::App& command, const char* name, std::vector<std::string>& words, const char* description) {
  constexpr int kVeryMany = 1 << 20;
  struct WithoutTheCount : CLI::Formatter {
    std::string make_option_usage(const CLI::Option* option) const override {
      return "[" + option->get_name(true) + "...]";
    }
  };
  command.formatter(std::make_shared<WithoutTheCount>());
  command.add_option(name, words, description)
      ->expected(kVeryMany)
      ->allow_extra_args(false)
      ->take_all()
      ->option_text("...");
}

absl::StatusOr<Json> ScopedArguments(const Context& context, const Options& options,
                                     const std::string& text) {
  for (const std::string& part : {text, context.agent(), options.project.value_or(""), options.channel}) {
    if (!utf8::IsValid(part))
      return InvalidArgument("the text, agent, project and channel must be valid UTF-8");
  }
  Json arguments = {{"agent_id", context.agent()}, {"channel", options.channel}};
  if (options.project) arguments["project_id"] = *options.project;
  return arguments;
}

absl::Status Store(const Context& context, const Options& options) {
  std::string text = absl::StrJoin(options.words, " ");
  if (text == "-" || (options.words.empty() && !IsTerminal(StandardInput()))) {
    ASSIGN_OR_RETURN(text, StandardInput().ReadToEnd());
  }
  ASSIGN_OR_RETURN(Json arguments, ScopedArguments(context, options, text));
  arguments.update({{"content", text},
                    {"lock", options.lock},
                    {"source", {{"type", "User"}, {"id", "cli"}, {"name", ""}}}});
  ASSIGN_OR_RETURN(const Json result, RunTool(context, "store", arguments));
  Print(context, result, [&] {
    fmt::print("{} mem:{}{}{}.\n", result["result"] == "stored" ? "Stored as" : "Already stored as",
               result["id"].get<int64_t>(),
               options.project ? " in project " + Printable(*options.project) : "",
               options.lock ? ", and locked" : "");
  });
  return absl::OkStatus();
}

void PrintRecalled(const Json& result) {
  constexpr size_t kDateLength = 10;
  const Json& messages = result["messages"];
  if (messages.empty()) fmt::print("Nothing relevant is stored.\n");
  // People read from the top.
  for (auto message = messages.rbegin(); message != messages.rend(); ++message) {
    const std::string timestamp = message->value("timestamp", "");
    fmt::print("{:<10} {:<10}  {}{}\n", message->value("ref", ""),
               Printable(utf8::Prefix(timestamp, kDateLength)),
               Printable(message->value("content", ""), std::string(23, ' ')),
               message->contains("content_truncated") ? "… (--full shows the rest)" : "");
  }
  if (const Json& advisory = Member(result, "advisory"); !advisory.is_null()) {
    fmt::print(stderr, "Matched by words only. {} ({})\n", advisory.value("reason", ""),
               Printable(advisory.value("evidence", "")));
  }
}

absl::Status Recall(const Context& context, const Options& options) {
  const std::string query = absl::StrJoin(options.words, " ");
  ASSIGN_OR_RETURN(Json arguments, ScopedArguments(context, options, query));
  arguments.update(
      {{"query", query}, {"limit", options.limit}, {"deep", options.deep}, {"full_content", options.full}});
  ASSIGN_OR_RETURN(const Json result, RunTool(context, "recall", arguments));
  Print(context, result, [&] { PrintRecalled(result); });
  return absl::OkStatus();
}

}  // namespace

void AddMemoryCommands(CLI::App& app, std::vector<Command>& commands) {
  const auto options = std::make_shared<Options>();

  CLI::App* store = app.add_subcommand("store", "Remember a fact");
  AddWords(*store, "text", options->words, "The fact; - reads it from standard input");
  store->add_option("-p,--project", options->project, "The project that it holds in; by default, all");
  store->add_option("--channel", options->channel, "The channel that it belongs to");
  store->add_flag("--lock", options->lock, "Protect it from edits and deletion");
  commands.push_back({store, [options](const Context& context) { return Store(context, *options); }});

  CLI::App* recall = app.add_subcommand("recall", "Find memories by meaning and words, best first");
  AddWords(*recall, "query", options->words, "A question or some words; none lists the newest");
  recall->add_option("-p,--project", options->project, "Only this project, and what holds in all");
  recall->add_option("--channel", options->channel, "Only this channel, and what belongs to none");
  recall->add_option("-n,--limit", options->limit, "How many at most")->capture_default_str();
  recall->add_flag("--deep", options->deep, "Admit weaker matches too");
  recall->add_flag("--full", options->full, "Show long texts whole");
  commands.push_back({recall, [options](const Context& context) { return Recall(context, *options); }});
}

}  // namespace remora::cli
