// A recursive-descent parser that builds, copies and evaluates trees of polymorphic nodes.
#include <cstdio>
#include <memory>
#include <random>
#include <string>
#include <vector>

namespace {

struct Node {
  virtual ~Node() = default;
  virtual unsigned value() const = 0;
  virtual std::unique_ptr<Node> clone() const = 0;
};

struct Name : Node {
  explicit Name(std::string text) : text(std::move(text)) {}
  unsigned value() const override { return text.size(); }
  std::unique_ptr<Node> clone() const override { return std::make_unique<Name>(text); }
  std::string text;
};

struct Call : Node {
  unsigned value() const override {
    unsigned sum = 1;
    for (const auto &argument : arguments)
      sum = sum * 31 + argument->value();
    return sum;
  }
  std::unique_ptr<Node> clone() const override {
    auto copy = std::make_unique<Call>();
    for (const auto &argument : arguments)
      copy->arguments.push_back(argument->clone());
    return copy;
  }
  std::vector<std::unique_ptr<Node>> arguments;
};

void generate(std::string &text, std::minstd_rand &random, int depth) {
  if (depth == 0 || random() % 5 == 0) {
    text.append(1 + random() % 24, 'x').push_back(' ');
    return;
  }
  text.push_back('(');
  for (int count = 1 + random() % 4; count > 0; --count)
    generate(text, random, depth - 1);
  text.push_back(')');
}

std::unique_ptr<Node> parse(const char *&at) {
  const char *start = at;
  if (*at++ != '(') {
    while (*at++ != ' ') {
    }
    return std::make_unique<Name>(std::string(start, at - 1));
  }
  auto call = std::make_unique<Call>();
  while (*at != ')')
    call->arguments.push_back(parse(at));
  ++at;
  return call;
}

} // namespace

int main() {
  std::minstd_rand random(1);
  unsigned sum = 0;
  for (int round = 0; round < 1500; ++round) {
    std::string text;
    generate(text, random, 9);
    const char *at = text.c_str();
    sum += parse(at)->clone()->value();
  }
  std::printf("%u\n", sum);
}
