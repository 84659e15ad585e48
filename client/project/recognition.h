// Follows a checkout through moves and changes of its remotes, and tells it from another at the same path.
#pragma once

#include <absl/time/time.h>

#include <filesystem>
#include <optional>

#include "client/project/checkout_registry.h"
#include "client/project/repository.h"

namespace remora {

struct Recognition {
  Checkout checkout;
  bool is_news = false;  // The registry did not know it like this.
};

// The checkout at `site`, which must exist. Brings the registry up to date. git is run, for up to `patience`,
// only if the root commit has to settle whether a new folder is a known repository.
Recognition RecogniseCheckout(const CheckoutRegistry& registry, const Site& site, absl::Duration patience);

// What was at `path` at `time`, or came there first; wherever it is now.
std::optional<Checkout> CheckoutOnceAt(const CheckoutRegistry& registry, const std::filesystem::path& path,
                                       absl::Time time);

}  // namespace remora
