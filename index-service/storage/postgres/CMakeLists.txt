remora_library(remora_postgres PUBLIC remora_sqlite PRIVATE PostgreSQL::PostgreSQL)
