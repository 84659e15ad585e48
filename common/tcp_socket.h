#pragma once

namespace remora {

// Lets a listener take a port that its predecessor has just left, but not one that is in use.
void AllowRebinding(int socket);

}  // namespace remora
