#include "embed-client/remote_embedder.h"

#include <absl/strings/ascii.h>
#include <absl/time/clock.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "common/status.h"
#include "embed-client/http_client.h"
#include "embed-client/wire_format.h"

namespace remora::embed {
namespace {

constexpr std::string_view kOpenAiHost = "api.openai.com";
// How often a call starts afresh because the model changed under it.
constexpr int kMaxRestarts = 2;

bool IsTransient(int http_status) { return http_status == 429 || http_status / 100 == 5; }

std::string_view UrlSetting(Mode mode) {
  return mode == Mode::kApi ? "REMORA_EMBEDDING_API_URL" : "REMORA_EMBEDDING_URL";
}

// What to do about an HTTP status, as the end of a sentence.
std::string Advice(Mode mode, int http_status) {
  if (mode == Mode::kApi && (http_status == 401 || http_status == 403))
    return "; check REMORA_EMBEDDING_API_KEY";
  if (mode == Mode::kApi && http_status == 404)
    return "; check REMORA_EMBEDDING_API_URL and REMORA_EMBEDDING_MODEL";
  if (http_status / 100 == 3) return fmt::format("; set {} to where it redirects", UrlSetting(mode));
  if (http_status == 404 || http_status == 405) return fmt::format("; check {}", UrlSetting(mode));
  return "";
}

// Inside this class, Aborted means that the model may have changed and the call must start again.
// The wall clock can be set back, so a remembered time may lie in the future.
class RemoteEmbedder final : public Backend {
 public:
  RemoteEmbedder(const EmbedderOptions& options, Url url, const RemoteTuning& tuning)
      : options_(options),
        tuning_(tuning),
        url_(std::move(url)),
        name_(options.mode == Mode::kApi ? fmt::format("{} at {}", options.api_model, url_.origin)
                                         : url_.origin) {}

  absl::StatusOr<Embeddings> Embed(std::span<const std::string> texts, Purpose purpose,
                                   absl::Time deadline) override {
    if (stop_.raised()) return Stopped();
    ASSIGN_OR_RETURN(Call call, Admit(texts, purpose, deadline));
    for (int restarts = 0; restarts <= kMaxRestarts; ++restarts) {
      std::shared_ptr<const ModelIdentity> believed = restarts == 0 ? BelievedModel() : nullptr;
      // Only the probe can show that two requests met the same model.
      const bool plain = believed != nullptr && !texts.empty() && texts.size() <= kMaxTextsPerRequest;
      absl::StatusOr<Embeddings> result = plain ? EmbedPlain(call, std::move(believed)) : EmbedProbed(call);
      if (!absl::IsAborted(result.status())) return result;
    }
    return NoteFailure(Unavailable("{} keeps changing its model", url_.origin));
  }

  EmbedderState state() const override {
    const absl::MutexLock lock(&mu_);
    return {.phase = failure_.ok() ? EmbedderState::Phase::kReady : EmbedderState::Phase::kFailing,
            .model = name_,
            .detail = std::string(Message(failure_))};
  }

  std::shared_ptr<const ModelIdentity> model() const override {
    const absl::MutexLock lock(&mu_);
    return model_;
  }

  void Stop() override { stop_.Raise(); }

 private:
  struct Call {
    std::span<const std::string> texts;
    absl::Time deadline;
    RetryPolicy policy;
    int retries = 0;  // Since the last good reply.
  };

  struct Answer {
    std::vector<Vector> vectors;
    absl::Time asked;
  };

  struct Timeout {
    absl::Time when = absl::InfinitePast();
    absl::Duration waited;
  };

  absl::Duration TimeAllowed(absl::Time deadline) const {
    return std::min(deadline - absl::Now(), options_.request_timeout);
  }

