#include "cli/capture/notes_import.h"

#include <nlohmann/json.hpp>

#include "cli/base/local_files.h"
#include "client/persona.h"
#include "client/project.h"
#include "common/clock.h"
#include "common/hash.h"
#include "common/os/text_file.h"
#include "common/status.h"
#include "common/utf8.h"
#include "remora/v1/memories.pb.h"

namespace remora::cli::capture {
namespace {

namespace fs = std::filesystem;

// Cuts at the last paragraph, line or word that fits.
std::vector<std::string_view> Pieces(std::string_view text, size_t most_characters) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    std::string_view piece = utf8::Prefix(text, most_characters);
    for (const std::string_view gap : {"\n\n", "\n", " "}) {
      const size_t at = piece.rfind(gap);
      if (piece.size() == text.size() || at == std::string_view::npos || at <= piece.size() / 2) continue;
      piece = piece.substr(0, at);
      break;
    }
    pieces.push_back(utf8::Trim(piece));
    text = utf8::TrimStart(text.substr(piece.size()));
  }
  return pieces;
}

v1::StoreRequest RequestFor(const Session& session, const Notes& notes, const Note& note,
                            std::string_view text) {
  v1::StoreRequest request;
  request.set_agent_id(session.options().agent);
  request.set_project_id(session.options().project.value_or(note.project));
  request.set_content(std::string(text));
  // By this id it stays known after it has been edited or superseded here.
  request.set_id(fmt::format("{}:{:016x}", notes.source, StableHash(text)));
  request.set_kind(note.kind);
  if (!note.tag.empty()) request.add_tags(note.tag);
  if (note.time) request.set_timestamp(FormatTimestamp(*note.time));
  if (!note.entity.empty()) request.mutable_associations()->add_entities()->set_name(note.entity);
  client::Json metadata = {{"imported_from", notes.source}};
  for (const auto& [name, value] : note.metadata) {
    if (!value.empty()) metadata[name] = value;
  }
  request.set_metadata(client::ToText(metadata));
  return request;
}

// Stands in for Store in a dry run.
class Rehearsal {
 public:
  absl::Status Load(Session& session) {
    v1::ListMemoriesRequest request;
    request.set_agent_id(session.options().agent);
    request.set_status("all");
    request.set_limit(500);
    do {
      v1::ListMemoriesResponse page;
      RETURN_IF_ERROR(session.Call("ListMemories", request, page));
      for (const v1::ListedMemory& memory : page.memories()) {
        Learn(memory.project_id(), memory.msg_id());
        if (!memory.has_status()) Learn(memory.project_id(), memory.content());
      }
      request.set_cursor(page.next_cursor());
    } while (!request.cursor().empty());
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
  if (report.dry_run) RETURN_IF_ERROR(rehearsal.Load(session));
  session.Expect(notes.notes.size());
  for (const Note& note : notes.notes) {
    session.FinishPart(1);
    if (session.exclusions().Covers(note.project, "")) {
      ++report.skipped[Skip::kExcluded];
      continue;
    }
    for (const std::string_view text :
         Pieces(note.text, static_cast<size_t>(session.settings().max_content_length))) {
      const v1::StoreRequest request = RequestFor(session, notes, note, text);
      const absl::StatusOr<bool> is_new = report.dry_run ? rehearsal.Store(request) : Store(session, request);
      if (session.service_failed()) return is_new.status();
      if (!is_new.ok()) {
        report.problems.push_back(
            fmt::format("\"{}\": {}", utf8::Prefix(text, 30), Message(is_new.status())));
        continue;
      }
      ++(*is_new ? report.memories.added : report.memories.known);
      if (*is_new) report.projects.insert(request.project_id());
    }
  }
  return absl::OkStatus();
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

absl::Status ImportNotes(Session& session, const Notes& notes) {
  if (notes.folder.empty() ? session.exclusions().CoversSlug(notes.slug)
                           : session.exclusions().Covers(ProjectOf(notes.folder).id, notes.folder)) {
    return ExcludedError(notes.folder.empty() ? notes.slug : notes.folder.native());
  }
  Report& report = session.report();
  report.Add(notes.skips);
  report.AddProblems(notes.problems);
  session.SpeakFor(notes.source);
  RETURN_IF_ERROR(StoreAll(session, notes));
  RETURN_IF_ERROR(DeclareAll(session, notes.relations));
  for (const auto& [name, text] : notes.personas) {
    if (const absl::Status copied = CopyPersona(session, name, text); !copied.ok())
      report.problems.emplace_back(Message(copied));
  }
  return absl::OkStatus();
}

}  // namespace remora::cli::capture
