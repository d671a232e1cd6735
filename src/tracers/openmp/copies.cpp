// Clang has already worked out how to construct, assign and combine each copy, in terms of helper
// variables. Those expressions are reused, with the real variables put in.
#include "copies.h"

#include <clang/AST/DeclOpenMP.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringSwitch.h>

using namespace clang;

namespace sd3::openmp
{
namespace
{

Expr *substitute(Expr *within, const Expr *helper, VarDecl *variable)
{
    const VarDecl *replaced = namedVariable(helper);
    SmallVector<Stmt *> pending = {within};
    while (!pending.empty()) {
        Stmt *next = pending.pop_back_val();
        if (auto *reference = dyn_cast_or_null<DeclRefExpr>(next)) {
            if (reference->getDecl() == replaced)
                rebind(*reference, *variable, false);
        } else if (next) {
            llvm::append_range(pending, next->children());
        }
    }
    return within;
}

Expr *initializerOf(const Expr *helper)
{
    VarDecl *variable = namedVariable(helper);
    return variable ? variable->getInit() : nullptr;
}

sd3_operator operatorOf(const OMPReductionClause &clause)
{
    return llvm::StringSwitch<sd3_operator>(clause.getNameInfo().getAsString())
        .Cases("operator+", "operator-", SD3_OP_ADD)
        .Case("operator*", SD3_OP_MULTIPLY)
        .Case("min", SD3_OP_MIN)
        .Case("max", SD3_OP_MAX)
        .Case("operator&", SD3_OP_BIT_AND)
        .Case("operator|", SD3_OP_BIT_OR)
        .Case("operator^", SD3_OP_BIT_XOR)
        .Case("operator&&", SD3_OP_AND)
        .Case("operator||", SD3_OP_OR)
        .Default(SD3_OP_NONE);
}

// What a section or an element is part of.
Expr *baseOf(Expr *item)
{
    item = item->IgnoreParenImpCasts();
    if (auto *section = dyn_cast<ArraySectionExpr>(item))
        return baseOf(section->getBase());
    auto *element = dyn_cast<ArraySubscriptExpr>(item);
    return element ? baseOf(element->getBase()) : item;
}

class Copier
{
  public:
    Copier(Sema &sema, DeclContext &owner, Construct &construct)
        : sema(sema), context(owner.getParentASTContext()), owner(owner), construct(construct),
          directive(*construct.directive)
    {
    }

    Surroundings run()
    {
        for (OMPClause *clause : directive.clauses())
            evaluateEffects(*clause);
        addAll<OMPFirstprivateClause>();
        addAll<OMPLastprivateClause>();
        addAll<OMPPrivateClause>();
        addAll<OMPLinearClause>();
        addAll<OMPReductionClause>();
        if (auto *loop = dyn_cast<OMPLoopDirective>(&directive))
            for (Expr *counter : loop->counters().take_front(construct.loops.size()))
                addCounter(counter);
        return result;
    }

  private:
    template <typename Clause> void addAll()
    {
        for (OMPClause *clause : directive.clauses())
            if (auto *wanted = dyn_cast<Clause>(clause))
                add(*wanted);
    }

    Builder at(const Copy &copy) const
    {
        return {sema, owner, copy.place};
    }

    void evaluateEffects(OMPClause &clause)
    {
        if (!isa<OMPIfClause, OMPNumThreadsClause, OMPScheduleClause, OMPFinalClause,
                 OMPPriorityClause, OMPNumTeamsClause, OMPThreadLimitClause, OMPDeviceClause,
                 OMPGrainsizeClause, OMPNumTasksClause, OMPDistScheduleClause>(clause))
            return;
        for (Stmt *child : clause.children())
            if (Expr *value = asWritten(cast_or_null<Expr>(child)))
                if (value->HasSideEffects(context))
                    result.before.push_back(value);
    }

    Copy &inPlace(Expr *item, sd3_openmp_kind kind)
    {
        Copy &copy = construct.copies.emplace_back();
        copy.original = copy.variable = namedVariable(baseOf(item));
        copy.kind = kind;
        copy.place = item->getExprLoc().isValid() ? item->getExprLoc() : directive.getBeginLoc();
        return copy;
    }

