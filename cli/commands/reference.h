// The manual's reference pages, as Markdown, from the definitions that the programs run on.
#pragma once

#include <string>

namespace remora::cli {

std::string ToolReference();
std::string SettingsReference();

}  // namespace remora::cli
