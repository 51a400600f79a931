// The C++ library's regular expressions, streams and maps: the lines of a log are counted.
#include <iostream>
#include <map>
#include <regex>
#include <sstream>

int main() {
  const std::regex request(R"((GET|PUT) /(\w+)/(\d+) took (\d+) ms)");
  std::map<std::string, long> timeByPath;
  for (int number = 0; number < 150000; ++number) {
    std::ostringstream line;
    line << (number % 3 ? "GET" : "PUT") << " /collection" << number % 200 << '/' << number
         << " took " << number % 90 << " ms";
    const std::string text = line.str();
    if (std::smatch parts; std::regex_search(text, parts, request))
      timeByPath[parts.str(1) + ' ' + parts.str(2)] += std::stol(parts.str(4));
  }
  std::cout << timeByPath.size() << ' ' << timeByPath.begin()->second << '\n';
}
