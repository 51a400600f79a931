// RapidJSON with a block for each value: a table of orders is parsed, edited and written.
#include <cstdio>
#include <rapidjson/document.h>
#include <rapidjson/writer.h>
#include <string>

int main() {
  std::string text = "[";
  for (int order = 0; order < 3000; ++order)
    text += R"({"customer":"customer number )" + std::to_string(order * 7919) +
            R"(","paid":false,"prices":[1.25,30,)" + std::to_string(order) + "]},";
  text.back() = ']';

  size_t written = 0;
  for (int round = 0; round < 150; ++round) {
    rapidjson::GenericDocument<rapidjson::UTF8<>, rapidjson::CrtAllocator> orders;
    orders.Parse(text.c_str());
    for (auto &order : orders.GetArray())
      order["prices"].PushBack(round, orders.GetAllocator());
    rapidjson::StringBuffer output;
    rapidjson::Writer<rapidjson::StringBuffer> writer(output);
    orders.Accept(writer);
    written += output.GetSize();
  }
  std::printf("%zu\n", written);
}
