#include "embed-client/hub.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <memory>

#include "common/file.h"
#include "common/status.h"
#include "embed-client/backend.h"
#include "embed-client/http_client.h"

namespace remora::embed {
namespace {

namespace fs = std::filesystem;

using Progress = absl::FunctionRef<void(int64_t, int64_t)>;

constexpr std::string_view kDefaultHub = "https://huggingface.co";
constexpr std::string_view kPinnedModel = "sentence-transformers/all-MiniLM-L6-v2";
constexpr std::string_view kPinnedRevision = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41";
constexpr absl::Duration kLockPollInterval = absl::Milliseconds(100);

std::vector<PinnedFile> PinnedFiles() {
  return {
      {"config.json", 612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"},
      {"modules.json", 349, "84e40c8e006c9b1d6c122e02cba9b02458120b5fb0c87b746c41e0207cf642cf"},
      {"sentence_bert_config.json", 53, "fc1993fde0a95c24ec6c022539d41cf6e2f7c9721e5415d6fb6897472a9cd4b7"},
      {"tokenizer_config.json", 350, "acb92769e8195aabd29b7b2137a9e6d6e25c476a4f15aa4355c233426c61576b"},
      {"1_Pooling/config.json", 190, "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23"},
      {"vocab.txt", 231'508, "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3"},
      {"model.safetensors", 90'868'376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
  };
}

// Zero if there is no such file.
int64_t SizeOf(const fs::path& path) {
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  return error ? 0 : static_cast<int64_t>(size);
}

fs::path DraftOf(const ModelSource& source, const PinnedFile& file) {
  return source.folder / (file.path + ".part");
}

absl::StatusOr<std::string> Sha256(const fs::path& path) {
  ASSIGN_OR_RETURN(const File file, File::Open(path, File::Mode::kRead));
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> hash(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  bool ok = EVP_DigestInit_ex(hash.get(), EVP_sha256(), nullptr) == 1;
  std::vector<char> buffer(size_t{1} << 16);
  while (ok) {
    ASSIGN_OR_RETURN(const size_t count, file.Read(buffer.data(), buffer.size()));
    if (count == 0) break;
    ok = EVP_DigestUpdate(hash.get(), buffer.data(), count) == 1;
  }
  std::array<unsigned char, 32> digest{};
  if (!ok || EVP_DigestFinal_ex(hash.get(), digest.data(), nullptr) != 1) return Internal("SHA-256 failed");
  return absl::BytesToHexString(std::string(digest.begin(), digest.end()));
}

bool Matches(const fs::path& path, const PinnedFile& file) {
  return SizeOf(path) == file.size && Sha256(path).value_or("") == file.sha256;
}

absl::Status Remove(const fs::path& path) {
  std::error_code error;
  fs::remove(path, error);
  return error ? FailedPrecondition("cannot remove {}: {}", path.string(), error.message())
               : absl::OkStatus();
}

class Downloader {
 public:
  Downloader(const ModelSource& source, Progress progress, const StopSignal& stop)
      : source_(source), progress_(progress), stop_(stop), http_(stop) {
    for (const PinnedFile& file : source.files) total_ += file.size;
  }

  absl::Status Run() {
    RETURN_IF_ERROR(CreatePrivateFolders(source_.folder));
    ASSIGN_OR_RETURN(const File lock, File::Open(source_.folder / ".lock", File::Mode::kAppend));
    while (!lock.TryLock()) {
      progress_(BytesOnDisk(), total_);
      if (!stop_.Sleep(kLockPollInterval)) return Stopped();
    }
    for (const PinnedFile& file : source_.files) {
      if (!Matches(source_.folder / file.path, file)) RETURN_IF_ERROR(Annotate(Install(file), file.path));
      done_ += file.size;
    }
    progress_(total_, total_);
    return absl::OkStatus();
  }

 private:
  // How far another process has got.
  int64_t BytesOnDisk() const {
    int64_t bytes = 0;
    for (const PinnedFile& file : source_.files) {
      bytes += std::min(file.size, SizeOf(source_.folder / file.path) + SizeOf(DraftOf(source_, file)));
    }
    return bytes;
  }

  absl::Status Install(const PinnedFile& file) {
    const fs::path target = source_.folder / file.path;
    const fs::path draft = DraftOf(source_, file);
    RETURN_IF_ERROR(CreatePrivateFolders(target.parent_path()));
    RETURN_IF_ERROR(Remove(target));

    const bool resumed = SizeOf(draft) > 0;
    absl::Status status = Complete(file, draft);
    // The part that was already there may be to blame.
    if (resumed && absl::IsDataLoss(status)) {
      RETURN_IF_ERROR(Remove(draft));
      status = Complete(file, draft);
    }
    if (absl::IsDataLoss(status)) RETURN_IF_ERROR(Remove(draft));
    RETURN_IF_ERROR(status);

    std::error_code error;
    fs::rename(draft, target, error);
    return error ? FailedPrecondition("cannot create {}: {}", target.string(), error.message()) : status;
  }

  // DataLoss: `draft` cannot become `file`. After any other error it is worth keeping.
  absl::Status Complete(const PinnedFile& file, const fs::path& draft) {
    ASSIGN_OR_RETURN(const File out, File::Open(draft, File::Mode::kAppend));
    if (SizeOf(draft) < file.size) RETURN_IF_ERROR(AppendRest(file, draft, out));
    if (!Matches(draft, file)) return DataLoss("the download does not match its pinned SHA-256");
    return out.Sync();
  }

  absl::Status AppendRest(const PinnedFile& file, const fs::path& draft, const File& out) {
    const std::optional<Url> url = Url::Parse(source_.url + "/" + file.path);
    if (!url) return InvalidArgument("HF_ENDPOINT must be a URL that starts with http:// or https://");
    const auto check = [&](int status) {
      if (status == 200 || status == 206) return absl::OkStatus();
      return absl::Status(status == 416 ? absl::StatusCode::kDataLoss : absl::StatusCode::kUnavailable,
                          fmt::format("{} answered HTTP {}", url->origin, status));
    };

    int64_t size = SizeOf(draft);
    bool first = true;
    const auto append = [&](int status, std::string_view bytes) -> absl::Status {
      RETURN_IF_ERROR(check(status));
      if (std::exchange(first, false) && status == 200) {  // The whole file, whatever range was asked for.
        std::error_code error;
        fs::resize_file(draft, 0, error);
        if (error) return FailedPrecondition("cannot empty {}: {}", draft.string(), error.message());
        size = 0;
      }
      size += std::ssize(bytes);
      if (size > file.size) return DataLoss("the download is longer than its pinned {} bytes", file.size);
      RETURN_IF_ERROR(out.Write(bytes));
      progress_(done_ + size, total_);
      return absl::OkStatus();
    };
    ASSIGN_OR_RETURN(const int status, http_.Download(*url, size, append));
    RETURN_IF_ERROR(check(status));
    return size == file.size ? absl::OkStatus() : Unavailable("{} sent only a part", url->origin);
  }

  const ModelSource& source_;
  const Progress progress_;
  const StopSignal& stop_;
  HttpClient http_;
  int64_t done_ = 0;  // Bytes of the files that are in place.
  int64_t total_ = 0;
};

}  // namespace

absl::StatusOr<ModelSource> LocateModel(const EmbedderOptions& options) {
  const std::string& name = options.local_model;
  if (fs::path(name).is_absolute()) return ModelSource{.name = name, .folder = name};
  if (name != kPinnedModel) {
    return InvalidArgument(
        "there are no checksums for the model \"{}\", so it is not fetched; set REMORA_LOCAL_MODEL to {}, or "
        "download the model yourself and set it to the folder's absolute path",
        name, kPinnedModel);
  }
  if (options.models_folder.empty()) return InvalidArgument("REMORA_MODELS_DIR must name a folder");
  std::string_view hub = options.hub_url.empty() ? kDefaultHub : options.hub_url;
  while (hub.ends_with('/')) hub.remove_suffix(1);
  return ModelSource{.name = name,
                     .folder = options.models_folder / absl::StrReplaceAll(name, {{"/", "--"}}),
                     .url = fmt::format("{}/{}/resolve/{}", hub, name, kPinnedRevision),
                     .files = PinnedFiles()};
}

bool IsFetched(const ModelSource& source) {
  return std::ranges::all_of(
      source.files, [&](const PinnedFile& file) { return SizeOf(source.folder / file.path) == file.size; });
}

absl::Status Fetch(const ModelSource& source, Progress progress, const StopSignal& stop) {
  // Checked before taking the lock, so that a complete model may sit in a read-only folder.
  const auto intact = [&](const PinnedFile& file) { return Matches(source.folder / file.path, file); };
  if (std::ranges::all_of(source.files, intact)) return absl::OkStatus();
  return Annotate(Downloader(source, progress, stop).Run(), fmt::format("cannot fetch {}", source.name));
}

}  // namespace remora::embed
