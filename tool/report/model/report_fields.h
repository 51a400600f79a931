// The fields of the JSON report that are stored as they are, for its reader and its writer alike.
// Each visitor takes a name and a member; `path` gets those that are stored relative to the root.
#pragma once

#include "tool/report/model/finding.h"

namespace heapwarden::report {

void visitFrame(auto &frame, auto &&field, auto &&path) {
  path("file", frame.file);
  field("line", frame.line);
  field("function", frame.function);
  path("module", frame.module);
  field("wrapper", frame.isWrapper);
  field("stripped", frame.isStripped);
  field("unloaded", frame.isUnloaded);
  field("statement", frame.statement);
}

/// Those that an event has in a record too.
void visitRecordedEvent(auto &event, auto &&field) {
  field(Field::Form, event.form);
  field(Field::Type, event.type);
  field(Field::TypeSize, event.typeSize);
  field(Field::HasDestructor, event.hasDestructor);
  field(Field::Cut, event.cut);
}

void visitEvent(auto &event, auto &&field) {
  visitRecordedEvent(event, field);
  field("type_from_caller", event.typeFromCaller);
  field("container", event.container);
  field("member", event.member);
  field("direct", event.direct);
  field("source", event.source);
  field("file_digest", event.fileDigest);
  field("changed_since_build", event.changedSinceBuild);
}

/// Those that a crash has in a record too.
void visitRecordedCrash(auto &crash, auto &&field) {
  field(Field::Signal, crash.signal);
  field(Field::Cause, crash.cause);
  field(Field::StackOverflow, crash.stackOverflow);
}

void visitCrash(auto &crash, auto &&field) {
  visitRecordedCrash(crash, field);
  field(Field::Address, crash.address);
  field("command", crash.command);
  field("count", crash.count);
}

/// Apart from its kind, status, totals and facts, its links to others, and its events.
void visitFinding(auto &finding, auto &&field, auto &&path) {
  field("message", finding.message);
  field("fingerprint", finding.fingerprint);
  field("suppressed_by_program", finding.suppressedByProgram);
  field("indirect", finding.indirect);
  field("points_back", finding.pointsBack);
  field("drawing", finding.drawing);
  field("module", finding.module);
  field("symbol", finding.symbol);
  path("holder_module", finding.holderModule);
  field("holder_symbol", finding.holderSymbol);
  field("watch_command", finding.watchCommand);
  field("tests", finding.tests);
  field("commands", finding.commands);
}

void visitChainLink(auto &link, auto &&field) {
  field("kind", link.kind);
  field("name", link.name);
  field("container", link.container);
}

} // namespace heapwarden::report
