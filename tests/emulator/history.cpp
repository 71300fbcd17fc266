#include <texfft/tests/emulator/history.hpp>

#include <algorithm>

#include <texfft/tests/emulator/state.hpp>

namespace texfft::emulator {
namespace {

struct Log {
  bool open = false;
  std::vector<Operation> operations;
  Past host;
};

Log& log() { return immortal<Log>(); }

void restart(bool open) {
  const std::scoped_lock lock(state().mutex);
  log() = {.open = open, .host = {log().host.history + 1}};
}

bool holds(const std::vector<bool>& set, std::size_t number) { return number < set.size() && set[number]; }

}  // namespace

void Past::include(const Past& other) {
  if (other.history != history) return;
  ended.resize(std::max(ended.size(), other.ended.size()));
  for (std::size_t i = 0; i < other.ended.size(); ++i) ended[i] = ended[i] || other.ended[i];
}

Past& hosts_past() { return log().host; }

void add_to_history(Operation operation, Past& past) {
  if (!log().open) return;
  past.ended.resize(log().operations.size());
  operation.after = past.ended;
  past.ended.push_back(true);
  log().operations.push_back(std::move(operation));
}

History::History() { restart(true); }

History::~History() { restart(false); }

const Operation& History::operator[](std::size_t number) const { return log().operations.at(number); }

std::vector<std::size_t> History::find(Operation::Kind kind, int gpu) const {
  std::vector<std::size_t> numbers;
  for (std::size_t i = 0; i < log().operations.size(); ++i) {
    if ((*this)[i].kind == kind && (*this)[i].gpu == gpu) numbers.push_back(i);
  }
  return numbers;
}

bool History::precedes(std::size_t first, std::size_t second) const { return holds((*this)[second].after, first); }

bool History::host_waited_for(std::size_t number) const { return holds(log().host.ended, number); }

}  // namespace texfft::emulator
