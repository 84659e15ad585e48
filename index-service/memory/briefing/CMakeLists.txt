remora_library(remora_briefing
  PUBLIC remora_recall remora_triggers
  PRIVATE remora_claims remora_paths remora_shell re2::re2)
