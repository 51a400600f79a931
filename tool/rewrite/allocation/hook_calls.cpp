#include "tool/rewrite/allocation/hook_calls.h"

namespace heapwarden::rewrite {
namespace {

// `new T` becomes `new[]` by an addition, where T turns out to be an array.
static_assert(__heapwarden_form_new_array == __heapwarden_form_new + 1);

std::string siteLiteral(const Unit &unit, const Candidate &site) {
  const Place place = unit.tokens.place(site.token);
  return stringLiteral(unit.dialect.mapPath(place.path) + ":" + std::to_string(place.line));
}

std::string traitsLiteral(const Unit &unit, const Candidate &site, Form form,
                          unsigned long traits = 0) {
  if (site.isSystem)
    traits |= __heapwarden_in_system_header;
  if (site.kind == Candidate::Delete && unit.tokens.is(site.token - 1, tok::coloncolon))
    traits |= __heapwarden_global_delete;
  return hexLiteral(traits | form);
}

/// The site, type and traits that the hooks without deduction take.
std::string typedArguments(Unit &unit, const Candidate &site, Form form, const KnownType &type) {
  unit.hookHeaders.insert("malloc_family.h");
  return siteLiteral(unit, site) + ", " +
         (type.spelling.empty() ? "0" : stringLiteral(type.spelling)) + ", " +
         traitsLiteral(unit, site, form, type.traits);
}

/// Wraps the tokens in a hook that deduces their type.
void wrapInTemplate(Unit &unit, Candidate &site, TokenRange range, Layer layer, const char *hook,
                    const std::string &traits) {
  unit.hookHeaders.insert("new_delete.h");
  unit.edits.wrap(range, layer, unit.hookName(hook) + "(",
                  ", " + siteLiteral(unit, site) + ", " + traits + ")");
  site.state = Candidate::Hooked;
}

} // namespace

void hookNew(Unit &unit, Candidate &site, TokenRange expression, Form form,
             std::optional<TokenRange> possibleArray, unsigned long flags) {
  std::string traits = traitsLiteral(unit, site, form, flags);
  if (possibleArray)
    traits +=
        " + (sizeof(::__heapwarden_rank< " + unit.tokens.spelling(*possibleArray) + " >(0)) > 1)";
  wrapInTemplate(unit, site, expression, Layer::Result, "new", traits);
}

void hookPlacement(Unit &unit, Candidate &site, TokenRange expression) {
  wrapInTemplate(unit, site, expression, Layer::Result, "place",
                 traitsLiteral(unit, site, __heapwarden_form_placement_new));
}

void hookDelete(Unit &unit, Candidate &site, TokenRange operand, Form form) {
  wrapInTemplate(unit, site, operand, Layer::Operand, "delete", traitsLiteral(unit, site, form));
}

void hookNewOfType(Unit &unit, Candidate &site, TokenRange expression, Form form,
                   const KnownType &type) {
  unit.edits.wrap(expression, Layer::Result,
                  "((__typeof__(" + unit.tokens.spelling(expression) +
                      "))__heapwarden_block((void *)",
                  ", " + typedArguments(unit, site, form, type) + "))");
  site.state = Candidate::Hooked;
}

void hookDeleteOfType(Unit &unit, Candidate &site, TokenRange operand, Form form,
                      const KnownType &type) {
  unit.edits.wrap(operand, Layer::Operand,
                  "(__typeof__(+" + unit.tokens.spelling(operand) + "))__heapwarden_free((void *)",
                  ", " + typedArguments(unit, site, form, type) + ")");
  site.state = Candidate::Hooked;
}

void hookMallocCall(Unit &unit, Candidate &site, TokenRange call, const KnownType &type) {
  const Form form = findMallocFunction(unit.tokens.spelling(site.token))->form;
  const std::string rest = ", " + typedArguments(unit, site, form, type) + ")";
  const TokenIndex paren = unit.tokens.partner(call.last);
  const TokenRange arguments{paren + 1, call.last - 1};
  switch (form) {
  case __heapwarden_form_free:
    unit.edits.wrap(arguments, Layer::Operand, unit.hookName("free("), rest);
    break;
  case __heapwarden_form_posix_memalign:
    // Its result comes back through an argument, so the hook makes the call.
    unit.edits.wrap({call.first, paren - 1}, Layer::Operand, unit.hookName("posix_memalign("), "");
    unit.edits.replace(paren, ", ");
    unit.edits.replace(call.last, rest);
    break;
  case __heapwarden_form_strdup:
  case __heapwarden_form_strndup:
    unit.edits.wrap(call, Layer::Result, unit.hookName("text("), rest);
    break;
  default:
    unit.edits.wrap(call, Layer::Result, unit.hookName("block("), rest);
  }
  site.state = Candidate::Hooked;
}

} // namespace heapwarden::rewrite
