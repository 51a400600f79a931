// Profiles as text.
#pragma once

#include "tool/report/model/profile.h"
#include "tool/report/output/text_output.h"

namespace heapwarden::report {

class ProfilePrinter {
public:
  ProfilePrinter(TextPrinter &printer, llvm::StringRef folder) : printer(printer), folder(folder) {}

  /// What keeps growing in each process; then what else is large, and the peak, in the first.
  void printProfiles(const Report &report);
  /// The last sample, and the change since the snapshot before it.
  void printSnapshot(const Profile &byPath);
  /// Two runs of one program, perhaps of different builds, at their peaks and at their ends.
  void printComparison(const Profile &before, const Profile &after);

private:
  struct Change {
    const ProfileSite *site = nullptr;
    uint64_t before = 0, after = 0;
    llvm::StringRef remark;
  };

  void printGrowing(const Profile &profile);
  void printSteady(const Profile &profile);
  void printLargest(const Profile &profile, size_t sample);
  void compareAt(llvm::StringRef what, const Profile &before, size_t sampleBefore,
                 const Profile &after, size_t sampleAfter);
  void printChanges(std::vector<Change> changes);
  void printRow(llvm::StringRef size, const ProfileSite &site, llvm::StringRef remark);

  TextPrinter &printer;
  llvm::StringRef folder;
};

} // namespace heapwarden::report
