#pragma once

#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

namespace remora {

// Whether this process has a controlling terminal that is read key by key, as by a full-screen program.
inline bool TerminalTakesKeys() {
  const int terminal = open("/dev/tty", O_RDONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
  if (terminal < 0) return false;
  termios modes{};
  const bool takes_keys = tcgetattr(terminal, &modes) == 0 && (modes.c_lflag & ICANON) == 0;
  close(terminal);
  return takes_keys;
}

}  // namespace remora
