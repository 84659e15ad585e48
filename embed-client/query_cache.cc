#include "embed-client/query_cache.h"

#include <absl/synchronization/mutex.h>

#include <list>
#include <optional>
#include <unordered_map>
#include <utility>

#include "embed-client/stop_signal.h"

namespace remora::embed {
namespace {

// Longer queries seldom repeat, and would make the cache's size unbounded.
constexpr size_t kLongestCachedBytes = size_t{16} << 10;

class CachingEmbedder final : public Embedder {
 public:
  CachingEmbedder(std::unique_ptr<Backend> backend, size_t capacity, absl::Duration lifetime,
                  std::function<absl::Time()> now)
      : backend_(std::move(backend)), capacity_(capacity), lifetime_(lifetime), now_(std::move(now)) {}

  absl::StatusOr<Embeddings> Embed(std::span<const std::string> texts, Purpose purpose,
                                   absl::Time deadline) override {
    if (stop_.raised()) return Stopped();
    if (purpose != Purpose::kQuery || texts.empty()) return backend_->Embed(texts, purpose, deadline);
    if (std::optional<Embeddings> cached = Find(texts)) {
      backend_->NoteQuery();
      return *std::move(cached);
    }
    absl::StatusOr<Embeddings> fresh = backend_->Embed(texts, purpose, deadline);
    if (fresh.ok()) Insert(texts, *fresh);
    return fresh;
  }

  EmbedderState state() const override { return backend_->state(); }

  void Stop() override {
    stop_.Raise();
    backend_->Stop();
  }

 private:
  struct Entry {
    std::string text;
    Vector vector;
    absl::Time expiry;
  };
  using Entries = std::list<Entry>;

  // All or nothing, so that old and fresh vectors, which may be of two models, never meet in one result.
  std::optional<Embeddings> Find(std::span<const std::string> texts) ABSL_LOCKS_EXCLUDED(mu_) {
    const absl::MutexLock lock(&mu_);
    FollowModel();
    Embeddings found{.model = model_};
    for (const std::string& text : texts) {
      const auto known = index_.find(text);
      if (known == index_.end() || known->second->expiry <= now_()) return std::nullopt;
      entries_.splice(entries_.begin(), entries_, known->second);
      found.vectors.push_back(known->second->vector);
    }
    return found;
  }

  void Insert(std::span<const std::string> texts, const Embeddings& fresh) ABSL_LOCKS_EXCLUDED(mu_) {
    const absl::MutexLock lock(&mu_);
    FollowModel();
    if (fresh.model != model_) return;
    for (size_t i = 0; i < texts.size(); ++i) {
      if (texts[i].size() > kLongestCachedBytes) continue;
      if (const auto known = index_.find(texts[i]); known != index_.end()) Erase(known->second);
      entries_.push_front({.text = texts[i], .vector = fresh.vectors[i], .expiry = now_() + lifetime_});
      index_.emplace(entries_.front().text, entries_.begin());
      if (entries_.size() > capacity_) Erase(std::prev(entries_.end()));
    }
  }

  void Erase(Entries::iterator entry) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_) {
    index_.erase(entry->text);
    entries_.erase(entry);
  }

  void FollowModel() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_) {
    std::shared_ptr<const ModelIdentity> current = backend_->model();
    if (current == model_) return;
    model_ = std::move(current);
    index_.clear();
    entries_.clear();
  }

  const std::unique_ptr<Backend> backend_;
  const size_t capacity_;
  const absl::Duration lifetime_;
  const std::function<absl::Time()> now_;
  StopSignal stop_;

  absl::Mutex mu_;
  std::shared_ptr<const ModelIdentity> model_ ABSL_GUARDED_BY(mu_);  // Made every entry.
  Entries entries_ ABSL_GUARDED_BY(mu_);                             // Most recently used first.
  std::unordered_map<std::string_view, Entries::iterator> index_ ABSL_GUARDED_BY(mu_);
};

}  // namespace

std::unique_ptr<Embedder> WithQueryCache(std::unique_ptr<Backend> backend, size_t capacity,
                                         absl::Duration lifetime, std::function<absl::Time()> now) {
  return std::make_unique<CachingEmbedder>(std::move(backend), capacity, lifetime, std::move(now));
}

}  // namespace remora::embed
