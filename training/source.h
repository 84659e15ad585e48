// Writes trained weights as C++.
#pragma once

#include <string>

#include "index-service/text/statements/classifier.h"

namespace remora::training {

// The text of weights.cc.
std::string SourceOf(const text::statements::Weights& weights);

}  // namespace remora::training