    Copy &declare(Expr *item, sd3_openmp_kind kind, Expr *initializer = nullptr)
    {
        Copy &copy = inPlace(item, kind);
        Qualifiers dropped;
        QualType type = context.getUnqualifiedArrayType(
            copy.original->getType().getNonReferenceType(), dropped);
        copy.variable = at(copy).variable(copy.original->getName(), type);
        copy.variable->setInit(initializer);
        result.before.push_back(at(copy).declare(copy.variable));
        return copy;
    }

    bool isPlainData(const Expr *item) const
    {
        return item->getType().isTrivialType(context);
    }

    Copy &declareCopiedIn(Expr *item, sd3_openmp_kind kind)
    {
        Copy &copy = declare(item, kind);
        result.before.push_back(at(copy).copy(copy.variable, copy.original));
        return copy;
    }

    void copyOut(Copy &copy)
    {
        copy.flags |= SD3_OPENMP_LAST;
        result.after.push_back(at(copy).copy(copy.original, copy.variable));
    }

    void add(OMPPrivateClause &clause)
    {
        for (auto [item, helper] : llvm::zip(clause.varlists(), clause.private_copies()))
            declare(item, SD3_OPENMP_PRIVATE, initializerOf(helper));
    }

    void add(OMPFirstprivateClause &clause)
    {
        for (auto [item, helper, source] :
             llvm::zip(clause.varlists(), clause.private_copies(), clause.inits())) {
            if (isPlainData(item))
                declareCopiedIn(item, SD3_OPENMP_PRIVATE);
            else if (item->getType()->isArrayType())
                inPlace(item, SD3_OPENMP_PRIVATE).flags |= SD3_OPENMP_OPAQUE;
            else
                declare(item, SD3_OPENMP_PRIVATE,
                        substitute(initializerOf(helper), source, namedVariable(item)));
            construct.copies.back().flags |= SD3_OPENMP_FIRST;
            construct.copies.back().isSharedByThreads =
                clause.isImplicit() &&
                isOpenMPTargetExecutionDirective(directive.getDirectiveKind());
        }
    }

    // Plain data is copied in as well, so that a loop with no iteration changes nothing.
    void add(OMPLastprivateClause &clause)
    {
        for (auto [item, helper, source, target, assignment] :
             llvm::zip(clause.varlists(), clause.private_copies(), clause.source_exprs(),
                       clause.destination_exprs(), clause.assignment_ops())) {
            Copy *copy = construct.copyOf(namedVariable(item));
            if (isPlainData(item)) {
                copyOut(copy ? *copy : declareCopiedIn(item, SD3_OPENMP_PRIVATE));
            } else if (item->getType()->isArrayType()) {
                inPlace(item, SD3_OPENMP_PRIVATE).flags |= SD3_OPENMP_OPAQUE;
            } else {
                copy = copy ? copy : &declare(item, SD3_OPENMP_PRIVATE, initializerOf(helper));
                copy->flags |= SD3_OPENMP_LAST;
                substitute(assignment, source, copy->variable);
                result.after.push_back(substitute(assignment, target, copy->original));
            }
            if (clause.getKind() == OMPC_LASTPRIVATE_conditional)
                construct.copyOf(namedVariable(item))->detail = "conditional";
        }
    }

    void add(OMPLinearClause &clause)
    {
        for (Expr *item : clause.varlists()) {
            Copy &copy = declareCopiedIn(item, SD3_OPENMP_LINEAR);
            copyOut(copy);
            copy.step = clause.getStep() ? asWritten(clause.getStep()) : at(copy).number(1);
            llvm::raw_string_ostream text(copy.detail);
            if (Expr::EvalResult step; copy.step->EvaluateAsInt(step, context))
                text << step.Val.getInt();
            else
                copy.step->printPretty(text, nullptr, context.getPrintingPolicy());
        }
    }

