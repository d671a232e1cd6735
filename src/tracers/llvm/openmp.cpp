#include "openmp.h"

#include "tracers/openmp_facts.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/JSON.h>

using namespace llvm;

namespace sd3
{
namespace
{

constexpr size_t fieldsOfAFact = 9;

void describeFacts(StringRef text, const DILocation *where, Description &description)
{
    std::optional<json::Value> parsed = expectedToOptional(json::parse(text));
    if (!parsed || !parsed->getAsArray())
        return;
    std::vector<OpenMpFact> facts;
    for (const json::Value &fact : *parsed->getAsArray()) {
        const json::Array *fields = fact.getAsArray();
        if (!fields || fields->size() != fieldsOfAFact)
            return;
        auto word = [&](size_t i) { return (*fields)[i].getAsString().value_or(""); };
        auto number = [&](size_t i) {
            return static_cast<uint32_t>((*fields)[i].getAsInteger().value_or(0));
        };
        facts.push_back(
            {word(0),
             word(1),
             {number(2), number(3), number(4), number(5), number(6), number(7), number(8)}});
    }
    description.addOpenMp(where, text, facts);
}

} // namespace

void takeOpenMpAnnotations(Function &function, Description &description)
{
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
        auto *call = dyn_cast<IntrinsicInst>(&instruction);
        StringRef text;
        if (!call || call->getIntrinsicID() != Intrinsic::var_annotation ||
            !getConstantStringInfo(call->getArgOperand(1), text))
            continue;
        auto *local = dyn_cast<AllocaInst>(call->getArgOperand(0));
        if (text.consume_front(OPENMP_ANNOTATION)) {
            description.enterFunction(function);
            describeFacts(text, call->getDebugLoc(), description);
            call->eraseFromParent();
        } else if (local && text == TRACED_ANNOTATION) {
            local->setMetadata(TRACED_ANNOTATION, MDNode::get(function.getContext(), {}));
            call->eraseFromParent();
        }
    }
}

} // namespace sd3
