remora_library(remora_statements PUBLIC remora_text PRIVATE re2::re2)
