#include "analyzer/names/headlines.hpp"

#include <algorithm>
#include <memory>

#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/lints/linter.hpp"
#include "analyzer/origins/wording.hpp"

namespace tsensor {
namespace {

class NameRequest final : public Inspector {
 public:
  bool wants_traces() const override { return true; }
  bool wants_names() const override { return true; }
  void on_diagnostic(const Failure& failure, Diagnostic& error) override {
    error.message = headline_of(failure, error);
  }
};

bool lacks_names(const Diagnostic& diagnostic) {
  return diagnostic.severity != Severity::Note && diagnostic.code != "syntax-error" &&
         diagnostic.message.find('?') != std::string::npos;
}

}  // namespace

void name_sizes_in_headlines(const SharedSource& file, const CheckOptions& options,
                             Report& report) {
  if (std::ranges::none_of(report.diagnostics, lacks_names)) return;
  const std::unique_ptr<Inspector> linter = make_linter();
  NameRequest request;
  const Report named = evaluate(file, options, {.inspectors = {&request, linter.get()}});
  for (Diagnostic& own : report.diagnostics) {
    const auto twin = std::ranges::find_if(named.diagnostics, [&](const Diagnostic& other) {
      return other.code == own.code && other.location.file == own.location.file &&
             same_span(other.location.span, own.location.span);
    });
    if (!lacks_names(own) || twin == named.diagnostics.end()) continue;
    own.message = twin->message;
    own.cause = twin->cause;
    own.operands = twin->operands;
  }
}

}  // namespace tsensor
