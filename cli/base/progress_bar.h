#pragma once

#include <string>
#include <string_view>

namespace remora::cli {

// One line on standard error, if that is a terminal. It is wiped when this goes.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar() { Draw(""); }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  // `share` is from 0 to 1.
  void Show(std::string_view stage, double share);

 private:
  void Draw(std::string line);

  bool visible_ = false;
  std::string line_;
};

}  // namespace remora::cli
