#include "support/table_reader.hpp"

#include <algorithm>
#include <bifolio/text/characters.hpp>
#include <bifolio/text/lines.hpp>
#include <utility>

#include "support/format.hpp"
#include "support/text_file.hpp"
#include "support/unicode.hpp"

namespace bifolio::support {

namespace {

constexpr std::size_t block_bytes = std::size_t{1} << 18;
constexpr Index max_title_lines = 200;

bool is_blank(const std::string& cell) { return text::trim(cell).empty(); }

// Without the blank cells at its end.
std::size_t filled_width(const Row& row) {
  std::size_t width = row.size();
  while (width > 0 && is_blank(row[width - 1])) --width;
  return width;
}

// Names match whatever their case, width and spacing.
std::string key_of(std::string_view name) {
  std::string key = text::fold_all(composed(text::without_bom(name)));
  text::plain_spaces(key);
  std::erase_if(key, [](char c) { return text::is_ascii_space(c) || c == '_' || c == '-'; });
  return key;
}

// The exact spellings of a name if there are any, and otherwise the loose ones.
std::vector<Index> matches(const Row& header, const std::string& name) {
  std::vector<Index> exact;
  std::vector<Index> loose;
  const std::string key = key_of(name);
  for (Index i = 0; i < std::ssize(header); ++i) {
    if (text::trim(header[i]) == text::trim(name)) exact.push_back(i);
    if (!key.empty() && header[i].size() < 1000 && key_of(header[i]) == key) loose.push_back(i);
  }
  return exact.empty() ? loose : exact;
}

struct HeaderCandidate {
  Row cells;
  Dialect dialect;
  std::size_t bytes = 0;
  std::vector<std::string> missing;

