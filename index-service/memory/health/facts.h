#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace remora::health {

// Any value among a check's facts, as JSON.
class Fact {
 public:
  // NOLINTBEGIN(google-explicit-constructor): facts are written as plain lists.
  template <std::integral Integer>
  Fact(Integer number) : json_(std::to_string(number)) {}
  Fact(bool flag) : json_(flag ? "true" : "false") {}
  Fact(double number);
  Fact(std::string_view text);
  Fact(const std::string& text) : Fact(std::string_view(text)) {}
  Fact(const char* text) : Fact(std::string_view(text)) {}
  Fact(const class Facts& facts);
  template <typename T>
  Fact(const std::vector<T>& list) : json_("[") {
    for (const T& item : list) json_.append(json_.size() > 1 ? "," : "").append(Fact(item).json_);
    json_ += ']';
  }
  // NOLINTEND(google-explicit-constructor)

  const std::string& json() const { return json_; }

 private:
  std::string json_;
};

// A check's findings. Each check has its own keys, so they are sent as a JSON object.
class Facts {
 public:
  Facts() = default;
  Facts(std::initializer_list<std::pair<std::string_view, Fact>> members);

  void Add(std::string_view key, const Fact& value);
  std::string json() const { return "{" + members_ + "}"; }

 private:
  std::string members_;
};

}  // namespace remora::health
