# Generated code is compiled once, in its own library, outside our warnings.
file(GLOB protos CONFIGURE_DEPENDS remora/v1/*.proto)
set(generated_dir ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated_dir})
foreach(proto IN LISTS protos)
  get_filename_component(name ${proto} NAME_WE)
  set(stem ${generated_dir}/remora/v1/${name})
  add_custom_command(
    OUTPUT ${stem}.pb.cc ${stem}.pb.h ${stem}.grpc.pb.cc ${stem}.grpc.pb.h
    COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=${generated_dir}
            --grpc_out=${generated_dir} --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin> ${proto}
    DEPENDS ${protos})
  list(APPEND messages ${stem}.pb.cc)
  list(APPEND stubs ${stem}.grpc.pb.cc)
endforeach()

# The messages are one translation unit, so Protobuf's headers are parsed once, and the linker keeps the messages
# that a client reaches by reflection alone. Each file has private arrays with these names, which must then differ.
set(private_names schemas file_default_instances file_message_globals _static_init2_)
set(all_messages "")
foreach(message IN LISTS messages)
  get_filename_component(file ${message} NAME_WE)
  foreach(name IN LISTS private_names)
    string(APPEND all_messages "#undef ${name}\n#define ${name} ${name}_of_${file}\n")
  endforeach()
  string(APPEND all_messages "#include \"${message}\"\n")
endforeach()
file(CONFIGURE OUTPUT ${generated_dir}/messages.cc CONTENT "${all_messages}")
set_property(SOURCE ${messages} PROPERTY HEADER_FILE_ONLY ON)
add_library(remora_messages STATIC ${generated_dir}/messages.cc ${messages})
target_compile_options(remora_messages PRIVATE -O1)
target_include_directories(remora_messages SYSTEM PUBLIC ${generated_dir})
target_link_libraries(remora_messages PUBLIC protobuf::libprotobuf)

# Clients call by descriptor, and link no stubs.
add_library(remora_stubs STATIC ${stubs})
set_target_properties(remora_stubs PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(remora_stubs PRIVATE -O1)
target_link_libraries(remora_stubs PUBLIC remora_proto gRPC::grpc++)

remora_library(remora_proto PUBLIC remora_messages remora_common absl::cord)
list(TRANSFORM protos REPLACE "^.*/(remora/v1/[^/]*)$" "\\1" OUTPUT_VARIABLE files)
list(JOIN files " " files)
set_property(SOURCE schema.cc PROPERTY COMPILE_DEFINITIONS REMORA_PROTO_FILES="${files}")
