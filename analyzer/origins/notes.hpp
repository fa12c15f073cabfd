#pragma once

#include <string>
#include <vector>

#include "analyzer/origins/provenance.hpp"

namespace tsensor {

/// Says which layer failed, where the sizes that clash were chosen, and where the operands were
/// made. Call it while the failure is being reported. `files` has the configuration files to quote.
std::vector<Note> trace_failure(const Failure& failure, const Provenance& provenance,
                                FileSystem* files);

/// The stretch of a text file that `source` names, if it names one.
std::optional<Location> location_in_file(const OuterPlace& source, FileSystem* files);

/// The innermost layer of a failure that the user's source built, or null.
const Instance* failing_layer(const Failure& failure);
/// What the source calls the layer at `depth` of a failure: `self.body.3`.
std::string layer_name(const Failure& failure, std::size_t depth);
/// Whether a failure may be about its operands' dtypes rather than their shapes.
bool is_about_dtypes(const Failure& failure);

}  // namespace tsensor
