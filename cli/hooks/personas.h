// `remora persona`.
#pragma once

#include <absl/status/status.h>

#include <string>

#include "cli/base/command.h"

namespace remora::cli::hooks {

absl::Status ListPersonas(const Context& context);

// These two create the persona from the template if it is new.
absl::Status UsePersona(const Context& context, const std::string& name);
// Becomes the user's editor. An empty `name` means the persona in use.
absl::Status EditPersona(const Context& context, const std::string& name);

// NotFound says which personas there are.
absl::Status RequirePersona(const Settings& settings, const std::string& name);

}  // namespace remora::cli::hooks
