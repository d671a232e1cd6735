// A directive becomes a block: its copies, its statement with their names put in, and what goes
// back to the originals. One walk does that and notes each mention of a variable.
#include "rewrite.h"

#include "copies.h"
#include "facts.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;
using namespace llvm::omp;

namespace sd3::openmp
{
namespace
{

std::string spell(const OMPExecutableDirective &directive, const ASTContext &context)
{
    std::string text = "#pragma omp " + getOpenMPDirectiveName(directive.getDirectiveKind()).str();
    llvm::raw_string_ostream stream(text);
    PrintingPolicy policy = context.getPrintingPolicy();
    for (OMPClause *clause : directive.clauses())
        if (!clause->isImplicit())
            OMPClausePrinter(stream << ' ', policy).Visit(clause);
    return text;
}

// None unless all are plain loops, as they are not under `tile`.
SmallVector<Stmt *, 2> dividedLoops(OMPExecutableDirective &directive)
{
    SmallVector<Stmt *, 2> loops;
    if (!isa<OMPLoopDirective>(directive))
        return loops;
    const auto *collapse = directive.getSingleClause<OMPCollapseClause>();
    uint64_t count =
        collapse
            ? cast<ConstantExpr>(collapse->getNumForLoops())->getResultAsAPSInt().getZExtValue()
            : 1;
    for (Stmt *next = directive.getRawStmt(); loops.size() < count;) {
        next = OMPLoopBasedDirective::tryToFindNextInnerLoop(next, true);
        while (auto *attributed = dyn_cast<AttributedStmt>(next))
            next = attributed->getSubStmt();
        loops.push_back(next);
        if (auto *counted = dyn_cast<ForStmt>(next))
            next = counted->getBody();
        else if (auto *ranged = dyn_cast<CXXForRangeStmt>(next))
            next = ranged->getBody();
        else
            return {};
    }
    return loops;
}

// The operand that names the same object as `expression` does, or a whole that has it as a part.
const Stmt *wholeOf(const Stmt &expression)
{
    if (const auto *element = dyn_cast<ArraySubscriptExpr>(&expression))
        return element->getBase();
    if (const auto *member = dyn_cast<MemberExpr>(&expression))
        return member->getBase();
    if (const auto *parenthesized = dyn_cast<ParenExpr>(&expression))
        return parenthesized->getSubExpr();
    const auto *cast = dyn_cast<ImplicitCastExpr>(&expression);
    return cast ? cast->getSubExpr() : nullptr;
}

// What a node does to its operand, given what is done to the node.
Mention::Kind useOf(const Stmt &node, const Stmt *operand, Mention::Kind ofNode)
{
    if (const auto *cast = dyn_cast<CastExpr>(&node);
        cast && cast->getCastKind() == CK_LValueToRValue)
        return Mention::Read;
    if (const auto *binary = dyn_cast<BinaryOperator>(&node);
        binary && binary->isAssignmentOp() && operand == binary->getLHS()) {
        if (binary->isCompoundAssignmentOp())
            return Mention::Updated;
        return isAllocation(binary->getRHS()) ? Mention::Allocated : Mention::Assigned;
    }
    if (const auto *unary = dyn_cast<UnaryOperator>(&node);
        unary && unary->isIncrementDecrementOp())
        return Mention::Updated;
    return operand == wholeOf(node) ? ofNode : Mention::Escapes;
}

class Rewriter
{
  public:
    Rewriter(Sema &sema, FunctionDecl &function)
        : sema(sema), context(function.getASTContext()), function(function),
          current(&outline.constructs.emplace_back())
    {
    }

    void run()
    {
        for (ParmVarDecl *parameter : function.parameters())
            mention(parameter, Mention::Declared);
        Stmt *body = function.getBody();
        visit(body);
        current->body.end = outline.mentions.size();
        auto isThreadLocal = [](const Mention &use) { return isThreadPrivate(*use.variable); };
        if (isa<CompoundStmt>(body) && llvm::any_of(outline.mentions, isThreadLocal)) {
            Builder builder = at(body->getBeginLoc());
            function.setBody(builder.block({addCarrier(builder), body}, body->getEndLoc()));
        }
        stateFacts(sema, function, outline);
    }

  private:
    Builder at(SourceLocation place) const
    {
        return {sema, function, place};
    }

    Stmt *addCarrier(const Builder &builder)
    {
        current->carrier = builder.variable("sd3.facts", context.CharTy);
        current->carrier->addAttr(NoDebugAttr::CreateImplicit(context));
        return builder.declare(current->carrier);
    }

