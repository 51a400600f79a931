// Regular expressions, streams and std::function: allocations deep inside the standard library.
#include <cstdio>
#include <functional>
#include <map>
#include <regex>
#include <sstream>

int main() {
  const std::regex pattern(R"((\w+)=(\d+)(,\w+)*)");
  std::map<std::string, std::function<long(long)>> rules;
  long total = 0;
  for (int round = 0; round < 150'000; ++round) {
    std::ostringstream line;
    line << "setting_number_" << round % 700 << '=' << round << ",first,second";
    const std::string text = line.str();
    std::smatch match;
    if (std::regex_match(text, match, pattern))
      rules[match[1]] = [digits = match[2].str()](long sum) { return sum + std::stol(digits); };
    total = rules.begin()->second(total);
  }
  std::printf("%ld\n", total);
}
