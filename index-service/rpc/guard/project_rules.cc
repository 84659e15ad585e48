#include "index-service/rpc/guard/project_rules.h"

#include <algorithm>

#include "common/status.h"
#include "proto/request_fields.h"

namespace remora::rpc {

absl::StatusOr<std::shared_ptr<const OperatingContext>> ProjectRules::Current() {
  std::error_code missing;
  const auto modified = std::filesystem::last_write_time(settings_.operating_context_path, missing);
  const absl::MutexLock lock(&mutex_);
  if (std::exchange(read_at_, modified) == modified) return current_;
  absl::StatusOr<std::optional<OperatingContext>> read = ReadOperatingContext(settings_);
  if (!read.ok())
    return current_ = FailedPrecondition("the operating context is broken: {}", Message(read.status()));
  if (*read) return current_ = std::make_shared<const OperatingContext>(**std::move(read));
  return current_ = settings_.operating_context
                        ? FailedPrecondition("there is no operating context at {}",
                                             settings_.operating_context_path.string())
                        : FailedPrecondition("the operating context is switched off");
}

absl::Status ProjectRules::Apply(proto::pb::Message& request, bool writes, v1::Notices& notices) {
  std::string project = proto::TextField(request, "project_id");
  if (project.empty()) return absl::OkStatus();
  const auto current = Current();
  if (!current.ok()) return absl::OkStatus();
  const OperatingContext& context = **current;

  std::string violation;
  if (project == "@auto") {
    const auto own = context.defaults.find(proto::TextField(request, "agent_id"));
    if (own == context.defaults.end())
      violation = "the operating context gives this agent no project for @auto";
    project = own == context.defaults.end() ? "" : own->second;
    proto::SetTextField(request, "project_id", project);
    notices.set_resolved_project_id(project);
  }
  if (!project.empty() && std::ranges::find(context.projects, project) == context.projects.end()) {
    violation =
        fmt::format("project \"{}\" is not registered; get_operating_context lists those that are", project);
  }
  if (violation.empty() || context.enforce == "off") return absl::OkStatus();
  if (context.enforce == "reject" && writes) {
    v1::Failure details;
    details.set_operating_context_revision(context.revision);
    return proto::WithDetails(absl::FailedPreconditionError(violation), details);
  }
  notices.set_operating_context_warning(violation);
  return absl::OkStatus();
}

}  // namespace remora::rpc
