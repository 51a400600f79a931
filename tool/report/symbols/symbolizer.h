// Turns the addresses in records into functions, files and lines.
#pragma once

#include "tool/report/model/records.h"
#include "tool/report/symbols/wrappers.h"

#include <memory>

namespace heapwarden::report {

class Modules;

/// What is looked up for frames in the C and C++ libraries. Their separate debug information takes
/// longer to unpack than a short program takes to run.
enum class SystemDetail : uint8_t { Lines, ExportedNames };

/// Looks each address up once, however many processes show it, and in local files only.
class Symbolizer {
public:
  explicit Symbolizer(SystemDetail detail = SystemDetail::Lines);
  ~Symbolizer();

  /// One finding for each record, in order.
  std::vector<Finding> findingsOf(const Records &records);
  std::optional<Crash> crashOf(const Records &records);
  /// An allocation or a release that belongs to no finding.
  Event eventOf(uint64_t id, const Records &records, Role role);
  /// The global or the frame at which a chain of holders starts.
  ChainLink rootOf(const HoldersRecord &record, const Records &records);

private:
  Event symbolize(uint64_t id, const Records &records);
  void findCaller(Event &event, Role role);
  void addSource(Event &event);
  void describeThread(const FindingRecord &record, const Records &records, Finding &finding);
  void describeVariables(const FindingRecord &record, const Records &records, Finding &finding);

  std::unique_ptr<Modules> modules;
  Wrappers wrappers;
  /// By file, line and callee.
  llvm::DenseMap<std::tuple<llvm::StringRef, unsigned, llvm::StringRef>, llvm::StringRef> members;
};

} // namespace heapwarden::report
