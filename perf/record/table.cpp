#include <texfft/perf/record/table.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include <texfft/perf/record/json.hpp>

namespace texfft::perf {
namespace {

/// At this fraction of a rival's speed a case counts as level with it.
constexpr double kLevel = 0.97;
constexpr std::size_t kWorstShown = 10;

/// How many times as many points a second `row` does as `peer`.
std::string speed_up(const Row& row, const Row* peer) {
  if (peer == nullptr || peer == &row) return "";
  const auto rate = [](const Row& of) { return static_cast<double>(points_of(of.subject) * of.repeats()) / of.ms(); };
  const double ratio = rate(row) / rate(*peer);
  return fmt::format("{:.{}f}x", ratio, ratio < 10 ? 2 : 0);
}

std::string error_text(const Row* row) {
  return row == nullptr || !row->accuracy ? "" : fmt::format("{:.1e}", row->accuracy->l2);
}

std::string registers_text(const Costs& costs) {
  if (costs.registers == 0) return "";
  return costs.local_bytes == 0 ? fmt::to_string(costs.registers)
                                : fmt::format("{}+{}B", costs.registers, costs.local_bytes);
}

std::string cell_of(const Json& value) {
  if (value.contains("median")) return cell_of(value["median"]);
  if (value.is_number_float()) return fmt::format("{:.4g}", value.get<double>());
  return value.is_string() ? value.get<std::string>() : value.is_null() ? "" : dump(value);
}

bool gets_line(const std::vector<Row>& rows, const Row& row) {
  const std::string& name = row.label.contender;
  if (name == "vkfft") return false;
  if (name == kCpu) return fastest(rows, row.group, "texfft") == nullptr;
  return name != kCopy && (!name.starts_with("cufft") || (fastest(rows, row.group, "texfft") == nullptr &&
                                                          fastest(rows, row.group, "cufft") == &row));
}

struct Race {
  const Row* own;
  const Row* rival;

