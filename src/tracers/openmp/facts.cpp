#include "facts.h"

#include "tracers/openmp_facts.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

using namespace clang;
using namespace llvm::omp;

namespace sd3::openmp
{
namespace
{

bool isSameExpression(const Stmt *node, const Expr &wanted, const ASTContext &context)
{
    const auto *expression = dyn_cast_or_null<Expr>(node);
    llvm::FoldingSetNodeID first, second;
    if (expression)
        expression->IgnoreParenImpCasts()->Profile(first, context, true);
    wanted.IgnoreParenImpCasts()->Profile(second, context, true);
    return first == second;
}

// A load has the place of its operand, and a store that of its operator.
void findAccesses(const Stmt *node, const Expr &target, const ASTContext &context,
                  SmallVectorImpl<SourceRange> &places)
{
    const auto *binary = dyn_cast<BinaryOperator>(node);
    const auto *unary = dyn_cast<UnaryOperator>(node);
    if (isSameExpression(node, target, context) ||
        (binary && binary->isAssignmentOp() &&
         isSameExpression(binary->getLHS(), target, context)) ||
        (unary && unary->isIncrementDecrementOp() &&
         isSameExpression(unary->getSubExpr(), target, context))) {
        SourceRange place = cast<Expr>(node)->getExprLoc();
        if (!llvm::is_contained(places, place))
            places.push_back(place);
    }
    for (const Stmt *child : node->children())
        if (child)
            findAccesses(child, target, context, places);
}

bool changes(const Mention &use)
{
    return use.kind != Mention::Read && use.kind != Mention::Declared;
}

class Witness
{
  public:
    Witness(Sema &sema, FunctionDecl &function, const Outline &outline, const Construct &construct)
        : builder(sema, function, function.getLocation()), context(function.getASTContext()),
          function(function), outline(outline), construct(construct)
    {
    }

    void testify()
    {
        if (!construct.directive)
            stateThreadPrivates();
        else if (isa<OMPLoopDirective>(construct.directive))
            statePragma();
        else
            stateGuards();
        std::string text =
            llvm::formatv("{0}{1}", OPENMP_ANNOTATION, llvm::json::Value(std::move(facts)));
        construct.carrier->addAttr(AnnotateAttr::CreateImplicit(context, text, nullptr, 0));
    }

  private:
    void state(sd3_openmp_kind kind, StringRef name, SourceRange range, uint32_t flags = 0,
               uint64_t value = 0, StringRef detail = "")
    {
        PresumedLoc begin = context.getSourceManager().getPresumedLoc(range.getBegin());
        PresumedLoc end = context.getSourceManager().getPresumedLoc(range.getEnd());
        if (begin.isValid() && end.isValid())
            facts.push_back(llvm::json::Array{
                llvm::json::fixUTF8(name), llvm::json::fixUTF8(detail), begin.getLine(),
                begin.getColumn(), end.getLine(), end.getColumn(), uint32_t{kind},
                std::min<uint64_t>(value, UINT32_MAX), flags});
    }

    ArrayRef<Mention> mentionsIn(Span span) const
    {
        return ArrayRef(outline.mentions).slice(span.begin, span.end - span.begin);
    }

    template <typename Test> bool has(Span span, const VarDecl *variable, Test test) const
    {
        return llvm::any_of(mentionsIn(span), [&](const Mention &use) {
            return use.variable == variable && test(use);
        });
    }

    llvm::SetVector<VarDecl *> variablesIn(Span span) const
    {
        llvm::SetVector<VarDecl *> variables;
        for (const Mention &use : mentionsIn(span))
            variables.insert(use.variable);
        return variables;
    }

    // Accesses are matched to some facts by name, which must then stand for nothing else.
    bool isNameAmbiguous(Span span, const VarDecl &variable) const
    {
        return llvm::any_of(mentionsIn(span), [&](const Mention &use) {
            return use.variable == &variable
                       ? use.isLent
                       : use.variable->getIdentifier() == variable.getIdentifier();
        });
    }

    bool isMergedAfter(size_t start, const VarDecl *variable) const
    {
        return has({start, outline.mentions.size()}, variable,
                   [](const Mention &use) { return use.isGuarded; });
    }

    void stateThreadPrivates()
    {
        for (const VarDecl *variable : variablesIn(construct.body))
            if (isThreadPrivate(*variable) && !holdsPointers(variable->getType()) &&
                !isNameAmbiguous(construct.body, *variable))
                state(SD3_OPENMP_THREADPRIVATE, variable->getName(), function.getSourceRange(),
                      isMergedAfter(0, variable) ? SD3_OPENMP_MERGED : 0);
    }

