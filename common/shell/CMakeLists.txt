remora_library(remora_shell PUBLIC remora_base PRIVATE re2::re2)
