#pragma once

#include "proto/schema.h"

namespace remora::client {

// Turns the dates that a person or a model gave in `request` into instants, by this machine's zone. The
// service may be in another, and reads whatever names no zone as UTC. What is no time is left for it to
// refuse.
void ResolveLocalDates(proto::pb::Message& request);

}  // namespace remora::client
