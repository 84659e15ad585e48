# scripts/sanitize makes these builds, with Clang.

set(REMORA_SANITIZE "" CACHE STRING "address (with UBSan, and coverage for libFuzzer), thread, or nothing")
if(NOT REMORA_SANITIZE)
  return()
endif()

# The packaged libraries have neither assertions nor sanitizers, so their headers must not expect them. GCC
# built them, and mangles names as Clang 17 did.
add_compile_options(-O1 -gline-tables-only -fno-omit-frame-pointer -fclang-abi-compat=17 -Wno-deprecated-declarations
                    "SHELL:-Xclang -fno-pch-timestamp")
add_compile_definitions(NDEBUG GRPC_ASAN_SUPPRESSED GRPC_TSAN_SUPPRESSED _GLIBCXX_ASSERTIONS REMORA_SANITIZED)

if(REMORA_SANITIZE STREQUAL address)
  add_compile_options(-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
elseif(REMORA_SANITIZE STREQUAL thread)
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
else()
  message(FATAL_ERROR "REMORA_SANITIZE is '${REMORA_SANITIZE}'; use address or thread")
endif()