    // All the code of a macro has the place of its use.
    bool hasItsOwnPlace(SourceRange range) const
    {
        const SourceManager &sources = context.getSourceManager();
        return (range.getBegin().isFileID() ||
                Lexer::isAtStartOfMacroExpansion(range.getBegin(), sources,
                                                 context.getLangOpts())) &&
               (range.getEnd().isFileID() ||
                Lexer::isAtEndOfMacroExpansion(range.getEnd(), sources, context.getLangOpts()));
    }

    void stateGuards()
    {
        if (construct.guarded.empty())
            return;
        const auto *critical = dyn_cast<OMPCriticalDirective>(construct.directive);
        bool isAtomic = isa<OMPAtomicDirective>(construct.directive);
        uint32_t flags = construct.hasCalls && !isAtomic ? SD3_OPENMP_CALLS : 0;
        if (!hasItsOwnPlace(construct.directive->getRawStmt()->getSourceRange()))
            flags |= SD3_OPENMP_OPAQUE;
        if (!construct.parent->directive)
            flags |= SD3_OPENMP_ORPHANED;
        sd3_openmp_kind kind = isAtomic ? SD3_OPENMP_ATOMIC : SD3_OPENMP_ORDERED;
        for (SourceRange range : construct.guarded)
            state(critical ? SD3_OPENMP_CRITICAL : kind,
                  critical ? critical->getDirectiveName().getAsString() : "", range, flags,
                  lineOfOrderedLoop());
    }

    // 0 unless the construct orders all the iterations of the loop directive around it.
    unsigned lineOfOrderedLoop() const
    {
        const OMPExecutableDirective *loop = construct.parent->directive;
        if (!isa<OMPOrderedDirective>(construct.directive) ||
            !isa_and_nonnull<OMPLoopDirective>(loop) ||
            (loop->getDirectiveKind() != OMPD_simd &&
             construct.directive->hasClausesOfKind<OMPSIMDClause>() &&
             !construct.directive->hasClausesOfKind<OMPThreadsClause>()))
            return 0;
        return context.getSourceManager().getPresumedLineNumber(loop->getBeginLoc());
    }

    // The construct whose threads share the iterations, if it is not the loop's own. For a loop in
    // no region, that is the function: its caller is in one.
    const Construct *bindingRegion() const
    {
        OpenMPDirectiveKind kind = construct.directive->getDirectiveKind();
        if (!llvm::is_contained({OMPD_for, OMPD_for_simd, OMPD_distribute, OMPD_loop}, kind))
            return nullptr;
        const Construct *region = construct.parent;
        while (region->directive &&
               !isOpenMPParallelDirective(region->directive->getDirectiveKind()) &&
               !isOpenMPTeamsDirective(region->directive->getDirectiveKind()))
            region = region->parent;
        return region;
    }

    uint32_t flagsOfLaterUse(const VarDecl *variable) const
    {
        for (size_t i = construct.after; i < outline.mentions.size(); i++) {
            const Mention &use = outline.mentions[i];
            if (use.variable != variable)
                continue;
            if (use.kind == Mention::Assigned || use.kind == Mention::Allocated)
                return 0;
            return use.kind != Mention::Escapes && i < construct.blockEnd ? SD3_OPENMP_READ_NEXT
                                                                          : SD3_OPENMP_USED_LATER;
        }
        return 0;
    }

    bool isUnset(const Copy &copy, Span life) const
    {
        return copy.kind == SD3_OPENMP_PRIVATE && !(copy.flags & SD3_OPENMP_FIRST) &&
               !copy.variable->hasInit() && !has(life, copy.variable, changes) &&
               has(construct.body, copy.variable, [](const Mention &) { return true; });
    }

    // The loop's own clauses start it and step it.
    bool isChangedByTheBody(const VarDecl *counter) const
    {
        return llvm::count_if(mentionsIn(construct.body), [&](const Mention &use) {
                   return use.variable == counter &&
                          (use.kind == Mention::Assigned || use.kind == Mention::Updated);
               }) > 2;
    }

    uint32_t flagsOfOriginal(const VarDecl &original) const
    {
        uint32_t flags = original.isFileVarDecl() ? SD3_OPENMP_GLOBAL : 0;
        if (original.getType()->isScalarType() &&
            has({0, construct.body.begin}, &original,
                [](const Mention &use) { return use.kind == Mention::Escapes; }))
            flags |= SD3_OPENMP_ALIASED;
        return flags;
    }

