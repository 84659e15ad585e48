#pragma once

#include <string>

namespace remora::testing {

// The URL of a new, empty database. Its server is this process's own: it starts at the first call, and ends
// with us.
std::string NewPostgresDatabase();

}  // namespace remora::testing
