// Finds the loops that no pragma would compile on, for reasons that leave no trace in the IR: clang
// emits nothing for `if (DEBUG) return;`, or for a `break` after `exit(1)`, yet OpenMP forbids
// both. Also finds the locals that the IR might pass off as temporaries.
#include "tracers/syntax_facts.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTLambda.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <llvm/Support/CommandLine.h>

using namespace clang;

namespace sd3::syntax
{
namespace
{

// Under a pragma, a loop's body is a function of its own.
class Body
{
  public:
    Body(const SourceManager &sources, const Stmt &loop) : sources(sources), loop(loop)
    {
    }

    // @param takesBreak  An inner loop or `switch` lies around the statement.
    bool isUnfit(const Stmt *statement, bool takesBreak = false) const
    {
        if (!statement || isa<BlockExpr>(statement))
            return false;
        if (const auto *lambda = dyn_cast<LambdaExpr>(statement))
            return llvm::any_of(lambda->capture_inits(),
                                [&](const Expr *capture) { return isUnfit(capture); });
        if (leaves(*statement, takesBreak) || cannotBeShared(*statement))
            return true;
        takesBreak |= isa<ForStmt, CXXForRangeStmt, WhileStmt, DoStmt, SwitchStmt>(statement) &&
                      statement != &loop;
        return llvm::any_of(statement->children(),
                            [&](const Stmt *child) { return isUnfit(child, takesBreak); });
    }

  private:
    bool holds(const Decl &declaration) const
    {
        return sources.isPointWithin(sources.getExpansionLoc(declaration.getLocation()),
                                     sources.getExpansionLoc(loop.getBeginLoc()),
                                     sources.getExpansionLoc(loop.getEndLoc()));
    }

    bool leaves(const Stmt &statement, bool takesBreak) const
    {
        if (const auto *jump = dyn_cast<GotoStmt>(&statement))
            return !holds(*jump->getLabel());
        return isa<ReturnStmt, CoreturnStmt, CoroutineSuspendExpr>(statement) ||
               (isa<BreakStmt>(statement) && !takesBreak);
    }

    // Clang captures no structured binding, and no clause can name an `extern` of the body's own.
    bool cannotBeShared(const Stmt &statement) const
    {
        const auto *use = dyn_cast<DeclRefExpr>(&statement);
        if (!use)
            return false;
        const ValueDecl *named = use->getDecl();
        if (isa<BindingDecl>(named))
            return !holds(*named);
        return isa<VarDecl>(named) && named->isLocalExternDecl() && holds(*named);
    }

    const SourceManager &sources;
    const Stmt &loop;
};

class Finder : public ASTConsumer
{
  public:
    void HandleTranslationUnit(ASTContext &context) override
    {
        sources = &context.getSourceManager();
        if (llvm::cl::getRegisteredOptions().contains(unfitLoopOption))
            search(context.getTranslationUnitDecl());
    }

  private:
    void search(const Decl *declaration)
    {
        if (!declaration || sources->isInSystemHeader(declaration->getLocation()))
            return;
        if (const auto *pattern = dyn_cast<TemplateDecl>(declaration))
            search(pattern->getTemplatedDecl());
        if (const auto *befriended = dyn_cast<FriendDecl>(declaration))
            search(befriended->getFriendDecl());
        if (const auto *function = dyn_cast<FunctionDecl>(declaration);
            function && function->doesThisDeclarationHaveABody())
            search(function->getBody(), function->isConstexpr() && !isLambdaCallOperator(function));
        if (const auto *variable = dyn_cast<VarDecl>(declaration);
            variable && variable->isFileVarDecl())
            search(variable->getInit());
        if (const auto *scope = dyn_cast<DeclContext>(declaration))
            for (const Decl *member : scope->decls())
                search(member);
    }

    // Without recursion, since an expression may be thousands of terms deep.
    // @param isConstexpr  No directive may stand there.
    void search(const Stmt *root, bool isConstexpr = false)
    {
        llvm::SmallVector<const Stmt *> pending = {root};
        while (!pending.empty()) {
            const Stmt *statement = pending.pop_back_val();
            if (!statement)
                continue;
            if (isa<ForStmt, CXXForRangeStmt>(statement) &&
                (isConstexpr || Body(*sources, *statement).isUnfit(statement)))
                report(unfitLoopOption, *statement);
            if (const auto *use = dyn_cast<DeclRefExpr>(statement))
                reportIfLookalike(*use);
            llvm::append_range(pending, statement->children());
        }
    }

    void reportIfLookalike(const DeclRefExpr &use)
    {
        const auto *local = dyn_cast<VarDecl>(use.getDecl());
        if (local && local->isLocalVarDecl() && local->hasLocalStorage() &&
            !use.refersToEnclosingVariableOrCapture() && local->getIdentifier() &&
            isNameOfTemporary(local->getName()))
            report(lookalikeUseOption, use,
                   " " + declarationKey(local->getName(),
                                        sources->getPresumedLineNumber(local->getLocation())));
    }

    void report(StringRef option, const Stmt &statement, const std::string &detail = "")
    {
        PresumedLoc where = sources->getPresumedLoc(statement.getBeginLoc());
        if (where.isValid())
            llvm::cl::getRegisteredOptions()[option]->addOccurrence(
                0, option, lineKey(where.getFilename(), where.getLine()) + detail);
    }

    const SourceManager *sources = nullptr;
};

class FindUnfitLoops : public PluginASTAction
{
  protected:
    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance & /*compiler*/,
                                                   StringRef /*file*/) override
    {
        return std::make_unique<Finder>();
    }

    bool ParseArgs(const CompilerInstance & /*compiler*/,
                   const std::vector<std::string> & /*arguments*/) override
    {
        return true;
    }

    ActionType getActionType() override
    {
        return AddBeforeMainAction;
    }
};

// NOLINTNEXTLINE(cert-err58-cpp): clang registers plugins this way, and has no exceptions.
const FrontendPluginRegistry::Add<FindUnfitLoops> registration("sd3-syntax",
                                                               "Find loops that take no pragma");

} // namespace
} // namespace sd3::syntax