    void mention(VarDecl *variable, Mention::Kind kind)
    {
        outline.mentions.push_back(
            {variable->getCanonicalDecl(), kind, isGuarded, isByOneThread, isLent});
    }

    void visit(Stmt *&node, Mention::Kind use = Mention::Escapes)
    {
        if (!node)
            return;
        if (auto *directive = dyn_cast<OMPExecutableDirective>(node))
            node = replace(*directive);
        else if (isa<DeclRefExpr>(node))
            visitReference(node, use);
        else if (auto *lambda = dyn_cast<LambdaExpr>(node))
            visitLambda(*lambda);
        else if (auto *declarations = dyn_cast<DeclStmt>(node))
            visitDeclarations(*declarations);
        else if (!visitElementOfSection(node, use) && !visitRuntimeCall(node))
            visitOperands(*node, use);
    }

    void visitOperands(Stmt &node, Mention::Kind use)
    {
        if (auto *cast = dyn_cast<ExplicitCastExpr>(&node))
            visitType(cast->getType());
        size_t firstInside = outline.constructs.size();
        SmallVector<Stmt **> operands(llvm::make_pointer_range(node.children()));
        if (auto *binary = dyn_cast<BinaryOperator>(&node); binary && binary->isAssignmentOp())
            std::swap(operands[0], operands[1]);
        for (Stmt **operand : operands)
            if (*operand) {
                llvm::SaveAndRestore lent(isLent, isLent || lends(node, **operand));
                visit(*operand, useOf(node, *operand, use));
            }
        if (isa<CompoundStmt>(node))
            for (Construct &inside : llvm::drop_begin(outline.constructs, firstInside))
                inside.blockEnd = inside.blockEnd ? inside.blockEnd : outline.mentions.size();
    }

    bool lends(const Stmt &node, const Stmt &operand) const
    {
        const auto *call = dyn_cast<CallExpr>(&node);
        const auto *construction = dyn_cast<CXXConstructExpr>(&node);
        const FunctionDecl *callee = call           ? call->getDirectCallee()
                                     : construction ? construction->getConstructor()
                                                    : nullptr;
        return callee && context.getLangOpts().CPlusPlus && !callee->isExternC() &&
               context.getSourceManager().isInSystemHeader(callee->getLocation()) &&
               !(cast<Expr>(operand).isPRValue() &&
                 cast<Expr>(operand).getType()->isArithmeticType());
    }

    // The lengths of variable arrays hang from types.
    void visitType(QualType type)
    {
        while (type->isVariablyModifiedType() && (type->isPointerType() || type->isArrayType())) {
            if (const auto *array =
                    dyn_cast<VariableArrayType>(type->getUnqualifiedDesugaredType())) {
                Stmt *length = array->getSizeExpr();
                visit(length);
            }
            type = QualType(type->isPointerType() ? type->getPointeeType().getTypePtr()
                                                  : type->getArrayElementTypeNoTypeQual(),
                            0);
        }
    }

    void visitDeclarations(DeclStmt &statement)
    {
        for (Decl *declaration : statement.decls()) {
            auto *variable = dyn_cast<VarDecl>(declaration);
            if (auto *alias = dyn_cast<TypedefNameDecl>(declaration))
                visitType(alias->getUnderlyingType());
            if (!variable) {
                serialize(sema, *declaration);
                continue;
            }
            // Debug information gives a static the scope of its context.
            if (isa<CapturedDecl>(variable->getDeclContext()))
                variable->setDeclContext(&function);
            visitType(variable->getType());
            mention(variable, Mention::Declared);
            if (variable->hasInit()) {
                visit(*variable->getInitAddress());
                mention(variable,
                        isAllocation(variable->getInit()) ? Mention::Allocated : Mention::Assigned);
            }
        }
    }

    void visitLambda(LambdaExpr &lambda)
    {
        for (Expr *&capture : lambda.capture_inits())
            visit(reinterpret_cast<Stmt *&>(capture));
        serialize(sema, *lambda.getCallOperator());
    }

    bool isCaptured(const ValueDecl *variable) const
    {
        const auto *method = dyn_cast<CXXMethodDecl>(&function);
        return method && method->getParent()->isLambda() &&
               llvm::any_of(method->getParent()->captures(), [&](const LambdaCapture &capture) {
                   return capture.capturesVariable() && capture.getCapturedVar() == variable;
               });
    }

    Copy *findCopy(const VarDecl *original) const
    {
        for (Construct *scope = current; scope && original; scope = scope->parent)
            if (Copy *copy = scope->copyOf(original))
                return copy;
        return nullptr;
    }

