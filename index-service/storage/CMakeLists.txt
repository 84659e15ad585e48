remora_library(remora_storage PUBLIC remora_common PostgreSQL::PostgreSQL PRIVATE SQLite::SQLite3)
