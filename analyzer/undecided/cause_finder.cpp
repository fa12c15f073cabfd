#include "analyzer/undecided/cause_finder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/undecided/network_list.hpp"
#include "interpreter/modules/loader.hpp"
#include "interpreter/modules/overlays.hpp"

namespace tsensor {
namespace {

/// Remedies take work, and nobody reads those of a file's hundredth cause.
constexpr std::size_t kMostCausesRemedied = 30;
constexpr std::size_t kMostCausesTried = 3;

std::string function_name(const Loss& loss) {
  if (loss.layer == nullptr) return std::string(loss.code->name.text());
  const bool is_whole =
      loss.code->kind == Code::Kind::Class || loss.code->name == entry_name(*loss.layer);
  return is_whole ? std::string(loss.layer->name.text())
                  : fmt::format("{}.{}", loss.layer->name.text(), loss.code->name.text());
}

/// For a compound statement, its condition or its iterable.
Place head_of(Place place) {
  const Node* value = is_statement(*place.node) ? value_of_statement(*place.node) : nullptr;
  return {place.file, value != nullptr ? value : place.node};
}

std::string why_result_is_unknown(Place place) {
  if (place.node->kind == NodeKind::ClassDef || place.node->kind == NodeKind::FunctionDef)
    return fmt::format("the definition of {} was not followed in full",
                       place.node->code->name.text());
  const std::string text = quoted_source(head_of(place));
  if (place.node->kind == NodeKind::For || place.node->kind == NodeKind::While)
    return fmt::format("values or sizes vary from turn to turn of the loop over {}", text);
  return fmt::format("what {} gives is known only when the program runs, or is not modelled", text);
}

/// The kind's name, and the message.
std::pair<std::string, std::string> describe(const Loss& loss) {
  const std::string& subject = loss.subject;
  switch (loss.kind) {
    case Loss::Kind::MissingPackage:
      return {"package", fmt::format("the package {} was not found", subject)};
    case Loss::Kind::UnreadPackage:
      return {"unmodelled", fmt::format("the package {} is neither modelled nor read", subject)};
    case Loss::Kind::MissingFile:
      return {"data", fmt::format("no data was found at {}", subject)};
    case Loss::Kind::WrittenFile:
      return {"data",
              fmt::format("{} is not read, since the program may have written it", subject)};
    case Loss::Kind::PrivateFile:
      return {"data", fmt::format("{} is outside the folders that may be read", subject)};
    case Loss::Kind::Checkpoint:
      return {"data", fmt::format("the checkpoint {} is not on this machine", subject)};
    case Loss::Kind::Option:
      return {"argument", subject.empty()
                              ? "the command line is not known"
                              : fmt::format("{} has no default, and no launch gives it", subject)};
    case Loss::Kind::RequiredOption:
      return {"argument", fmt::format("{} is required, and no launch gives it",
                                      subject.substr(0, subject.find('=')))};
    case Loss::Kind::Variable:
      return {"variable", fmt::format("the environment variable {} is not known", subject)};
    case Loss::Kind::Uncalled:
      return {"uncalled", fmt::format("nothing in this file calls {}, so its arguments are unknown",
                                      function_name(loss))};
    case Loss::Kind::Rerun:
      return {"uncalled", fmt::format("{} is also checked apart from its calls, for any arguments",
                                      function_name(loss))};
    case Loss::Kind::Unmodelled:
      return {"unmodelled", fmt::format("{} is not modelled or was not found", subject)};
    case Loss::Kind::Abandoned:
      return {"abandoned", subject};
    case Loss::Kind::Budget:
      return {"budget", subject};
    case Loss::Kind::Result:
      break;
  }
  return {"value", why_result_is_unknown(loss.place)};
}

/// What the model of a package leaves to its source, as torchvision's does its networks, comes with
/// installing the package.
Loss with_absent_package(Interpreter& in, Loss loss) {
  constexpr std::string_view kModule = "the module ";
  if (loss.kind != Loss::Kind::Unmodelled) return loss;
  const std::string name =
      loss.subject.substr(loss.subject.starts_with(kModule) ? kModule.size() : 0);
  const std::string package = name.substr(0, name.find('.'));
  if (!has_overlays(package) || loader(in).resolver().find_installed(package).is_found())
    return loss;
  return {Loss::Kind::MissingPackage, loss.place, package};
}

/// A library that wraps a layer's methods, as linen does, has them run as plain functions.
Loss with_layer(const Interpreter& in, Loss loss) {
  if (loss.code == nullptr || loss.layer != nullptr) return loss;
  for (const Ref<Class>& type : in.coverage.classes)
    if (type->code != nullptr && loss.code->name == entry_name(*type) &&
        std::ranges::count(type->code->body->children, loss.code, &Node::code) != 0)
      loss.layer = type.get();
  return loss;
}

RootCause cause_of(const Loss& loss) {
  const Code* named = loss.code;
  if (loss.layer != nullptr && function_name(loss) == loss.layer->name.text())
    named = loss.layer->code;
  const SourceFile& file = named != nullptr ? *named->file : *loss.place.file;
  const Span span = named != nullptr ? named->header : head_of(loss.place).node->span;
  auto [kind, message] = describe(loss);
  const bool is_shared = loss.kind <= Loss::Kind::Checkpoint;
  return {.kind = std::move(kind),
          .key = is_shared ? message : site_key(file.path(), span) + message,
          .location = Location::around(file, span),
          .message = std::move(message)};
}

}  // namespace

void CauseFinder::on_start(const SharedSource& /*file*/) { trace_.emplace(); }

void CauseFinder::on_operation(const Operation& operation) {
  if (operation.is_proved) return;
  const LossId loss = trace_->take_undecided(operation.result);
  if (sites_.try_emplace(operation.place.node, Site{operation.place.file, loss}).second &&
      loss != 0)
    note_lost_tensor(operation, loss);
}

void CauseFinder::note_lost_tensor(const Operation& operation, LossId loss) {
  if (tensors_.contains(loss)) return;
  for (const Operand& operand : operation.operands) {
    const Tensor* tensor = tensor_of(operand.value);
    if (operand.node == nullptr || operand.node->kind != NodeKind::Variable ||
        trace_->loss_of(operand.value) != loss)
      continue;
    if (tensor != nullptr) {
      tensors_.try_emplace(
          loss, LostTensor{{operation.place.file, operand.node}, tensor->shape.resolved()});
    } else if (operand.value.is_unknown() && (tensor_of(operation.result) != nullptr ||
                                              operation.place.node->op == Operator::MatMul)) {
      tensors_.try_emplace(loss,
                           LostTensor{{operation.place.file, operand.node}, Shape::unknown()});
    }
  }
}

void CauseFinder::on_assertion(Place place, bool is_proved) {
  if (!is_proved) sites_.try_emplace(place.node, Site{place.file, trace_->take_undecided({})});
}

void CauseFinder::on_abandoned(Place place, std::string_view /*reason*/) {
  sites_[place.node] = {place.file, trace_->why_abandoned(place.node)};
}

LossId CauseFinder::why_never_called(const NetworkLog::Network& network) const {
  const Class& type = *network.type;
  if (!NetworkLog::is_users(type)) return trace_->why_escaped(network.place.node);
  if (const LossId base = trace_->loss_of(network.type)) return base;
  const Value* entry = type.lookup(entry_name(type));
  const auto* method = entry != nullptr ? entry->as<Function>() : nullptr;
  if (const LossId escape = method != nullptr ? trace_->why_escaped(&method->code) : 0)
    return escape;
  const std::vector<Loss>& losses = trace_->losses();
  const auto run = std::ranges::find(losses, &type, &Loss::layer);
  return run != losses.end() ? static_cast<LossId>(run - losses.begin()) + 1 : 0;
}

void CauseFinder::add_networks(const Proposer& proposer, std::map<LossId, Blocked>& blocked,
                               Report& report) {
  const NetworkLog& log = *NetworkLog::current();
  for (const NetworkLog::Network& network : log.unchecked()) {
    const std::string key = network_key(network.place);
    const NetworkLog::BlindCall* call = log.blind_call_of(network);
    const LossId loss = trace_->first_of(call != nullptr ? call->loss : why_never_called(network));
    if (loss != 0) {
      Blocked& entry = blocked[loss];
      entry.cause.networks.push_back(key);
      if (call != nullptr && !entry.tensor && declaration_before(call->argument, Framework::NumPy))
        entry.tensor = {call->argument, call->shape, network.type.get()};
      // The layer that the program has built needs no arguments made up.
      const Loss& why = (*trace_)[loss];
      if (why.kind != Loss::Kind::Uncalled || why.layer != network.type.get()) continue;
      std::vector<Proposal> proposals =
          proposer.for_idle(network, call != nullptr ? call->shape : Shape::unknown());
      if (!proposals.empty()) proposals_[cause_of(why).key] = std::move(proposals);
      continue;
    }
    const auto& listed = *std::ranges::find(report.unseen.networks, key, &UncheckedNetwork::key);
    report.unseen.causes.push_back(
        {.kind = "uncalled",
         .key = key,
         .location = listed.location,
         .message = fmt::format("{} is built, and nothing calls it", listed.name),
         .networks = {key}});
    proposals_[key] = proposer.for_idle(network, Shape::unknown());
  }
}

void CauseFinder::on_finish(Evaluator& evaluator, Report& report) {
  Interpreter& in = evaluator.interpreter();
  const Proposer proposer(in, *trace_, options_);
  std::map<LossId, Blocked> blocked;
  for (const auto& [node, site] : sites_)
    if (const LossId loss = trace_->first_of(site.loss))
      blocked[loss].cause.sites.push_back(site_key(site.file->path(), node->span));
  add_networks(proposer, blocked, report);

  std::vector<std::pair<LossId, Blocked>> ranked(blocked.begin(), blocked.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& each) {
    return std::pair(!each.second.cause.networks.empty(), each.second.cause.sites.size());
  });
  for (std::size_t i = 0; i < ranked.size(); ++i) {
    auto& [loss, found] = ranked[i];
    const Loss why = with_absent_package(in, with_layer(in, (*trace_)[loss]));
    RootCause cause = cause_of(why);
    cause.sites = std::move(found.cause.sites);
    cause.networks = std::move(found.cause.networks);
    // The order of addresses must not show.
    std::ranges::sort(cause.sites);
    if (!found.tensor && tensors_.contains(loss)) found.tensor = tensors_.at(loss);
    if (i < kMostCausesRemedied && !proposals_.contains(cause.key))
      proposals_[cause.key] = proposer.for_loss(why, found.tensor);
    report.unseen.causes.push_back(std::move(cause));
  }
  trace_.reset();
  sites_.clear();
  tensors_.clear();
}

void CauseFinder::add_remedies(const SharedSource& file, Report& report) const {
  if (proposals_.empty()) return;
  RemedyTrials trials(file, options_, report);
  std::size_t tried = 0;
  for (RootCause& cause : report.unseen.causes) {
    const auto found = proposals_.find(cause.key);
    if (found == proposals_.end()) continue;
    std::vector<std::string> networks;
    for (const UncheckedNetwork& network : report.unseen.networks)
      if (std::ranges::count(cause.networks, network.key) != 0) networks.push_back(network.name);
    for (const Proposal& proposal : found->second) {
      const bool is_tried = !proposal.attempts.empty() && tried++ < kMostCausesTried;
      if (auto remedy = is_tried ? trials.choose(proposal, networks) : proposal.plain)
        cause.remedies.push_back(std::move(*remedy));
    }
  }
}

}  // namespace tsensor
