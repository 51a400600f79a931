#include "tool/fix/patch.h"

#include "llvm/ADT/STLExtras.h"

using llvm::StringRef;
using namespace heapwarden::report;

namespace heapwarden::fix {
namespace {

constexpr unsigned contextLines = 3;

/// Whole lines, from `first` up to but without `end`, and what replaces them.
struct Change {
  unsigned first, end;
  std::vector<SourceEdit> edits;
};

std::string spliced(const SourceFile &file, size_t from, size_t to, const auto &edits) {
  std::string text;
  for (const SourceEdit &edit : edits) {
    text.append(file.text().slice(from, edit.offset)).append(edit.text);
    from = edit.offset + edit.length;
  }
  return text.append(file.text().slice(from, to));
}

std::vector<Change> changesOf(const SourceFile &file, const SourceEdits &edits) {
  std::vector<Change> changes;
  for (const SourceEdit &edit : edits) {
    const unsigned first = file.lineAt(edit.offset);
    if (changes.empty() || changes.back().end < first)
      changes.push_back({first, first, {}});
    changes.back().end = file.lineAt(edit.offset + edit.length) + 1;
    changes.back().edits.push_back(edit);
  }
  return changes;
}

class Hunk {
public:
  void add(char mark, StringRef lines) {
    while (!lines.empty()) {
      const StringRef line = lines.take_front(std::min(lines.find('\n'), lines.size() - 1) + 1);
      lines = lines.drop_front(line.size());
      body.append(1, mark).append(line);
      if (!line.ends_with("\n"))
        body += "\n\\ No newline at end of file\n";
      oldLines += mark != '+';
      newLines += mark != '-';
    }
  }

  std::string body;
  int oldLines = 0, newLines = 0;
};

StringRef linesOf(const SourceFile &file, unsigned first, unsigned end) {
  if (first >= end)
    return "";
  return {file.line(first).begin(), size_t(file.line(end - 1).end() - file.line(first).begin())};
}

void addChange(Hunk &hunk, const SourceFile &file, const Change &change) {
  StringRef before = linesOf(file, change.first, change.end);
  const size_t from = file.offsetOf(before);
  const std::string text = spliced(file, from, from + before.size(), change.edits);
  // An inserted line leaves the next one as it is.
  StringRef after = text;
  const bool onlyInserts = after.ends_with(("\n" + before).str()) && after.consume_back(before);
  if (!onlyInserts)
    hunk.add('-', before);
  hunk.add('+', after);
  if (onlyInserts)
    hunk.add(' ', before);
}

} // namespace

std::string applyEdits(const SourceFile &file, const SourceEdits &edits) {
  return spliced(file, 0, file.text().size(), edits);
}

void writeDiff(const SourceFile &file, StringRef path, const SourceEdits &edits,
               llvm::raw_ostream &out) {
  // A tab tells `patch` where a name with spaces ends.
  const StringRef nameEnd = path.contains(' ') ? "\t\n" : "\n";
  out << "--- a/" << path << nameEnd << "+++ b/" << path << nameEnd;
  const std::vector<Change> changes = changesOf(file, edits);
  int shift = 0;
  for (auto change = changes.begin(); change != changes.end();) {
    const unsigned start = change->first - std::min(contextLines, change->first - 1);
    unsigned at = start;
    Hunk hunk;
    for (; change != changes.end() && change->first <= at + 2 * contextLines; ++change) {
      hunk.add(' ', linesOf(file, at, change->first));
      addChange(hunk, file, *change);
      at = change->end;
    }
    hunk.add(' ', linesOf(file, at, std::min(at + contextLines, file.lineCount() + 1)));
    out << "@@ -" << start << ',' << hunk.oldLines << " +" << start + shift << ',' << hunk.newLines
        << " @@\n"
        << hunk.body;
    shift += hunk.newLines - hunk.oldLines;
  }
}

} // namespace heapwarden::fix
