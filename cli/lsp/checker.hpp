#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "cli/lsp/buffer.hpp"
#include "cli/lsp/scheduler.hpp"
#include "cli/lsp/shape_index.hpp"
#include "cli/project/workspace.hpp"

namespace tsensor::lsp {

/// How much is worked out, from least to most. Only the first is quick enough to follow each key.
enum class Effort : std::uint8_t { Errors, Fixes, Values };

/// All that a check needs of the server. None of it changes but the attempt's flag.
struct Job {
  std::shared_ptr<const Attempt> attempt;
  Effort effort = Effort::Errors;
  Buffers buffers;
};

struct Result {
  std::vector<Diagnostic> diagnostics;
  /// Whether more effort could add notes and quick fixes.
  bool lacks_advice = false;
  /// Null unless they were the purpose, and the text could be checked.
  std::unique_ptr<ShapeIndex> shapes;
  Dependencies dependencies;
  /// What is wrong with the configuration, if that prevented the check.
  std::string complaint;
};

/// Does jobs for one thread, whose stack must hold `Evaluator::kStackBytes`.
class Checker {
 public:
  /// `disk` parses the files that are not open, for all threads.
  Checker(const Workspace::Options& options, Sources& disk);

  Result run(const Job& job);

 private:
  void check_buffer(const Job& job, Result& result);

  Workspace workspace_;
  std::optional<std::string> configuration_;
  Sources& disk_;
};

}  // namespace tsensor::lsp
