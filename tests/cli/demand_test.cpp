
#include "support/checks.hpp"
#include "support/command.hpp"

using namespace bifolio;
using namespace bifolio::test;

TEST_CASE("the demand command") {
  const Shell folder;
  std::string table = "Press;Bought;Loans\n";
  for (int n = 0; n < 200; ++n)
    table += concat(n % 2 == 0 ? "A" : "É", ";31.12.", 2024 - n % 5, ";",
                    (n % 5 + 1) * (n % 2 == 0 ? 10 : 30), ",0\n");
  folder.write("t.csv", table + "A;-;5\nB;1.1.2020;NA\n");
  const std::string train = "bifolio demand train t.csv --out m --category press ";
  const Outcome training =
      folder.run(train + "--target loans --since bought --as-of 2025-12-31 --report r.html");
  CHECK_CONTAINS(training.err, "skipped 1 row (first on line 203): no value in 'loans'");
  CHECK_CONTAINS(folder.read("r.html"), "Error against spread");
  CHECK(folder.run("bifolio demand evaluate t.csv --model m").metric("rmse") < 0.1);
  const std::string said =
      folder
          .run(
              "printf 'press\\ne\u0301\\n' | bifolio demand predict - --model m --loans-per-copy 7")
          .out;
  CHECK(said.starts_with("press,predicted,low,high,suggested_copies\ne\u0301,"));
  CHECK(said.ends_with(",5\n"));
  CHECK_CONTAINS(folder.error_of("bifolio demand train t.csv --out m --target press --date bought"),
                 "line 2, column 'press': 'A' is not a number");
  CHECK_CONTAINS(folder.error_of(train + "--target copies"), "there is no column 'copies'");
  CHECK_CONTAINS(
      folder.error_of(
          "head -9 t.csv | bifolio demand train - --out m --category press --target loans"),
      "rows with a target is 8");
}

TEST_CASE("real loans are predicted from publisher and class" * needs_data()) {
  const Shell folder;
  CHECK(folder
            .run("bifolio demand train " + quoted(data("tables/circulation-ido/titles.csv.gz")) +
                 " --target loans --category publisher --class class_no --out m")
            .metric("held_back_r2") > 0.4);
}
