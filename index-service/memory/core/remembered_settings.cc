#include "index-service/memory/core/remembered_settings.h"

#include "index-service/storage/tables/store_info.h"

namespace remora::memory {

absl::Status ExchangeRememberedSettings(storage::Connection& connection, Settings& settings) {
  storage::StoreInfo info(connection);
  for (const SettingSpec* spec : AllSettings()) {
    if (spec->reach != SettingSpec::Reach::kRemembered) continue;
    const std::string name = fmt::format("setting.{}", spec->name);
    if (const auto chosen = settings.chosen.find(spec->name); chosen != settings.chosen.end()) {
      // Empty rather than absent: the default URL would send memories to a service that nobody chose.
      const bool may_be_secret =
          spec->name.ends_with("_URL") && chosen->second.find_first_of("@?") != std::string::npos;
      RETURN_IF_ERROR(info.Put(name, may_be_secret ? std::string_view() : chosen->second));
      continue;
    }
    ASSIGN_OR_RETURN(const std::optional<std::string> remembered, info.Find(name));
    if (remembered) RETURN_IF_ERROR(Annotate(ApplySetting(*spec, *remembered, settings), name));
  }
  return absl::OkStatus();
}

}  // namespace remora::memory
