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
  switch (entry_of(node.op).spelling.syntax) {
    case Syntax::kSum:
      return Binding::kSum;
    case Syntax::kProduct:
      return Binding::kProduct;
    case Syntax::kSign:
      return Binding::kSign;
    case Syntax::kPower:
      return Binding::kPower;
    case Syntax::kLeaf:
    case Syntax::kComparison:
    case Syntax::kCall:
      break;
  }
  return node.op == Op::kConstant && node.value < 0 ? Binding::kSign : Binding::kAtom;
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
    const Spelling& spelling = entry_of(node.op).spelling;
    switch (spelling.syntax) {
      case Syntax::kLeaf:
        text_ +=
            node.op == Op::kConstant ? print_number(node.value, digits_) : names_.at(node.variable);
        return;
      case Syntax::kSign:
        if (tree_[root - 1].op == Op::kConstant && tree_[root - 1].value < 0) {
          text_ += print_number(-tree_[root - 1].value, digits_);
          return;
        }
        text_ += spelling.r;
        return write_operand(root - 1, Binding::kSign);
      case Syntax::kPower:
        return write_power(root);
      case Syntax::kCall:
        return write_call(root);
      case Syntax::kSum:
        return write_infix(root, Binding::kSum, Binding::kProduct);
      case Syntax::kProduct:
        return write_infix(root, Binding::kProduct, Binding::kSign);
      case Syntax::kComparison:
        text_ += '(';
        write_infix(root, Binding::kSum, Binding::kSum);
        text_ += ')';
    }
  }

  void write_infix(std::size_t root, Binding loosest_left, Binding loosest_right) {
    write_operand(left_of(tree_, root), loosest_left);
    text_.append(" ").append(entry_of(tree_[root].op).spelling.r).append(" ");
    write_operand(root - 1, loosest_right);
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
    text_.append(entry_of(tree_[root].op).spelling.r).append("(");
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
