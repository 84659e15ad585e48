remora_library(remora_secrets PUBLIC remora_text PRIVATE re2::re2)
