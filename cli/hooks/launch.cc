#include "cli/hooks/launch.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <future>
#include <thread>

#include "cli/base/terminal.h"
#include "cli/editors/list.h"
#include "cli/hooks/briefing.h"
#include "cli/hooks/personas.h"
#include "client/persona.h"
#include "client/project.h"
#include "client/service_client.h"
#include "common/os/subprocess.h"
#include "common/status.h"
#include "remora/v1/briefing.pb.h"

namespace remora::cli::hooks {
namespace {

constexpr absl::Duration kPatience = absl::Seconds(5);

absl::StatusOr<const Editor*> EditorToLaunch(const std::string& program) {
  const std::string name = std::filesystem::path(program).stem();
  for (const Editor* editor : Editors()) {
    if (editor->program == name && editor->append_to_system_prompt != nullptr) return editor;
  }
  return InvalidArgument(
      "launch can add to the system prompt of {1}, but not of {0}. Its hooks can bring the "
      "same: run `remora setup`, then `REMORA_PERSONA=NAME {0}`",
      program, fmt::format("{}", fmt::join(LaunchablePrograms(), " and ")));
}

// Asks as the start hook will, so that the hook can recognise the text.
absl::StatusOr<std::string> AskForBriefing(const Context& context, const std::string& persona) {
  CatchUp(context.settings, kPatience / 5).IgnoreError();  // The hook meets the same fault, and notes it.
  v1::InjectRequest request;
  request.set_agent_id(context.agent());
  const Project project = WorkingProject(context.settings);
  request.set_project_id(project.id);
  request.set_former_project_id(project.former_id);
  request.set_event("start");
  request.set_persona(persona);
  request.set_max_tokens(context.settings.brief_tokens);
  v1::InjectResponse response;
  RETURN_IF_ERROR(
      client::ServiceClient(context.settings, {}).Call(proto::Method("Inject"), request, response));
  return response.text();
}

// A thread that is still waiting ends when the agent takes over the process.
absl::StatusOr<std::string> AwaitBriefing(const Context& context, const std::string& persona) {
  std::packaged_task task(AskForBriefing);
  std::future<absl::StatusOr<std::string>> briefing = task.get_future();
  std::thread(std::move(task), context, persona).detach();
  if (briefing.wait_for(absl::ToChronoMilliseconds(kPatience)) == std::future_status::ready)
    return briefing.get();
  return DeadlineExceeded("the service has not answered in {}", absl::FormatDuration(kPatience));
}

void SayWithoutBriefing(const absl::Status& cause) {
  fmt::print(stderr, "remora: starting without the briefing: {}\n", Printable(Message(cause)));
}

}  // namespace

absl::Status Launch(Context context, const std::string& profile, std::vector<std::string> command) {
  if (command.empty()) return InvalidArgument("name the agent, as in `remora launch -- claude`");
  ASSIGN_OR_RETURN(const Editor* const editor, EditorToLaunch(command.front()));
  Environment environment = CurrentEnvironment();
  if (!profile.empty()) {
    RETURN_IF_ERROR(RequirePersona(context.settings, profile));
    environment["REMORA_PERSONA"] = context.settings.persona = profile;
  }
  // The agent's hooks may run in another folder.
  for (const char* name : {"HOME", "DB_PATH"}) {
    if (const auto variable = environment.find(fmt::format("REMORA_{}", name)); variable != environment.end())
      variable->second = SettingText(*FindSetting(name), context.settings);
  }
  ASSIGN_OR_RETURN(const std::string persona, ReadPersona(context.settings));
  const absl::StatusOr<std::string> briefing = AwaitBriefing(context, persona);
  if (!briefing.ok()) SayWithoutBriefing(briefing.status());

  if (const std::string text = briefing.value_or(persona); !text.empty()) {
    absl::StatusOr<std::vector<std::string>> longer =
        editor->append_to_system_prompt(command, text, environment);
    if (longer.ok()) {
      command = *std::move(longer);
      MarkAsGivenAtLaunch(*editor, text, environment);
    } else if (absl::IsFailedPrecondition(longer.status())) {
      SayWithoutBriefing(Annotate(longer.status(), "it is left to the start hook"));
    } else {
      return longer.status();
    }
  }
  return ReplaceProcess(command, environment);
}

}  // namespace remora::cli::hooks
