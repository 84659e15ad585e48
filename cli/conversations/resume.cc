#include "cli/conversations/resume.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <nlohmann/json.hpp>

#include "cli/base/standard_input.h"
#include "cli/base/terminal.h"
#include "cli/conversations/printing.h"
#include "cli/editors/list.h"
#include "cli/editors/resuming.h"
#include "client/project/checkout_registry.h"
#include "client/project/project.h"
#include "common/os/subprocess.h"
#include "common/status.h"
#include "common/store/injected_block.h"
#include "common/utf8.h"

namespace remora::cli::conversations {
namespace {

namespace fs = std::filesystem;
using client::Json;

constexpr int kHandOverTokens = 2500;

struct Plan {
  const ResumeSupport* editor = nullptr;
  ResumeSupport::Arguments arguments;
  fs::path folder;
  // Of a hand-over. Other users can read a command line, so the text goes in a file.
  std::string summary;
  fs::path summary_file;
};

std::string ProgramNames() {
  return absl::StrJoin(ResumingEditors(), ", ",
                       [](std::string* out, const ResumeSupport& editor) { out->append(editor.program); });
}

std::string TitleOf(const std::string& name) {
  const Editor* const editor = FindEditor(name);
  return editor == nullptr ? name : std::string(editor->title);
}

bool IsFolder(const fs::path& path) {
  std::error_code error;
  return path.is_absolute() && fs::is_directory(path, error);
}

// Where it began; else here, if this is its project; else in a checkout of that project; else here.
fs::path FolderFor(const Settings& settings, const std::string& project,
                   const std::optional<OwnRecord>& record) {
  if (record && IsFolder(record->folder)) return record->folder;
  if (record && !record->folder.empty())
    PrintNotice(fmt::format("the conversation's folder, {}, is gone", record->folder.string()));
  const auto is_its = [&](const fs::path& folder) {
    return IsFolder(folder) && FolderProject(folder, settings.home).id == project;
  };
  fs::path here = WorkingFolder(settings);
  if (is_its(here)) return here;
  for (const Checkout& checkout : CheckoutRegistry(settings.home).All()) {
    if (checkout.id() == project && is_its(checkout.path)) return checkout.path;
  }
  return here;
}

// Says why the conversation cannot be reopened. Returns the editor that is to take it over, if the user
// agrees.
absl::StatusOr<const ResumeSupport*> OfferHandOver(const Context& context, const Json& summary,
                                                   const ResumeSupport* own) {
  const std::string title = TitleOf(summary.value("editor", ""));
  const std::string cause = own == nullptr
                                ? fmt::format("{} has no command that reopens a conversation", title)
                                : fmt::format("{} no longer has this conversation on this machine", title);
  if (own != nullptr && !context.json && IsTerminal(StandardInput())) {
    fmt::print(stderr, "{}. Start a new one there, with a summary of it? [y/N] ", PrintableLine(cause));
    if (AnswersYes()) return own;
  }
  const std::string ref = summary.value("ref", "");
  return FailedPrecondition(
      "{}; `remora conversations {} --resume --with {}` starts a new one with its summary{}", cause,
      ref.empty() ? "ID" : ref, own == nullptr ? "EDITOR" : own->program,
      own == nullptr ? ", in one of " + ProgramNames() : "");
}

absl::Status PlanHandOver(const Context& context, const std::string& id, Plan& plan) {
  ASSIGN_OR_RETURN(const Json quoted, RunRpc(context, "QuoteConversation",
                                             {{"agent_id", context.agent()},
                                              {"ref", id},
                                              {"max_tokens", kHandOverTokens},
                                              {"hand_over", true}}));
  plan.summary = fmt::format(
      "{}\nThe user is going on with this earlier conversation. It is a record, which may be out of date, "
      "and "
      "Remora's read_conversation gives all of it.\n{}\n{}\n",
      kBlockOpening, quoted.value("text", ""), kBlockClosing);
  plan.summary_file =
      fs::absolute(context.settings.home) / "hand-over" / fmt::format("{:x}", RandomBits()) / "summary.md";
  plan.arguments = plan.editor->take_over(plan.summary_file);
  return absl::OkStatus();
}

absl::StatusOr<Plan> PlanResume(const Context& context, const Json& summary, const std::string& with) {
  const std::string id = summary.value("conversation", "");
  const ResumeSupport* const own = FindResumeSupport(summary.value("editor", ""));
  const std::optional<OwnRecord> record =
      own == nullptr ? std::nullopt : FindOwnRecord(*own, id, CurrentEnvironment());
  Plan plan{.editor = with.empty() ? own : FindResumeSupport(with)};
  if (!with.empty() && plan.editor == nullptr)
    return InvalidArgument("--with takes one of {}, not {}", ProgramNames(), with);
  if (with.empty() && !record) {
    ASSIGN_OR_RETURN(plan.editor, OfferHandOver(context, summary, own));
  }
  plan.folder = FolderFor(context.settings, summary.value("project_id", ""), record);
  if (with.empty() && record) {
    plan.arguments = plan.editor->reopen(id);
  } else {
    RETURN_IF_ERROR(PlanHandOver(context, id, plan));
  }
  return plan;
}

std::string ShellWord(const std::string& word) {
  constexpr const char* kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_=./";
  if (word.find_first_not_of(kPlain) == std::string::npos) return word;
  return "'" + absl::StrReplaceAll(word, {{"'", R"('\'')"}}) + "'";
}

void PrintPlan(const Context& context, const Plan& plan) {
  std::vector<std::string> command = {std::string(plan.editor->program)};
  for (const std::string& argument : plan.arguments) command.push_back(utf8::Repair(argument));
  Json result = {{"ok", true}, {"command", command}, {"folder", utf8::Repair(plan.folder.string())}};
  if (!plan.summary.empty()) result["summary"] = plan.summary;
  Print(context, result, [&] {
    for (std::string& word : command) word = ShellWord(word);
    fmt::print("cd {} && {}\n", PrintableLine(ShellWord(plan.folder.string())),
               PrintableLine(absl::StrJoin(command, " ")));
    if (!plan.summary.empty()) fmt::print("\nThe file would hold:\n{}", Printable(plan.summary));
  });
}

// The editor takes this process's place and id. However it ends, another process then removes the file.
absl::Status WriteSummary(const Plan& plan) {
  const fs::path folder = plan.summary_file.parent_path();
  RETURN_IF_ERROR(CreatePrivateFolders(folder));
  RETURN_IF_ERROR(
      StartInBackground({"/bin/sh", "-c", R"(while kill -0 "$1"; do sleep 1; done; rm -r -- "$2")", "remora",
                         std::to_string(ProcessId()), folder.string()},
                        {{"PATH", "/usr/bin:/bin"}}));
  ASSIGN_OR_RETURN(const File file, File::Open(plan.summary_file, File::Mode::kAppend));
  return file.Write(plan.summary);
}

absl::Status RunEditor(const Context& context, const Plan& plan, const std::string& subject) {
  Environment environment = CurrentEnvironment();
  const absl::StatusOr<fs::path> program = FindProgram(plan.editor->program, environment);
  if (!program.ok())
    return NotFound("{} is not on PATH; --with hands the conversation to another editor",
                    plan.editor->program);
  // The editor's hooks run in another folder than this command.
  for (const char* name : {"HOME", "DB_PATH"}) {
    if (const auto variable = environment.find(fmt::format("REMORA_{}", name)); variable != environment.end())
      variable->second = SettingText(*FindSetting(name), context.settings);
  }
  std::error_code error;
  fs::current_path(plan.folder, error);
  if (error) return FailedPrecondition("cannot enter {}: {}", plan.folder.string(), error.message());
  environment["PWD"] = plan.folder.string();
  std::vector<std::string> command = {program->string()};
  command.insert(command.end(), plan.arguments.begin(), plan.arguments.end());
  const bool hands_over = !plan.summary.empty();
  if (hands_over) RETURN_IF_ERROR(WriteSummary(plan));
  constexpr size_t kSubjectChars = 60;
  fmt::print(stderr, "{} \"{}\" {} {}, in {}\n", hands_over ? "Handing" : "Reopening",
             Preview(subject, kSubjectChars), hands_over ? "to" : "with", plan.editor->program,
             PrintableLine(plan.folder.string()));
  return ReplaceProcess(std::move(command), environment);
}

}  // namespace

absl::Status Resume(const Context& context, const Json& summary, const ResumeOptions& options) {
  ASSIGN_OR_RETURN(const Plan plan, PlanResume(context, summary, options.with));
  if (!options.dry_run && !context.json) return RunEditor(context, plan, SubjectOf(summary));
  PrintPlan(context, plan);
  return absl::OkStatus();
}

}  // namespace remora::cli::conversations