  [[nodiscard]] double ratio() const { return rival->ms() / own->ms(); }
};

/// The first texfft row of each group. Taking the best of several would be taking the luckiest.
std::map<int, const Row*> own_rows(const std::vector<Row>& rows) {
  std::map<int, const Row*> firsts;
  for (const Row& row : rows) {
    if (row.label.contender == "texfft") firsts.try_emplace(row.group, &row);
  }
  return firsts;
}

/// Against the fastest of `rivals` in each group that has both times, the worst first.
std::vector<Race> races_against(const std::vector<Row>& rows, const std::vector<std::string_view>& rivals) {
  std::vector<Race> races;
  for (const auto& [group, own] : own_rows(rows)) {
    const Row* best = nullptr;
    for (const std::string_view name : rivals) {
      const Row* rival = fastest(rows, group, name);
      if (rival != nullptr && (best == nullptr || rival->ms() < best->ms())) best = rival;
    }
    if (own->ok() && best != nullptr) races.push_back({own, best});
  }
  std::ranges::sort(races, {}, &Race::ratio);
  return races;
}

std::string mean_text(const std::vector<Race>& races, std::size_t cases, std::string_view whose) {
  if (races.empty()) return "";
  double logarithms = 0;
  for (const Race& race : races) logarithms += std::log(race.ratio());
  return fmt::format("Over the {} of {} cases that have both times, the geometric mean is {:.2f}x {} speed.\n",
                     races.size(), cases, std::exp(logarithms / static_cast<double>(races.size())), whose);
}

std::string worst_table(const std::vector<Race>& worst_first) {
  std::vector<Cells> lines;
  for (const auto& [own, rival] : worst_first) {
    if (lines.size() == kWorstShown) break;
    lines.push_back(
        {describe(own->subject), describe(rival->label), time_text(own), time_text(rival), speed_up(*own, rival)});
  }
  return lay_out({"worst cases", "rival", "ms", "rival's ms", "speed-up"}, lines, 2);
}

}  // namespace

const Row* fastest(const std::vector<Row>& rows, int group, std::string_view contender) {
  const Row* best = nullptr;
  for (const Row& row : rows) {
    if (row.group != group || !row.ok() || !row.label.contender.starts_with(contender)) continue;
    if (best == nullptr || row.ms() < best->ms()) best = &row;
  }
  return best;
}

std::string time_text(const Row* row) {
  if (row == nullptr) return "";
  return row->ok() ? fmt::format("{:#.4g}", row->ms()) : word_for(row->status);
}

std::string lay_out(const Cells& heads, const std::vector<Cells>& lines, std::size_t text_columns) {
  if (lines.empty()) return "";
  std::vector<std::size_t> widths(heads.size());
  for (std::size_t column = 0; column < heads.size(); ++column) {
    for (const Cells& line : lines) widths[column] = std::max(widths[column], line[column].size());
    if (widths[column] > 0) widths[column] = std::max(widths[column], heads[column].size());
  }
  const auto format_line = [&](const Cells& cells) {
    std::string line;
    for (std::size_t column = 0; column < cells.size(); ++column) {
      if (widths[column] == 0) continue;
      line += column < text_columns ? fmt::format("{:<{}}  ", cells[column], widths[column])
                                    : fmt::format("{:>{}}  ", cells[column], widths[column]);
    }
    return line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  };
  std::string text = format_line(heads);
  for (const Cells& line : lines) text += format_line(line);
  return text;
}

std::string results_table(const std::vector<Row>& rows) {
  std::vector<Cells> lines;
  for (const Row& row : rows) {
    if (!row.ok() || !gets_line(rows, row)) continue;
    const Row* cufft = fastest(rows, row.group, "cufft");
    const Row* vkfft = fastest(rows, row.group, "vkfft");
    lines.push_back({describe(row.subject), describe(row.label), time_text(&row),
                     fmt::format("{:.1f}%", 100 * quartiles(row.timing.samples).spread()), time_text(cufft),
                     speed_up(row, cufft), time_text(vkfft), speed_up(row, vkfft),
                     speed_up(row, fastest(rows, row.group, kCopy)), speed_up(row, fastest(rows, row.group, kCpu)),
                     error_text(&row), error_text(cufft), registers_text(row.costs)});
  }
  const Cells heads = {"case",     "contender", "ms",     "spread", "cuFFT ms", "vs cuFFT", "VkFFT ms",
                       "vs VkFFT", "vs copy",   "vs CPU", "error",  "cuFFT's",  "registers"};
  return lay_out(heads, lines, 2) + faults_text(rows);
}

std::string ratio_summary(const std::vector<Row>& rows) {
  const std::vector<Race> races = races_against(rows, {"cufft", "vkfft"});
  if (races.empty()) return "";
  const std::size_t cases = own_rows(rows).size();
  std::string means = mean_text(races_against(rows, {"cufft"}), cases, "cuFFT's");
  if (const auto with_vkfft = races_against(rows, {"vkfft"}); !with_vkfft.empty()) {
    means += mean_text(with_vkfft, cases, "VkFFT's") + mean_text(races, cases, "the better rival's");
  }
  std::vector<double> ratios(races.size());
  std::ranges::transform(races, ratios.begin(), &Race::ratio);
  const auto count = static_cast<double>(ratios.size());
  const auto level = std::ranges::count_if(ratios, [](double ratio) { return ratio >= kLevel; });
  Cells quantiles;
  for (const double fraction : {0.0, 0.1, 0.25, 0.5, 0.75, 0.9, 1.0}) {
    quantiles.push_back(fmt::format("{:.2f}x", quantile(ratios, fraction)));
  }
  return fmt::format(
      "\n{}{} of them ({:.1f}%) reach {}x or better.\n\n{}\n{}", means, level, 100 * static_cast<double>(level) / count,
      kLevel, lay_out({"least", "10%", "25%", "median", "75%", "90%", "most"}, {quantiles}, 0), worst_table(races));
}

std::string faults_text(const std::vector<Row>& rows) {
  std::string text;
  for (const Row& row : rows) {
    if (row.ok()) continue;
    text +=
        fmt::format("{}: {}, {}: {}\n", word_for(row.status), describe(row.subject), describe(row.label), row.reason);
  }
  return text;
}

std::string fields_table(const Json& items, const Cells& names, const Cells& figures) {
  Cells heads = names;
  heads.insert(heads.end(), figures.begin(), figures.end());
  std::vector<Cells> lines;
  std::string faults;
  for (const Json& item : items) {
    Cells cells;
    for (const std::string& key : item.contains("reason") ? names : heads)
      cells.push_back(cell_of(item.value(key, Json())));
    if (item.contains("reason")) {
      faults += fmt::format("{}: {}: {}\n", cell_of(item["status"]), detail::join(cells), cell_of(item["reason"]));
    } else {
      lines.push_back(cells);
    }
  }
  return lay_out(heads, lines, names.size()) + faults;
}

}  // namespace texfft::perf