  // Decides how hard a call may try, so that an outage holds up nobody who waits.
  absl::StatusOr<Call> Admit(std::span<const std::string> texts, Purpose purpose, absl::Time deadline) const {
    if (purpose == Purpose::kBackground) return Call{texts, deadline, tuning_.background};
    const absl::MutexLock lock(&mu_);
    if (failure_.ok()) return Call{texts, deadline, tuning_.foreground};
    // A slow back end that missed a short deadline may still meet a much longer one.
    const bool hopeless = absl::AbsDuration(absl::Now() - timeout_.when) < tuning_.timeout_memory &&
                          TimeAllowed(deadline) < 2 * timeout_.waited;
    if (hopeless && !texts.empty()) return Unavailable("{}", Message(failure_));
    return Call{texts, deadline, RetryPolicy{}};
  }

  std::shared_ptr<const ModelIdentity> BelievedModel() const {
    const absl::MutexLock lock(&mu_);
    return !doubted_ && absl::AbsDuration(absl::Now() - confirmed_) < tuning_.identity_lifetime ? model_
                                                                                                : nullptr;
  }

  // One request, without the probe.
  absl::StatusOr<Embeddings> EmbedPlain(Call& call, std::shared_ptr<const ModelIdentity> believed) {
    const std::vector<std::string_view> texts(call.texts.begin(), call.texts.end());
    ASSIGN_OR_RETURN(Answer answer, Ask(call, texts, /*probed=*/false));
    if (answer.vectors.front().size() != believed->probe.size() || believed != model()) return Changed();
    return Embeddings{.vectors = std::move(answer.vectors), .model = std::move(believed)};
  }

  // As many requests as it takes, each ending with the probe.
  absl::StatusOr<Embeddings> EmbedProbed(Call& call) {
    Embeddings result;
    std::span<const std::string> rest = call.texts;
    do {
      const auto part = rest.first(std::min(rest.size(), kMaxTextsPerRequest - 1));
      rest = rest.subspan(part.size());
      ASSIGN_OR_RETURN(Answer answer, Ask(call, {part.begin(), part.end()}, /*probed=*/true));
      ASSIGN_OR_RETURN(auto seen, Identify(std::move(answer.vectors.back()), answer.asked));
      if (result.model != nullptr && result.model != seen) return Changed();
      result.model = std::move(seen);
      std::move(answer.vectors.begin(), answer.vectors.end() - 1, std::back_inserter(result.vectors));
    } while (!rest.empty());
    return result;
  }

  // Sends one request, and again while the policy allows. A request without the probe is not sent again but
  // restarts the call, because an outage is when models get swapped.
  absl::StatusOr<Answer> Ask(Call& call, std::vector<std::string_view> texts, bool probed) {
    if (probed) texts.push_back(kProbeText);
    const std::string request = EncodeRequest(options_.mode, options_.api_model, texts);
    while (true) {
      const absl::Time asked = absl::Now();
      ASSIGN_OR_RETURN(const HttpReply reply, Post(request, call.deadline));
      if (reply.status / 100 == 2) {
        ASSIGN_OR_RETURN(std::vector<Vector> vectors, Decode(reply.body, texts.size()));
        call.retries = 0;
        return Answer{.vectors = std::move(vectors), .asked = asked};
      }
      absl::Status failure = NoteFailure(Unavailable("{} answered HTTP {}{}", url_.origin, reply.status,
                                                     Advice(options_.mode, reply.status)));
      const absl::Duration pause = std::max(call.policy.first_pause * (1 << call.retries), reply.retry_after);
      if (!IsTransient(reply.status) || call.retries >= call.policy.retries ||
          pause > call.policy.longest_pause || absl::Now() + pause >= call.deadline) {
        return failure;
      }
      if (!stop_.Sleep(pause)) return Stopped();
      ++call.retries;
      if (!probed) return Changed();
    }
  }

  absl::StatusOr<HttpReply> Post(const std::string& request, absl::Time deadline) {
    const absl::Duration allowed = TimeAllowed(deadline);
    if (allowed <= absl::ZeroDuration()) return DeadlineExceeded("no time was left to ask {}", url_.origin);
    const std::string_view key = options_.mode == Mode::kApi ? options_.api_key : std::string_view();
    absl::StatusOr<HttpReply> reply = http_.PostJson(url_, request, key, allowed);
    if (reply.ok() || absl::IsCancelled(reply.status())) return reply;
    if (!absl::IsDeadlineExceeded(reply.status())) return NoteFailure(reply.status());
    return NoteFailure(reply.status(), {.when = absl::Now(), .waited = allowed});
  }

