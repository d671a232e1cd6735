// The clang plugin for -fopenmp. Clang parses and checks the directives as usual; this takes each
// declaration just before code is generated for it.
#include "rewrite.h"

#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Sema/SemaConsumer.h>

using namespace clang;

namespace sd3::openmp
{
namespace
{

class Serializer : public SemaConsumer
{
  public:
    void InitializeSema(Sema &ready) override
    {
        sema = &ready;
    }

    bool HandleTopLevelDecl(DeclGroupRef group) override
    {
        for (Decl *declaration : group) {
            DiagnosticsEngine &diagnostics = declaration->getASTContext().getDiagnostics();
            if (!sema || !declaration->getLangOpts().OpenMP ||
                diagnostics.hasUncompilableErrorOccurred())
                break;
            // The new code is not the user's to be warned about.
            bool wasIgnoring = diagnostics.getIgnoreAllWarnings();
            diagnostics.setIgnoreAllWarnings(true);
            serialize(*sema, *declaration);
            diagnostics.setIgnoreAllWarnings(wasIgnoring);
        }
        return true;
    }

  private:
    Sema *sema = nullptr;
};

class SerializeAction : public PluginASTAction
{
    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance & /*compiler*/,
                                                   StringRef /*file*/) override
    {
        return std::make_unique<Serializer>();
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
const FrontendPluginRegistry::Add<SerializeAction> registration("sd3-openmp",
                                                                "Run OpenMP code serially");

} // namespace
} // namespace sd3::openmp
