#include "redactor.hpp"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <utility>

namespace kernelfarm::pipeline {

Redactor::Redactor(std::vector<std::string> secrets) : secrets_(std::move(secrets)) {
  std::erase(secrets_, "");
  std::ranges::sort(secrets_, std::greater{}, [](const auto& secret) { return secret.size(); });
  for (const std::string& secret : secrets_) {
    first_bytes_ += secret.front();
  }
}

std::string Redactor::feed(std::string_view bytes) {
  if (secrets_.empty()) return std::string(bytes);
  held_ += bytes;
  return release(true);
}

std::string Redactor::flush() {
  return release(false);
}

std::string Redactor::redacted(std::string_view text) const {
  Redactor whole(secrets_);
  whole.held_ = text;
  return whole.flush();
}

std::string Redactor::release(bool more_may_come) {
  std::string safe;
  std::string_view rest = held_;
  while (true) {
    const std::size_t plain = std::min(rest.find_first_of(first_bytes_), rest.size());
    safe += rest.substr(0, plain);
    rest.remove_prefix(plain);
    if (rest.empty()) break;

    const auto secret = std::ranges::find_if(secrets_, [&](const std::string& candidate) {
      return rest.starts_with(candidate) || (more_may_come && candidate.starts_with(rest));
    });
    if (secret == secrets_.end()) {
      safe += rest.front();
      rest.remove_prefix(1);
    } else if (secret->size() <= rest.size()) {
      safe += "[redacted]";
      rest.remove_prefix(secret->size());
    } else {
      break;
    }
  }
  held_.erase(0, held_.size() - rest.size());
  return safe;
}

}  // namespace kernelfarm::pipeline
