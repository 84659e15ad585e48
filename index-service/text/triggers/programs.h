// What is known of common programs, to tell their names and arguments from the words around them.
#pragma once

#include <string_view>

namespace remora::triggers {

// Whether `word` is one of the words in `list`, which has spaces between them.
bool IsIn(std::string_view word, std::string_view list);

bool IsKnownProgram(std::string_view word);
// Of those, the ones that a sentence may well use as a word: "make", "go", "find".
bool IsEverydayWord(std::string_view program);
// Whether its first operand says what it is to do.
bool HasSubcommands(std::string_view program);
// Whether its operands are files or targets, of which any may come first.
bool TakesOperandsInAnyOrder(std::string_view program);
// Whether `word` is a usual subcommand or target of some program.
bool IsSubcommand(std::string_view word);

}  // namespace remora::triggers
