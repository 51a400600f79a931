#include "tool/report/output/text_output.h"

#include "tool/report/model/names.h"
#include "tool/report/model/trail.h"
#include "tool/report/output/notes.h"
#include "tool/report/output/profile_text.h"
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

/// Beyond the first, how many lines and how many call paths of one cause are shown.
constexpr size_t maxOtherLines = 10, maxOtherCallers = 2;
/// Of a longer stack only the two ends are shown, so that the notes after it stay on the screen.
constexpr size_t maxInnerCallers = 9, maxOuterCallers = 5;
constexpr size_t maxOwned = 8, maxCrashes = 10, maxTests = 20, maxPlacesOfTest = 5;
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

/// A whole finding in one line.
std::string lineOf(const Finding &finding, StringRef folder) {
  const Frame *place = finding.place();
  return (place ? locationOf(*place, folder) + ": " : "") + finding.message + " [" +
         report::nameOf(finding.kind).str() + "]";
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
  const bool isWrapped = event.place() != event.site();
  const StringRef call = isWrapped ? stem(event.place()[-1].function) : event.form.word();
  const StringRef word = call.take_until([](char c) { return c == '['; });
  const std::optional<size_t> at = event.direct || isWrapped ? findOnce(code, word) : std::nullopt;
  if (!at)
    return false;
  line().indent(width) << " | ";
  llvm::ListSeparator tab("\t");
  for (StringRef part : llvm::split(StringRef(source).take_front(*at), '\t'))
    (out << tab).indent(std::max(llvm::sys::locale::columnWidth(part), 0));
  const size_t length = StringRef(source).substr(*at).starts_with(call) ? call.size() : word.size();
  out << styled(green,
                "^" + std::string(length - 1, '~') + (advice.empty() ? "" : " ") + advice.str())
      << '\n';
  return true;
}

void TextPrinter::printFunction(const Event &event) {
  const Frame *place = event.place();
  const ArrayRef<Frame> inner(event.stack.data(), place);
  std::string through;
  if (const Frame *site = event.site(); site != place)
    for (const Frame &wrapper : llvm::reverse(ArrayRef(site, place)))
      through +=
          ", through " + shortName(wrapper.function) + " (" + locationOf(wrapper, folder) + ")";
  else if (!inner.empty() && stem(inner.back().function).ltrim('_') != event.form.word())
    through = ", through " + foldedFrames(inner);
  if (!place->function.empty() || !inner.empty())
    line() << "    in " << printable(nameOf(*place))
           << (through.empty() ? "" : styled(faint, through)) << '\n';
}

void TextPrinter::printCallers(const Event &event) {
  const Frame *place = event.place();
  // Without a user's frame, the libraries' are all there is to go by.
  const auto isShown = [&](const Frame &frame) { return frame.origin <= place->origin; };
  std::vector<std::string> callers;
  for (ArrayRef<Frame> rest = ArrayRef(event.stack).drop_front(place - event.stack.data() + 1);
       !rest.empty();) {
    const Frame &frame = rest.front();
    const ArrayRef<Frame> run = rest.take_while([&](const Frame &other) {
      return isShown(frame) ? locationKey(other) == locationKey(frame) : !isShown(other);
    });
    if (isShown(frame))
      callers.push_back(printable("    called from " + nameOf(frame) + " (" +
                                  locationOf(frame, folder) + ")" +
                                  (run.size() > 1 ? ", " + counted(run.size(), "time") : "")));
    else
      callers.push_back(styled(faint, "    called from " + foldedFrames(run)));
    rest = rest.drop_front(run.size());
  }
  if (callers.size() > maxInnerCallers + 1 + maxOuterCallers) {
    const auto first = callers.begin() + maxInnerCallers, end = callers.end() - maxOuterCallers;
    *first = styled(faint, "    (--html shows " + counted(end - first, "more caller") + ")");
    callers.erase(first + 1, end);
  }
  for (const std::string &caller : callers)
    line() << caller << '\n';
  if (event.cut && !place->function.empty())
    line() << styled(faint, "    (outer frames were not recorded)") << '\n';
}

void TextPrinter::printEvent(const Event &event, StringRef text) {
  if (event.stack.empty())
    return printMessage("note", text);
  printHeading(event.place(), "note", text);
  printSource(event, "");
  printFunction(event);
  printCallers(event);
}

void TextPrinter::printLine(StringRef text) { line() << printable(text) << '\n'; }

void TextPrinter::printOtherLine(const Finding &path) {
  printHeading(path.place(), "note", "also " + path.message);
  if (const Event *event = path.mainEvent()) {
    printSource(*event, "");
    printFunction(*event);
    if (!path.countsBlocks())
      printCallers(*event);
  }
}

void TextPrinter::printOtherCallers(const Finding &path, const Finding &first) {
  for (const LabelledEvent &each : eventsOf(path))
    if (each.role != HolderReleased &&
        !std::ranges::equal(each.event->stack, first.event(each.role).stack, {}, locationKey,
                            locationKey)) {
      printHeading(each.event->place(), "note", "also " + each.label + ", on this path");
      printCallers(*each.event);
    }
}

void TextPrinter::printOtherPaths(const Group &group) {
  const ArrayRef all = group.paths;
  const ArrayRef lines = all.slice(1, group.lines - 1).take_front(maxOtherLines);
  const ArrayRef callers = all.drop_front(group.lines).take_front(maxOtherCallers);
  for (const Finding *path : lines)
    printOtherLine(*path);
  for (const Finding *path : callers)
    printOtherCallers(*path, *all.front());
  const size_t omitted = all.size() - 1 - lines.size() - callers.size();
  if (omitted)
    printHeading(nullptr, "note", "--json lists " + counted(omitted, "more path"));
}

