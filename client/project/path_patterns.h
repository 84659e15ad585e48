// Comparing paths and names loosely.
#pragma once

#include <string>
#include <string_view>

namespace remora {

// Only `*` is special, and it matches anything.
bool MatchesGlob(std::string_view pattern, std::string_view text);

// "/home/dana/my.app" is "home-dana-my-app". The characters of `kept` count as letters.
std::string Slug(std::string_view path, std::string_view kept = "");

}  // namespace remora
