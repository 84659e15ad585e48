#include "cli/capture/transcript_import.h"

#include "cli/capture/delivery.h"
#include "cli/capture/recognise.h"
#include "cli/editors/list.h"
#include "cli/transcripts/paths.h"
#include "common/os/file.h"
#include "common/status.h"
#include "common/utf8.h"

namespace remora::cli::capture {
namespace {

namespace fs = std::filesystem;

std::string AsName(std::string_view text) {
  constexpr size_t kLongestName = 256;
  return std::string(utf8::Prefix(utf8::Trim(utf8::Repair(text)), kLongestName));
}

std::string FirstOf(std::initializer_list<std::string_view> choices) {
  const auto* const first =
      std::ranges::find_if(choices, [](std::string_view text) { return !text.empty(); });
  return first == choices.end() ? "" : std::string(*first);
}

// One import of one transcript. Its bookmark holds the conversation's state, and:
//   offset, fingerprint  how far it was read, and what the file was like up to there
//   resumable            whether reading can go on from there without what came before
//   size, modified       of the file, once it has been read to its end
//   conversation         the name that it is stored under
class TranscriptImport {
 public:
  TranscriptImport(Session& session, const SpoolEntry& entry)
      : session_(session), entry_(entry), path_(RealPath(entry.transcript)), stamp_(StampOf(path_)) {}

