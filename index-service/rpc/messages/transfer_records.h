// Converts the records of an export or an import to and from their messages.
#pragma once

#include "index-service/memory/transfer/transfer_record.h"
#include "remora/v1/transfer.pb.h"

namespace remora::rpc {

void WriteRecord(const memory::TransferRecord& record, v1::Record& out);
memory::TransferRecord ReadRecord(const v1::Record& in);

}  // namespace remora::rpc
