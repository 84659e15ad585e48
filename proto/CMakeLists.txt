# Generated code is compiled once, in its own library, outside our warnings.
file(GLOB protos CONFIGURE_DEPENDS remora/v1/*.proto)
set(generated_dir ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated_dir})
set(generated "")
foreach(proto IN LISTS protos)
  get_filename_component(name ${proto} NAME_WE)
  set(stem ${generated_dir}/remora/v1/${name})
  add_custom_command(
    OUTPUT ${stem}.pb.cc ${stem}.pb.h ${stem}.grpc.pb.cc ${stem}.grpc.pb.h
    COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=${generated_dir}
            --grpc_out=${generated_dir} --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN} ${proto}
    DEPENDS ${protos})
  list(APPEND generated ${stem}.pb.cc ${stem}.grpc.pb.cc)
endforeach()

# Clients call by descriptor and link no stubs. As one translation unit, the stubs parse gRPC once.
set(messages ${generated})
set(stubs ${generated})
list(FILTER messages EXCLUDE REGEX "\\.grpc\\.pb\\.cc$")
list(FILTER stubs INCLUDE REGEX "\\.grpc\\.pb\\.cc$")

add_library(remora_messages STATIC ${messages})
target_include_directories(remora_messages SYSTEM PUBLIC ${generated_dir})
target_link_libraries(remora_messages PUBLIC protobuf::libprotobuf)

add_library(remora_stubs STATIC ${stubs})
set_target_properties(remora_stubs PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(remora_stubs PRIVATE -O1)
target_link_libraries(remora_stubs PUBLIC remora_proto PkgConfig::grpc)

# Clients reach most messages by reflection alone, so nothing else would link them in.
remora_library(remora_proto PUBLIC "$<LINK_LIBRARY:WHOLE_ARCHIVE,remora_messages>" remora_common absl::cord)
list(TRANSFORM protos REPLACE "^.*/(remora/v1/[^/]*)$" "\\1" OUTPUT_VARIABLE files)
list(JOIN files " " files)
set_property(SOURCE schema.cc PROPERTY COMPILE_DEFINITIONS REMORA_PROTO_FILES="${files}")
