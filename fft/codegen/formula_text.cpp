// A formula as the struct that fft/device/formula.cuh runs. Instruction n becomes the constant `vn`.

#include <algorithm>
#include <bit>

#include <texfft/core/disk_cache.hpp>
#include <texfft/fft/codegen/port_text.hpp>

namespace texfft::detail {
namespace {

using Code = Instruction::Kind;

std::string stored_text(DataType type) {
  constexpr std::array kIntegers = {"unsigned char", "unsigned char", "unsigned short", "signed char",
                                    "short",         "int",           "Index"};
  return is_integer(type) ? kIntegers.at(static_cast<std::size_t>(type)) : stored_type(element_type_of(type));
}

bool is_short(const Instruction& x) { return x.low >= INT32_MIN && x.high <= INT32_MAX; }

std::string type_text(const Instruction& x) {
  const std::string number = x.type == DataType::int64 && is_short(x) ? "int" : stored_text(x.type);
  return x.kind == Code::load && is_complex(x.stored) ? type("Complex", number) : number;
}

class FormulaText {
 public:
  explicit FormulaText(const Formula& formula) : formula_(formula), code_(formula.code) {}

  [[nodiscard]] std::string members() const {
    const bool is_long =
        std::ranges::any_of(code_, [](const Instruction& x) { return x.kind == Code::index && !is_short(x); });
    std::vector<std::string> effects;
    for (const Effect& effect : formula_.effects) add_effect(effect, effects);
    const std::string result = formula_.re < 0 ? ""
                                               : concat("value = {v", formula_.re, ", ",
                                                        formula_.im < 0 ? "0" : concat("v", formula_.im), "};\n");
    return concat("using Count = ", is_long ? "Index" : "int", ";\n",
                  "static TEXFFT_DEVICE auto of(const FormulaWord* words, const Count* at, auto& value) {\n",
                  statements(std::vector(code_.size(), true)), result, "return effects(", join(effects), ");\n}\n",
                  "static TEXFFT_DEVICE void request(const FormulaWord* words, const Count* at) {\n", requests(),
                  "}\n");
  }

 private:
  [[nodiscard]] std::string statements(const std::vector<bool>& wanted) const {
    std::string text;
    for (std::size_t i = 0; i < code_.size(); ++i) {
      if (wanted[i]) text += concat("const ", type_text(code_[i]), " v", i, " = ", expression(code_[i]), ";\n");
    }
    return text;
  }

  /// For the large arrays whose addresses need no other load.
  [[nodiscard]] std::string requests() const {
    std::vector<bool> needs_data(code_.size());
    std::vector<int> roots;
    std::string text;
    for (std::size_t i = 0; i < code_.size(); ++i) {
      const Instruction& x = code_[i];
      const bool waits = std::ranges::any_of(x.inputs, [&](int input) { return needs_data[input]; });
      needs_data[i] = waits || x.kind == Code::load || x.kind == Code::given;
      if (!x.streams || waits) continue;
      roots.insert(roots.end(), x.inputs.begin(), x.inputs.end());
      text += concat("if (v", x.inputs[1], ") prefetch(", address(x.stored, x.number, x.inputs[0]), ");\n");
    }
    return statements(formula_.needed_by(roots)) + text;
  }

  static std::string address(DataType stored, Index word, int offset) {
    return concat("(static_cast<", stored_text(stored), "*>(words[", word, "].array) + v", offset, ")");
  }

  /// The parts of a complex total are folded apart.
  void add_effect(const Effect& effect, std::vector<std::string>& texts) const {
    const std::string place = address(effect.stored, effect.word, effect.offset);
    const std::string real = stored_text(computed_in(effect.stored));
    const auto add = [&](const std::string& name, const std::string& to, const std::string& value) {
      texts.push_back(concat(name, "{{", to, ", v", effect.guard, " != 0}, ", value, "}"));
    };
    if (effect.kind != Effect::Kind::total) {
      const bool both = effect.im >= 0;
      return add(type(effect.kind == Effect::Kind::store ? "Stores" : "Scatters", stored_text(effect.stored),
                      both ? type("Complex", real) : real),
                 place, both ? concat("{v", effect.re, ", v", effect.im, "}") : concat("v", effect.re));
    }
    const std::string part = stored_text(part_of(effect.stored));
    const std::string wide = is_integer(effect.stored) ? "Index" : "double";
    const int fold = effect.fold == Elementwise::add ? 0 : effect.fold == Elementwise::maximum ? 1 : -1;
    const std::string name = type("Totals", part, wide, fold);
    add(name, effect.im < 0 ? place : "&" + place + "->re", concat("v", effect.re));
    if (effect.im >= 0) add(name, "&" + place + "->im", concat("v", effect.im));
  }

