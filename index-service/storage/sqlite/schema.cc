#include "index-service/storage/sqlite/schema.h"

#include <array>

namespace remora::storage {
namespace {

// Columns ending in _us are microseconds since 1970. A time kept as text is kept as it was given.
constexpr std::string_view kRecords = R"sql(
CREATE TABLE store_info (
  name TEXT PRIMARY KEY,
  value TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE agents (
  agent_id TEXT PRIMARY KEY,
  epoch INTEGER NOT NULL,
  revision INTEGER NOT NULL,
  log_floor INTEGER NOT NULL  -- Changes up to this revision have been pruned.
) STRICT, WITHOUT ROWID;

CREATE TABLE changes (
  agent_id TEXT NOT NULL,
  revision INTEGER NOT NULL,
  kind INTEGER NOT NULL,
  record_id INTEGER NOT NULL,
  PRIMARY KEY (agent_id, revision, kind, record_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE memories (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  agent_id TEXT NOT NULL,
  project_id TEXT NOT NULL,
  channel TEXT NOT NULL,
  msg_id TEXT NOT NULL,
  content_hash INTEGER NOT NULL,
  timestamp TEXT NOT NULL,
  created_at TEXT NOT NULL,
  created_us INTEGER NOT NULL,
  locked INTEGER NOT NULL,
  recall_count INTEGER NOT NULL,
  last_recalled_at TEXT,
  -- From source and metadata, so that loading an index parses no JSON.
  source_id TEXT NOT NULL,
  speaker TEXT NOT NULL,
  conversation TEXT NOT NULL,
  source TEXT NOT NULL,
  metadata TEXT NOT NULL,
  content TEXT NOT NULL
) STRICT;
CREATE INDEX memories_by_agent ON memories (agent_id);
CREATE INDEX memories_by_age ON memories (agent_id, created_us);
CREATE INDEX memories_by_content ON memories (agent_id, content_hash);
CREATE INDEX memories_by_msg_id ON memories (agent_id, msg_id) WHERE msg_id <> '';

CREATE TABLE episodes (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  agent_id TEXT NOT NULL,
  project_id TEXT NOT NULL,
  channel TEXT NOT NULL,
  summary_hash INTEGER NOT NULL,
  start_time TEXT,
  end_time TEXT,
  created_at TEXT NOT NULL,
  created_us INTEGER NOT NULL,
  resolved INTEGER NOT NULL,
  keywords TEXT NOT NULL,
  summary TEXT NOT NULL
) STRICT;
CREATE INDEX episodes_by_agent ON episodes (agent_id);
CREATE INDEX episodes_by_age ON episodes (agent_id, created_us);
CREATE INDEX episodes_by_summary ON episodes (agent_id, summary_hash);

CREATE TABLE profiles (
  agent_id TEXT NOT NULL,
  user_id TEXT NOT NULL,
  project_id TEXT NOT NULL,
  updated_at TEXT NOT NULL,
  content TEXT NOT NULL,
  PRIMARY KEY (agent_id, user_id)
) STRICT;

CREATE TABLE models (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL,
  probe BLOB,      -- NULL for the unknown maker of imported vectors.
  same_as INTEGER  -- The known model that it is; NULL until that has been checked.
) STRICT;

CREATE TABLE vectors (
  agent_id TEXT NOT NULL,
  kind INTEGER NOT NULL,
  record_id INTEGER NOT NULL,
  passage INTEGER NOT NULL,  -- 0 is the whole text.
  model_id INTEGER NOT NULL,
  vector BLOB NOT NULL,      -- Little-endian float32, of length 1.
  PRIMARY KEY (agent_id, kind, record_id, passage)
) STRICT;
CREATE INDEX vectors_by_model ON vectors (model_id, kind, record_id) WHERE passage = 0;

CREATE TABLE tasks (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  agent_id TEXT NOT NULL,
  kind TEXT NOT NULL,
  subject TEXT NOT NULL,
  state TEXT NOT NULL,  -- 'waiting', 'leased' or 'dead'.
  due_us INTEGER NOT NULL,
  failures INTEGER NOT NULL,
  last_error TEXT NOT NULL,
  UNIQUE (agent_id, kind, subject)
) STRICT;
CREATE INDEX tasks_by_due_time ON tasks (kind, due_us) WHERE state <> 'dead';

CREATE TABLE receipts (
  request_id TEXT PRIMARY KEY,
  created_us INTEGER NOT NULL,
  numbers TEXT NOT NULL,
  text TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE VIRTUAL TABLE memories_fts USING fts5 (
  content, content = memories, content_rowid = id, tokenize = trigram, detail = none, columnsize = 0);
CREATE TRIGGER memories_fts_insert AFTER INSERT ON memories BEGIN
  INSERT INTO memories_fts (rowid, content) VALUES (new.id, new.content);
END;
CREATE TRIGGER memories_fts_delete AFTER DELETE ON memories BEGIN
  INSERT INTO memories_fts (memories_fts, rowid, content) VALUES ('delete', old.id, old.content);
END;
CREATE TRIGGER memories_fts_update AFTER UPDATE OF content ON memories WHEN old.content <> new.content BEGIN
  INSERT INTO memories_fts (memories_fts, rowid, content) VALUES ('delete', old.id, old.content);
  INSERT INTO memories_fts (rowid, content) VALUES (new.id, new.content);
END;

CREATE VIRTUAL TABLE episodes_fts USING fts5 (
  summary, keywords, content = episodes, content_rowid = id, tokenize = trigram, detail = none, columnsize = 0);
CREATE TRIGGER episodes_fts_insert AFTER INSERT ON episodes BEGIN
  INSERT INTO episodes_fts (rowid, summary, keywords) VALUES (new.id, new.summary, new.keywords);
END;
CREATE TRIGGER episodes_fts_delete AFTER DELETE ON episodes BEGIN
  INSERT INTO episodes_fts (episodes_fts, rowid, summary, keywords)
  VALUES ('delete', old.id, old.summary, old.keywords);
END;
CREATE TRIGGER episodes_fts_update AFTER UPDATE OF summary, keywords ON episodes BEGIN
  INSERT INTO episodes_fts (episodes_fts, rowid, summary, keywords)
  VALUES ('delete', old.id, old.summary, old.keywords);
  INSERT INTO episodes_fts (rowid, summary, keywords) VALUES (new.id, new.summary, new.keywords);
END;
)sql";

// A relation's end is an entity (kind 2) or a record. An anchor id of 0 means none.
constexpr std::string_view kAssociations = R"sql(
CREATE TABLE entities (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  agent_id TEXT NOT NULL,
  project_id TEXT NOT NULL,
  channel TEXT NOT NULL,
  declared_by TEXT NOT NULL,
  declared_at TEXT NOT NULL
) STRICT;
CREATE INDEX entities_by_agent ON entities (agent_id);

CREATE TABLE entity_names (
  id INTEGER PRIMARY KEY,  -- An entity's first is its name, and the rest are aliases.
  agent_id TEXT NOT NULL,
  entity_id INTEGER NOT NULL,
  spelling TEXT NOT NULL,
  normalized TEXT NOT NULL,
  UNIQUE (entity_id, normalized)
) STRICT;
CREATE INDEX entity_names_by_text ON entity_names (agent_id, normalized);

CREATE TABLE mentions (
  agent_id TEXT NOT NULL,
  entity_id INTEGER NOT NULL,
  kind INTEGER NOT NULL,
  record_id INTEGER NOT NULL,
  declared_by TEXT NOT NULL,
  declared_at TEXT NOT NULL,
  PRIMARY KEY (agent_id, entity_id, kind, record_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX mentions_by_record ON mentions (agent_id, kind, record_id);

CREATE TABLE relations (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  agent_id TEXT NOT NULL,
  project_id TEXT NOT NULL,
  channel TEXT NOT NULL,
  subject_kind INTEGER NOT NULL,
  subject_id INTEGER NOT NULL,
  predicate TEXT NOT NULL,
  object_kind INTEGER NOT NULL,
  object_id INTEGER NOT NULL,
  anchor_kind INTEGER NOT NULL,
  anchor_id INTEGER NOT NULL,
  declared_by TEXT NOT NULL,
  declared_at TEXT NOT NULL
) STRICT;
CREATE INDEX relations_by_subject ON relations (agent_id, subject_kind, subject_id);
CREATE INDEX relations_by_object ON relations (agent_id, object_kind, object_id);
CREATE INDEX relations_by_anchor ON relations (agent_id, anchor_kind, anchor_id);
)sql";

constexpr std::string_view kPreferences = R"sql(
CREATE TABLE agent_settings (
  agent_id TEXT NOT NULL,  -- '' is the whole store.
  name TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (agent_id, name)
) STRICT, WITHOUT ROWID;

CREATE TABLE pauses (
  session TEXT PRIMARY KEY,
  until_us INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
)sql";

// What upkeep has changed. Beside undo_runs and undo_steps, each table holds copies of its namesake's rows.
constexpr std::string_view kUndo = R"sql(
CREATE INDEX IF NOT EXISTS memories_of_all_by_age ON memories (created_us);  -- Some older stores have it.

CREATE TABLE undo_runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  reason TEXT NOT NULL,
  started_us INTEGER NOT NULL
) STRICT;

CREATE TABLE undo_steps (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  run_id INTEGER NOT NULL,
  agent_id TEXT NOT NULL,
  kind INTEGER NOT NULL,
  record_id INTEGER NOT NULL,
  outcome INTEGER NOT NULL,   -- A fingerprint of the record afterwards; 0 if it was removed.
  heir_id INTEGER NOT NULL,   -- The record that says what a removed one did, or 0.
  text_hash INTEGER NOT NULL  -- Of the text that is kept.
) STRICT;
CREATE INDEX undo_steps_by_run ON undo_steps (run_id);
CREATE INDEX undo_steps_by_record ON undo_steps (agent_id, kind, record_id);
CREATE INDEX undo_steps_by_heir ON undo_steps (agent_id, kind, heir_id);
CREATE INDEX undo_steps_by_text ON undo_steps (agent_id, kind, text_hash);

CREATE TABLE undo_memories (
  step_id INTEGER PRIMARY KEY, id INTEGER, agent_id TEXT, project_id TEXT, channel TEXT, msg_id TEXT,
  content_hash INTEGER, timestamp TEXT, created_at TEXT, created_us INTEGER, locked INTEGER,
  recall_count INTEGER, last_recalled_at TEXT, source_id TEXT, speaker TEXT, conversation TEXT, source TEXT,
  metadata TEXT, content TEXT
) STRICT;

CREATE TABLE undo_episodes (
  step_id INTEGER PRIMARY KEY, id INTEGER, agent_id TEXT, project_id TEXT, channel TEXT, summary_hash INTEGER,
  start_time TEXT, end_time TEXT, created_at TEXT, created_us INTEGER, resolved INTEGER, keywords TEXT,
  summary TEXT
) STRICT;

CREATE TABLE undo_mentions (
  step_id INTEGER,
  added INTEGER,  -- Whether the step added the row. Otherwise it took it away.
  agent_id TEXT, entity_id INTEGER, kind INTEGER, record_id INTEGER, declared_by TEXT, declared_at TEXT,
  PRIMARY KEY (step_id, entity_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE undo_relations (
  step_id INTEGER, added INTEGER, id INTEGER, agent_id TEXT, project_id TEXT, channel TEXT,
  subject_kind INTEGER, subject_id INTEGER, predicate TEXT, object_kind INTEGER, object_id INTEGER,
  anchor_kind INTEGER, anchor_id INTEGER, declared_by TEXT, declared_at TEXT,
  PRIMARY KEY (step_id, id)
) STRICT, WITHOUT ROWID;
)sql";

// Tags and files stand one to a line. A shelf is derived from the other traits (records.h).
constexpr std::string_view kCapture = R"sql(
ALTER TABLE memories ADD COLUMN memory_kind TEXT NOT NULL DEFAULT '';
ALTER TABLE memories ADD COLUMN tags TEXT NOT NULL DEFAULT '';
ALTER TABLE memories ADD COLUMN files TEXT NOT NULL DEFAULT '';
ALTER TABLE memories ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0;
ALTER TABLE memories ADD COLUMN resolved INTEGER NOT NULL DEFAULT 0;
ALTER TABLE memories ADD COLUMN tier INTEGER NOT NULL DEFAULT 0;
ALTER TABLE memories ADD COLUMN shelf TEXT NOT NULL DEFAULT '';
ALTER TABLE undo_memories ADD COLUMN memory_kind TEXT NOT NULL DEFAULT '';
ALTER TABLE undo_memories ADD COLUMN tags TEXT NOT NULL DEFAULT '';
ALTER TABLE undo_memories ADD COLUMN files TEXT NOT NULL DEFAULT '';
ALTER TABLE undo_memories ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0;
ALTER TABLE undo_memories ADD COLUMN resolved INTEGER NOT NULL DEFAULT 0;
ALTER TABLE undo_memories ADD COLUMN tier INTEGER NOT NULL DEFAULT 0;
ALTER TABLE undo_memories ADD COLUMN shelf TEXT NOT NULL DEFAULT '';
CREATE INDEX memories_by_tier ON memories (agent_id, tier, created_us);
CREATE INDEX memories_by_shelf ON memories (agent_id, tier, shelf, created_us) WHERE shelf <> '';
CREATE INDEX turns_by_conversation ON memories (agent_id, tier, conversation, created_us) WHERE tier = 2;

ALTER TABLE episodes ADD COLUMN conversation TEXT NOT NULL DEFAULT '';
ALTER TABLE episodes ADD COLUMN host TEXT NOT NULL DEFAULT '';
ALTER TABLE episodes ADD COLUMN title TEXT NOT NULL DEFAULT '';
ALTER TABLE undo_episodes ADD COLUMN conversation TEXT NOT NULL DEFAULT '';
ALTER TABLE undo_episodes ADD COLUMN host TEXT NOT NULL DEFAULT '';
ALTER TABLE undo_episodes ADD COLUMN title TEXT NOT NULL DEFAULT '';
CREATE INDEX digests_by_conversation ON episodes (agent_id, conversation) WHERE conversation <> '';

CREATE TABLE marks (
  agent_id TEXT NOT NULL,
  mark INTEGER NOT NULL,
  subject_hash INTEGER NOT NULL,
  at_us INTEGER NOT NULL,
  PRIMARY KEY (agent_id, mark, subject_hash)
) STRICT, WITHOUT ROWID;

CREATE TABLE bookmarks (
  agent_id TEXT NOT NULL,
  transcript_hash INTEGER NOT NULL,
  state BLOB NOT NULL,
  PRIMARY KEY (agent_id, transcript_hash)
) STRICT;

CREATE TABLE injections (
  id INTEGER PRIMARY KEY,
  agent_id TEXT NOT NULL,
  conversation TEXT NOT NULL,
  at_us INTEGER NOT NULL,
  event TEXT NOT NULL,
  kind INTEGER NOT NULL,
  record_id INTEGER NOT NULL,
  in_context INTEGER NOT NULL
) STRICT;
CREATE INDEX injections_by_conversation ON injections (agent_id, conversation);
CREATE INDEX injections_by_age ON injections (agent_id, at_us);
)sql";

constexpr std::string_view kHistory = R"sql(
ALTER TABLE memories ADD COLUMN valid_from_us INTEGER;
ALTER TABLE memories ADD COLUMN valid_until_us INTEGER;
ALTER TABLE memories ADD COLUMN expires_us INTEGER;
ALTER TABLE memories ADD COLUMN superseded_us INTEGER;
ALTER TABLE memories ADD COLUMN retired_us INTEGER;
ALTER TABLE memories ADD COLUMN confirmed_us INTEGER;
ALTER TABLE memories ADD COLUMN written_us INTEGER;
ALTER TABLE memories ADD COLUMN successor_id INTEGER NOT NULL DEFAULT 0;
ALTER TABLE memories ADD COLUMN by_client TEXT NOT NULL DEFAULT '';
ALTER TABLE memories ADD COLUMN by_host TEXT NOT NULL DEFAULT '';
ALTER TABLE memories ADD COLUMN by_conversation TEXT NOT NULL DEFAULT '';
ALTER TABLE undo_memories ADD COLUMN valid_from_us INTEGER;
ALTER TABLE undo_memories ADD COLUMN valid_until_us INTEGER;
ALTER TABLE undo_memories ADD COLUMN expires_us INTEGER;
ALTER TABLE undo_memories ADD COLUMN superseded_us INTEGER;
ALTER TABLE undo_memories ADD COLUMN retired_us INTEGER;
ALTER TABLE undo_memories ADD COLUMN confirmed_us INTEGER;
ALTER TABLE undo_memories ADD COLUMN written_us INTEGER;
ALTER TABLE undo_memories ADD COLUMN successor_id INTEGER NOT NULL DEFAULT 0;
ALTER TABLE undo_memories ADD COLUMN by_client TEXT NOT NULL DEFAULT '';
ALTER TABLE undo_memories ADD COLUMN by_host TEXT NOT NULL DEFAULT '';
ALTER TABLE undo_memories ADD COLUMN by_conversation TEXT NOT NULL DEFAULT '';
CREATE INDEX memories_by_successor ON memories (agent_id, successor_id) WHERE successor_id <> 0;

CREATE TABLE versions (
  id INTEGER PRIMARY KEY,
  agent_id TEXT NOT NULL,
  memory_id INTEGER NOT NULL,
  written_us INTEGER,
  by_client TEXT NOT NULL,
  by_host TEXT NOT NULL,
  by_conversation TEXT NOT NULL,
  content TEXT NOT NULL
) STRICT;
CREATE INDEX versions_by_memory ON versions (agent_id, memory_id);
)sql";

constexpr std::array kMigrations = {kRecords, kAssociations, kPreferences, kUndo, kCapture, kHistory};

}  // namespace

std::span<const std::string_view> SqliteMigrations() { return kMigrations; }

absl::StatusOr<std::unique_ptr<SqliteConnection>> OpenEmptyStore() {
  ASSIGN_OR_RETURN(auto store, SqliteConnection::Open(":memory:", SqliteConnection::Mode::kReadWrite));
  for (const std::string_view migration : kMigrations)
    RETURN_IF_ERROR(store->RunScript(std::string(migration)));
  return store;
}

}  // namespace remora::storage
