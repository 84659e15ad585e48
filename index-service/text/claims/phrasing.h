#pragma once

#include <string>

namespace remora::claims {

// Rewrites normalised text so that single words tell what it asks for and what it rejects: rebukes and other
// framing go, "why did you" becomes "dont", and "instead of" becomes ", not". The result is not for people.
std::string InPlainWords(std::string text);

}  // namespace remora::claims