  absl::Status Run() {
    RETURN_IF_ERROR(ReadMagic(path_).status());
    ASSIGN_OR_RETURN(bookmark_, FetchBookmark(session_, path_));
    Fields& saved = bookmark_.state;
    const bool same_size = saved["size"] == std::to_string(stamp_.size);
    if (same_size && saved["modified"] == Modified()) {
      ++session_.report().files_unchanged;
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(format_, Recognise(path_));
    if (format_.editor == nullptr) format_ = {.editor = FindEditor(entry_.editor)};
    if (format_.editor == nullptr || !format_.editor->transcripts)
      return InvalidArgument("this is no transcript that Remora knows");

    ASSIGN_OR_RETURN(const std::unique_ptr<Input> input, Input::Open(path_));
    const uint64_t offset = AsNumber(saved["offset"]);
    const bool has_grown = !same_size && IsAppendOnly(*input) && offset <= stamp_.size &&
                           saved["fingerprint"] == std::to_string(input->Fingerprint(offset));
    sent_until_ = has_grown && !bookmark_.read_again ? offset : 0;
    if (!has_grown) saved.clear();

    bool from_start = sent_until_ == 0 || saved["resumable"].empty();
    for (reader_ = support().make_reader(path_, from_start); reader_ != nullptr; from_start = true)
      RETURN_IF_ERROR(ReadOnce(from_start));
    ++session_.report().files_read;
    if (added_ > 0) ++session_.report().conversations;
    return absl::OkStatus();
  }

 private:
  // Leaves `reader_` null, unless the file needs another reading, from the start.
  absl::Status ReadOnce(bool from_start) {
    ASSIGN_OR_RETURN(const std::unique_ptr<Input> input, Input::Open(path_));
    const uint64_t start = from_start ? 0 : sent_until_;
    input->Seek(start);
    Flaws flaws(path_);
    const Selection members = support().members();
    Records records(*input, format_.framing, members, flaws, start);
    Conversation conversation(stamp_.modified, from_start ? Fields() : bookmark_.state, &flaws);
    conversation.Exclude([this](const fs::path& folder) { return session_.exclusions().Covers("", folder); });
    while (true) {
      ASSIGN_OR_RETURN(const std::optional<Value> record, records.Next(conversation.skips()));
      if (!record) break;
      if (record->exists() && !reader_->Read(*record, conversation)) {
        reader_ = support().make_reader(path_, true);
        return absl::OkStatus();
      }
      if (records.position() <= sent_until_) {
        conversation.batch() = {};
        conversation.skips().clear();
        flaws.Clear();
      }
      if (IsFull(conversation.batch()))
        RETURN_IF_ERROR(Flush(conversation, *input, records.position(), false));
      if (input->is_plain()) session_.Reached(records.position());
    }
    std::unique_ptr<Reader> next = reader_->SecondAttempt();
    if (next == nullptr) {
      RETURN_IF_ERROR(Flush(conversation, *input, records.position(), true));
      session_.report().Add(conversation.skips());
      session_.report().AddProblems(flaws.Problems());
    }
    reader_ = std::move(next);
    return absl::OkStatus();
  }

  absl::Status Flush(Conversation& conversation, Input& input, uint64_t position, bool at_end) {
    if (!destination_) {
      ASSIGN_OR_RETURN(destination_, FindDestination(conversation));
    }
    // Until something is stored, later lines may still say better.
    const bool is_stored =
        !conversation.batch().turns.empty() || added_ > 0 || !bookmark_.state["conversation"].empty();
    Fields& state = bookmark_.state = conversation.state();
    state["offset"] = std::to_string(position);
    state["fingerprint"] = std::to_string(input.Fingerprint(position));
    state["resumable"] = reader_->CanResume() ? "yes" : "";
    state["size"] = at_end ? std::to_string(stamp_.size) : "";
    state["modified"] = Modified();
    state["conversation"] = is_stored ? destination_->conversation : "";
    ASSIGN_OR_RETURN(const int64_t added,
                     Deliver(session_, *destination_, std::exchange(conversation.batch(), {}), &bookmark_));
    added_ += added;
    sent_until_ = position;
    return absl::OkStatus();
  }

  absl::StatusOr<Destination> FindDestination(Conversation& conversation) {
    const PathHints where = support().path_hints != nullptr ? support().path_hints(path_) : PathHints();
    const fs::path folder = FirstOf({conversation.folder(), where.folder.native(), entry_.folder.native()});
    Destination found{
        .editor = std::string(format_.editor->name),
        .conversation = AsName(FirstOf({bookmark_.state["conversation"], AsName(entry_.conversation),
                                        where.conversation, conversation.id(), BareName(path_)})),
        .folder = folder.is_absolute() ? folder : ""};
    found.project = folder.is_absolute()
                        ? FolderProject(folder, session_.settings().home, {.as_of = stamp_.modified})
                        : Project{.id = AsName(folder.native())};
    std::string& id = found.project.id;
    if (std::error_code error; !conversation.remote().empty() && !fs::exists(found.folder, error))
      id = conversation.remote();
    const bool is_excluded = session_.exclusions().Covers(id, folder) ||
                             session_.exclusions().Covers(conversation.remote(), entry_.folder) ||
                             (folder.empty() && session_.exclusions().CoversSlug(where.slug));

    // An empty id would make it global, and so a part of every project.
    const bool by_slug = folder.empty() && !where.slug.empty();
    const std::string own = by_slug ? AsName(fmt::format("{}/{}", found.editor, where.slug)) : found.editor;
    const std::string natural = FirstOf({entry_.project, id, own});
    if (is_excluded || session_.exclusions().Covers(natural, "")) return ExcludedError(natural);
    const std::optional<std::string>& chosen = session_.options().project;
    id = chosen ? *chosen
                : session_.Identify(natural, entry_.folder.empty() ? folder : entry_.folder, stamp_.modified);
    return found;
  }

  const TranscriptSupport& support() const { return *format_.editor->transcripts; }
  bool IsAppendOnly(const Input& input) const {
    return input.is_plain() && format_.framing == Framing::kLines;
  }
  std::string Modified() const { return std::to_string(absl::ToUnixNanos(stamp_.modified)); }

  Session& session_;
  const SpoolEntry& entry_;
  const fs::path path_;
  const FileStamp stamp_;  // From before the reading, so that what is written meanwhile counts as a change.
  Format format_;
  Bookmark bookmark_;
  std::unique_ptr<Reader> reader_;
  std::optional<Destination> destination_;
  uint64_t sent_until_ = 0;  // The records up to here are read only for what they tell the reader.
  int64_t added_ = 0;
};

}  // namespace

absl::Status ImportTranscript(Session& session, const SpoolEntry& entry) {
  return TranscriptImport(session, entry).Run();
}

}  // namespace remora::cli::capture
