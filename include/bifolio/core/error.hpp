// The library's one error type. A message gives the field, its value and the rule it breaks.
#pragma once

#include <array>
#include <charconv>
#include <initializer_list>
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

/// One part of a text: a string, a number, or anything with a text() method. It only refers to the
/// value, so that building a message adds little code to the caller.
class TextPart {
 public:
  // NOLINTBEGIN(*-explicit-constructor)
  TextPart(const char* text)
      : value_(text), append_([](std::string& to, const void* value) {
          append_text(to, static_cast<const char*>(value));
        }) {}
  template <class Value>
    requires(!std::is_convertible_v<const Value&, const char*>)
  TextPart(const Value& value) : value_(&value), append_(append<Value>) {}
  // NOLINTEND(*-explicit-constructor)

  [[gnu::noinline]] static std::string join(std::initializer_list<TextPart> parts) {
    std::string text;
    for (const TextPart& part : parts) part.append_(text, part.value_);
    return text;
  }

  [[noreturn, gnu::cold, gnu::noinline]] static void fail(std::initializer_list<TextPart> parts) {
    throw Error(join(parts));
  }

 private:
  template <class Value>
  static void append(std::string& text, const void* erased) {
    const Value& value = *static_cast<const Value*>(erased);
    if constexpr (std::is_floating_point_v<Value>) {
      append_number(text, value);
    } else if constexpr (std::is_integral_v<Value>) {
      append_number<std::conditional_t<std::is_signed_v<Value>, long long, unsigned long long>>(
          text, value);
    } else if constexpr (std::is_convertible_v<Value, std::string_view>) {
      append_text(text, value);
    } else {
      append_text(text, value.text());
    }
  }

  template <class Number>
  [[gnu::noinline]] static void append_number(std::string& text, Number value) {
    std::array<char, 32> digits;  // to_chars ignores the locale.
    append_text(text, {digits.data(),
                       std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr});
  }

  [[gnu::noinline]] static void append_text(std::string& text, std::string_view part) {
    text += part;
  }

  const void* value_;
  void (*append_)(std::string&, const void*);
};

template <class... Parts>
std::string concat(const Parts&... parts) {
  return TextPart::join({parts...});
}

inline std::string to_text(const TextPart& value) { return TextPart::join({value}); }

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  TextPart::fail({parts...});
}

/// Throws "<field> is <value>; it must <rule>" unless `holds`. Allocates only when it throws.
template <class Value, class... Rule>
void require(bool holds, std::string_view field, const Value& value, const Rule&... rule) {
  if (!holds) [[unlikely]]
    TextPart::fail({field, " is ", value, "; it must ", rule...});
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
