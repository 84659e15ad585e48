#include "cli/capture/transcript_import.h"

#include "cli/capture/database_import.h"
#include "cli/capture/delivery.h"
#include "cli/capture/own_notes.h"
#include "cli/capture/recognise.h"
#include "cli/capture/unknown_records.h"
#include "cli/editors/list.h"
#include "cli/transcripts/paths.h"
#include "common/os/file.h"
#include "common/status.h"

namespace remora::cli::capture {
namespace {

namespace fs = std::filesystem;

// One import of one transcript. Its bookmark holds the conversation's state, and:
//   offset, fingerprint  how far it was read, and what the file was like up to there
//   resumable            whether reading can go on from there without what came before
//   calls_from           where the calls start whose results were still awaited there
//   size, modified       of the file, once it has been read to its end
//   conversation         the name that it is stored under
//   readers              the kReadersVersion that read it
class TranscriptImport {
 public:
  TranscriptImport(Session& session, const SpoolEntry& entry)
      : session_(session), entry_(entry), path_(RealPath(entry.transcript)), stamp_(StampOf(path_)) {}

  absl::Status Run() {
    RETURN_IF_ERROR(ReadMagic(path_).status());
    ASSIGN_OR_RETURN(bookmark_, FetchBookmark(session_, path_));
    Fields& saved = bookmark_.state;
    if (saved["readers"] != kReadersVersion) saved = {{"conversation", saved["conversation"]}};
    const bool same_size = saved["size"] == std::to_string(stamp_.size);
    if (same_size && saved["modified"] == Modified()) {
      ++session_.report().files_unchanged;
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(format_, Recognise(path_));
    is_recognised_ = format_.editor != nullptr;
    if (!is_recognised_) format_ = {.editor = FindEditor(entry_.editor)};
    if (format_.editor == nullptr || format_.editor->transcripts == nullptr ||
        support().make_reader == nullptr)
      return UnknownFormatError();

    ASSIGN_OR_RETURN(const std::unique_ptr<Input> input, Input::Open(path_));
    const uint64_t offset = AsNumber(saved["offset"]);
    const bool has_grown = !same_size && IsAppendOnly(*input) && offset <= stamp_.size &&
                           saved["fingerprint"] == std::to_string(input->Fingerprint(offset));
    sent_until_ = has_grown && !bookmark_.read_again ? offset : 0;
    if (!has_grown && !saved["readers"].empty()) saved.clear();

    bool from_start = sent_until_ == 0 || saved["resumable"].empty();
    for (reader_ = support().make_reader(path_, from_start); reader_ != nullptr; from_start = true)
      RETURN_IF_ERROR(ReadOnce(from_start));
    ++session_.report().files_read;
    if (added_ > 0) ++session_.report().conversations;
    return absl::OkStatus();
  }

 private:
  // Between two records, with all that a later pass needs to go on from there.
  struct Place {
    Fields state;
    uint64_t position = 0;
    uint64_t calls_from = 0;
    bool is_resumable = false;
  };

  Place PlaceOf(Conversation& conversation, uint64_t position) const {
    return {conversation.state(), position, calls_from_, reader_->CanResume() && !owes_list_};
  }

  Conversation NewConversation(Fields state, Flaws* flaws) {
    Conversation conversation(stamp_.modified, std::move(state), flaws);
    conversation.Exclude([this](const fs::path& folder) { return session_.exclusions().Covers("", folder); });
    return conversation;
  }

  // A bookmark holds no text, so the calls that were awaited at it are read again.
  absl::StatusOr<std::vector<Call>> ReadAwaitedCalls(const Selection& members) {
    ASSIGN_OR_RETURN(const std::unique_ptr<Input> input, Input::Open(path_));
    input->Seek(calls_from_);
    Flaws ignored(path_);
    Records records(*input, format_.framing, members, ignored, calls_from_);
    Conversation earlier = NewConversation(bookmark_.state, nullptr);
    const std::unique_ptr<Reader> reader = support().make_reader(path_, false);
    while (records.position() < sent_until_) {
      ASSIGN_OR_RETURN(const std::optional<Value> record, records.Next(earlier.skips()));
      if (!record) break;
      if (record->exists()) reader->Read(*record, earlier);
      earlier.batch() = {};
    }
    return std::move(earlier.awaited());
  }

  // Leaves `reader_` null, unless the file needs another reading, from the start.
  absl::Status ReadOnce(bool from_start) {
    ASSIGN_OR_RETURN(const std::unique_ptr<Input> input, Input::Open(path_));
    const uint64_t start = from_start ? 0 : sent_until_;
    input->Seek(start);
    Flaws flaws(path_);
    const Selection members = support().members();
    const Selection with_results = support().AllMembers();
    Records records(*input, format_.framing, members, flaws, start);
    Conversation conversation = NewConversation(from_start ? Fields() : bookmark_.state, &flaws);
    calls_from_ = from_start ? 0 : AsNumber(bookmark_.state["calls_from"]);
    if (calls_from_ < start) {
      ASSIGN_OR_RETURN(conversation.awaited(), ReadAwaitedCalls(with_results));
    }
    int64_t count = 0;
    bool is_damaged = false;
    while (true) {
      records.Select(conversation.awaited().empty() ? members : with_results);
      std::optional<Place> before;
      if (conversation.batch().load.is_full()) before = PlaceOf(conversation, records.position());
      const size_t turns_before = conversation.batch().turns.size();
      ASSIGN_OR_RETURN(const std::optional<Value> record, records.Next(conversation.skips()));
      if (!record) break;
      if (record->exists() && !reader_->Read(*record, conversation)) {
        reader_ = support().make_reader(path_, true);
        return absl::OkStatus();
      }
      ++count;
      if (conversation.awaited().empty()) calls_from_ = records.position();
      is_damaged = is_damaged || !record->exists() || conversation.skips().contains(Skip::kTooLong) ||
                   conversation.skips().contains(Skip::kUnknown);
      if (records.position() <= sent_until_) {
        count = 0;
        conversation.batch() = {};
        conversation.skips().clear();
        flaws.Clear();
      }
      RETURN_IF_ERROR(FlushIfFull(conversation, *input, before, turns_before, records.position()));
      if (input->is_plain()) session_.Reached(records.position());
    }
    std::unique_ptr<Reader> next = reader_->SecondAttempt();
    if (next == nullptr)
      RETURN_IF_ERROR(Finish(conversation, *input, flaws, records.position(), count, is_damaged));
    reader_ = std::move(next);
    return absl::OkStatus();
  }

  absl::Status Finish(Conversation& conversation, Input& input, Flaws& flaws, uint64_t position,
                      int64_t records, bool is_damaged) {
    reader_->Finish(conversation);
    const bool is_unfinished = conversation.skips().contains(Skip::kUnfinished);
    // After a hook, the editor is just writing it.
    if (is_unfinished && session_.options().occasion != Occasion::kHook)
      flaws.Add("it is unfinished, and was left for the next import");
    owes_list_ = is_unfinished && conversation.TakeStanding();
    if (!is_damaged) ListStanding(session_, conversation, stamp_.modified);
    const int64_t unknown = NoteUnknownRecords(session_, format_.editor->name, records, conversation.skips());
    if (!is_recognised_ && unknown > 0 && added_ == 0 && conversation.batch().turns.empty())
      return UnknownFormatError();
    RETURN_IF_ERROR(
        Flush(conversation, std::move(conversation.batch()), input, PlaceOf(conversation, position), true));
    session_.report().Add(conversation.skips());
    session_.report().AddProblems(flaws.Problems());
    return absl::OkStatus();
  }

  // A full batch waits for the record that opens the next exchange, and ends `before` that one. Steps that
  // came without their prompt would be kept even if the prompt has been erased.
  absl::Status FlushIfFull(Conversation& conversation, Input& input, const std::optional<Place>& before,
                           size_t turns_before, uint64_t position) {
    Batch& batch = conversation.batch();
    if (before && batch.turns.size() > turns_before && batch.LastOpening() >= turns_before)
      return Flush(conversation, batch.TakeEarlier(), input, *before, false);
    if (!batch.load.is_overfull()) return absl::OkStatus();
    return Flush(conversation, std::exchange(batch, {}), input, PlaceOf(conversation, position), false);
  }

  absl::Status Flush(Conversation& conversation, Batch batch, Input& input, const Place& place, bool at_end) {
    if (!destination_) {
      ASSIGN_OR_RETURN(destination_, FindDestination(session_, *format_.editor, entry_, conversation,
                                                     bookmark_.state["conversation"], stamp_.modified));
    }
    // Until something is stored, later lines may still say better.
    const bool is_stored = !batch.turns.empty() || added_ > 0 || !bookmark_.state["conversation"].empty();
    Fields& state = bookmark_.state = place.state;
    state["offset"] = std::to_string(place.position);
    state["fingerprint"] = std::to_string(input.Fingerprint(place.position));
    state["calls_from"] = std::to_string(place.calls_from);
    state["resumable"] = place.is_resumable ? "yes" : "";
    state["size"] = at_end ? std::to_string(stamp_.size) : "";
    state["modified"] = Modified();
    state["readers"] = kReadersVersion;
    state["conversation"] = is_stored ? destination_->conversation : "";
    const std::vector<NoteWrite> notes = batch.notes;
    // Until its notes have been screened, the transcript counts as unread.
    const bool has_notes = support().note_folders != nullptr && (!notes.empty() || HasNoteFolder());
    const Bookmark unread{.transcript = bookmark_.transcript,
                          .state = {{"conversation", state["conversation"]}}};
    ASSIGN_OR_RETURN(const int64_t added,
                     Deliver(session_, *destination_, std::move(batch), has_notes ? &unread : &bookmark_));
    added_ += added;
    sent_until_ = place.position;
    if (!has_notes) return absl::OkStatus();
    RETURN_IF_ERROR(ScreenNotes(session_, *support().note_folders, path_, *destination_, notes));
    return SaveBookmark(session_, bookmark_);
  }

  bool HasNoteFolder() const {
    std::error_code error;
    return std::ranges::any_of(
        support().note_folders->of_conversation(path_, destination_->folder),
        [&](const std::filesystem::path& folder) { return std::filesystem::is_directory(folder, error); });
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
  uint64_t calls_from_ = 0;  // The last place at which no call was awaited.
  int64_t added_ = 0;
  bool owes_list_ = false;  // Of the turns that stand, which takes another reading from the start.
  bool is_recognised_ = false;
};

}  // namespace

absl::Status ImportTranscript(Session& session, const SpoolEntry& entry) {
  const Editor* const editor = FindEditor(entry.editor);
  if (editor != nullptr && editor->transcripts != nullptr && editor->transcripts->open_database != nullptr)
    return ImportDatabase(session, *editor, entry);
  return TranscriptImport(session, entry).Run();
}

}  // namespace remora::cli::capture
