#pragma once

#include <string>

#include "index-service/memory/changes/erasure.h"
#include "remora/v1/curation.pb.h"

namespace remora::rpc {

inline void WriteErasedRows(const memory::Went& went,
                            google::protobuf::RepeatedPtrField<v1::ForgetResponse::Row>& out) {
  for (const memory::Went::Row& row : went.rows) {
    v1::ForgetResponse::Row& shown = *out.Add();
    shown.set_ref(row.ref);
    shown.set_what(std::string(memory::Went::kNames[row.what]));
    shown.set_content(row.glimpse);
    shown.set_locked(row.locked);
  }
}

}  // namespace remora::rpc
