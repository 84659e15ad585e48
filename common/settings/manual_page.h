#pragma once

#include <string>

namespace CLI {
class App;
}

namespace remora {

// What `--help` says of a program and each of its commands, in roff, for man(1).
std::string ManualPage(const CLI::App& app);

}  // namespace remora
