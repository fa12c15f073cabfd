#include "cli/lsp/publisher.hpp"

#include <algorithm>

#include "cli/lsp/presentation.hpp"

namespace tsensor::lsp {

std::set<std::string> Publisher::replace(const std::string& finder,
                                         std::vector<Diagnostic> diagnostics) {
  std::set<std::string> names{finder};
  for (const auto* list : {&found_[finder], &diagnostics}) {
    for (const Diagnostic& diagnostic : *list) names.insert(diagnostic.location.file);
  }
  found_[finder] = std::move(diagnostics);
  if (found_[finder].empty()) found_.erase(finder);
  return names;
}

void Publisher::drop_from(const std::string& name) {
  for (auto& entry : found_) {
    std::erase_if(entry.second, [&](const Diagnostic& each) { return each.location.file == name; });
  }
}

std::vector<Json> Publisher::news_of(const std::string& name) {
  Publications now;
  std::map<std::string, std::int64_t> versions;
  if (const Buffer* buffer = files_.named(name)) {
    for (const Part& part : buffer->parts()) {
      now[part.uri] = {part.revision, Json::array()};
      if (part.version) versions[part.uri] = *part.version;
    }
  }
  for (const Diagnostic& diagnostic : diagnostics_for(name)) {
    if (const std::optional<Region> anchor = anchor_of(diagnostic, name, files_))
      now[anchor->uri].second.push_back(json_of(diagnostic, name, files_));
  }

  std::vector<Json> news;
  Publications& before = published_[name];
  for (const auto& [uri, content] : before) {
    if (!now.contains(uri)) news.push_back({{"uri", uri}, {"diagnostics", Json::array()}});
  }
  for (const auto& [uri, content] : now) {
    if (before.contains(uri) && before[uri] == content) continue;
    news.push_back({{"uri", uri}, {"diagnostics", content.second}});
    if (versions.contains(uri)) news.back()["version"] = versions[uri];
  }
  before = std::move(now);
  if (before.empty()) published_.erase(name);
  return news;
}

std::set<std::string> Publisher::finders_at(const OpenFiles::Spot& spot, const Range& range) const {
  const std::string& name = spot.buffer->name();
  std::set<std::string> finders;
  for (const auto& [finder, diagnostics] : found_) {
    for (const Diagnostic& each : diagnostics) {
      if ((finder == name || each.location.file == name) && is_shown_at(each, spot, range))
        finders.insert(finder);
    }
  }
  return finders;
}

Json Publisher::quick_fixes_at(const OpenFiles::Spot& spot, const Range& range) const {
  const std::string& name = spot.buffer->name();
  Json actions = Json::array();
  for (const Diagnostic& diagnostic : diagnostics_for(name)) {
    if (!is_shown_at(diagnostic, spot, range)) continue;
    for (Json& action : quick_fixes_for(diagnostic, name, files_))
      actions.push_back(std::move(action));
  }
  return actions;
}

std::vector<Diagnostic> Publisher::diagnostics_for(const std::string& name) const {
  std::vector<Diagnostic> all;
  for (const auto& [finder, diagnostics] : found_) {
    for (const Diagnostic& each : diagnostics) {
      if (finder == name || each.location.file == name) all.push_back(each);
    }
  }
  sort_and_merge(all);
  return all;
}

bool Publisher::is_shown_at(const Diagnostic& diagnostic, const OpenFiles::Spot& spot,
                            const Range& range) const {
  const std::optional<Region> anchor = anchor_of(diagnostic, spot.buffer->name(), files_);
  return anchor && anchor->uri == spot.part->uri && anchor->range.shares_line_with(range);
}

}  // namespace tsensor::lsp