    void stateCopy(const Copy &copy, const Construct &owner)
    {
        if (!copy.variable) {
            state(copy.kind, "a member", copy.place, copy.flags);
            return;
        }
        bool isInherited = &owner != &construct;
        bool isSection = copy.kind == SD3_OPENMP_SECTION;
        uint32_t flags = copy.flags | (isInherited ? SD3_OPENMP_INHERITED : 0);
        if (has(construct.body, copy.variable, changes) && !isSection) {
            flags |= flagsOfLaterUse(isInherited ? copy.variable : copy.original);
            flags |= copy.variable == copy.original ? 0 : flagsOfOriginal(*copy.original);
        }
        if (isUnset(copy, owner.body) && copy.variable != copy.original)
            flags |= SD3_OPENMP_UNSET;
        if (isInherited && isMergedAfter(construct.after, copy.variable))
            flags |= SD3_OPENMP_MERGED;
        if (isSection && copy.variable->getType().getNonReferenceType()->isPointerType())
            flags |= SD3_OPENMP_POINTER;
        if (copy.kind == SD3_OPENMP_COUNTER && isChangedByTheBody(copy.variable))
            flags |= SD3_OPENMP_OPAQUE;
        if (copy.variable->getType()->getBaseElementTypeUnsafe()->isRecordType() &&
            copy.variable->hasInit() && holdsPointers(copy.variable->getType()))
            flags |= SD3_OPENMP_PER_THREAD;
        if (isSection && isNameAmbiguous(construct.body, *copy.variable))
            flags |= SD3_OPENMP_OPAQUE;
        state(copy.kind, copy.variable->getName(),
              isSection ? copy.place : copy.variable->getLocation(), flags, copy.op, copy.detail);
        covered.insert(copy.variable);
    }

    bool ownsItsBlock(const VarDecl &pointer, Span life) const
    {
        auto isOtherChange = [](const Mention &use) {
            return changes(use) && (use.kind != Mention::Allocated || use.isByOneThread);
        };
        return pointer.getType()->isPointerType() && !isa<ParmVarDecl>(pointer) &&
               !holdsPointers(pointer.getType()->getPointeeType()) &&
               has(life, &pointer, changes) && !has(life, &pointer, isOtherChange) &&
               !isNameAmbiguous(construct.body, pointer);
    }

    // Returns whether the variable may lead each thread to different memory.
    bool stateIfInherited(VarDecl *variable, const Construct &region)
    {
        auto isDeclaration = [](const Mention &use) { return use.kind == Mention::Declared; };
        auto clause = llvm::find_if(region.copies, [&](const Copy &copy) {
            return copy.variable == variable && !copy.isSharedByThreads;
        });
        bool isLocal = variable->hasLocalStorage() &&
                       has({region.body.begin, construct.body.begin}, variable, isDeclaration);
        if (clause == region.copies.end() && !isLocal)
            return false;
        // The lanes of one thread share its variables.
        if (variable->getType()->isReferenceType() ||
            isOpenMPSimdDirective(construct.directive->getDirectiveKind()))
            return holdsPointers(variable->getType());

        Copy local;
        local.original = local.variable = variable;
        stateCopy(isLocal ? local : *clause, region);
        if (!ownsItsBlock(*variable, region.body) ||
            (!isLocal && (clause->flags & SD3_OPENMP_FIRST)))
            return holdsPointers(variable->getType());
        state(SD3_OPENMP_BUFFER, variable->getName(), variable->getLocation(),
              SD3_OPENMP_INHERITED | SD3_OPENMP_POINTER |
                  (isMergedAfter(construct.after, variable) ? SD3_OPENMP_MERGED : 0));
        return false;
    }

    bool isCounter(const VarDecl *variable) const
    {
        return llvm::any_of(construct.copies, [&](const Copy &copy) {
            return copy.variable == variable && copy.kind == SD3_OPENMP_COUNTER;
        });
    }

