remora_library(remora_paths PUBLIC remora_base PRIVATE re2::re2)
