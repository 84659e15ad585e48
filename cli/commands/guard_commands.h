// What other commands need in order to leave guards to the user.
#pragma once

#include "cli/base/command.h"

namespace remora::cli {

// An agent has a shell, but no terminal.
absl::Status RequirePersonForGuard();

bool IsGuard(const Context& context, int64_t id);

// `edits` has the fields of the message Edits.
absl::Status EditGuard(const Context& context, int64_t id, client::Json edits);

}  // namespace remora::cli
