#include "cli/hooks/responder.h"

#include <absl/time/clock.h>

#include "cli/hooks/briefing.h"
#include "cli/hooks/changed_files.h"
#include "cli/spool/code_visits.h"
#include "cli/spool/spool.h"
#include "client/identify.h"
#include "client/persona.h"
#include "client/project/workplace.h"
#include "common/hash.h"
#include "common/status.h"
#include "common/utf8.h"
#include "remora/v1/briefing.pb.h"

namespace remora::cli::hooks {
namespace {

namespace fs = std::filesystem;

// The worker that captures the conversation waits for as long as a large history takes.
constexpr absl::Duration kGitPatience = absl::Milliseconds(200);
constexpr size_t kLongestText = 1'000'000;

// The shim stays in the folder that the editor was opened in, while the agent moves about below it. Both
// must mean the same project.
fs::path ProjectFolder(const Settings& settings, const Event& event) {
  const fs::path workspace = NamedWorkspace(settings);
  if (event.folder.empty() && event.editor->hooks->runs_outside_project) return "/";
  if (event.folder.empty()) return workspace.empty() ? "." : workspace;
  const fs::path below = event.folder.lexically_relative(workspace);
  return below.empty() || *below.begin() == ".." ? event.folder : workspace;
}

capture::SpoolEntry SpoolEntryOf(const Event& event, const fs::path& folder, const Project& project,
                                 std::string agent) {
  return {.editor = std::string(event.editor->name),
          .transcript = event.transcript,
          .conversation = event.conversation,
          .project = project.id,
          .folder = event.folder.empty() ? project.root : folder,
          .agent = std::move(agent)};
}

// A subagent has a context of its own, so what it is shown must not be held back from its parent.
std::string ContextOf(const Event& event) {
  constexpr size_t kLongest = 256;
  if (event.conversation.empty() || (event.moment == Moment::kSubagentStart && event.subagent.empty()))
    return "";
  const std::string name = event.conversation + (event.subagent.empty() ? "" : "/" + event.subagent);
  return name.size() <= kLongest ? name : HexHash(name);
}

// The others hold up a compaction or the end of a turn, for something that can be done without.
bool IsWorthStartingFor(Moment moment) { return moment != Moment::kStop && moment != Moment::kCompacting; }

}  // namespace

absl::Status DeferCapture(const Settings& settings, const Event& event) {
  constexpr std::array kCapturing = {Moment::kStop, Moment::kCompacting, Moment::kMayCompact, Moment::kEnd};
  if (event.transcript.empty() || std::ranges::count(kCapturing, event.moment) == 0) return absl::OkStatus();
  const fs::path folder = ProjectFolder(settings, event);
  return capture::SpoolForLater(settings, SpoolEntryOf(event, folder, ProjectOf(folder, settings), ""));
}

Responder::Responder(const Settings& settings, const Event& event)
    : context_{.settings = settings},
      event_(event),
      folder_(ProjectFolder(settings, event)),
      project_(ProjectOf(folder_, settings, {.git_patience = kGitPatience})),
      client_(settings, {.may_start = IsWorthStartingFor(event.moment)}) {
  client_.SpeakFor(event.editor->name, event.conversation);
}

Response Responder::Respond(absl::Duration time_left) {
  Identify(time_left);
  switch (event_.moment) {
    case Moment::kStart:
    case Moment::kResume:
      Brief(time_left);
      break;
    case Moment::kSubagentStart:
      Inject(Request("subagent"));
      break;
    case Moment::kPrompt:
      Recall();
      break;
    case Moment::kTool:
      Warn();
      break;
    case Moment::kResult:
      RecallFix();
      break;
    case Moment::kStop:
      SpoolTranscript();
      AskForSummary();
      break;
    case Moment::kCompacting:
      SpoolTranscript();
      AnnounceCompaction();
      break;
    case Moment::kMayCompact:
    case Moment::kEnd:
      SpoolTranscript();
      break;
    case Moment::kOther:
      break;
  }
  return std::move(response_);
}

void Responder::Identify(absl::Duration time_left) {
  const bool begins = event_.moment == Moment::kStart || event_.moment == Moment::kResume;
  const bool reads =
      event_.moment == Moment::kPrompt || event_.moment == Moment::kTool || event_.moment == Moment::kResult;
  if (!begins && !(reads && project_.is_news)) return;
  client::IdentifyProject(client_, context_.agent(), project_,
                          {.git = begins ? std::min(kGitPatience, time_left / 10) : absl::ZeroDuration(),
                           .service = time_left / 5});
}

void Responder::Brief(absl::Duration time_left) {
  response_.fault.Update(CatchUp(context_.settings, time_left / 3));
  v1::InjectRequest request = Request(event_.moment == Moment::kStart ? "start" : "resume");
  request.set_cleared(event_.cleared);
  request.set_compacted(event_.compacted);
  request.set_forked_from(event_.resumption.forked_from);
  request.set_unsaved_seconds(event_.resumption.unsaved_seconds);
  AddPersona(request);
  Inject(request);
  // The service has still noted its items, so prompts will not repeat them.
  if (WasGivenAtLaunch(*event_.editor, response_.text)) response_.text.clear();
  if (response_.reached_service)
    response_.fault.Update(
        capture::FollowCodeInBackground(context_.settings, {context_.agent(), project_.id, folder_}));
}

void Responder::Recall() {
  if (event_.prompt.empty()) return;
  v1::InjectRequest request = Request("prompt");
  // The service must see where a secret starts in order to remove it, so only the end may be cut off.
  request.set_prompt(std::string(utf8::Prefix(event_.prompt, kLongestText)));
  request.set_hold(event_.editor->hooks->drops_prompt_reply);
  AddPersona(request);
  Inject(request);
}

void Responder::Warn() {
  const HookSupport& hooks = *event_.editor->hooks;
  const bool may_be_owed =
      hooks.drops_prompt_reply || hooks.compaction == HookSupport::Compaction::kKeepsBriefing;
  if (event_.files.empty() && event_.shell.command.empty() && !may_be_owed) return;
  // In an editor whose only event comes after the tool, that may have failed already.
  v1::InjectRequest request = Request(event_.shell.errors.empty() ? "edit" : "failure");
  request.mutable_errors()->Assign(event_.shell.errors.begin(), event_.shell.errors.end());
  request.set_root(utf8::Repair(project_.root.native()));
  request.set_command(std::string(utf8::Prefix(event_.shell.command, kLongestText)));
  AddChangedFiles(request);
  Inject(request);
}

void Responder::RecallFix() {
  v1::InjectRequest request = Request("failure");
  request.mutable_errors()->Assign(event_.shell.errors.begin(), event_.shell.errors.end());
  Inject(request);
}

void Responder::AskForSummary() {
  // Without a conversation, the service could not tell that it has asked already.
  if (context_.settings.hook_ask_summary && event_.may_go_on && !event_.conversation.empty() &&
      event_.subagent.empty()) {
    Inject(Request("stop"));
  }
}

void Responder::AnnounceCompaction() {
  v1::InjectRequest request = Request("compacting");
  const HookSupport::Compaction compaction = event_.editor->hooks->compaction;
  request.set_brief_on_next_prompt(compaction == HookSupport::Compaction::kLosesBriefing);
  Inject(request);
  response_.text.clear();  // No editor takes any here.
}

void Responder::SpoolTranscript() {
  const Settings& settings = context_.settings;
  if (!event_.transcript.empty())
    response_.fault.Update(
        capture::Spool(settings, SpoolEntryOf(event_, folder_, project_, context_.agent())));
  if (capture::SpoolIsWaiting(settings)) response_.fault.Update(capture::StartSpoolWorker(settings));
}

v1::InjectRequest Responder::Request(const char* event) const {
  v1::InjectRequest request;
  request.set_agent_id(context_.agent());
  request.set_project_id(project_.id);
  for (std::string& id : Superprojects(project_, context_.settings, {.git_patience = kGitPatience}))
    request.add_superprojects(std::move(id));
  request.set_conversation(ContextOf(event_));
  request.set_event(event);
  request.set_keeps_briefing(event_.editor->hooks->compaction == HookSupport::Compaction::kKeepsBriefing);
  AddWorkplace(request);
  request.set_shows_notice(event_.editor->hooks->shows_notice && event_.subagent.empty() &&
                           (event_.moment == Moment::kStart || event_.moment == Moment::kResume ||
                            event_.moment == Moment::kPrompt));
  request.set_max_tokens(context_.settings.brief_tokens);
  request.set_max_memories(context_.settings.hook_memories);
  return request;
}

void Responder::AddWorkplace(v1::InjectRequest& request) const {
  const fs::path& folder = event_.folder.empty() ? folder_ : event_.folder;
  request.set_branch(CurrentBranch(folder));
  request.set_folder(FolderInRepository(folder));
}

void Responder::AddChangedFiles(v1::InjectRequest& request) const {
  const fs::path& folder = event_.folder.empty() ? folder_ : event_.folder;
  for (const std::string& file : event_.files) request.add_files(project_.Relative(file, folder));
  // A patch that is given to a shell has named its files.
  if (!event_.files.empty()) return;
  for (const fs::path& file : ChangedFiles(event_.shell.command, folder / event_.shell.folder)) {
    request.add_files(file.has_filename() ? project_.Relative(file, folder)
                                          : project_.Relative(file.parent_path(), folder) + "/");
  }
}

void Responder::AddPersona(v1::InjectRequest& request) {
  const absl::StatusOr<std::string> persona = ReadPersona(context_.settings);
  response_.fault.Update(persona.status());
  request.set_persona(persona.value_or(""));
}

void Responder::Inject(const v1::InjectRequest& request) {
  v1::InjectResponse injection;
  const absl::Status status = client_.Call(proto::Method("Inject"), request, injection);
  if (absl::IsNotFound(status) && !IsWorthStartingFor(event_.moment)) return;
  response_.fault.Update(status);
  response_.reached_service = status.ok();
  response_.text = injection.text();
  response_.notice = injection.notice();
  if (event_.can_ask) {
    response_.question = injection.guards();
  } else if (event_.editor->hooks->shows_notice && !injection.guards().empty()) {
    response_.notice = injection.guards();
  }
}

}  // namespace remora::cli::hooks
