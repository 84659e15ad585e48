// What an export is made of, and what an import takes. Ids and refs are the exporter's.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <variant>

#include "index-service/storage/records.h"
#include "index-service/storage/tables/association_table.h"
#include "index-service/storage/tables/project_table.h"
#include "index-service/storage/tables/tombstone_table.h"

namespace remora::memory {

// States how many records follow, so that a file that was cut short is noticed.
struct Header {
  std::string version;
  std::string agent;
  std::string exported_at;
  std::optional<int64_t> memories;
  std::optional<int64_t> episodes;
  std::optional<int64_t> profiles;
  std::optional<int64_t> entities;
  std::optional<int64_t> mentions;
  std::optional<int64_t> relations;
  std::optional<int64_t> folders;
  std::optional<int64_t> folder_members;
};

template <typename Kind>
struct WithVector {
  Kind record;
  std::string vector;  // Its bytes, from any model; empty if there is none.
  std::string model;   // The file's name for that model. Used to group vectors, but not trusted.
  std::vector<storage::Version> versions;  // Of a memory.
};

struct OwnedTombstone {
  std::string agent;
  storage::Tombstone tombstone;
};

// CPersona's folders. Only imports have them.
struct Folder {
  int64_t id = 0;
  int64_t parent = 0;  // 0 at the top.
  std::string name;
};
struct FolderMember {
  RecordRef record;
  int64_t folder = 0;
};

// The recall precision that a user chose for an agent.
struct Preference {
  std::string agent;
  double beta = 1;
};

// A line that could not be turned into a record.
struct Unreadable {
  std::string problem;
};

using TransferRecord =
    std::variant<Header, WithVector<storage::Memory>, WithVector<storage::Episode>, storage::Profile,
                 storage::Entity, storage::Mention, storage::Relation, Folder, FolderMember, Preference,
                 Unreadable, OwnedTombstone, storage::Alias>;

// How files spell storage::Node::Kind.
inline constexpr std::array<std::string_view, 3> kNodeKindNames = {"mem", "ep", "entity"};

// What cannot be read gets the id 0, which names nothing.
inline storage::Node ReadNode(std::string_view kind, int64_t id) {
  for (size_t i = 0; i < kNodeKindNames.size(); ++i) {
    if (kind == kNodeKindNames[i]) return {static_cast<storage::Node::Kind>(i), id};
  }
  return {};
}
inline RecordRef ReadRef(std::string_view text) { return RecordRef::Parse(text).value_or(RecordRef()); }
inline std::optional<RecordRef> ReadAnchor(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(ReadRef(text));
}

}  // namespace remora::memory
