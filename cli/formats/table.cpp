#include <texfft/cli/formats/table.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <functional>
#include <optional>

#include <texfft/cli/messages.hpp>

namespace texfft::cli {
namespace {

using detail::split;

constexpr auto kNone = std::string_view::npos;
constexpr std::string_view kDigits = "0123456789";

struct Line {
  int number;
  std::string_view text;
};

std::string_view trimmed(std::string_view text, std::string_view padding) {
  text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
  return text.substr(0, text.find_last_not_of(padding) + 1);
}

/// A spreadsheet's error is a cell that is no number: taken for a comment, it would drop its row unseen.
std::string_view without_comment(std::string_view line) {
  const std::size_t hash = std::min(line.find('#'), line.size());
  for (const char* error : {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}) {
    if (line.substr(hash).starts_with(error)) return line;
  }
  return line.substr(0, hash);
}

struct Lines {
  std::vector<Line> filled;  ///< those that hold more than separators and a comment
  std::vector<Line> hollow;  ///< those that hold only empty cells, such as ",,"
};

Lines lines_of(std::string_view text) {
  Lines lines;
  int number = 0;
  for (std::string_view line : split(text, '\n')) {
    ++number;
    line = without_comment(line);
    if (trimmed(line, " \t").empty()) continue;
    (trimmed(line, " \t,;\"").empty() ? lines.hollow : lines.filled).push_back({number, line});
  }
  return lines;
}

/// Judged by the last line, which is no header. A tab or space beside a comma is only padding.
char separator_of(std::string_view line) {
  line = trimmed(line, " \t");
  if (line.find(';') != kNone) return ';';
  for (const char blank : {'\t', ' '}) {
    const std::size_t start = line.find(blank);
    if (start != kNone && line[start - 1] != ',' && line[line.find_first_not_of(" \t", start)] != ',') return blank;
  }
  return ',';
}

/// Spreadsheets pad short rows with empty cells, and runs of blanks align columns: neither counts.
std::vector<std::string> cells_of(std::string_view line, char separator) {
  std::string text(line);
  bool quoted = false;
  for (char& letter : text) {
    quoted = quoted != (letter == '"');
    if (!quoted && (letter == separator || (separator == ' ' && letter == '\t'))) letter = '\n';
  }
  std::vector<std::string> cells;
  for (const std::string_view part : split(text, '\n')) {
    const std::string_view cell = trimmed(part, " \t\"");
    if (!cell.empty() || (separator != ' ' && separator != '\t')) cells.emplace_back(cell);
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

std::optional<double> number_in(std::string cell) {
  std::ranges::replace(cell, ',', '.');
  const char* end = cell.data() + cell.size();
  double value = 0;
  const auto [stop, error] = std::from_chars(cell.data() + (cell.starts_with('+') ? 1 : 0), end, value);
  return stop == end && error == std::errc() ? std::optional(value) : std::nullopt;
}

/// Whether the text holds a number just inside a bracket that stays open, as "h = [0.25" does.
bool opens_a_list(std::string_view text) {
  const std::size_t bracket = text.find_last_of("[({");
  if (bracket == kNone || text.find_first_of("])}", bracket) != kNone) return false;
  return trimmed(text.substr(bracket + 1), " \t+-.").find_first_of(kDigits) == 0;
}

/// Whether a line that holds no number was still meant as a value: a number in brackets or in full-width digits, a
/// spreadsheet's formula, or the mark of a missing value.
bool stands_for_a_value(std::string_view line) {
  constexpr std::array kMissing = {"NA", "N/A", "n/a", "NULL", "null", "None"};
  const std::string_view bare = trimmed(line, " \t\"'`[({<=$~+-.,;");
  const bool full_width = bare.substr(0, 3) >= "\uff10" && bare.substr(0, 3) <= "\uff19";
  return bare.find_first_of(kDigits) == 0 || full_width || opens_a_list(line) ||
         std::ranges::find(kMissing, bare) != kMissing.end();
}

/// Words, and no number. A line that starts like a number or an error is a row, however it goes on.
bool is_header(std::string_view line, char separator) {
  const std::vector cells = cells_of(line, separator);
  return !cells.empty() && cells.front().find_first_not_of("#'+-.0123456789") == 0 && !stands_for_a_value(line) &&
         std::ranges::none_of(cells, [](const std::string& cell) { return number_in(cell).has_value(); });
}

/// pandas writes a missing value of a single column as "". Spreadsheets write empty rows as ",,", and so does pandas a
/// row of missing values.
void check_hollow_lines(std::span<const Line> hollow, int header_end, std::span<const Line> rows,
                        std::vector<std::string>& remarks) {
  for (const Line& line : hollow) {
    if (line.number > header_end && trimmed(line.text, " \t") == "\"\"")
      refuse("line ", line.number, ": a cell is empty");
  }
  const auto gap = std::ranges::upper_bound(hollow, rows.front().number, {}, &Line::number);
  if (gap != hollow.end() && gap->number < rows.back().number) {
    remarks.push_back(detail::concat("warning: line ", gap->number, " holds only empty cells, and is skipped"));
  }
}

/// pandas and R write the rows' labels first, under an empty cell.
void refuse_index_column(std::span<const Line> lines, char separator) {
  const auto starts_empty = [&](const Line& line) { return trimmed(line.text, " \"").starts_with(separator); };
  const auto gaps = [&](const Line& line) { return std::ranges::count(line.text, separator); };
  if (lines.size() < 2 || !starts_empty(lines[0]) || starts_empty(lines[1]) || gaps(lines[0]) != gaps(lines[1])) return;
  refuse("line ", lines[0].number, ": a cell is empty; if it stands above an index column, save the table without ",
         "that, as pandas does with index=False, header=False");
}

/// pandas numbers the columns and the rows from 0, and R the rows from 1. Only the user knows whether those are values.
void remark_on_labels(std::span<const Line> rows, char separator, bool has_header, std::vector<std::string>& remarks) {
  const auto counts_from = [](Index first, Index count, const std::function<std::string(Index)>& cell_at) {
    Index i = 0;
    while (i < count && cell_at(i) == std::to_string(first + i)) ++i;
    return i == count;
  };
  const auto has_fraction = [](const Line& row) { return row.text.find_first_of(".eE") != kNone; };
  const std::vector top = cells_of(rows.front().text, separator);
  if (rows.size() < 2) return;
  const bool floats_below = std::ranges::all_of(rows.subspan(1), has_fraction);
  if (!has_header && (top.size() > 1 || floats_below) &&
      counts_from(0, std::ssize(top), [&](Index i) { return top[i]; })) {
    remarks.push_back(detail::concat("warning: line ", rows.front().number, " is read as values, but looks like the ",
                                     "column numbers that pandas writes; if it is, save with header=False"));
  }
  const auto first_cell = [&](Index i) { return cells_of(rows[i].text, separator).front(); };
  if (top.size() > 1 && (has_header || floats_below) &&
      (counts_from(0, std::ssize(rows), first_cell) || counts_from(1, std::ssize(rows), first_cell))) {
    remarks.emplace_back(
        "warning: the first column is read as values, but looks like an index column; if it is, save "
        "the table without it");
  }
}

/// The digits on either side of the comma in text such as "-12,5".
std::optional<std::pair<std::string_view, std::string_view>> around_comma(std::string_view text) {
  const std::vector parts = split(trimmed(text, " \t+-"), ',');
  const auto is_integer = [](std::string_view part) { return !part.empty() && trimmed(part, kDigits).empty(); };
  if (parts.size() != 2 || !std::ranges::all_of(parts, is_integer)) return std::nullopt;
  return std::pair(parts[0], parts[1]);
}

/// Lines such as "0,25" may be two columns or one decimal. A lone "1,10" is two: one number is no table.
void refuse_unclear_columns(std::span<const Line> rows) {
  const auto first = std::ranges::find_if(rows, [](const Line& row) { return around_comma(row.text).has_value(); });
  const auto could_be_one_number = [](const Line& row) { return number_in(std::string(trimmed(row.text, " \t"))); };
  if (first == rows.end() || !std::ranges::all_of(rows, [&](const Line& row) { return !!could_be_one_number(row); })) {
    return;
  }
  if (rows.size() == 1 && around_comma(first->text)->first != "0") return;
  refuse("line ", first->number, ": '", trimmed(first->text, " \t"),
         "' may be two numbers or one with a decimal comma; put a space after the comma, or use a decimal point");
}

/// Rows with equally many tabs come from a spreadsheet. Where their gaps differ, cells were left empty.
void refuse_empty_cells(std::span<const Line> rows) {
  const auto gaps = [](const Line& row) {
    std::string marks;
    for (const std::string_view cell : split(row.text, '\t')) marks += trimmed(cell, " ").empty() ? ' ' : 'x';
    return marks;
  };
  const std::string first = gaps(rows.front());
  if (std::ranges::any_of(rows, [&](const Line& row) { return gaps(row).size() != first.size(); })) return;
  for (const Line& row : rows) {
    if (gaps(row) != first) refuse("lines ", rows.front().number, " and ", row.number, " leave different cells empty");
  }
}

/// "1,250" may be a decimal or a thousand, unless another cell, such as "0,5", shows the comma to be a decimal mark.
/// Then it is "1.250" that may be either.
class DecimalMarks {
 public:
  void see(const std::string& cell) {
    const bool comma = cell.find(',') != kNone;
    std::string with_comma = cell;
    std::ranges::replace(with_comma, '.', ',');
    const auto digits = around_comma(with_comma);
    if (digits && digits->first.size() <= 3 && digits->first.front() != '0' && digits->second.size() == 3) {
      std::string& unclear = comma ? unclear_comma_ : unclear_point_;
      if (unclear.empty()) unclear = cell;
    } else if (comma) {
      comma_is_decimal_ = true;
    }
  }

  void refuse_if_unclear() const {
    if (comma_is_decimal_ && !unclear_point_.empty()) {
      refuse("the point in '", unclear_point_,
             "' may mark decimals or thousands, as other cells have a decimal comma; ", "use one mark throughout");
    }
    if (!comma_is_decimal_ && !unclear_comma_.empty()) {
      refuse("the comma in '", unclear_comma_, "' may mark decimals or thousands; use a decimal point, or no mark");
    }
  }

 private:
  std::string unclear_comma_;
  std::string unclear_point_;
  bool comma_is_decimal_ = false;
};

Array values_of(std::span<const Line> rows, char separator) {
  const Index columns = std::ssize(cells_of(rows.front().text, separator));
  std::vector<double> values;
  DecimalMarks marks;
  for (const Line& row : rows) {
    const std::vector cells = cells_of(row.text, separator);
    for (const std::string& cell : cells) {
      const std::optional value = number_in(cell);
      if (!value) {
        refuse("line ", row.number, ": ", cell.empty() ? "a cell is empty" : "'" + cell + "' is not a number");
      }
      values.push_back(*value);
      marks.see(cell);
    }
    if (std::ssize(cells) != columns) {
      refuse("line ", row.number, " has ", cells.size(), " numbers, and line ", rows.front().number, " has ", columns);
    }
  }
  marks.refuse_if_unclear();
  Array table({std::ssize(rows), columns}, kFloat64);
  std::ranges::copy(values, table.as<double>().begin());
  return table;
}

}  // namespace

Table read_table(std::istream& stream) {
  const std::string text = read_plain_text(stream);
  const auto [lines, hollow] = lines_of(text);
  const char separator = lines.empty() ? ',' : separator_of(lines.back().text);
  const auto first = std::ranges::find_if(lines, [&](const Line& line) { return !is_header(line.text, separator); });
  const std::span rows(first, lines.end());
  if (rows.empty()) refuse("it holds no row of numbers");
  const bool has_header = first != lines.begin();
  refuse_index_column(rows, separator);
  if (has_header) refuse_index_column({first - 1, lines.end()}, separator);
  if (separator == ',') refuse_unclear_columns(rows);
  if (separator == '\t') refuse_empty_cells(rows);

  Table table{values_of(rows, separator)};
  if (has_header) {
    table.remarks.push_back(detail::concat("the text up to line ", first[-1].number, " is taken for a header"));
  }
  check_hollow_lines(hollow, has_header ? first[-1].number : 0, rows, table.remarks);
  remark_on_labels(rows, separator, has_header, table.remarks);
  return table;
}

}  // namespace texfft::cli
