remora_library(remora_cli_transcripts PUBLIC remora_cli_base remora_shell PRIVATE PkgConfig::zstd SQLite::SQLite3)
