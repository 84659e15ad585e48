// Conversations, as the service gives them, for people. Times are local.
#pragma once

#include <string>

#include "client/json/json.h"

namespace remora::cli::conversations {

// `request` is what `listing` answers.
void PrintListing(const client::Json& request, const client::Json& listing);

// What to say if `request` finds nothing.
std::string NoneFound(const client::Json& request);

// Its title, or else its request. It is not yet printable.
std::string SubjectOf(const client::Json& summary);

void PrintSummary(const client::Json& summary);

// Prints a conversation's rows in order, each under its speaker.
class RowPrinter {
 public:
  void Add(const client::Json& row);

 private:
  std::string day_;
};

}  // namespace remora::cli::conversations
