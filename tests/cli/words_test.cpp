
#include "support/checks.hpp"
#include "support/command.hpp"
#include "support/topics.hpp"

using namespace bifolio;
using namespace bifolio::test;

TEST_CASE("the segment and vectors commands") {
  const Shell folder;
  folder.write("words", "文献\n自动分类\n");
  folder.write("text", "\xef\xbb\xbf文献自动分类 ＣＮＮ\r\n\r\nlast");
  const std::string segment = "bifolio segment --dict none --user-dict words ";
  CHECK(folder.run(segment + "text").out == "文献 自动分类 ＣＮＮ\n\nlast\n");
  CHECK(folder.run("gzip < text | " + segment + "--fold").out == "文献 自动分类 cnn\n\nlast\n");
  folder.run("iconv -f UTF-8 -t GB18030 text > gb");
  CHECK(folder.run("bifolio segment --dict none gb --encoding GB18030").out ==
        "文 献 自 动 分 类 ＣＮＮ\n\nlast\n");
  CHECK_CONTAINS(folder.error_of(segment + "gb"),
                 "gb: line 1: the bytes at offset 0 are not UTF-8 text; name");
  CHECK_CONTAINS(folder.error_of("bifolio segment text --dict words"),
                 "words: line 1: '文献' must be");

  folder.write("corpus", topic_text(6000));
  CHECK(folder.run("bifolio vectors train corpus --out v.bin --dim 20 --report r.html")
            .metric("words") == 160);
  CHECK_CONTAINS(folder.run("bifolio vectors similar v.bin c3 --top 1").out, "\nc3,c");
  folder.write("pairs", "a1 a2 9\na1 b2 1\n");
  CHECK(folder.run("bifolio vectors evaluate v.bin --pairs pairs").metric("spearman") == 1);
  CHECK_CONTAINS(folder.error_of("bifolio vectors train corpus --out corpus"), "also an input");

  CHECK(folder.interrupted("vectors train corpus --out v.bin --dim 8 --epochs 100000").status ==
        130);
  CHECK(folder.read("v.bin").starts_with("160 20\n"));
  CHECK(folder.read("v.bin.checkpoint").starts_with("160 8\n"));
  CHECK(folder.run("bifolio vectors similar v.bin.checkpoint c3").status == 0);
}

TEST_CASE("exact mode equals jieba on every line of CSL" * needs_data()) {
  const Shell folder;
  folder.write("peer.py",
               "import sys, jieba\nfor line in sys.stdin:\n print(*(w for w in jieba.cut(line, "
               "HMM=False) if w.strip()))\n");
  const Outcome outcome = folder.run(
      "gzip -dcf " + quoted(data("text/csl")) +
      "/*.tsv* > text && /usr/bin/python3 -X utf8 peer.py < text > theirs"
      " && bifolio segment text --jieba-exact --no-hmm | cmp - theirs && wc -l < theirs");
  CHECK_MESSAGE(outcome.out == "4276\n", outcome.err);
}
