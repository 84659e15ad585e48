remora_library(remora_capture PUBLIC remora_changes PRIVATE re2::re2)
