#include "runtime/op.hpp"

// These ops compute nothing. They tell whoever watches the ops which blocks they run in.
namespace tsensor::ops {
namespace {

void enter_scope(Call& /*call*/, const Datum& /*kind*/, const Datum& /*detail*/) {}
void leave_scope(Call& /*call*/) {}

constexpr Op kScopesOps[] = {
    declare<enter_scope>("enter_scope",
                         "Opens a block of the graph: a `name` or a `device` with its text, or a "
                         "`colocation` or a `control` dependency with its tensors."),
    declare<leave_scope>("leave_scope", "Closes the innermost block of the graph."),
};
const OpFamily kScopesFamily(kScopesOps);

}  // namespace
}  // namespace tsensor::ops
