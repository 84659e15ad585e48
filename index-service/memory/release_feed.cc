#include "index-service/memory/release_feed.h"

#include <absl/synchronization/notification.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "common/status.h"
#include "embed-client/http_client.h"

namespace remora::memory {
namespace {

constexpr size_t kMostBytes = size_t{1} << 20U;

absl::StatusOr<std::string> Get(const embed::Url& url, absl::Duration timeout) {
  embed::StopSignal stop;
  absl::Notification done;
  const std::jthread timer([&] {
    if (!done.WaitForNotificationWithTimeout(timeout)) stop.Raise();
  });
  std::string body;
  const absl::StatusOr<int> status =
      embed::HttpClient(stop).Download(url, 0, [&](int /*status*/, std::string_view bytes) {
        body += bytes;
        return body.size() <= kMostBytes ? absl::OkStatus()
                                         : InvalidArgument("the feed is larger than 1 MiB");
      });
  done.Notify();
  if (absl::IsCancelled(status.status())) return DeadlineExceeded("{} did not answer in time", url.origin);
  RETURN_IF_ERROR(status.status());
  if (*status != 200) return Unavailable("{} answered with HTTP {}", url.origin, *status);
  return body;
}

}  // namespace

absl::StatusOr<LatestRelease> FetchLatestRelease(const std::string& url, absl::Duration timeout) {
  const std::optional<embed::Url> parsed = embed::Url::Parse(url);
  if (!parsed) return InvalidArgument("REMORA_UPDATE_FEED_URL is not an http or https URL");
  ASSIGN_OR_RETURN(const std::string body, Get(*parsed, timeout));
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
