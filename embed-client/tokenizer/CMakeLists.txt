remora_library(remora_tokenizer PUBLIC remora_common PRIVATE ICU::uc ICU::data)

# SentencePiece is opened at run time (see sentencepiece.h), so its inline methods must not be compiled in.
target_include_directories(remora_tokenizer SYSTEM PRIVATE ${sentencepiece_INCLUDE_DIRS})
set_property(SOURCE sentencepiece.cc PROPERTY COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-devirtualize>)
# Its header clashes with Abseil, which is among the precompiled ones.
set_property(SOURCE sentencepiece.cc PROPERTY SKIP_PRECOMPILE_HEADERS ON)
