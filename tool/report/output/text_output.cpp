#include "tool/report/output/text_output.h"

#include "tool/report/model/names.h"
#include "tool/report/model/trail.h"
#include "tool/report/output/wording.h"
#include "tool/support/plain_text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Locale.h"
#include "llvm/Support/Path.h"

using llvm::ArrayRef;
using llvm::StringRef;

namespace heapwarden::report {
namespace {

constexpr size_t maxPaths = 20;
constexpr size_t maxCommands = 3;
constexpr size_t maxNameLength = 100;
constexpr llvm::StringLiteral bold = "1", red = "1;31", green = "1;32", cyan = "1;36", faint = "2";

std::string shortName(StringRef function) {
  const StringRef name = qualifiedName(function);
  return name.size() > maxNameLength / 2 ? withoutTemplateArguments(name) : name.str();
}

std::string nameOf(const Frame &frame) {
  const StringRef name = readable(frame.function);
  if (name.empty())
    return "an unnamed function";
  if (stem(name) == staticInitializer)
    return "a static initializer";
  return name.size() > maxNameLength ? shortName(name) : name.str();
}

/// Where `word` stands alone in `line`, if it does so exactly once.
std::optional<size_t> findOnce(StringRef line, StringRef word) {
  const auto isNamePart = [&](size_t at) {
    return at < line.size() && (llvm::isAlnum(line[at]) || line[at] == '_');
  };
  std::optional<size_t> found;
  for (size_t at = 0; !word.empty() && (at = line.find(word, at)) != StringRef::npos; ++at)
    if (!isNamePart(at - 1) && !isNamePart(at + word.size())) {
      if (found)
        return std::nullopt;
      found = at;
    }
  return found;
}

/// A run of library frames, by the outermost that has a name: the one that the user called.
std::string foldedFrames(ArrayRef<Frame> frames) {
  const auto named = llvm::find_if(llvm::reverse(frames),
                                   [](const Frame &frame) { return !frame.function.empty(); });
  const Frame &frame = named == frames.rend() ? frames.back() : *named;
  std::string text = shortName(frame.function);
  if (!frame.file.starts_with("/") && !frame.module.empty())
    text += (text.empty() ? "" : " in ") + llvm::sys::path::filename(frame.module).str();
  if (text.empty())
    return counted(frames.size(), "library frame");
  return frames.size() == 1 ? text : text + " (" + counted(frames.size(), "library frame") + ")";
}

} // namespace

std::string TextPrinter::styled(StringRef style, StringRef text) const {
  return colour ? ("\033[" + style + "m" + printable(text) + "\033[0m").str() : printable(text);
}

void TextPrinter::printHeading(const Frame *place, StringRef severity, StringRef text) {
  const bool isError = severity == "error";
  line();
  if (place)
    out << styled(bold, locationOf(*place, folder) + ": ");
  out << styled(isError ? red : cyan, severity.str() + ": ")
      << (isError ? styled(bold, text) : printable(text)) << '\n';
}

void TextPrinter::printMessage(StringRef severity, StringRef text) {
  out << styled(bold, "heapwarden: ");
  printHeading(nullptr, severity, text);
}

void TextPrinter::printSummary(StringRef text) {
  out << styled(bold, "heapwarden: " + text.str()) << '\n';
}

bool TextPrinter::printSource(const Event &event, StringRef advice) {
  const std::string source = printable(event.source);
  const std::string margin = std::to_string(event.place()->line);
  const unsigned width = std::max<size_t>(margin.size(), 5);
  if (!source.empty())
    line() << llvm::right_justify(margin, width) << " | " << source << '\n';
  if (!source.empty() && event.changedSinceBuild)
    line().indent(width) << " | " << styled(faint, "(the file is newer than the program)") << '\n';
  const StringRef code = StringRef(source).split("//").first.split("/*").first;
  const StringRef word = event.form.take_until([](char c) { return c == '['; });
  const std::optional<size_t> at = event.direct ? findOnce(code, word) : std::nullopt;
  if (!at)
    return false;
  line().indent(width) << " | ";
  llvm::ListSeparator tab("\t");
  for (StringRef part : llvm::split(StringRef(source).take_front(*at), '\t'))
    (out << tab).indent(std::max(llvm::sys::locale::columnWidth(part), 0));
  const size_t length =
      StringRef(source).substr(*at).starts_with(event.form) ? event.form.size() : word.size();
  out << styled(green,
                "^" + std::string(length - 1, '~') + (advice.empty() ? "" : " ") + advice.str())
      << '\n';
  return true;
}

void TextPrinter::printStack(const Event &event, bool withPlace) {
  const Frame *place = event.place();
  // Without a user's frame, the libraries' are all there is to go by.
  const auto isShown = [&](const Frame &frame) { return frame.origin <= place->origin; };
  const auto print = [&](StringRef lead, const Frame &frame, StringRef suffix) {
    line() << "    " << lead << printable(nameOf(frame)) << " ("
           << printable(locationOf(frame, folder)) << ")" << suffix << '\n';
  };
  const ArrayRef<Frame> inner(event.stack.data(), place);
  const bool addsNothing = inner.empty() || stem(inner.back().function).ltrim('_') == event.form;
  if (withPlace && (!place->function.empty() || !inner.empty()))
    line() << "    in " << printable(nameOf(*place))
           << (addsNothing ? "" : styled(faint, ", through " + foldedFrames(inner))) << '\n';
  for (ArrayRef<Frame> rest = ArrayRef(event.stack).drop_front(inner.size() + 1); !rest.empty();) {
    const Frame &frame = rest.front();
    const ArrayRef<Frame> run = rest.take_while([&](const Frame &other) {
      return isShown(frame) ? locationKey(other) == locationKey(frame) : !isShown(other);
    });
    if (isShown(frame))
      print("called from ", frame, run.size() > 1 ? ", " + counted(run.size(), "time") : "");
    else
      line() << styled(faint, "    called from " + foldedFrames(run)) << '\n';
    rest = rest.drop_front(run.size());
  }
  if (event.cut && !place->function.empty())
    line() << styled(faint, "    (outer frames were not recorded)") << '\n';
}

void TextPrinter::printOtherPaths(const Group &group) {
  for (const Finding *path : ArrayRef(group.paths).take_front(maxPaths).drop_front()) {
    const std::vector<LabelledEvent> events = eventsOf(*path), first = eventsOf(*group.paths[0]);
    const auto sameFrame = [](const Frame &a, const Frame &b) {
      return locationKey(a) == locationKey(b);
    };
    for (auto [event, firstEvent] : llvm::zip(events, first))
      if (!std::ranges::equal(event.event->stack, firstEvent.event->stack, sameFrame)) {
        printHeading(event.event->place(), "note", "also " + event.label + ", on this path");
        printStack(*event.event, /*withPlace=*/false);
      }
  }
  if (group.paths.size() > maxPaths)
    printHeading(nullptr, "note",
                 "--json lists " + counted(group.paths.size() - maxPaths, "more path"));
}

void TextPrinter::printFinding(const Group &group) {
  const Finding &finding = group.total;
  printHeading(finding.place(), group.isOwned || !finding.fails() ? "note" : "error",
               finding.message + " [" + nameOf(finding.kind).str() + "]");
  const std::vector<LabelledEvent> events = eventsOf(finding);
  std::string advice = adviceOf(finding);
  for (const LabelledEvent &each : ArrayRef(events).take_front()) {
    if (printSource(*each.event, advice))
      advice.clear();
    printStack(*each.event, /*withPlace=*/true);
  }
  if (!advice.empty())
    printHeading(nullptr, "note", advice);
  for (const std::string &note : group.notes(folder))
    printHeading(nullptr, "note", note);
  for (const LabelledEvent &each : ArrayRef(events).drop_front(!events.empty())) {
    printHeading(each.event->place(), "note", each.label);
    printSource(*each.event, "");
    printStack(*each.event, /*withPlace=*/true);
  }
  printOtherPaths(group);
  for (StringRef row : finding.facts.drawing)
    line() << "    " << printable(row) << '\n';
}

void TextPrinter::printGroup(const Group &group, bool withCommands) {
  printFinding(group);
  if (const ArrayRef commands = group.total.commands; withCommands && !commands.empty())
    printHeading(nullptr, "note",
                 "seen in " + llvm::join(commands.take_front(maxCommands), "; ") +
                     (commands.size() > maxCommands ? "; and other commands" : ""));
  indent = 2;
  for (const Group &owned : group.owned)
    printFinding(owned);
  indent = 0;
  out << '\n';
}

void TextPrinter::printFilters(const Report &report) {
  for (const Finding &entry : report.gone) {
    const Frame *place = entry.place();
    printMessage("note", "baseline entry no longer occurs: " +
                             (place ? locationOf(*place, folder) + ": " : "") + entry.message +
                             " [" + nameOf(entry.kind).str() + "]");
  }
  for (const SuppressionUse &use : report.suppressions)
    printMessage(
        "note", use.place + ": suppression " + quoted(use.text) +
                    (use.findings ? " matched " + counted(use.findings, "finding") : " is unused"));
}

void TextPrinter::printReport(const Report &report) {
  const auto isNew = [](const Finding &finding) { return finding.status == Status::New; };
  for (const Group &group : groupFindings(report.findings, isNew))
    printGroup(group, /*withCommands=*/true);
  printFilters(report);
  for (const std::string &doubt : report.verdict.doubts)
    printMessage(report.verdict.status == noVerdictStatus ? "error" : "note", doubt);
  printSummary(report.verdict.summary);
}

} // namespace heapwarden::report
