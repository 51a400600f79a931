#include "tool/report/output/profile_html.h"

#include "tool/report/model/names.h"
#include "tool/report/output/call_tree.h"
#include "tool/report/output/profile_wording.h"
#include "tool/report/output/wording.h"
#include "tool/support/plain_text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::ArrayRef;
using llvm::StringRef;

namespace heapwarden::report {
namespace {

/// The style sheet has a colour for each band.
constexpr size_t maxBands = 6, maxGrowingBands = 3, maxGrowing = 20;
/// A bar of the flame graph that is less than this part of the whole is left out.
constexpr uint64_t narrowestBar = 5000;

/// Draws in a square of 100 by 100, which the style sheet stretches.
class Plot {
public:
  Plot(ArrayRef<Sample> samples, uint64_t top) : samples(samples), top(top) {}

  void writeArea(ArrayRef<uint64_t> bytes, StringRef style, StringRef title,
                 llvm::raw_ostream &out) const {
    out << "<polygon class=" << style << " points=\"0,100";
    for (auto [sample, value] : llvm::zip(samples, bytes))
      out << llvm::formatv(" {0:f2},{1:f2}",
                           percent(sample.microseconds, samples.back().microseconds),
                           100 - percent(value, top));
    out << " 100,100\"><title>" << markup(title) << "</title></polygon>";
  }

  static double percent(uint64_t part, uint64_t whole) {
    return 100 * static_cast<double>(part) / static_cast<double>(std::max<uint64_t>(whole, 1));
  }
  static constexpr StringRef opening = "viewBox=\"0 0 100 100\" preserveAspectRatio=none role=img>";

private:
  ArrayRef<Sample> samples;
  uint64_t top;
};

void writeTimeline(const Profile &profile, StringRef root, llvm::raw_ostream &out) {
  // What grows lies at the bottom, where its slope is its own.
  auto bands = llvm::to_vector_of<const ProfileSite *>(
      llvm::make_pointer_range(profile.growing().take_front(maxGrowingBands)));
  for (const ProfileSite &site : profile.sites)
    if (bands.size() < maxBands && !site.trend.growth)
      bands.push_back(&site);
  const Sample &peak = profile.samples[profile.peak()];
  const Plot plot(profile.samples, peak.bytes);
  std::vector<uint64_t> heights;
  heights.reserve(profile.samples.size());
  for (const Sample &sample : profile.samples)
    heights.push_back(sample.bytes);
  out << "<figure class=timeline><figcaption>Live bytes; the peak was " << sizeText(peak.bytes)
      << ", at " << durationText(peak.microseconds) << "</figcaption><svg " << Plot::opening;
  plot.writeArea(heights, "other", "other sites", out);
  for (size_t count = bands.size(); count; --count) {
    for (auto [index, height] : llvm::enumerate(heights)) {
      height = 0;
      for (const ProfileSite *site : ArrayRef(bands).take_front(count))
        height += site->bytes[index];
    }
    plot.writeArea(heights, "band" + std::to_string(count), labelOf(*bands[count - 1], root), out);
  }
  out << "</svg><p class=axis>";
  for (uint64_t quarter = 0; quarter <= 4; ++quarter)
    out << "<span>" << durationText(profile.samples.back().microseconds / 4 * quarter) << "</span>";
  out << "</p><ul>";
  for (auto [index, site] : llvm::enumerate(bands))
    out << "<li class=band" << index + 1 << '>' << markup(labelOf(*site, root))
        << (site->trend.growth ? " (keeps growing)" : "");
  out << "<li class=other>other sites</ul></figure>\n";
}

void openBar(StringRef label, uint64_t bytes, uint64_t parentBytes, bool isGrowing,
             llvm::raw_ostream &out) {
  const std::string text = markup(label.str() + ", " + sizeText(bytes));
  out << llvm::formatv("<div style=\"--part:{0:f3}%\">", Plot::percent(bytes, parentBytes))
      << (isGrowing ? "<button class=growing" : "<button") << " title=\"" << text << "\">" << text
      << "</button>";
}

void writeFlame(const CallTree &tree, uint64_t parentBytes, const Profile &profile, StringRef root,
                llvm::raw_ostream &out) {
  const size_t peak = profile.peak();
  const uint64_t least = profile.samples[peak].bytes / narrowestBar;
  const Frame *frame = tree.frame;
  openBar(frame ? withoutTemplateArguments(qualifiedName(readable(frame->function))) + " (" +
                      locationOf(*frame, root) + ")"
                : "all",
          tree.bytes, parentBytes, tree.isGrowing, out);
  for (const CallTree &child : tree.children)
    if (child.bytes >= least)
      writeFlame(child, tree.bytes, profile, root, out);
  for (const ProfileSite *site : tree.sites)
    if (site->bytes[peak] >= least) {
      openBar(makerOfBlocks(site->allocated), site->bytes[peak], tree.bytes, site->trend.growth,
              out);
      out << "</div>";
    }
  out << "</div>";
}

} // namespace

void writeProfileHtml(const Profile &profile, StringRef root, llvm::raw_ostream &out,
                      llvm::function_ref<void(const Event &, StringRef)> writeEvent) {
  out << "<section class=profile><h2>Profile of " << markup(titleOf(profile))
      << lackOfGrowth(profile) << "</h2>\n";
  const Profile lines = profile.byLine();
  for (const ProfileSite &site : lines.growing().take_front(maxGrowing)) {
    out << "<div class=grows><svg " << Plot::opening;
    Plot(profile.samples, site.mostBytes()).writeArea(site.bytes, "band1", "its live bytes", out);
    out << "</svg><h3>" << markup(growthOf(site, profile)) << "</h3><p>"
        << markup(holdersOf(site, root)) << "</p>";
    if (site.allocated.place())
      writeEvent(site.allocated, "allocated here");
    out << "</div>\n";
  }
  writeTimeline(lines, root, out);
  out << "<figure class=flame><figcaption>Who held the peak. Red keeps growing; click a bar to "
         "widen it</figcaption>";
  const CallTree tree = CallTree::of(profile, profile.peak(), CallTree::Root::Outermost);
  writeFlame(tree, tree.bytes, profile, root, out);
  out << "</figure></section>\n";
}

} // namespace heapwarden::report
