remora_library(remora_history PUBLIC remora_changes PRIVATE re2::re2)
