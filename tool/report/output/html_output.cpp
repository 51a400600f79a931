#include "tool/report/output/outputs.h"

#include "tool/report/model/names.h"
#include "tool/report/output/groups.h"
#include "tool/report/output/notes.h"
#include "tool/report/output/profile_html.h"
#include "tool/report/output/wording.h"
#include "tool/support/plain_text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using llvm::ArrayRef;
using llvm::StringRef;

namespace heapwarden::report {
namespace {

#include "page_assets.inc"

/// How many findings show at first; the script shows more. A browser lays out only these.
constexpr size_t pageSize = 200;
constexpr size_t maxSites = 15;
constexpr size_t maxPaths = 20;
constexpr size_t maxOpenCommands = 2;

StringRef statusName(const Finding &finding) {
  return statusNames[static_cast<size_t>(finding.status)];
}

class HtmlWriter {
public:
  HtmlWriter(const Report &report, llvm::raw_ostream &out)
      : report(report), out(out),
        groups(groupFindings(report.findings, [](const Finding &) { return true; })) {}

  void write() {
    out << "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
           "<meta name=viewport content=\"width=device-width\">\n"
           "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
           "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
           "<title>heapwarden report</title>\n<style>\n"
        << pageStyle << "</style>\n";
    writeHeader();
    writeSites();
    writeFilters();
    out << "<main data-page-size=" << pageSize << ">\n";
    for (auto [index, group] : llvm::enumerate(groups))
      writeArticle(index, group);
    out << "</main>\n<button id=more hidden>Show more</button>\n";
    for (const std::shared_ptr<Profile> &profile : report.profiles)
      writeProfileHtml(*profile, report.root, out,
                       [&](const Event &event, StringRef label) { writeEvent(event, label); });
    writeLeftovers();
    out << "<script>\n" << pageScript << "</script>\n";
  }

private:
  void element(StringRef opening, StringRef text) {
    out << '<' << opening << '>' << markup(text) << "</" << opening.split(' ').first << '>';
  }

  std::string placeOf(const Finding &finding) const {
    return finding.place() ? locationOf(*finding.place(), report.root) : "";
  }

  void writeHeader() {
    const int status = report.verdict.status;
    out << "<header><h1>heapwarden ";
    element(status == 0 ? "span class=passed" : "span class=failed",
            status == 0                              ? "passed"
            : status == protocol::statusForNoVerdict ? "no verdict"
                                                     : "failed");
    out << "</h1>";
    element("p id=summary", report.verdict.summary);
    for (const Run &run : report.runs)
      element("p class=command", run.command);
    for (const std::string &doubt : report.verdict.doubts)
      element("p class=doubt", doubt);
    out << "</header>\n";
  }

  void writeSites() {
    struct Site {
      const Finding *leak;
      size_t article;
    };
    std::vector<Site> sites;
    for (size_t index = 0; index < groups.size(); ++index) {
      const auto add = [&](const Group &group) {
        if (group.total.kind == Kind::Leak && group.total.status != Status::Suppressed)
          sites.push_back({&group.total, index});
      };
      add(groups[index]);
      llvm::for_each(groups[index].owned, add);
    }
    if (sites.empty())
      return;
    llvm::stable_sort(sites, [](Site a, Site b) { return a.leak->bytes > b.leak->bytes; });
    out << "<details><summary>Leaked bytes by site</summary>\n<table id=sites>\n"
           "<tr><th>Site<th>Type<th>Blocks<th>Bytes<th>\n";
    for (auto [leak, article] : ArrayRef(sites).take_front(maxSites)) {
      const Event made = leak->events[Allocated].value_or(Event());
      out << "<tr><td>";
      element("a href=#f" + std::to_string(article), placeOf(*leak));
      element("td", made.container.ends_with("string") ? made.container : made.type);
      element("td", number(leak->blocks));
      element("td", number(leak->bytes));
      out << "<td><progress max=" << std::max<uint64_t>(sites.front().leak->bytes, 1)
          << " value=" << leak->bytes << "></progress>\n";
    }
    out << "</table>\n";
    if (sites.size() > maxSites)
      element("p",
              counted(sites.size() - maxSites, "smaller site") + " follow among the findings.");
    out << "</details>\n";
  }

  void writeFilters() {
    if (groups.empty())
      return;
    out << "<form id=filters><input type=search aria-label=Search placeholder=\"File, function, "
           "type or test\">";
    std::set<StringRef> tests;
    for (const Group &group : groups)
      tests.insert(group.total.tests.begin(), group.total.tests.end());
    if (!tests.empty()) {
      out << "<select aria-label=Test><option value=\"\">All tests</option>";
      for (StringRef test : tests)
        element("option value=\"" + markup(test) + '"', test);
      out << "</select>";
    }
    const auto writeBox = [&](StringRef group, StringRef value, auto isCounted) {
      if (const size_t count = llvm::count_if(groups, isCounted))
        out << "<label><input type=checkbox checked name=" << group << " value=" << value << "> "
            << value << " (" << number(count) << ")</label>";
    };
    for (Kind kind : allKinds())
      writeBox("kind", nameOf(kind), [&](const Group &group) { return group.total.kind == kind; });
    for (StringRef status : statusNames)
      writeBox("status", status,
               [&](const Group &group) { return statusName(group.total) == status; });
    out << "<output></output></form>\n";
  }

