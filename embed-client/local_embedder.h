// Mode `local`: a model that runs in this process.
#pragma once

#include <absl/time/time.h>

#include <memory>

#include "embed-client/backend.h"
#include "embed-client/hub.h"

namespace remora::embed {

// Returns at once, and fetches and loads the model on a thread of its own. After a failure it tries again,
// first after `first_pause` and then ever less often. A call waits for a model that is being loaded, but not
// for one that is being fetched.
std::unique_ptr<Backend> MakeLocalEmbedder(ModelSource source, absl::Duration first_pause = absl::Seconds(2));

}  // namespace remora::embed
