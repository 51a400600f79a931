#include "tool/report/output/outputs.h"

#include "tool/report/model/names.h"
#include "tool/report/output/call_tree.h"
#include "tool/report/output/wording.h"
#include "tool/support/plain_text.h"

#include "llvm/ADT/StringExtras.h"

namespace heapwarden::report {
namespace {

constexpr size_t samplesPerTree = 10;

/// ms_print takes the rest of a line after '#' for a comment.
std::string oneLine(llvm::StringRef text) {
  std::string line = printable(text);
  std::ranges::replace(line, '#', ' ');
  return line;
}

void writeTree(const CallTree &tree, unsigned depth, llvm::StringRef root, llvm::raw_ostream &out) {
  out.indent(depth) << 'n' << tree.children.size() << ": " << tree.bytes << ' ';
  if (const Frame *frame = tree.frame)
    out << "0x" << llvm::utohexstr(frame->address) << ": "
        << oneLine(frame->function.empty() ? "???" : readable(frame->function)) << " ("
        << oneLine(locationOf(*frame, root)) << ")\n";
  else
    out << "(heap allocation functions) malloc/new/new[], --alloc-fns, etc.\n";
  for (const CallTree &child : tree.children)
    writeTree(child, depth + 1, root, out);
}

} // namespace

void writeMassif(const Report &report, llvm::raw_ostream &out) {
  const Profile &profile = *report.profiles.front();
  out << "desc: heapwarden run --profile\ncmd: " << oneLine(profile.command) << "\ntime_unit: ms\n";
  const size_t peak = profile.peak();
  for (size_t index = 0; index < profile.samples.size(); ++index) {
    const Sample &sample = profile.samples[index];
    const bool hasTree =
        index == peak || index == profile.lastRunning() || (index + 1) % samplesPerTree == 0;
    // ms_print divides by the last time.
    out << "#-----------\nsnapshot=" << index
        << "\n#-----------\ntime=" << llvm::divideCeil(sample.microseconds, 1000)
        << "\nmem_heap_B=" << sample.bytes << "\nmem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree="
        << (index == peak ? "peak"
            : hasTree     ? "detailed"
                          : "empty")
        << '\n';
    if (hasTree)
      writeTree(CallTree::of(profile, index, CallTree::Root::Innermost), 0, report.root, out);
  }
}

} // namespace heapwarden::report
