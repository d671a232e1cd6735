#include "counted_exit.h"

#include "markers.h"

using namespace llvm;

namespace sd3
{
namespace
{

bool endsLoopInOrder(BasicBlock *block)
{
    for (Instruction &instruction : *block)
        if (std::optional<Marker> marker = asMarker(instruction);
            marker && marker->kind != SD3_WORK)
            return marker->kind == SD3_END_LOOP;
    return false;
}

} // namespace

BasicBlock *countedExit(const Loop &loop)
{
    SmallVector<BasicBlock *> exits;
    loop.getExitBlocks(exits);
    if (exits.size() > 1)
        erase_if(exits, std::not_fn(endsLoopInOrder));
    return exits.size() == 1 && exits.front()->getSinglePredecessor() ? exits.front() : nullptr;
}

} // namespace sd3
