"""Databases in the shape of CPersona's, of any schema from 13 to 21."""

import sqlite3

OWNED = "id INTEGER PRIMARY KEY AUTOINCREMENT, agent_id TEXT NOT NULL, project_id TEXT DEFAULT ''"
SCOPED = f"{OWNED}, channel TEXT DEFAULT ''"
WHEN = "TEXT DEFAULT '2025-01-02 03:04:05'"
BY = "declared_by TEXT DEFAULT 'agent'"

# Each table's first schema, and its columns.
TABLES = {
    "schema_version": (13, "version INTEGER PRIMARY KEY"),
    "memories": (
        13,
        f"{SCOPED}, created_at {WHEN}, embedding BLOB, content TEXT, msg_id TEXT DEFAULT '',"
        "source TEXT DEFAULT '{}', metadata TEXT DEFAULT '{}', timestamp TEXT DEFAULT '', locked INTEGER DEFAULT 0,"
        "recall_count INTEGER DEFAULT 0, last_recalled_at TEXT",
    ),
    "episodes": (
        13,
        f"{SCOPED}, summary TEXT, keywords TEXT DEFAULT '', start_time TEXT, end_time TEXT, embedding BLOB,"
        f"resolved INTEGER DEFAULT 0, created_at {WHEN}",
    ),
    "profiles": (13, f"{OWNED}, user_id TEXT DEFAULT '', content TEXT, updated_at {WHEN}"),
    "pending_memory_tasks": (13, f"{OWNED}, task_type TEXT, payload TEXT"),
    "entities": (15, f"{SCOPED}, name TEXT, normalized TEXT, {BY}, created_at {WHEN}"),
    "entity_aliases": (15, "entity_id INTEGER, alias TEXT, normalized TEXT"),
    "entity_mentions": (15, f"entity_id INTEGER, ref TEXT, {BY}, created_at {WHEN}"),
    "relations": (
        15,
        f"{SCOPED}, subject_kind TEXT, subject_id INTEGER, predicate TEXT, object_kind TEXT, object_id INTEGER,"
        f"anchor_ref TEXT DEFAULT '', {BY}, declared_at {WHEN}",
    ),
    "folders": (21, f"{OWNED}, parent_id INTEGER DEFAULT 0, name TEXT, normalized TEXT, {BY}, created_at {WHEN}"),
    "folder_members": (21, f"ref TEXT PRIMARY KEY, folder_id INTEGER, {BY}, declared_at {WHEN}"),
}


class CPersonaDatabase:
    """Until it is closed, everything that it holds is in its write-ahead log only."""

    def __init__(self, path, version=21):
        path.parent.mkdir(exist_ok=True)
        self.path = path
        self.connection = sqlite3.connect(path, isolation_level=None)
        self.connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF")
        for name, (since, columns) in TABLES.items():
            if since <= max(version, 13):
                self.connection.execute(f"CREATE TABLE {name} ({columns})")
        if version >= 18:
            for table in ("memories", "episodes"):
                self.connection.execute(f"ALTER TABLE {table} ADD COLUMN embedding_model TEXT DEFAULT ''")
        self.add("schema_version", version=version)

    def add(self, table, **row):
        marks = ", ".join("?" * len(row))
        self.connection.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", list(row.values()))

    def close(self):
        self.connection.close()
