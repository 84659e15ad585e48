remora_library(remora_capture PUBLIC remora_changes remora_statements PRIVATE re2::re2)
