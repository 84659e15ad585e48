remora_library(remora_claims PUBLIC remora_text PRIVATE re2::re2)
