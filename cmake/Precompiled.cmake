# Most of a compile is spent reading the same library headers, so each group of folders reads them once.
# A source must still include what it uses: scripts/tidy.py checks it without these.

string(COMPARE EQUAL "${CMAKE_BUILD_TYPE}" Release is_release)
option(REMORA_PRECOMPILED_HEADERS "Precompile the common library headers" ${is_release})

if(REMORA_PRECOMPILED_HEADERS AND CCACHE)
  list(INSERT CMAKE_CXX_COMPILER_LAUNCHER 3 CCACHE_SLOPPINESS=pch_defines,time_macros)
endif()

set(_remora_headers_core
    <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h> <absl/functional/function_ref.h>
    <absl/status/statusor.h> <absl/strings/str_join.h> <absl/strings/str_split.h> <absl/synchronization/mutex.h>
    <absl/time/clock.h> <algorithm> <cmath> <filesystem> <fmt/format.h> <functional> <map> <memory> <numeric>
    <optional> <set> <span> <thread> <variant>)
set(_remora_headers_protobuf
    <google/protobuf/descriptor.pb.h> <google/protobuf/map_field_inl.h> <google/protobuf/message.h>)
set(_remora_headers_client ${_remora_headers_core} ${_remora_headers_protobuf} <nlohmann/json.hpp>)
set(_remora_headers_rpc ${_remora_headers_core} ${_remora_headers_protobuf} <grpcpp/grpcpp.h>)
set(_remora_headers_test ${_remora_headers_core} <gmock/gmock.h>)

# `group` names one of the lists above. Further arguments are the target's own optimisation flags.
function(remora_precompile target group)
  if(NOT REMORA_PRECOMPILED_HEADERS)
    return()
  endif()
  set(holder precompiled_${group})
  if(NOT TARGET ${holder})
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/${holder}.cc CONTENT "")
    add_library(${holder} OBJECT ${PROJECT_BINARY_DIR}/${holder}.cc)
    target_compile_options(${holder} PRIVATE -pthread ${ARGN})
    target_link_libraries(${holder} PRIVATE fmt::fmt absl::strings)
    if(group STREQUAL test)
      target_link_libraries(${holder} PRIVATE GTest::gmock)
    elseif(group STREQUAL rpc)
      target_link_libraries(${holder} PRIVATE gRPC::grpc++)
    endif()
    target_precompile_headers(${holder} PRIVATE ${_remora_headers_${group}})
  endif()
  target_compile_options(${target} PRIVATE -pthread)
  target_precompile_headers(${target} REUSE_FROM ${holder})
endfunction()
