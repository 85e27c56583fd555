#include "fixtures/version1.hpp"

#include "support/checks.hpp"
#include "support/files.hpp"

using namespace bifolio;
using namespace bifolio::test;

TEST_CASE("every kind of version 1 file still gives its answers") {
  const auto expected = io::Json::parse(io::read_file(fixture("version1/answers.json")))
                            .get<std::map<std::string, Answers>>();
  const auto found = version1_answers(fixture("version1"));
  CHECK(expected.size() == 7);
  for (const auto& entry : expected) {
    INFO(entry.first);
    CHECK(found.at(entry.first).text == entry.second.text);
    CHECK(relative_error(found.at(entry.first).numbers, entry.second.numbers) < 1e-5);
  }
}
