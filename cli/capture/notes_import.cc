#include "cli/capture/notes_import.h"

#include <nlohmann/json.hpp>

#include "cli/base/local_files.h"
#include "cli/sources/outline.h"
#include "cli/transcripts/value.h"
#include "client/persona.h"
#include "client/project/project.h"
#include "common/clock.h"
#include "common/hash.h"
#include "common/os/text_file.h"
#include "common/status.h"
#include "common/utf8.h"
#include "remora/v1/curation.pb.h"
#include "remora/v1/memories.pb.h"

namespace remora::cli::capture {
namespace {

namespace fs = std::filesystem;

std::string IdOf(const Notes& notes, std::string_view text) {
  return fmt::format("{}:{:016x}", notes.source, StableHash(text));
}

// Of `project` and of the global pool, or of all.
absl::StatusOr<std::vector<v1::ListedMemory>> ListAll(Session& session,
                                                      const std::optional<std::string>& project) {
  v1::ListMemoriesRequest request;
  request.set_agent_id(session.options().agent);
  if (project) request.set_project_id(*project);
  request.set_status("all");
  request.set_limit(500);
  std::vector<v1::ListedMemory> memories;
  do {
    v1::ListMemoriesResponse page;
    RETURN_IF_ERROR(session.Call("ListMemories", request, page));
    std::ranges::move(*page.mutable_memories(), std::back_inserter(memories));
    request.set_cursor(page.next_cursor());
  } while (!request.cursor().empty());
  return memories;
}

// Finds what a file said when it was imported before.
class EarlierImports {
 public:
  // Makes the first piece that is new supersede the pieces that have gone.
  absl::Status Supersede(Session& session, const Note& note, std::span<v1::StoreRequest> pieces) {
    if (note.file.empty() || pieces.empty()) return absl::OkStatus();
    const std::string& project = pieces.front().project_id();
    if (!rows_.contains(project)) RETURN_IF_ERROR(Load(session, project));
    std::vector<std::string> gone;
    std::set<std::string> current;
    std::set<std::string> ended;
    for (const Row& row : rows_[project]) {
      if (!IsOf(note, row)) continue;
      const auto piece = std::ranges::find_if(
          pieces, [&](const v1::StoreRequest& request) { return row.msg_id.starts_with(request.id()); });
      if (piece != pieces.end()) {
        (row.current ? current : ended).insert(piece->id());
      } else if (row.current && !row.locked) {
        gone.push_back(fmt::format("mem:{}", row.id));
      }
    }
    const auto fresh = std::ranges::find_if(
        pieces, [&](const v1::StoreRequest& piece) { return !current.contains(piece.id()); });
    if (gone.empty() || fresh == pieces.end()) return absl::OkStatus();
    // The file has gone back to a text that it had before.
    if (ended.contains(fresh->id())) fresh->set_id(fmt::format("{} after {}", fresh->id(), gone.front()));
    fresh->mutable_supersedes()->Assign(gone.begin(), gone.end());
    return absl::OkStatus();
  }

