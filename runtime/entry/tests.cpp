#include "runtime/entry/tests.h"

#include "runtime/base/environment.h"
#include "runtime/check/epoch.h"
#include "runtime/entry/export.h"
#include "runtime/finding/test_names.h"
#include "runtime/include/heapwarden/heapwarden.h"
#include "runtime/platform/glibc/next_functions.h"

namespace heapwarden {
namespace {

/// pytest keeps "NAME (setup)", "NAME (call)" or "NAME (teardown)" here.
constexpr const char *pytestVariable = "PYTEST_CURRENT_TEST";

void startTest(std::string_view name) {
  if (const char *current = currentTest(); name != (current ? current : ""))
    noteTest(name, startEpoch());
}

void followPytest(std::string_view value) {
  // Nothing tells when the last teardown ends, and what comes after it is no test's.
  if (value.ends_with(" (teardown)"))
    value = {};
  startTest({value.data(), std::min(value.rfind(" ("), value.size())});
}

} // namespace

void inheritTest(char *const *environment) {
  if (const char *value = variableIn(environment, pytestVariable))
    followPytest(value);
}

} // namespace heapwarden

using namespace heapwarden;

void heapwarden_test(const char *name) { startTest(name ? name : ""); }

/// Weak, since some programs bring their own.
HEAPWARDEN_EXPORT __attribute__((weak)) int setenv(const char *name, const char *value,
                                                   int overwrite) noexcept {
  // glibc's own refuses a null name, though its header rules that out.
  if (const char *volatile given = name; given && std::string_view(given) == pytestVariable)
    followPytest(value);
  return next::setenv(name, value, overwrite);
}
