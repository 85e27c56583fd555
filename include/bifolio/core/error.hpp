// The library's one error type. A message gives the field, its value and the rule it breaks.
#pragma once

#include <array>
#include <charconv>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace bifolio {

/// Thrown for misuse, bad files and diverged training.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A number, string or shape as text, whatever the locale.
template <class Value>
std::string to_text(const Value& value) {
  if constexpr (std::is_arithmetic_v<Value>) {
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
  } else if constexpr (std::is_convertible_v<Value, std::string_view>) {
    return std::string(std::string_view(value));
  } else {
    return value.text();
  }
}

/// The parts joined as text.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  ((text += to_text(parts)), ...);
  return text;
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts&... parts) {
  throw Error(concat(parts...));
}

/// Throws "<field> is <value>; it must <rule>" unless `holds`. Allocates only when it throws.
template <class Value, class... Rule>
void require(bool holds, std::string_view field, const Value& value, const Rule&... rule) {
  if (!holds) fail(field, " is ", value, "; it must ", std::decay_t<const Rule&>(rule)...);
}

/// Runs `action`, and puts "<context>: " before the message of any Error it throws.
template <class Action>
decltype(auto) with_context(std::string_view context, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    fail(context, ": ", error.what());
  }
}

}  // namespace bifolio
