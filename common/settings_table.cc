// The one definition of every setting.
#include <algorithm>

#include "common/settings.h"

namespace remora {
namespace {

using enum SettingSpec::Reach;

// NOLINTBEGIN(modernize-avoid-c-arrays): the tables count their own rows.
// clang-format off
constexpr SettingSpec kClients[] = {
    {.name = "HOME", .member = &Settings::home, .fallback = "~/.remora", .reach = kClient,
     .description = "The folder for the store, `config.toml`, models and logs. It cannot be set in `config.toml`."},
    {.name = "DB_PATH", .member = &Settings::db_path, .fallback = "$REMORA_HOME/memory.db", .reach = kClient,
     .description = "The store. Missing folders are created."},
    {.name = "ADDRESS", .member = &Settings::address, .reach = kClient,
     .description = "A running service to use, as a gRPC target such as `unix:/path`. Unset, a client finds or "
                    "starts the service of its store."},
    {.name = "AGENT", .member = &Settings::agent, .reach = kClient,
     .description = "Whose memory the `remora` command uses; `default` if unset."},
    {.name = "EXPORT_DIR", .member = &Settings::export_dir, .reach = kClient,
     .description = "If set, the export and import tools stay inside this folder."},
    {.name = "MAX_IMPORT_BYTES", .member = &Settings::max_import_bytes, .fallback = "104857600", .reach = kClient,
     .description = "The largest file that the import tool reads.", .minimum = 1},
};

constexpr SettingSpec kService[] = {
    {.name = "IDLE_EXIT_SECONDS", .member = &Settings::idle_exit_seconds, .fallback = "1800", .reach = kProcess,
     .description = "How long a service that a client started outlives its last client. 0 means for ever."},
    {.name = "INDEX_MEMORY_MIB", .member = &Settings::index_memory_mib, .fallback = "2048", .reach = kProcess,
     .description = "The memory for search indexes. Beyond it, the agents that recalled least recently are unloaded.",
     .minimum = 1, .maximum = 1e9},
    {.name = "LOG_LEVEL", .member = &Settings::log_level, .fallback = "info", .reach = kProcess,
     .description = "How much the service logs. No level logs memory text.", .choices = "debug info warn error"},
};

constexpr SettingSpec kLimits[] = {
    {.name = "MAX_CONTENT_LENGTH", .member = &Settings::max_content_length, .fallback = "16000",
     .description = "The most characters in a memory or an episode. Longer text is refused, never cut.",
     .minimum = 1},
    {.name = "MAX_PROFILE_LENGTH", .member = &Settings::max_profile_length, .fallback = "2000",
     .description = "The most characters in a profile.", .minimum = 1},
    {.name = "MAX_METADATA_LENGTH", .member = &Settings::max_metadata_length, .fallback = "8000",
     .description = "The most characters in a memory's `source`, and in its `metadata`, as compact JSON.",
     .minimum = 2},
};

constexpr SettingSpec kEmbeddings[] = {
    {.name = "EMBEDDING_MODE", .member = &Settings::embedding_mode, .fallback = "local", .reach = kRemembered,
     .description = "Where vectors come from.", .choices = "local http api none", .alias = "EMBEDDING_MODE"},
    {.name = "LOCAL_MODEL", .member = &Settings::local_model,
     .fallback = "sentence-transformers/all-MiniLM-L6-v2", .reach = kRemembered,
     .description = "Mode `local`: the model's name, or the absolute path of a model folder."},
    {.name = "MODELS_DIR", .member = &Settings::models_dir, .fallback = "$REMORA_HOME/models", .reach = kProcess,
     .description = "Mode `local`: where fetched models are kept."},
    {.name = "MODEL_HUB_URL", .member = &Settings::model_hub_url, .fallback = "https://huggingface.co",
     .reach = kProcess, .description = "Mode `local`: where models are fetched from.", .alias = "HF_ENDPOINT"},
    {.name = "EMBEDDING_URL", .member = &Settings::embedding_url, .reach = kRemembered,
     .description = "Mode `http`: the endpoint.", .alias = "EMBEDDING_HTTP_URL"},
    {.name = "EMBEDDING_API_URL", .member = &Settings::embedding_api_url,
     .fallback = "https://api.openai.com/v1/embeddings", .reach = kRemembered,
     .description = "Mode `api`: the endpoint.", .alias = "EMBEDDING_API_URL"},
    {.name = "EMBEDDING_API_KEY", .member = &Settings::embedding_api_key,
     .description = "Mode `api`: the bearer token.", .alias = "EMBEDDING_API_KEY", .secret = true},
    {.name = "EMBEDDING_MODEL", .member = &Settings::embedding_model, .fallback = "text-embedding-3-small",
     .reach = kRemembered, .description = "Mode `api`: the model to ask for.", .alias = "EMBEDDING_MODEL"},
    {.name = "EMBEDDING_TIMEOUT_SECS", .member = &Settings::embedding_timeout_secs, .fallback = "30",
     .description = "How long one request to a back end may take.", .minimum = 0.001, .maximum = 86400},
    {.name = "EMBEDDING_CACHE_SIZE", .member = &Settings::embedding_cache_size, .fallback = "256",
     .reach = kProcess, .description = "How many query vectors are cached."},
    {.name = "EMBEDDING_CACHE_TTL", .member = &Settings::embedding_cache_ttl, .fallback = "300",
     .reach = kProcess, .description = "For how many seconds."},
};

constexpr SettingSpec kRecall[] = {
    {.name = "RECALL_PRECISION", .member = &Settings::recall_precision, .fallback = "balanced",
     .description = "How much evidence a row needs to be recalled.", .choices = "lenient balanced strict"},
    {.name = "VECTOR_MIN_SIMILARITY", .member = &Settings::vector_min_similarity, .fallback = "0.3",
     .description = "The cosine from which the model's vectors count as related. The default suits the default model.",
     .maximum = 1},
    {.name = "RECALL_PREVIEW_CHARS", .member = &Settings::recall_preview_chars, .fallback = "500",
     .description = "Recalled text is cut to this many characters. 0 turns previews and reply budgets off.",
     .minimum = -1e15},
    {.name = "DEGRADED_ADVISORY", .member = &Settings::degraded_advisory, .fallback = "true",
     .description = "Whether a recall without vectors says so."},
};

constexpr SettingSpec kQueue[] = {
    {.name = "TASK_QUEUE_ENABLED", .member = &Settings::task_queue_enabled, .fallback = "true",
     .description = "Whether background work runs. While off, tasks are kept for later."},
    {.name = "TASK_MAX_RETRIES", .member = &Settings::task_max_retries, .fallback = "3",
     .description = "How often a task that fails is tried again. An embedder outage does not count.",
     .maximum = 1000},
    {.name = "TASK_RETRY_DELAY", .member = &Settings::task_retry_delay, .fallback = "30",
     .description = "Seconds before the first retry. Each further one waits twice as long.", .maximum = 1e6},
};

constexpr SettingGroup kGroups[] = {
    {"Clients", kClients}, {"Service", kService}, {"Limits", kLimits}, {"Embeddings", kEmbeddings},
    {"Recall", kRecall}, {"Task queue", kQueue},
};
// clang-format on
// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace

std::span<const SettingGroup> SettingGroups() { return kGroups; }

const std::vector<const SettingSpec*>& AllSettings() {
  static const std::vector<const SettingSpec*> all = [] {
    std::vector<const SettingSpec*> specs;
    for (const SettingGroup& group : kGroups) {
      for (const SettingSpec& spec : group.settings) specs.push_back(&spec);
    }
    return specs;
  }();
  return all;
}

const SettingSpec* FindSetting(std::string_view name) {
  const auto found = std::ranges::find(AllSettings(), name, &SettingSpec::name);
  return found == AllSettings().end() ? nullptr : *found;
}

}  // namespace remora