void TextPrinter::printFinding(const Group &group) {
  const Finding &finding = group.total;
  printHeading(finding.place(), group.isOwned || !finding.fails() ? "note" : "error",
               finding.message + " [" + nameOf(finding.kind).str() + "]");
  const std::vector<LabelledEvent> events = eventsOf(finding);
  std::string advice = adviceOf(finding);
  // A leak under its owner goes away with it, so the way to it matters little.
  const bool isBrief = group.isOwned && finding.countsBlocks();
  for (const LabelledEvent &each : ArrayRef(events).take_front()) {
    if (printSource(*each.event, advice))
      advice.clear();
    printFunction(*each.event);
    if (!isBrief)
      printCallers(*each.event);
  }
  if (!advice.empty())
    printHeading(nullptr, "note", advice);
  for (const std::string &note : group.notes(folder))
    printHeading(nullptr, "note", note);
  for (const LabelledEvent &each : ArrayRef(events).drop_front(!events.empty()))
    printEvent(*each.event, each.label);
  if (!isBrief)
    printOtherPaths(group);
  for (StringRef row : finding.drawing)
    line() << "    " << printable(row) << '\n';
}

void TextPrinter::printGroup(const Group &group, bool withCommands) {
  printFinding(group);
  if (const ArrayRef commands = group.total.commands; withCommands && !commands.empty())
    printHeading(nullptr, "note",
                 "seen in " + llvm::join(commands.take_front(maxCommands), "; ") +
                     (commands.size() > maxCommands ? "; and other commands" : ""));
  indent = 2;
  for (const Group &owned : ArrayRef(group.owned).take_front(maxOwned))
    printFinding(owned);
  if (group.owned.size() > maxOwned)
    printHeading(nullptr, "note",
                 "--html shows " + counted(group.owned.size() - maxOwned, "more consequence"));
  indent = 0;
  out << '\n';
}

void TextPrinter::printUnshown(const Group &group) {
  if (!group.total.shown)
    return printGroup(group, /*withCommands=*/false);
  std::set<uint64_t> lines;
  for (const Finding *path : group.paths)
    if (path->shown)
      lines.insert(lineKey(*path));
  const uint64_t start = out.tell();
  for (const Finding *path : group.paths)
    if (lines.size() <= maxOtherLines && lines.insert(lineKey(*path)).second)
      printOtherLine(*path);
  for (const Group &owned : group.owned)
    if (!owned.total.shown)
      printFinding(owned);
  if (out.tell() != start)
    out << '\n';
}

void TextPrinter::printCrash(const Crash &crash) {
  printEvent(crash.event, messageOf(crash));
  if (!crash.command.empty())
    printHeading(
        nullptr, "note",
        "seen in " + crash.command.str() +
            (crash.count > 1 ? "; " + counted(crash.count, "process") + " crashed here" : ""));
  out << '\n';
}

void TextPrinter::printTests(const std::vector<Group> &groups) {
  const auto byTest = failuresByTest(groups);
  for (const auto &[test, failures] : llvm::make_range(
           byTest.begin(), std::ranges::next(byTest.begin(), maxTests, byTest.end()))) {
    std::vector<std::string> places;
    for (const Group *group : ArrayRef(failures).take_front(maxPlacesOfTest)) {
      const Frame *place = group->total.place();
      places.push_back(nameOf(group->total.kind).str() +
                       (place ? " at " + locationOf(*place, folder) : ""));
    }
    printMessage("note", "test " + quoted(test) + ": " + llvm::join(places, ", ") +
                             (failures.size() > places.size() ? ", and more" : ""));
  }
  if (byTest.size() > maxTests)
    printMessage("note", "--junit lists " + counted(byTest.size() - maxTests, "more test"));
}

void TextPrinter::printFilters(const Report &report) {
  for (const Finding &leak : report.findings)
    if (leak.baselineBlocks && leak.status == Status::Known)
      printMessage("note", "known leak has grown from " + counted(leak.baselineBlocks, "block") +
                               ": " + lineOf(leak, folder));
  for (const Finding &entry : report.gone)
    printMessage("note", "baseline entry no longer occurs: " + lineOf(entry, folder));
  for (const SuppressionUse &use : report.suppressions)
    printMessage(
        "note", use.place + ": suppression " + quoted(use.text) +
                    (use.findings ? " matched " + counted(use.findings, "finding") : " is unused"));
}

void TextPrinter::printReport(const Report &report) {
  const auto isNew = [](const Finding &finding) { return finding.status == Status::New; };
  const std::vector<Group> groups = groupFindings(report.findings, isNew);
  for (const Group &group : groups)
    printGroup(group, /*withCommands=*/true);
  for (const Crash &crash : ArrayRef(report.crashes).take_front(maxCrashes))
    printCrash(crash);
  if (report.crashes.size() > maxCrashes)
    printMessage("note", "--json lists the crashes at " +
                             counted(report.crashes.size() - maxCrashes, "more line"));
  if (groups.size() > 1)
    printTests(groups);
  ProfilePrinter(*this, folder).printProfiles(report);
  printFilters(report);
  for (const std::string &note : report.verdict.notes)
    printMessage("note", note);
  for (const std::string &doubt : report.verdict.doubts)
    printMessage(report.verdict.status == protocol::statusForNoVerdict ? "error" : "note", doubt);
  printSummary(report.verdict.summary);
}

} // namespace heapwarden::report