    VarDecl *inScope(VarDecl *original) const
    {
        for (Construct *scope = current; scope; scope = scope->parent)
            if (Copy *copy = scope->copyOf(original); copy && copy->variable != original)
                return copy->variable;
        return original;
    }

    void visitReference(Stmt *&node, Mention::Kind use)
    {
        auto &reference = *cast<DeclRefExpr>(node);
        VarDecl *original = namedVariable(&reference);
        VarDecl *variable = original ? inScope(original) : nullptr;
        // A clause that names a member makes a hidden variable stand for it.
        if (isa_and_nonnull<OMPCapturedExprDecl>(variable)) {
            node = variable->getInit()->IgnoreImpCasts();
            return visit(node, use);
        }
        if (Copy *copy = findCopy(original); copy && copy->kind == SD3_OPENMP_SECTION && !isIndexed)
            copy->flags |= SD3_OPENMP_OPAQUE;
        if (isInDirective) {
            ValueDecl *target = variable == original ? reference.getDecl() : variable;
            rebind(reference, *target, isCaptured(target));
        }
        if (variable && reference.isNonOdrUse() != NOUR_Unevaluated)
            mention(variable, use);
    }

    // An index that is outside a reduction's section writes the witness.
    bool visitElementOfSection(Stmt *node, Mention::Kind use)
    {
        auto *element = dyn_cast<ArraySubscriptExpr>(node);
        Copy *copy = element ? findCopy(namedVariable(element->getLHS())) : nullptr;
        if (!copy || copy->kind != SD3_OPENMP_SECTION)
            return false;
        Stmt *base = element->getLHS(), *index = element->getRHS();
        visit(index);
        llvm::SaveAndRestore indexed(isIndexed, true);
        visit(base, use);
        element->setRHS(cast<Expr>(index));
        if (use == Mention::Escapes ||
            (copy->witness && element->getRHS()->HasSideEffects(context)))
            copy->flags |= SD3_OPENMP_OPAQUE;
        else if (copy->witness && use != Mention::Read)
            element->setRHS(checkedIndex(*copy, element->getRHS()));
        return true;
    }

    Expr *checkedIndex(const Copy &copy, Expr *index) const
    {
        Builder builder = at(copy.place);
        Expr *isOutside =
            copy.length
                ? builder.binary(BO_GE,
                                 builder.binary(BO_Sub, builder.asSize(index),
                                                builder.asSize(copy.lowerBound)),
                                 builder.asSize(copy.length))
                : builder.binary(BO_LT, builder.asSize(index), builder.asSize(copy.lowerBound));
        Expr *tell = builder.binary(BO_Assign, builder.refer(copy.witness), builder.number(1));
        return builder.binary(BO_Comma, builder.binary(BO_LAnd, isOutside, tell), index);
    }

    // The real runtime answers the other questions as it would for a team of one.
    bool visitRuntimeCall(Stmt *&node)
    {
        auto *call = dyn_cast<CallExpr>(node);
        const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
        StringRef name = callee && callee->getIdentifier() ? callee->getName() : "";
        for (Construct *scope = current; scope; scope = scope->parent) {
            scope->hasCalls |= (call && !call->getBuiltinCallee()) || isa<CXXConstructExpr>(node);
            scope->asksThreadNumber |= name == "omp_get_thread_num" || name == "omp_get_team_num";
        }
        if ((name != "omp_get_max_threads" && name != "omp_get_num_threads") || callee->hasBody() ||
            call->getType() != context.IntTy)
            return false;
        node = at(call->getBeginLoc()).number(1);
        return true;
    }

    // `linear` steps a variable that the body leaves alone, but not past the last iteration.
    void stepLinearCopies(Surroundings &around)
    {
        auto *loop = current->loops.empty() ? nullptr : dyn_cast<ForStmt>(current->loops.back());
        for (Copy &copy : current->copies) {
            auto changes = [&](const Mention &use) {
                return use.variable == copy.variable && use.kind != Mention::Read;
            };
            if (!loop || copy.kind != SD3_OPENMP_LINEAR ||
                llvm::any_of(llvm::drop_begin(outline.mentions, current->body.begin), changes))
                continue;
            Builder builder = at(loop->getInc()->getExprLoc());
            Expr *step = builder.binary(BO_AddAssign, builder.refer(copy.variable), copy.step);
            loop->setInc(builder.binary(BO_Comma, loop->getInc(), step));
            mention(copy.variable, Mention::Updated);
            Expr *hasMoved =
                builder.binary(BO_NE, builder.refer(copy.variable), builder.refer(copy.original));
            Expr *back = builder.binary(BO_SubAssign, builder.refer(copy.variable), copy.step);
            around.after.insert(around.after.begin(), builder.when(hasMoved, back));
        }
    }

