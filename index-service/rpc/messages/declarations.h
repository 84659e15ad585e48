// Converts declarations, which `store` takes too, to and from their messages.
#pragma once

#include "index-service/memory/graph/declare.h"
#include "remora/v1/associations.pb.h"

namespace remora::rpc {

memory::Declarations ReadDeclarations(const v1::Declarations& in);
void WriteDeclared(const memory::Declared& declared, v1::Declared& out);

}  // namespace remora::rpc
