// Where a conversation's work stands, step by step.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "index-service/text/work/same_command.h"
#include "index-service/text/work/steps.h"

namespace remora::work {

class Progress {
 public:
  struct Effect {
    bool ends_failure = false;
    // Each is a failure, what was done about it, and the command that then passed.
    std::vector<std::vector<Step>> fixes;
  };

  Effect Apply(const Step& step);

  const std::vector<std::string>& to_dos() const { return to_dos_; }
  const std::vector<std::string>& commits() const { return commits_; }
  // The last failure, unless it has been overcome or the work has moved on.
  std::optional<Step> Failing() const;

 private:
  struct Failure {
    Step step;
    std::vector<Job> jobs;    // That have yet to pass.
    std::vector<Step> since;  // What was done after it last showed these errors.
    bool is_past = false;     // It has since failed with other errors, so `since` is complete.
    int later_commands = 0;
  };

  void Fail(const Step& step);
  Effect Pass(const Step& step);
  void NoteDone(const Step& step);
  void ChangeToDo(const std::string& item);

  std::vector<Failure> failures_;
  bool is_stashed_ = false;
  std::vector<std::string> to_dos_;
  std::vector<std::string> commits_;
};

// Whether the two command lines are run for the same thing.
bool SharesJob(const Step& one, const Step& other);

}  // namespace remora::work