    // Runs while the enclosing construct is current, since its names are the ones that apply.
    void visitSetup(Construct &construct, Surroundings &around)
    {
        for (Stmt *&statement : around.before)
            visit(statement);
        for (Copy &copy : construct.copies)
            for (Expr **value : {&copy.step, &copy.lowerBound, &copy.length})
                visit(reinterpret_cast<Stmt *&>(*value));
    }

    Stmt *visitBody(Construct &construct, Surroundings &around)
    {
        OpenMPDirectiveKind kind = construct.directive->getDirectiveKind();
        bool narrows = llvm::is_contained({OMPD_single, OMPD_master, OMPD_masked, OMPD_sections,
                                           OMPD_parallel_sections, OMPD_task},
                                          kind);
        llvm::SaveAndRestore scope(current, &construct);
        llvm::SaveAndRestore guard(isGuarded, isGuarded || !construct.guarded.empty());
        llvm::SaveAndRestore alone(isByOneThread,
                                   narrows || (isByOneThread && !isOpenMPParallelDirective(kind)));
        around.before.push_back(addCarrier(at(construct.directive->getBeginLoc())));
        Stmt *body = construct.directive->getRawStmt();
        construct.body.begin = outline.mentions.size();
        visit(body);
        stepLinearCopies(around);
        construct.body.end = outline.mentions.size();
        return body;
    }

    Stmt *replace(OMPExecutableDirective &directive)
    {
        Builder builder = at(directive.getBeginLoc());
        if (directive.isStandaloneDirective())
            return builder.block({}, directive.getBeginLoc());
        llvm::SaveAndRestore inside(isInDirective, true);
        Construct &construct = outline.constructs.emplace_back();
        construct.directive = &directive;
        construct.parent = current;
        construct.text = spell(directive, context);
        construct.loops = dividedLoops(directive);
        construct.guarded = guardedRanges(directive, context);

        Surroundings around = makeCopies(sema, function, construct);
        visitSetup(construct, around);
        Stmt *body = visitBody(construct, around);
        if (const auto *filter = directive.getSingleClause<OMPFilterClause>()) {
            Stmt *thread = asWritten(filter->getThreadID());
            visit(thread);
            body = builder.when(builder.binary(BO_EQ, cast<Expr>(thread), builder.number(0)), body);
        }
        for (Stmt *&statement : around.after)
            visit(statement);
        construct.after = outline.mentions.size();
        for (Copy &copy : construct.copies) {
            bool isInPlace = copy.variable == copy.original;
            copy.original = copy.original ? inScope(copy.original) : nullptr;
            copy.variable = isInPlace ? copy.original : copy.variable;
        }
        around.before.push_back(body);
        llvm::append_range(around.before, around.after);
        return builder.block(around.before, body->getEndLoc());
    }

    Sema &sema;
    ASTContext &context;
    FunctionDecl &function;
    Outline outline;
    Construct *current;
    bool isInDirective = false;
    bool isGuarded = false;
    bool isByOneThread = false;
    bool isLent = false;
    bool isIndexed = false; // The next reference is the base of a subscript.
};

void serializeLambdas(Sema &sema, Stmt *within)
{
    if (auto *lambda = dyn_cast_or_null<LambdaExpr>(within))
        serialize(sema, *lambda->getCallOperator());
    else if (within)
        for (Stmt *child : within->children())
            serializeLambdas(sema, child);
}

} // namespace

void serialize(Sema &sema, Decl &declaration)
{
    if (auto *function = dyn_cast<FunctionDecl>(&declaration)) {
        if (!function->doesThisDeclarationHaveABody() || !function->getBody() ||
            function->isDependentContext())
            return;
        if (auto *constructor = dyn_cast<CXXConstructorDecl>(function))
            for (CXXCtorInitializer *initializer : constructor->inits())
                serializeLambdas(sema, initializer->getInit());
        Rewriter(sema, *function).run();
    } else if (auto *variable = dyn_cast<VarDecl>(&declaration)) {
        serializeLambdas(sema, variable->getInit());
    } else if (auto *befriended = dyn_cast<FriendDecl>(&declaration)) {
        if (befriended->getFriendDecl())
            serialize(sema, *befriended->getFriendDecl());
    } else if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl, RecordDecl>(declaration)) {
        for (Decl *member : cast<DeclContext>(declaration).decls())
            serialize(sema, *member);
    }
}

} // namespace sd3::openmp
