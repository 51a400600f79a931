#include "tool/rewrite/hooks.h"

#include "llvm/ADT/StringExtras.h"

namespace heapwarden {
namespace {

std::string traitsLiteral(const Candidate &site, Form form, unsigned long typeTraits = 0) {
  const unsigned long system = site.isSystem ? unsigned{__heapwarden_in_system_header} : 0;
  return "0x" + llvm::utohexstr(form | system | typeTraits, /*LowerCase=*/true);
}

/// The site, type and traits that the hooks without deduction take.
std::string typedArguments(const Unit &unit, const Candidate &site, Form form,
                           const KnownType &type) {
  return unit.siteLiteral(site.token) + ", " +
         (type.spelling.empty() ? "0" : stringLiteral(type.spelling)) + ", " +
         traitsLiteral(site, form, type.traits);
}

} // namespace

std::string Unit::siteLiteral(TokenIndex token) const {
  const Place place = tokens.place(token);
  return stringLiteral(dialect.mapPath(place.path) + ":" + std::to_string(place.line));
}

void hookNew(Unit &unit, Candidate &site, TokenRange expression, Form form,
             std::optional<TokenRange> possibleArray) {
  std::string traits = traitsLiteral(site, form);
  if (possibleArray)
    traits +=
        " + sizeof(::__heapwarden_rank< " + unit.tokens.spelling(*possibleArray) + " >()) - 1";
  unit.edits.wrap(expression, Layer::Result, "::__heapwarden_new(",
                  ", " + unit.siteLiteral(site.token) + ", " + traits + ")");
  site.state = Candidate::Hooked;
}

void hookDelete(Unit &unit, Candidate &site, TokenRange operand, Form form) {
  unit.edits.wrap(operand, Layer::Operand, "::__heapwarden_delete(",
                  ", " + unit.siteLiteral(site.token) + ", " + traitsLiteral(site, form) + ")");
  site.state = Candidate::Hooked;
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
    unit.edits.wrap(arguments, Layer::Operand, "__heapwarden_free(", rest);
    break;
  case __heapwarden_form_posix_memalign:
    // Its result comes back through an argument, so the hook makes the call.
    unit.edits.wrap({call.first, paren - 1}, Layer::Operand, "__heapwarden_posix_memalign(", "");
    unit.edits.replace(paren, ", ");
    unit.edits.replace(call.last, rest);
    break;
  case __heapwarden_form_strdup:
  case __heapwarden_form_strndup:
    unit.edits.wrap(call, Layer::Result, "__heapwarden_text(", rest);
    break;
  default:
    unit.edits.wrap(call, Layer::Result, "__heapwarden_block(", rest);
  }
  site.state = Candidate::Hooked;
}

} // namespace heapwarden
