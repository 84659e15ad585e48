remora_library(remora_briefing PUBLIC remora_recall PRIVATE re2::re2)
