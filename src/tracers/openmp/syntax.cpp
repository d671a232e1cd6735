#include "syntax.h"

#include "tracers/openmp_facts.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/Builtins.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace sd3::openmp
{

VarDecl *namedVariable(const Expr *expression)
{
    const auto *reference =
        expression ? dyn_cast<DeclRefExpr>(expression->IgnoreParenImpCasts()) : nullptr;
    const auto *variable = reference ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
    return variable ? const_cast<VarDecl *>(variable->getCanonicalDecl()) : nullptr;
}

Expr *asWritten(Expr *expression)
{
    auto *hidden = dyn_cast_or_null<OMPCapturedExprDecl>(namedVariable(expression));
    return hidden && hidden->getInit() ? hidden->getInit() : expression;
}

// No setter clears the mark of a capture, and several parents may share the node.
void rebind(DeclRefExpr &reference, ValueDecl &target, bool isCapture)
{
    if (reference.getDecl() == &target &&
        reference.refersToEnclosingVariableOrCapture() == isCapture)
        return;
    QualType type = reference.getType();
    ExprValueKind kind = reference.getValueKind();
    SourceLocation place = reference.getLocation();
    NonOdrUseReason use = reference.getDecl() == &target ? reference.isNonOdrUse() : NOUR_None;
    new (&reference) DeclRefExpr(target.getASTContext(), &target, isCapture, type, kind, place,
                                 DeclarationNameLoc(), use);
}

bool holdsPointers(QualType type)
{
    const Type *element = type->getBaseElementTypeUnsafe();
    const RecordDecl *record = element->getAsRecordDecl();
    if (!record)
        return !element->isArithmeticType() && !element->isVectorType();
    const auto *derived = dyn_cast<CXXRecordDecl>(record);
    return !record->isCompleteDefinition() || (derived && derived->getNumBases()) ||
           llvm::any_of(record->fields(),
                        [](const FieldDecl *field) { return holdsPointers(field->getType()); });
}

bool isAllocation(const Expr *expression)
{
    expression = expression->IgnoreParenCasts();
    if (const auto *made = dyn_cast<CXXNewExpr>(expression))
        return made->getOperatorNew()->isReplaceableGlobalAllocationFunction();
    const auto *call = dyn_cast<CallExpr>(expression);
    return call && llvm::is_contained<unsigned>({Builtin::BImalloc, Builtin::BIcalloc,
                                                 Builtin::BIaligned_alloc, Builtin::BIalloca,
                                                 Builtin::BI__builtin_alloca},
                                                call->getBuiltinCallee());
}

Builder::Builder(Sema &sema, DeclContext &owner, SourceLocation place)
    : sema(sema), context(sema.getASTContext()), owner(owner), place(place)
{
}

VarDecl *Builder::variable(StringRef name, QualType type) const
{
    VarDecl *made = VarDecl::Create(context, &owner, place, place, &context.Idents.get(name), type,
                                    context.getTrivialTypeSourceInfo(type, place), SC_None);
    made->setIsUsed();
    return made;
}

// An annotation takes the variable's address.
void Builder::keepInMemory(VarDecl &variable) const
{
    if (!variable.hasAttr<AnnotateAttr>())
        variable.addAttr(AnnotateAttr::CreateImplicit(context, TRACED_ANNOTATION, nullptr, 0));
}

Stmt *Builder::declare(VarDecl *variable) const
{
    return new (context) DeclStmt(DeclGroupRef(variable), place, place);
}

Expr *Builder::refer(VarDecl *variable) const
{
    return new (context) DeclRefExpr(context, variable, false,
                                     variable->getType().getNonReferenceType(), VK_LValue, place);
}

Expr *Builder::number(uint64_t value) const
{
    return IntegerLiteral::Create(context, llvm::APInt(context.getIntWidth(context.IntTy), value),
                                  context.IntTy, place);
}

Expr *Builder::binary(BinaryOperatorKind op, Expr *left, Expr *right) const
{
    return sema.CreateBuiltinBinOp(place, op, left, right).get();
}

Expr *Builder::asSize(Expr *integer) const
{
    return sema
        .BuildCStyleCastExpr(place, context.getTrivialTypeSourceInfo(context.getSizeType()), place,
                             integer)
        .get();
}

Expr *Builder::copy(VarDecl *to, VarDecl *from) const
{
    if (to->getType().getNonReferenceType()->isScalarType())
        return binary(BO_Assign, refer(to), refer(from));
    auto address = [&](VarDecl *of) {
        Expr *pointer = sema.CreateBuiltinUnaryOp(place, UO_AddrOf, refer(of)).get();
        return sema.ImpCastExprToType(pointer, context.VoidPtrTy, CK_BitCast).get();
    };
    Expr *size = new (context)
        UnaryExprOrTypeTraitExpr(UETT_SizeOf, refer(to), context.getSizeType(), place, place);
    Expr *arguments[] = {address(to), address(from), size};
    return sema.BuildBuiltinCallExpr(place, Builtin::BI__builtin_memcpy, arguments);
}

Stmt *Builder::when(Expr *condition, Stmt *then) const
{
    return IfStmt::Create(context, place, IfStatementKind::Ordinary, nullptr, nullptr, condition,
                          place, place, then);
}

Stmt *Builder::block(ArrayRef<Stmt *> statements, SourceLocation end) const
{
    return CompoundStmt::Create(context, statements, FPOptionsOverride(), place, end);
}

} // namespace sd3::openmp
