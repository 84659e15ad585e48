remora_library(remora_triggers PUBLIC remora_text remora_shell PRIVATE re2::re2)
