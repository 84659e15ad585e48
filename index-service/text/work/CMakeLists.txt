remora_library(remora_work PUBLIC remora_text PRIVATE remora_shell re2::re2)
