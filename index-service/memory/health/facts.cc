#include "index-service/memory/health/facts.h"

#include <nlohmann/json.hpp>

namespace remora::health {

using Json = nlohmann::json;

Fact::Fact(double number) : json_(Json(number).dump()) {}

Fact::Fact(std::string_view text) : json_(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace)) {}

Fact::Fact(const Facts& facts) : json_(facts.json()) {}

Facts::Facts(std::initializer_list<std::pair<std::string_view, Fact>> members) {
  for (const auto& [key, value] : members) Add(key, value);
}

void Facts::Add(std::string_view key, const Fact& value) {
  members_.append(members_.empty() ? "" : ",").append(Fact(key).json()).append(":").append(value.json());
}

}  // namespace remora::health