  [[nodiscard]] std::string expression(const Instruction& x) const {
    switch (x.kind) {
      case Code::linear:
        return sum(x);
      case Code::literal:
        return concat("static_cast<", type_text(x), ">(same_bits<double>(", static_cast<std::uint64_t>(x.number),
                      "UL))");
      case Code::word:
        return concat("words[", x.number, "].", x.type == DataType::float32 ? "f32" : "f64");
      case Code::index:
        return concat("at[", x.number, "]");
      case Code::given:
        return x.number == 0 ? "value.re" : "value.im";
      case Code::load:
        return concat(type("fetched", type_text(x), stored_text(x.stored)), "(words[", x.number, "], v", x.inputs[0],
                      ", v", x.inputs[1], ")");
      default:
        return function(x);
    }
  }

  /// In 32 bits where no partial sum can leave them.
  [[nodiscard]] std::string sum(const Instruction& x) const {
    if (x.inputs.empty()) return concat("static_cast<Index>(", static_cast<std::uint64_t>(x.number), "UL)");
    double most = std::abs(static_cast<double>(x.number));
    for (std::size_t i = 0; i < x.inputs.size(); ++i)
      most += std::abs(static_cast<double>(x.weights[i])) * std::max(-code_[x.inputs[i]].low, code_[x.inputs[i]].high);
    std::string text;
    for (std::size_t i = 0; i < x.inputs.size(); ++i)
      text += concat("v", x.inputs[i], " * ", x.weights[i], most > INT32_MAX ? "L + " : " + ");
    return concat(text, x.number);
  }

  [[nodiscard]] std::string function(const Instruction& x) const {
    using enum Elementwise;
    const Instruction& first = code_[x.inputs[0]];
    const bool of_integers = code_[x.inputs.back()].type == DataType::int64;
    const bool is_long = of_integers && (!is_short(first) || !is_short(code_[x.inputs.back()]) ||
                                         (x.type == DataType::int64 && !is_short(x)));
    std::vector<std::string> v;
    v.reserve(x.inputs.size());
    for (const int input : x.inputs) v.push_back(is_long ? concat("Index{v", input, "}") : concat("v", input));
    const std::string name(name_of(x.function));
    const std::string suffix = x.type == DataType::float32 ? "f(" : "(";
    if (x.type == DataType::float32 && (x.function == divide || x.function == sqrt || x.function == hypot))
      return concat("branchless_", name, "(", join(v), ")");
    if (is_mathematical(x.function))
      return (x.function == power       ? "pow"
              : name.starts_with("arc") ? concat("a", name.substr(3))
                                        : name) +
             suffix + join(v) + ")";
    static const std::map<Elementwise, std::string> kOperators = {
        {add, " + "},         {subtract, " - "}, {multiply, " * "},    {divide, " / "},     {less, " < "},
        {less_equal, " <= "}, {equal, " == "},   {bitwise_and, " & "}, {bitwise_or, " | "}, {bitwise_xor, " ^ "}};
    if (kOperators.contains(x.function)) return join(v, kOperators.at(x.function));
    if (x.function == negative) return "-" + v[0];
    if (x.function == absolute)
      return of_integers ? concat(v[0], " < 0 ? -", v[0], " : ", v[0]) : "fabs" + suffix + v[0] + ")";
    if (x.function == real || x.function == imag) return v[0] + "." + name.substr(0, 2);
    if (x.function == cast)
      return concat(type("converted", type_text(x)), "(", type("converted", stored_text(x.stored)), "(", v[0], "))");
    if (x.function == Elementwise::where) return concat(v[0], " ? ", v[1], " : ", v[2]);
    const Instruction& divisor = code_[x.inputs[1]];
    if (x.function == Elementwise::floor_divide && first.is_bounded() && divisor.low == divisor.high &&
        divisor.low > 0) {
      // A roll's quotient has two values. A guarded index may be negative, and is first moved past 0.
      if (x.high == x.low + 1)
        return concat("(", v[0], " >= ", static_cast<Index>(x.high) * divisor.number, ") + ",
                      static_cast<Index>(x.low));
      const auto least = std::min<Index>(static_cast<Index>(x.low), 0);
      const char* kind = !is_long && first.high - static_cast<double>(least * divisor.number) <= INT32_MAX ? "U" : "UL";
      return concat("(", v[0], " + ", -least * divisor.number, kind, ") / ", divisor.number, " - ", -least);
    }
    return concat(name, "(", join(v), ")");
  }

  const Formula& formula_;
  const std::vector<Instruction>& code_;
};

}  // namespace

std::string add_formula_source(const Formula& formula, KernelSource& kernel) {
  const std::string members = FormulaText(formula).members();
  std::string name = "Formula_" + digest(members);
  std::ranges::replace(name, '-', '_');
  if (std::ranges::count(kernel.includes, name) > 0) return name;
  kernel.includes.push_back(name);
  kernel.extra_headers.push_back(
      {name, concat("#include <texfft/fft/device/formula.cuh>\nnamespace texfft::detail {\nstruct ", name, " {\n",
                    members, "};\n}\n")});
  return name;
}

}  // namespace texfft::detail
