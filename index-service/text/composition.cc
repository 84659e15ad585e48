#include "index-service/text/composition.h"

#include <unicode/normalizer2.h>

namespace remora::text {

bool IsComposed(std::string_view text) {
  UErrorCode error = U_ZERO_ERROR;
  const icu::Normalizer2* form = icu::Normalizer2::getNFCInstance(error);
  return U_FAILURE(error) || form->isNormalizedUTF8({text.data(), static_cast<int32_t>(text.size())}, error);
}

}  // namespace remora::text
