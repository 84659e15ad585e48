remora_library(remora_text PUBLIC remora_common PRIVATE ICU::uc ICU::data re2::re2 ${STEMMER_LIBRARY})
add_subdirectory(secrets)
add_subdirectory(claims)
add_subdirectory(statements)