  void writeEvent(const Event &event, StringRef label, bool isOpen = false) {
    out << (isOpen ? "<details open><summary>" : "<details><summary>");
    element("code", locationOf(*event.place(), report.root));
    out << ' ' << markup(label);
    if (!event.source.empty())
      element("pre data-line=" + std::to_string(event.place()->line), event.source);
    out << "</summary><ol>";
    for (const Frame &frame : event.stack) {
      out << (frame.origin == Origin::User && !frame.isWrapper ? "<li>" : "<li class=library>")
          << markup(readable(frame.function)) << ' ';
      element("code", locationOf(frame, report.root));
    }
    out << (event.cut ? "<li class=library>outer frames were not recorded" : "")
        << "</ol></details>";
  }

  /// The first finding of the page shows its stack at once.
  void writeFinding(const Group &group, bool isFirst = false) {
    const Finding &finding = group.total;
    out << "<h3>";
    element("span class=kind", nameOf(finding.kind));
    if (finding.status != Status::New)
      element("span class=status", statusName(finding));
    out << ' ' << markup(finding.message) << "</h3>";
    if (const std::string advice = adviceOf(finding); !advice.empty())
      element("p class=advice", advice);
    for (const std::string &note : group.notes(report.root))
      element("p", note);
    for (const LabelledEvent &each : eventsOf(*group.paths.front()))
      writeEvent(*each.event, each.label,
                 isFirst && each.event == group.paths.front()->mainEvent());
    if (group.paths.size() > 1) {
      out << "<details><summary>" << counted(group.paths.size(), "call path")
          << (group.lines > 1 ? ", from " + counted(group.lines, "line") : "") << "</summary>";
      for (const Finding *path : ArrayRef(group.paths).take_front(maxPaths)) {
        element("h4", path->message);
        for (const LabelledEvent &each : eventsOf(*path))
          writeEvent(*each.event, each.label);
      }
      if (group.paths.size() > maxPaths)
        element("p", "The JSON report has the others.");
      out << "</details>";
    }
    if (!finding.drawing.empty())
      element("pre class=drawing", llvm::join(finding.drawing, "\n"));
  }

  void writeCommands(ArrayRef<StringRef> commands) {
    const bool isFolded = commands.size() > maxOpenCommands;
    if (isFolded)
      out << "<details><summary>" << counted(commands.size(), "command") << "</summary>";
    for (StringRef command : commands)
      element("p class=command", command);
    out << (isFolded ? "</details>" : "");
  }

  void writeArticle(size_t index, const Group &group) {
    out << "<article id=f" << index << " data-kind=" << nameOf(group.total.kind)
        << " data-status=" << statusName(group.total) << (index < pageSize ? ">" : " hidden>");
    writeFinding(group, index == 0);
    for (StringRef test : group.total.tests)
      element("data class=test hidden", test);
    writeCommands(group.total.commands);
    for (const Group &owned : group.owned) {
      out << "<section>";
      writeFinding(owned);
      out << "</section>";
    }
    out << "</article>\n";
  }

  void writeLeftovers() {
    if (!report.crashes.empty())
      out << "<h2>Crashes</h2>\n";
    for (const Crash &crash : report.crashes) {
      element("h3", messageOf(crash));
      if (!crash.event.stack.empty())
        writeEvent(crash.event, "crashed here", /*isOpen=*/groups.empty());
      element("p class=command", crash.command);
    }
    if (!report.gone.empty())
      out << "<h2>Baseline entries that no longer occur</h2>\n";
    for (const Finding &entry : report.gone)
      element("p", placeOf(entry) + ": " + entry.message);
    if (report.suppressions.empty())
      return;
    out << "<h2>Suppressions</h2>\n<table><tr><th>Place<th>Entry<th>Findings\n";
    for (const SuppressionUse &use : report.suppressions) {
      out << "<tr>";
      element("td", use.place);
      element("td", use.text);
      element("td", use.findings ? number(use.findings) : "unused");
    }
    out << "</table>\n";
  }

  const Report &report;
  llvm::raw_ostream &out;
  std::vector<Group> groups;
};

} // namespace

void writeHtml(const Report &report, llvm::raw_ostream &out) { HtmlWriter(report, out).write(); }

} // namespace heapwarden::report
