// The models that Remora fetches by name, each from one pinned revision.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace remora {

// The value of RERANK_MODEL that switches reranking off.
inline constexpr std::string_view kNoReranker = "none";

enum class ModelRole : uint8_t { kEmbedder, kReranker };

struct PinnedFile {
  std::string path;  // Inside the model's folder.
  int64_t size = 0;
  std::string sha256;  // In lower-case hexadecimal.
};

// The prefixes that a model expects before each text.
struct Prompts {
  std::string query;
  std::string document;
};

struct CatalogueModel {
  std::string name;  // On the hub: OWNER/MODEL.
  ModelRole role = ModelRole::kEmbedder;
  std::string languages;
  std::string description;
  std::optional<float> min_similarity;  // The cosine from which an embedder's vectors count as related.
  std::optional<Prompts> prompts;       // For a model whose own files do not give them.
  std::string revision;
  std::vector<PinnedFile> files;
};

// The default embedder comes first.
std::span<const CatalogueModel> ModelCatalogue();

// By its name, or by the part after the slash. Null if there is none.
const CatalogueModel* FindModel(std::string_view name);

// Also by the absolute path of a folder whose files have that model's sizes: a copy, or a fine-tuning.
const CatalogueModel* RecogniseModel(const std::string& name);

// The names of the models that can play `role`, as a list for a message.
std::string ModelNames(ModelRole role);

// Where `model` is kept once it is fetched.
std::filesystem::path FolderOf(const CatalogueModel& model, const std::filesystem::path& models_folder);

int64_t TotalBytes(std::span<const PinnedFile> files);

// Where `file` is while it is being downloaded into `folder`.
std::filesystem::path DraftOf(const PinnedFile& file, const std::filesystem::path& folder);

// How many bytes of `files` any process has downloaded into `folder` so far.
int64_t BytesOnDisk(std::span<const PinnedFile> files, const std::filesystem::path& folder);

// Whether every file is in place at its full size. Reads none of them.
bool AreInPlace(std::span<const PinnedFile> files, const std::filesystem::path& folder);

}  // namespace remora
