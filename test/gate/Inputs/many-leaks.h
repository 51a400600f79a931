#pragma once

#include <string>
#include <vector>

struct Widget {
  std::string title = "a title that needs a block of its own";
  std::vector<int> v{1, 2, 3};
  Widget();
};
