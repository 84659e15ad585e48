// Stand-ins for the world: a clock that tests move, and an embedder that they break.
#pragma once

#include <absl/strings/str_split.h>
#include <absl/synchronization/mutex.h>
#include <absl/time/clock.h>

#include <atomic>
#include <cmath>
#include <functional>
#include <numeric>

#include "common/clock.h"
#include "common/hash.h"
#include "common/status.h"
#include "embed-client/embedder.h"

namespace remora::testing {

class FakeClock final : public Clock {
 public:
  absl::Time Now() const override { return absl::FromUnixSeconds(seconds_); }
  void Advance(absl::Duration by) { seconds_ += absl::ToInt64Seconds(by); }

 private:
  std::atomic<int64_t> seconds_ = 1750000000;
};

// Polls until `done`, and gives up only after far longer than any machine needs.
inline bool Eventually(const std::function<bool()>& done) {
  for (int attempt = 0; attempt < 12000; ++attempt, absl::SleepFor(absl::Milliseconds(5))) {
    if (done()) return true;
  }
  return false;
}

// What a FakeEmbedder talks to. It outlives restarts.
struct FakeBackEnd {
  std::atomic<bool> up = true;
  std::atomic<int> model = 1;
  std::function<void(embed::Purpose)> on_call;

  // Counts words in buckets that depend on the model.
  embed::Vector VectorOf(const std::string& text) const {
    embed::Vector vector(128);
    for (const absl::string_view word : absl::StrSplit(text, ' ')) {
      vector[StableHash(std::to_string(model) + std::string(word)) % vector.size()] += 1;
    }
    const float length = std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0F));
    for (float& value : vector) value /= length;
    return vector;
  }
};

// Refuses any call with the text "poison" in it.
class FakeEmbedder final : public embed::Embedder {
 public:
  explicit FakeEmbedder(FakeBackEnd& back_end) : back_end_(back_end) {}

  absl::StatusOr<embed::Embeddings> Embed(std::span<const std::string> texts, embed::Purpose purpose,
                                          absl::Time /*deadline*/) override {
    if (back_end_.on_call && !texts.empty()) back_end_.on_call(purpose);
    if (!back_end_.up) return Unavailable("the back end is down");
    const absl::MutexLock lock(&mutex_);
    embed::Vector probe = back_end_.VectorOf("the fixed probe sentence");
    if (model_ == nullptr || model_->probe != probe) {
      model_ = std::make_shared<const embed::ModelIdentity>(embed::ModelIdentity{"fake", std::move(probe)});
    }
    embed::Embeddings result{.model = model_};
    for (const std::string& text : texts) {
      if (text == "poison") return Unavailable("HTTP 500");
      result.vectors.push_back(back_end_.VectorOf(text));
    }
    return result;
  }

  embed::EmbedderState state() const override {
    return {.phase =
                back_end_.up ? embed::EmbedderState::Phase::kReady : embed::EmbedderState::Phase::kFailing};
  }
  void Stop() override {}

 private:
  FakeBackEnd& back_end_;
  absl::Mutex mutex_;
  std::shared_ptr<const embed::ModelIdentity> model_;
};

}  // namespace remora::testing