    void add(OMPReductionClause &clause)
    {
        for (auto [item, helper, left, right, combiner] :
             llvm::zip(clause.varlists(), clause.privates(), clause.lhs_exprs(), clause.rhs_exprs(),
                       clause.reduction_ops())) {
            // A call stands for a user's own reduction.
            bool isBuiltIn = !isa<CallExpr>(combiner->IgnoreImplicit()) &&
                             clause.getModifier() != OMPC_REDUCTION_inscan &&
                             clause.getModifier() != OMPC_REDUCTION_task;
            if (isBuiltIn && namedVariable(item) && item->getType()->isScalarType()) {
                Copy &copy = declare(item, SD3_OPENMP_REDUCTION, initializerOf(helper));
                substitute(combiner, left, copy.original);
                result.after.push_back(substitute(combiner, right, copy.variable));
            } else if (!boundSection(inPlace(item, SD3_OPENMP_SECTION), item) || !isBuiltIn) {
                construct.copies.back().flags |= SD3_OPENMP_OPAQUE;
            }
            construct.copies.back().op = operatorOf(clause);
        }
    }

    // False if no test of the first index can tell what lies in the section.
    bool boundSection(Copy &copy, Expr *item)
    {
        item = item->IgnoreParenImpCasts();
        if (!copy.original || namedVariable(item))
            return copy.original;
        auto *section = dyn_cast<ArraySectionExpr>(item);
        auto *element = dyn_cast<ArraySubscriptExpr>(item);
        if (!section && !element)
            return false;
        Expr *base = section ? section->getBase() : element->getBase();
        if (!namedVariable(base))
            return section && isWholeDimension(*section) && boundSection(copy, base);
        if (section && isWholeDimension(*section))
            return true;

        Expr *lower = section ? section->getLowerBound() : element->getIdx();
        bool isOneElement = !section || section->getColonLocFirst().isInvalid();
        copy.lowerBound = lower ? lower : at(copy).number(0);
        copy.length = isOneElement ? at(copy).number(1) : section->getLength();
        if (copy.lowerBound->HasSideEffects(context) ||
            (copy.length && copy.length->HasSideEffects(context)))
            return false;
        copy.detail = ("outside_" + copy.original->getName()).str();
        copy.witness = at(copy).variable(copy.detail, context.IntTy);
        at(copy).keepInMemory(*copy.witness);
        result.before.push_back(at(copy).declare(copy.witness));
        return true;
    }

    bool isWholeDimension(const ArraySectionExpr &section) const
    {
        auto equals = [&](const Expr *bound, uint64_t value) {
            Expr::EvalResult known;
            return bound->EvaluateAsInt(known, context) &&
                   known.Val.getInt() == static_cast<int64_t>(value);
        };
        const ConstantArrayType *array = context.getAsConstantArrayType(
            ArraySectionExpr::getBaseOriginalType(section.getBase()));
        return section.getColonLocFirst().isValid() &&
               (!section.getLowerBound() || equals(section.getLowerBound(), 0)) &&
               (!section.getLength() ||
                (array && equals(section.getLength(), array->getZExtSize())));
    }

    void addCounter(Expr *counter)
    {
        VarDecl *original = namedVariable(counter);
        if (!original)
            return;
        Copy *copy = construct.copyOf(original);
        bool isDeclaredOutside = context.getSourceManager().isBeforeInTranslationUnit(
            original->getLocation(), directive.getBeginLoc());
        if (!copy && isDeclaredOutside && isPlainData(counter)) {
            copy = &declare(counter, SD3_OPENMP_COUNTER);
            if (isOpenMPSimdDirective(directive.getDirectiveKind()) ||
                isOpenMPGenericLoopDirective(directive.getDirectiveKind()))
                copyOut(*copy);
        }
        (copy ? *copy : inPlace(counter, SD3_OPENMP_COUNTER)).kind = SD3_OPENMP_COUNTER;
    }

    Sema &sema;
    ASTContext &context;
    DeclContext &owner;
    Construct &construct;
    OMPExecutableDirective &directive;
    Surroundings result;
};

} // namespace

Surroundings makeCopies(Sema &sema, DeclContext &owner, Construct &construct)
{
    return Copier(sema, owner, construct).run();
}

} // namespace sd3::openmp
