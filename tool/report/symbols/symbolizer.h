// Turns the addresses in records into functions, files and lines.
#pragma once

#include "tool/report/model/records.h"

#include <memory>

namespace heapwarden::report {

/// Looks each address up once, however many processes show it, and in local files only.
class Symbolizer {
public:
  Symbolizer();
  ~Symbolizer();

  /// One finding for each record, in order.
  std::vector<Finding> findingsOf(const Records &records);

private:
  class Modules;
  Event symbolize(const EventRecord &record, const Records &records, Role role);

  std::unique_ptr<Modules> modules;
};

} // namespace heapwarden::report
