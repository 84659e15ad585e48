#include "index-service/memory/status/release_feed.h"

#include <nlohmann/json.hpp>

#include "common/status.h"
#include "embed-client/fetch_document.h"

namespace remora::memory {
namespace {

constexpr size_t kMostBytes = size_t{1} << 20U;

}  // namespace

absl::StatusOr<LatestRelease> FetchLatestRelease(const std::string& url, absl::Duration timeout) {
  const std::optional<embed::Url> parsed = embed::Url::Parse(url);
  if (!parsed) return InvalidArgument("REMORA_UPDATE_FEED_URL is not an http or https URL");
  ASSIGN_OR_RETURN(const std::string body, embed::FetchDocument(*parsed, timeout, kMostBytes));
  LatestRelease release;
  try {
    const auto feed = nlohmann::json::parse(body);
    release = {feed.at("version"), feed.value("notes", ""), feed.value("yanked", std::vector<std::string>())};
  } catch (const nlohmann::json::exception&) {
    release.version.clear();
  }
  if (release.version.empty() || release.version.find_first_not_of("0123456789.") != std::string::npos) {
    return InvalidArgument(R"(the feed must be a JSON object with a "version" such as "1.2.3")");
  }
  return release;
}

}  // namespace remora::memory