  [[nodiscard]] auto rank() const { return std::pair(-std::ssize(missing), cells.size()); }
};

// The reading of the row at the start of `text` that has the most wanted columns. With a single
// column, tabs come first, so that commas in the cells below stay text.
HeaderCandidate best_reading(std::string_view text, const std::vector<std::string>& wanted,
                             const std::string& quoting) {
  HeaderCandidate best{{}, {}, 0, wanted};
  for (const char separator : {'\t', ',', ';'}) {
    HeaderCandidate candidate{
        {}, {separator, quoting == "no" ? Quoting::never : Quoting::well_formed}, 0, {}};
    candidate.bytes = split_row(text, true, candidate.dialect, candidate.cells).value_or(0);
    std::ranges::copy_if(
        wanted, std::back_inserter(candidate.missing),
        [&](const std::string& name) { return matches(candidate.cells, name).empty(); });
    if (quoting == "yes" || (quoting.empty() && separator != '\t'))
      candidate.dialect.quoting = Quoting::always;
    if (candidate.rank() > best.rank()) best = candidate;
  }
  return best;
}

std::string listed(const std::vector<std::string>& names) {
  std::string list;
  for (std::size_t i = 0; i < std::min<std::size_t>(names.size(), 30); ++i)
    list += (i > 0 ? ", " : "") + text::excerpt(names[i]);
  return list;
}

}  // namespace

TableReader::TableReader(const Path& path, const std::vector<std::string>& wanted,
                         const TableOptions& options)
    : TableReader(std::make_unique<TextFile>(path, options.encoding),
                  path == "-" ? "standard input" : path.string(), wanted, options) {}

TableReader::TableReader(std::unique_ptr<std::istream> utf8, std::string name,
                         const std::vector<std::string>& wanted, const TableOptions& options)
    : in_(std::move(utf8)), name_(std::move(name)), options_(options) {
  with_context(name_, [&] {
    fill(block_bytes);
    find_header(wanted, options);
    drop_unused_columns();
  });
  static_cast<void>(places(wanted));
}

void TableReader::fill(std::size_t bytes) {
  buffer_.erase(0, buffer_.size() - unread_.size());
  const std::size_t have = buffer_.size();
  buffer_.resize(have + bytes);
  buffer_.resize(have + in_->read(&buffer_[have], static_cast<std::streamsize>(bytes)).gcount());
  unread_ = buffer_;
}

void TableReader::advance(std::size_t bytes) {
  const std::string_view taken = unread_.substr(0, bytes);
  const Index feeds = std::ranges::count(taken, '\n');
  line_ = next_line_;
  next_line_ += feeds > 0 ? feeds : std::ranges::count(taken, '\r');
  unread_.remove_prefix(bytes);
}

void TableReader::find_header(const std::vector<std::string>& wanted, const TableOptions& options) {
  if (text::trim(unread_).empty()) fail("the file is empty");
  if (unread_.starts_with("PK\3\4"))
    fail("this is a workbook or an archive; save the sheet as CSV");
  HeaderCandidate nearest{{}, {}, 0, wanted};
  const std::string_view whole_characters = unread_.substr(0, text::valid_length(unread_));
  for (std::string_view rest = whole_characters; !rest.empty() && next_line_ <= max_title_lines;) {
    const HeaderCandidate candidate = best_reading(rest, wanted, options.quoting);
    if (candidate.missing.empty()) {
      header_ = candidate.cells;
      dialect_ = candidate.dialect;
      dialect_.columns = header_.size();
      advance(candidate.bytes);
      return;
    }
    const bool is_fuller = std::ssize(candidate.cells) > 1 && std::ssize(nearest.cells) < 3 &&
                           candidate.rank() > nearest.rank();
    if (nearest.cells.empty() || candidate.missing.size() < nearest.missing.size() || is_fuller)
      nearest = candidate;
    const std::size_t before = rest.size();
    const bool blank = text::take_line(rest).find_first_not_of(" \t,;\"") == std::string_view::npos;
    advance(before - rest.size());
    if (!blank) skip("above the header");
  }
  fail("there is no column ", listed(nearest.missing), "; the likeliest header has ",
       listed(nearest.cells));
}

// A separator at the end of each line makes a last column with no name and no content.
void TableReader::drop_unused_columns() {
  std::size_t used = filled_width(header_);
  Row row;
  const Dialect lenient{dialect_.separator, Quoting::well_formed, dialect_.columns};
  for (std::string_view rest = unread_; used < header_.size() && !rest.empty();) {
    const auto bytes = split_row(rest, !in_->good(), lenient, row);
    if (!bytes) break;
    rest.remove_prefix(*bytes);
    used = std::max<std::size_t>(used, filled_width(row));
  }
  header_.resize(std::min(used, header_.size()));
}

std::vector<Index> TableReader::places(const std::vector<std::string>& names) const {
  std::vector<Index> found;
  for (const std::string& name : names) {
    const std::vector<Index> columns = matches(header_, name);
    if (columns.size() != 1)
      fail(name_, ": ", columns.size(), " columns are named ", text::excerpt(name),
           "; exactly one must be");
    found.push_back(columns[0]);
  }
  return found;
}

bool TableReader::read_row(Row& row) {
  while (!unread_.empty() || in_->good()) {
    std::optional<std::size_t> bytes;
    try {
      bytes = split_row(unread_, !in_->good(), dialect_, row);
      if (!bytes && unread_.size() > max_row_bytes)
        fail("the row is longer than ", max_row_bytes >> 20, " MiB; is a quote left open?");
    } catch (const Error& error) {
      fail(name_, ": line ", next_line_, ": ", error.what());
    }
    if (bytes) {
      advance(*bytes);
      return true;
    }
    with_context(name_, [&] { fill(std::max(block_bytes, unread_.size())); });
  }
  return false;
}

bool TableReader::next(Row& row) {
  while (read_row(row)) {
    const std::size_t used = filled_width(row);
    if (used == 0 || (used == 1 && row[0] == "\x1a")) continue;  // DOS ends a file with Ctrl-Z.
    if (used > header_.size()) {
      fail(name_, ": line ", line_, " has ", used, " cells, but the header has ", header_.size(),
           "; put quotes around any cell that holds the separator");
    }
    row.resize(header_.size());
    const bool repeats_header = header_.size() > 1 && text::without_bom(row[0]) == header_[0] &&
                                std::equal(row.begin() + 1, row.end(), header_.begin() + 1);
    if (!repeats_header) return true;
    skip("a repeat of the header");
  }
  return false;
}

RowBatch TableReader::next_rows(Index most) {
  RowBatch batch;
  std::size_t bytes = 0;
  for (Row row; std::ssize(batch.rows) < most && bytes < 2 * max_row_bytes && next(row);) {
    for (const std::string& cell : row) bytes += sizeof(std::string) + cell.size();
    batch.rows.push_back(row);
    batch.lines.push_back(line_);
  }
  return batch;
}

RowBatch TableReader::all_rows(const std::vector<Index>& wanted) {
  RowBatch batch;
  for (Row row; next(row); batch.lines.push_back(line_)) {
    Row& kept = batch.rows.emplace_back(wanted.empty() ? row : Row(std::ranges::max(wanted) + 1));
    for (const Index place : wanted) kept[place] = row[place];
  }
  return batch;
}

std::vector<std::string_view> cells_at(const Row& row, const std::vector<Index>& places) {
  std::vector<std::string_view> cells;
  cells.reserve(places.size());
  for (const Index place : places) cells.emplace_back(row[place]);
  return cells;
}

void TableReader::skip(const std::string& reason, Index line) {
  auto known = std::ranges::find(skipped_, reason, &Skipped::reason);
  if (known == skipped_.end()) known = skipped_.insert(known, {reason, 0, line});
  ++known->rows;
}

std::vector<std::string> TableReader::skipped() const {
  std::vector<std::string> sentences;
  for (const auto& [reason, rows, first_line] : skipped_) {
    sentences.push_back(concat(name_, ": skipped ", grouped(rows), rows == 1 ? " row" : " rows",
                               " (first on line ", first_line, "): ", reason));
  }
  return sentences;
}

Index TableReader::skipped_rows() const {
  Index total = 0;
  for (const Skipped& some : skipped_) total += some.rows;
  return total;
}

}  // namespace bifolio::support
