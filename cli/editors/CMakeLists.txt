remora_library(remora_cli_editors PUBLIC remora_cli_transcripts remora_cli_documents PRIVATE PkgConfig::toml
  APART codex.cc cursor.cc gemini_cli.cc vscode.cc)
