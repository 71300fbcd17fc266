#include <CLI/CLI.hpp>
#include <fstream>
#include <iostream>

#include <texfft/core/text_file.hpp>
#include <texfft/perf/record/table.hpp>
#include <texfft/perf/suites/random_cases.hpp>
#include <texfft/perf/suites/suites.hpp>
#include <texfft/perf/survey/fit.hpp>
#include <texfft/perf/survey/measure.hpp>

using namespace texfft;

int main(int argc, char** argv) try {
  CLI::App app("Measures and fits the planner's cost model");
  app.require_subcommand();

  perf::Survey survey;
  perf::RandomBounds bounds;
  std::string suite;
  CLI::App* measure = app.add_subcommand("measure", "Print a line for each of many ways to run random cases on GPU 0");
  measure->add_option("--seed", survey.seed, "Of the cases and the ways; never that of a published record");
  measure->add_option("--cases", bounds.cases, "How many");
  measure->add_option("--each", survey.each, "Ways to run a case");
  measure->add_option("--slack", survey.slack, "How many times the cheapest's a way's cost may be");
  measure->add_option("--seconds", survey.seconds, "When to begin no more cases");
  measure->add_option("--bytes", bounds.bytes, "The most that a case's input takes");
  measure->add_flag("--any", bounds.any, "Draw extents with any prime factors, and slow axes");
  const std::map<std::string, perf::Suite> suites = {
      {"shapes", perf::Suite::shapes}, {"smooth", perf::Suite::smooth}, {"primes", perf::Suite::primes}};
  measure->add_option("--suite", suite, "Take the cases of this suite instead")->check(CLI::IsMember(suites));
  measure->callback([&] {
    const auto cases = suite.empty() ? perf::random_cases(survey.seed, bounds) : perf::cases_of(suites.at(suite), {});
    const auto print = [](const perf::Sample& sample) { std::cout << to_line(sample) << '\n' << std::flush; };
    std::cerr << perf::faults_text(perf::measure(cases, survey, {Device::gpu(0), perf::kSurveySamples}, print));
  });

  std::string header;
  std::vector<std::string> files;
  CLI::App* fit = app.add_subcommand("fit", "Fit the rates to lines from an H100, and rewrite their header");
  fit->add_option("header", header, "fft/planner/methods/rates.hpp")->required()->check(CLI::ExistingFile);
  fit->add_option("files", files, "What `measure` printed")->required()->check(CLI::ExistingFile);
  fit->callback([&] {
    std::vector<perf::Sample> samples;
    for (const std::string& file : files) {
      std::istringstream lines(detail::read_text_file(file));
      for (std::string line; std::getline(lines, line);) samples.push_back(perf::parse_sample(line));
    }
    const detail::Rates rates = perf::fit(samples, detail::modelled_gpus().at("h100"), std::cout);
    const std::string text = perf::with_rates(detail::read_text_file(header), rates);
    std::ofstream(header) << text;
  });

  CLI11_PARSE(app, argc, argv);
} catch (const std::exception& error) {
  std::cerr << "texfft_survey: " << error.what() << '\n';
  return 1;
}
