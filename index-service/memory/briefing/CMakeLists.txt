remora_library(remora_briefing PUBLIC remora_recall PRIVATE remora_claims re2::re2)