    // Returns whether a pointer that the loop uses may differ between threads.
    bool stateVariables()
    {
        const Construct *region = bindingRegion();
        bool perThread = region && !region->directive;
        for (const Copy &copy : construct.copies) {
            if (copy.isSharedByThreads)
                continue;
            stateCopy(copy, construct);
            // Only the run can tell whether an iteration reads the first value or a later one.
            if ((copy.flags & SD3_OPENMP_FIRST) && has(construct.body, copy.variable, changes) &&
                copy.variable->getType()->isScalarType())
                builder.keepInMemory(*copy.variable);
            perThread |= copy.kind == SD3_OPENMP_PRIVATE && copy.variable->hasInit() &&
                         holdsPointers(copy.variable->getType());
        }
        for (VarDecl *variable : variablesIn(construct.body)) {
            if (covered.contains(variable) || has(construct.body, variable, [](const Mention &use) {
                    return use.kind == Mention::Declared;
                }))
                continue;
            perThread |=
                isThreadPrivate(*variable) || (region && stateIfInherited(variable, *region));
            if (!covered.contains(variable) && variable->hasLocalStorage() &&
                variable->getType()->isScalarType() && has(construct.body, variable, changes))
                builder.keepInMemory(*variable);
        }
        return perThread || llvm::any_of(mentionsIn(construct.body), [&](const Mention &use) {
                   return use.kind == Mention::Escapes && covered.contains(use.variable) &&
                          !isCounter(use.variable);
               });
    }

    // Whether the loop uses a variable that the region has set before it.
    bool usesValueOf(const Construct &region) const
    {
        auto isMentioned = [](const Mention &) { return true; };
        return llvm::any_of(
            mentionsIn({region.body.begin, construct.body.begin}), [&](const Mention &use) {
                return changes(use) && has(construct.body, use.variable, isMentioned);
            });
    }

    void stateCopyins(const Construct &region)
    {
        if (!region.directive)
            return;
        for (const auto *clause : region.directive->getClausesOfKind<OMPCopyinClause>())
            for (const Expr *item : clause->varlists())
                state(SD3_OPENMP_PRIVATE, namedVariable(item)->getName(), item->getExprLoc(),
                      SD3_OPENMP_FIRST | SD3_OPENMP_INHERITED);
    }

    void statePragma()
    {
        const OMPExecutableDirective &directive = *construct.directive;
        OpenMPDirectiveKind kind = directive.getDirectiveKind();
        for (const Stmt *loop : construct.loops)
            state(SD3_OPENMP_LOOP, "", loop->getSourceRange());
        uint32_t flags = stateVariables() ? SD3_OPENMP_PER_THREAD : 0;
        if (kind != OMPD_simd && kind != OMPD_target_simd)
            flags |= SD3_OPENMP_THREADS;
        if (isOpenMPDistributeDirective(kind) || isOpenMPTeamsDirective(kind))
            flags |= SD3_OPENMP_TEAMS;
        if (isOpenMPSimdDirective(kind))
            flags |= SD3_OPENMP_LANES;
        const Construct *binding = bindingRegion();
        const Construct &region = binding ? *binding : construct;
        stateCopyins(region);
        if (construct.asksThreadNumber || (region.asksThreadNumber && usesValueOf(region)))
            flags |= SD3_OPENMP_NUMBERED;
        if (construct.hasCalls)
            flags |= SD3_OPENMP_CALLS;
        const auto *ordered = directive.getSingleClause<OMPOrderedClause>();
        if (construct.loops.empty() || (ordered && ordered->getNumForLoops()))
            flags |= SD3_OPENMP_OPAQUE;
        const auto *safelen = directive.getSingleClause<OMPSafelenClause>();
        state(SD3_OPENMP_PRAGMA, construct.text, directive.getBeginLoc(), flags,
              safelen ? safelen->getSafelen()->EvaluateKnownConstInt(context).getLimitedValue()
                      : 0);
    }

    Builder builder;
    ASTContext &context;
    const FunctionDecl &function;
    const Outline &outline;
    const Construct &construct;
    llvm::SmallPtrSet<const VarDecl *, 8> covered;
    llvm::json::Array facts;
};

} // namespace

bool isThreadPrivate(const VarDecl &variable)
{
    return variable.getTLSKind() != VarDecl::TLS_None ||
           variable.hasAttr<OMPThreadPrivateDeclAttr>();
}

SmallVector<SourceRange, 2> guardedRanges(OMPExecutableDirective &directive,
                                          const ASTContext &context)
{
    SmallVector<SourceRange, 2> ranges;
    if (isa<OMPCriticalDirective, OMPOrderedDirective>(directive))
        ranges.push_back(directive.getRawStmt()->getSourceRange());
    else if (auto *atomic = dyn_cast<OMPAtomicDirective>(&directive); atomic && atomic->getX())
        findAccesses(directive.getRawStmt(), *atomic->getX(), context, ranges);
    return ranges;
}

void stateFacts(Sema &sema, FunctionDecl &function, const Outline &outline)
{
    for (const Construct &construct : outline.constructs)
        if (construct.carrier)
            Witness(sema, function, outline, construct).testify();
}

} // namespace sd3::openmp
