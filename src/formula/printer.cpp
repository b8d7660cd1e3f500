#include "formula/printer.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace legible {

namespace {

// R's operator precedence, loosest first.
enum class Binding : std::uint8_t { kSum, kProduct, kSign, kPower, kAtom };

Binding binding_of(const Node& node) {
  if (is_sum(node.op)) return Binding::kSum;
  if (is_product(node.op)) return Binding::kProduct;
  if (node.op == Op::kPower || node.op == Op::kSquare) return Binding::kPower;
  if (node.op == Op::kNegate || (node.op == Op::kConstant && node.value < 0)) return Binding::kSign;
  return Binding::kAtom;
}

using NumberText = std::array<char, 32>;

// Returns the number that the text stands for.
double print_digits(NumberText& text, double value, int digits) {
  static_cast<void>(std::snprintf(text.data(), text.size(), "%.*g", digits, value));
  return std::strtod(text.data(), nullptr);
}

std::string print_number(double value, int digits) {
  constexpr int kAlwaysExact = 15;
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-Inf" : "Inf";
  if (value == 0) return "0";
  NumberText text{};
  const double rounded = round_to_digits(value, digits);
  int precision = kAlwaysExact;
  while (print_digits(text, rounded, precision) != rounded && precision < 17) ++precision;
  return text.data();
}

class Printer {
 public:
  Printer(const Tree& tree, const std::vector<std::string>& names, int digits)
      : tree_(tree), names_(names), digits_(digits) {}

  std::string text() && {
    write(tree_.size() - 1);
    return std::move(text_);
  }

 private:
  void write(std::size_t root) {
    const Node& node = tree_[root];
    if (node.op == Op::kConstant) {
      text_ += print_number(node.value, digits_);
    } else if (node.op == Op::kVariable) {
      text_ += names_.at(node.variable);
    } else if (node.op == Op::kNegate) {
      text_ += '-';
      write_operand(root - 1, Binding::kSign);
    } else if (binding_of(node) == Binding::kPower) {
      write_power(root);
    } else if (binding_of(node) == Binding::kAtom) {
      write_call(root);
    } else {
      write_operand(left_of(tree_, root), binding_of(node));
      text_.append(" ").append(symbol_of(node.op)).append(" ");
      write_operand(root - 1, is_sum(node.op) ? Binding::kProduct : Binding::kSign);
    }
  }

  void write_operand(std::size_t root, Binding loosest) {
    const bool wrapped = binding_of(tree_[root]) < loosest;
    if (wrapped) text_ += '(';
    write(root);
    if (wrapped) text_ += ')';
  }

  void write_power(std::size_t root) {
    write_operand(left_of(tree_, root), Binding::kAtom);
    text_ += '^';
    if (tree_[root].op == Op::kSquare) {
      text_ += '2';
    } else {
      write_operand(root - 1, Binding::kSign);
    }
  }

  void write_call(std::size_t root) {
    text_.append(symbol_of(tree_[root].op)).append("(");
    if (is_binary(tree_[root].op)) {
      write(left_of(tree_, root));
      text_ += ", ";
    }
    write(root - 1);
    text_ += ')';
  }

  const Tree& tree_;
  const std::vector<std::string>& names_;
  int digits_;
  std::string text_;
};

}  // namespace

double round_to_digits(double value, int digits) {
  NumberText text{};
  return print_digits(text, value, digits);
}

std::string print_formula(const Tree& tree, const std::vector<std::string>& names, int digits) {
  return Printer(tree, names, std::clamp(digits, 1, 17)).text();
}

}  // namespace legible
