remora_library(remora_embed
  PUBLIC remora_common
  PRIVATE CURL::libcurl DNNL::dnnl ICU::uc ICU::data nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX
          OpenSSL::Crypto PkgConfig::highway ${CMAKE_DL_LIBS})

# SentencePiece is opened at run time (see sentencepiece.h), so its inline methods must not be compiled in.
target_include_directories(remora_embed SYSTEM PRIVATE ${sentencepiece_INCLUDE_DIRS})
set_property(SOURCE sentencepiece.cc PROPERTY COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-devirtualize>)
