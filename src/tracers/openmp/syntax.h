// syntax.h - small questions about clang's tree, and the nodes that serial code is built from.
#ifndef SD3_OPENMP_SYNTAX_H
#define SD3_OPENMP_SYNTAX_H

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/ExprOpenMP.h>
#include <clang/AST/StmtOpenMP.h>

namespace clang
{
class Sema;
}

namespace sd3::openmp
{

// The variable that an expression names, or null.
clang::VarDecl *namedVariable(const clang::Expr *expression);

// Clang moves a clause's expression into a hidden variable. This is the expression as written.
clang::Expr *asWritten(clang::Expr *expression);

// Makes the reference lead to `target`.
void rebind(clang::DeclRefExpr &reference, clang::ValueDecl &target, bool isCapture);

// Whether a value of the type may lead to other memory.
bool holdsPointers(clang::QualType type);

bool isAllocation(const clang::Expr *expression);

// Makes nodes at one place in one function.
class Builder
{
  public:
    Builder(clang::Sema &sema, clang::DeclContext &owner, clang::SourceLocation place);

    clang::VarDecl *variable(llvm::StringRef name, clang::QualType type) const;
    // Keeps the variable out of registers, so that its accesses are traced.
    void keepInMemory(clang::VarDecl &variable) const;
    clang::Stmt *declare(clang::VarDecl *variable) const;
    clang::Expr *refer(clang::VarDecl *variable) const;
    clang::Expr *number(uint64_t value) const;
    clang::Expr *binary(clang::BinaryOperatorKind op, clang::Expr *left, clang::Expr *right) const;
    clang::Expr *asSize(clang::Expr *integer) const;
    // Of a type that can be copied as bytes.
    clang::Expr *copy(clang::VarDecl *to, clang::VarDecl *from) const;
    clang::Stmt *when(clang::Expr *condition, clang::Stmt *then) const;
    clang::Stmt *block(llvm::ArrayRef<clang::Stmt *> statements, clang::SourceLocation end) const;

  private:
    clang::Sema &sema;
    clang::ASTContext &context;
    clang::DeclContext &owner;
    clang::SourceLocation place;
};

} // namespace sd3::openmp

#endif