  // A note whose file was renamed, or deleted and restored, is stored anew beside its retired memory.
  absl::Status Revive(Session& session, std::span<v1::StoreRequest> pieces) {
    for (v1::StoreRequest& piece : pieces) {
      if (!rows_.contains(piece.project_id())) RETURN_IF_ERROR(Load(session, piece.project_id()));
      int64_t latest = 0;
      for (const Row& row : rows_[piece.project_id()]) {
        if (row.msg_id.starts_with(piece.id()) && row.is_retired) latest = std::max(latest, row.id);
      }
      if (latest != 0) piece.set_id(fmt::format("{} after mem:{}", piece.id(), latest));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::set<std::string>> Files(Session& session, const std::string& project) {
    RETURN_IF_ERROR(Load(session, project));
    std::set<std::string> files;
    for (const Row& row : rows_[project]) {
      if (row.current) files.insert(row.file);
    }
    return files;
  }

  absl::Status RetireDeleted(Session& session, const Notes& notes) {
    if (notes.deleted.empty() || session.options().dry_run) return absl::OkStatus();
    const std::string project = session.options().project.value_or(notes.project);
    if (!rows_.contains(project)) RETURN_IF_ERROR(Load(session, project));
    for (const Row& row : rows_[project]) {
      if (!notes.deleted.contains(row.file) || !row.current || row.locked) continue;
      v1::ReviseRequest request;
      request.set_agent_id(session.options().agent);
      request.set_reason("deleted note");
      v1::ReviseRequest::Change& change = *request.add_changes();
      change.set_action("retire");
      change.set_memory_id(row.id);
      v1::ReviseResponse response;
      RETURN_IF_ERROR(session.Call("Revise", request, response));
    }
    return absl::OkStatus();
  }

 private:
  struct Row {
    int64_t id = 0;
    std::string msg_id;
    std::string file;
    std::string name;
    bool current = false;
    bool locked = false;
    bool is_retired = false;
  };

  // A row that was stored without its file's mark is known by the name in its front matter.
  static bool IsOf(const Note& note, const Row& row) {
    if (!row.file.empty()) return row.file == FileMark(note.file);
    return !row.name.empty() && !note.project.empty() && row.name == note.metadata.at("name");
  }

  absl::Status Load(Session& session, const std::string& project) {
    ASSIGN_OR_RETURN(const std::vector<v1::ListedMemory> memories, ListAll(session, project));
    std::vector<Row>& rows = rows_[project];
    for (const v1::ListedMemory& memory : memories) {
      const client::Json json = client::Json::parse(memory.metadata(), nullptr, /*allow_exceptions=*/false);
      const Value metadata(json);
      if (!metadata["imported_from"].exists() || memory.project_id().empty() != project.empty()) continue;
      rows.push_back({memory.id(), memory.msg_id(), std::string(metadata["file"].text()),
                      std::string(metadata["name"].text()), !memory.has_status(), memory.locked(),
                      memory.status() == "retired"});
    }
    return absl::OkStatus();
  }

  std::map<std::string, std::vector<Row>> rows_;  // By project.
};

v1::StoreRequest RequestFor(const Session& session, const Notes& notes, const Note& note,
                            std::string_view text) {
  v1::StoreRequest request;
  request.set_agent_id(session.options().agent);
  request.set_project_id(session.options().project.value_or(note.project));
  request.set_content(std::string(text));
  // By this id it stays known after it has been edited or superseded here.
  request.set_id(IdOf(notes, text));
  request.set_imported(true);
  request.set_kind(note.kind);
  if (!note.tag.empty()) request.add_tags(note.tag);
  if (note.time) request.set_timestamp(FormatTimestamp(*note.time));
  if (!note.entity.empty()) request.mutable_associations()->add_entities()->set_name(note.entity);
  client::Json metadata = {{"imported_from", notes.source}};
  for (const auto& [name, value] : note.metadata) {
    if (!value.empty()) metadata[name] = value;
  }
  if (!note.file.empty()) metadata["file"] = FileMark(note.file);
  request.set_metadata(client::ToText(metadata));
  return request;
}

// Stands in for Store in a dry run.
class Rehearsal {
 public:
  absl::Status Load(Session& session) {
    ASSIGN_OR_RETURN(const std::vector<v1::ListedMemory> memories, ListAll(session, std::nullopt));
    for (const v1::ListedMemory& memory : memories) {
      Learn(memory.project_id(), memory.msg_id());
      if (!memory.has_status()) Learn(memory.project_id(), memory.content());
    }
    return absl::OkStatus();
  }

  // Whether it would be new.
  bool Store(const v1::StoreRequest& request) {
    if (Knows(request.project_id(), request.id()) || Knows(request.project_id(), request.content()))
      return false;
    Learn(request.project_id(), request.id());
    return true;
  }

 private:
  void Learn(const std::string& project, std::string_view mark) { marks_.emplace(project, StableHash(mark)); }
  bool Knows(const std::string& project, std::string_view mark) const {
    return marks_.contains({project, StableHash(mark)}) || marks_.contains({"", StableHash(mark)});
  }

  std::set<std::pair<std::string, uint64_t>> marks_;
};

// Whether it was new.
absl::StatusOr<bool> Store(Session& session, const v1::StoreRequest& request) {
  v1::StoreResponse response;
  const absl::Status status = session.Call("Store", request, response);
  if (absl::IsAlreadyExists(status)) return false;
  RETURN_IF_ERROR(status);
  session.Heed(response.notices());
  return response.result() == "stored";
}

absl::Status StoreAll(Session& session, const Notes& notes) {
  Report& report = session.report();
  Rehearsal rehearsal;
  EarlierImports earlier;
  if (report.dry_run) RETURN_IF_ERROR(rehearsal.Load(session));
  RETURN_IF_ERROR(EarlierImports().RetireDeleted(session, notes));
  session.Expect(notes.notes.size());
  for (const Note& note : notes.notes) {
    session.FinishPart(1);
    if (session.exclusions().Covers(note.project, "")) {
      ++report.skipped[Skip::kExcluded];
      continue;
    }
    std::vector<v1::StoreRequest> requests;
    for (const std::string_view text :
         sources::Pieces(note.text, static_cast<size_t>(session.settings().max_content_length)))
      requests.push_back(RequestFor(session, notes, note, text));
    RETURN_IF_ERROR(earlier.Supersede(session, note, requests));
    if (notes.is_followed) RETURN_IF_ERROR(earlier.Revive(session, requests));
    session.SpeakFor(notes.source, note.conversation);
    for (const v1::StoreRequest& request : requests) {
      const absl::StatusOr<bool> is_new = report.dry_run ? rehearsal.Store(request) : Store(session, request);
      if (session.service_failed()) return is_new.status();
      if (!is_new.ok()) {
        report.problems.push_back(
            fmt::format("\"{}\": {}", utf8::Prefix(request.content(), 30), Message(is_new.status())));
        continue;
      }
      ++(*is_new ? report.memories.added : report.memories.known);
      if (*is_new) report.projects.insert(request.project_id());
    }
  }
  return absl::OkStatus();
}

// Readers know a folder's project by git's files alone.
Notes InRegisteredProject(Session& session, Notes notes) {
  if (notes.folder.empty() || session.options().project) return notes;
  const std::string as_read = ProjectOf(notes.folder).id;
  const std::string id =
      session.Identify(FolderProject(notes.folder, session.settings().home).id, notes.folder);
  for (Note& note : notes.notes) {
    if (note.project == as_read) note.project = id;
  }
  notes.project = id;
  return notes;
}

absl::Status DeclareAll(Session& session, std::span<const Relation> relations) {
  constexpr size_t kMostInCall = 64;
  for (size_t first = 0; first < relations.size(); first += kMostInCall) {
    v1::DeclareRequest request;
    request.set_agent_id(session.options().agent);
    request.set_project_id(session.options().project.value_or(""));
    for (const Relation& relation :
         relations.subspan(first, std::min(kMostInCall, relations.size() - first))) {
      v1::Declarations::Relation& declared = *request.mutable_associations()->add_relations();
      declared.set_subject(relation.subject);
      declared.set_predicate(relation.predicate);
      declared.set_object(relation.object);
    }
    v1::DeclareResponse response;
    if (!session.options().dry_run) RETURN_IF_ERROR(session.Call("DeclareAssociations", request, response));
    session.report().relations +=
        request.associations().relations_size() - response.declared().dropped_size();
    for (const v1::Declared::Dropped& dropped : response.declared().dropped())
      session.report().problems.push_back(fmt::format("a relation was dropped: {}", dropped.reason()));
  }
  return absl::OkStatus();
}

absl::Status CopyPersona(Session& session, const std::string& name, const std::string& text) {
  ASSIGN_OR_RETURN(const fs::path path, PersonaPath(session.settings(), name));
  Settings using_it = session.settings();
  using_it.persona = name;
  ASSIGN_OR_RETURN(const std::string ours, ReadPersona(using_it));
  if (ReadTextFile(path).value_or("") == text) {
    ++session.report().personas.known;
    return absl::OkStatus();
  }
  // A template that nobody has filled in reads as empty.
  if (!ours.empty())
    return AlreadyExists("{} differs from the imported persona, and was left alone", path.string());
  if (!session.options().dry_run) RETURN_IF_ERROR(WritePrivateFile(path, text));
  ++session.report().personas.added;
  return absl::OkStatus();
}

}  // namespace

std::string FileMark(const fs::path& file) { return HexHash(file.native()); }

absl::StatusOr<std::set<std::string>> FilesWithMemories(Session& session, const std::string& project) {
  return EarlierImports().Files(session, project);
}

absl::Status ImportNotes(Session& session, const Notes& notes) {
  if (notes.folder.empty() ? session.exclusions().CoversSlug(notes.slug)
                           : session.exclusions().Covers("", notes.folder)) {
    return ExcludedError(notes.folder.empty() ? notes.slug : notes.folder.native());
  }
  Report& report = session.report();
  report.Add(notes.skips);
  report.AddProblems(notes.problems);
  session.SpeakFor(notes.source);
  RETURN_IF_ERROR(StoreAll(session, InRegisteredProject(session, notes)));
  RETURN_IF_ERROR(DeclareAll(session, notes.relations));
  for (const auto& [name, text] : notes.personas) {
    if (const absl::Status copied = CopyPersona(session, name, text); !copied.ok())
      report.problems.emplace_back(Message(copied));
  }
  return absl::OkStatus();
}

}  // namespace remora::cli::capture
