// sections.h - elements of an array, as a reduction clause spells them.
#ifndef SD3_LLVM_SECTIONS_H
#define SD3_LLVM_SECTIONS_H

#include "variables.h"

#include <string>

namespace sd3
{

// Spells the `element` at `address`, which subscripts of `variable` lead to: `sum[i:1]`,
// `c[i][j:1]`, `total[0:1]`, or a reference's bare name. Empty if that cannot be written, or if a
// subscript reads a variable for which `isFixed` is false.
std::string spellElement(const Variables &variables, const Variable &variable, llvm::Value *address,
                         llvm::Type *element, llvm::function_ref<bool(const Variable &)> isFixed);

struct Section {
    uint64_t first;
    uint64_t count;
};

// The elements that a load or store through `pointer` may touch, if its form bounds them, as in
// `p[2]` and `p[x % 8]`.
std::optional<Section> findBounds(const Variables &variables, const Variable &pointer,
                                  llvm::Instruction &access);

} // namespace sd3

#endif
