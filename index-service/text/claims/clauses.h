// Cuts a statement into what it asks for and what it rejects.
#pragma once

#include <string_view>
#include <vector>

#include "index-service/text/claims/claim.h"

namespace remora::claims {

struct Clause {
  std::vector<Word> words;
  bool rejects = false;
  bool uses = false;       // Its verb is "use".
  bool contrasts = false;  // It is a bare "not npm".
};

struct Reading {
  std::vector<Clause> clauses;  // Each has words. A reason given for a rule is left out.
  bool permits = false;
  bool lists = false;
  bool foreign = false;
};

// `text` comes from InPlainWords.
Reading ReadClauses(std::string_view text);

}  // namespace remora::claims