  absl::StatusOr<std::vector<Vector>> Decode(std::string_view body, size_t count) {
    absl::StatusOr<std::vector<Vector>> vectors = DecodeReply(options_.mode, body, count);
    if (!vectors.ok()) {
      return NoteFailure(
          Annotate(vectors.status(), fmt::format("the reply from {} is unusable", url_.origin)));
    }
    const absl::MutexLock lock(&mu_);
    failure_ = absl::OkStatus();
    return vectors;
  }

  // The model that gave `probe` to a request sent at `asked`.
  absl::StatusOr<std::shared_ptr<const ModelIdentity>> Identify(Vector probe, absl::Time asked) {
    const absl::MutexLock lock(&mu_);
    if (model_ == nullptr || !Agree(probe, model_->probe)) {
      // A slow answer from the old model must not bring it back.
      if (asked < confirmed_ && confirmed_ <= absl::Now()) return Changed();
      model_ = std::make_shared<const ModelIdentity>(ModelIdentity{.name = name_, .probe = std::move(probe)});
    }
    confirmed_ = std::min(std::max(confirmed_, asked), absl::Now());
    doubted_ = false;
    return model_;
  }

  absl::Status NoteFailure(absl::Status failure) { return NoteFailure(std::move(failure), Timeout()); }

  absl::Status NoteFailure(absl::Status failure, Timeout timeout) {
    const absl::MutexLock lock(&mu_);
    failure_ = std::move(failure);
    timeout_ = timeout;
    doubted_ = true;
    return failure_;
  }

  static absl::Status Changed() { return absl::AbortedError("the model may have changed"); }

  const EmbedderOptions options_;
  const RemoteTuning tuning_;
  const Url url_;
  const std::string name_;
  StopSignal stop_;
  HttpClient http_{stop_};

  mutable absl::Mutex mu_;
  absl::Status failure_ ABSL_GUARDED_BY(mu_);  // Of the last attempt.
  Timeout timeout_ ABSL_GUARDED_BY(mu_);       // Set if that failure was a timeout.
  std::shared_ptr<const ModelIdentity> model_ ABSL_GUARDED_BY(mu_);
  absl::Time confirmed_ ABSL_GUARDED_BY(mu_) = absl::InfinitePast();  // When the last probe was sent.
  bool doubted_ ABSL_GUARDED_BY(mu_) = false;                         // Something has failed since.
};

}  // namespace

absl::StatusOr<std::unique_ptr<Backend>> MakeRemoteEmbedder(const EmbedderOptions& options,
                                                            const RemoteTuning& tuning) {
  const std::string_view setting = UrlSetting(options.mode);
  if (options.url.empty()) return InvalidArgument("{} is not set; set it to the back end's address", setting);
  std::optional<Url> url = Url::Parse(options.url);
  if (!url) return InvalidArgument("{} must be a URL that starts with http:// or https://", setting);
  if (options.request_timeout <= absl::ZeroDuration()) {
    return InvalidArgument("REMORA_EMBEDDING_TIMEOUT_SECS must be above zero");
  }
  if (options.mode == Mode::kApi) {
    if (options.api_key.empty() && url->host == kOpenAiHost) {
      return InvalidArgument("OpenAI needs a key; set REMORA_EMBEDDING_API_KEY, or set {} to another service",
                             setting);
    }
    if (std::ranges::any_of(options.api_key, absl::ascii_iscntrl)) {
      return InvalidArgument("REMORA_EMBEDDING_API_KEY holds a line break or another control character");
    }
  }
  return std::make_unique<RemoteEmbedder>(options, *std::move(url), tuning);
}

}  // namespace remora::embed
