// description.h - the static facts of one module, in the form that protocol.h gives.
#ifndef SD3_LLVM_DESCRIPTION_H
#define SD3_LLVM_DESCRIPTION_H

#include "tracers/protocol.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>

#include <string>
#include <vector>

namespace sd3
{

struct Scalar {
    std::string name;
    std::string step;
    sd3_variable_role role = SD3_ROLE_UNKNOWN;
    sd3_operator op = SD3_OP_NONE;
    uint32_t flags = 0;
    uint32_t writeLine = 0;
    uint32_t readLine = 0;
    sd3_ref object = 0;
    std::vector<std::pair<loan_kind, std::string>> conditions; // That other modules must meet.
};

// As in sd3_site_info, but numbered within the module.
struct AccessFacts {
    sd3_ref object;
    sd3_ref loop;
    sd3_operator update;
};

// As in sd3_loop_info.
struct NestFacts {
    uint32_t flags;
    uint32_t fixedLevels;
    uint32_t affineLevels;
};

struct OpenMpFact {
    llvm::StringRef name;
    llvm::StringRef detail;
    openmp_numbers numbers;
};

std::string absolutePath(const llvm::DIFile &file);

class SourceText;

class Description
{
  public:
    // Sites and loops added from now on belong to this function.
    void enterFunction(const llvm::Function &entered);

    uint32_t addSite(const llvm::DILocation *where, llvm::StringRef variable,
                     AccessFacts facts = {});
    // The site of a static is the same in every module that can name it. `source` may be null.
    uint32_t addStatic(const llvm::GlobalVariable &global, const llvm::DIVariable *source,
                       llvm::StringRef name);
    void addSiteFlags(uint32_t site, uint32_t flags);
    // Calls are numbered apart, and become the module's last sites.
    uint32_t addCall(const llvm::DILocation *where, llvm::StringRef callee);
    void setNeededBy(uint32_t call, uint32_t neededBy);
    uint32_t addLoop(const llvm::DILocation *where, sd3_loop_form form, sd3_ref parent = 0,
                     NestFacts facts = {});
    void addScalar(uint32_t loop, const Scalar &scalar);
    void addLoan(loan_kind kind, llvm::StringRef name, llvm::StringRef other = "");
    // Copies of a construct that have the same `content` are added once.
    void addOpenMp(const llvm::DILocation *where, llvm::StringRef content,
                   llvm::ArrayRef<OpenMpFact> facts);
    uint32_t addSegment(llvm::ArrayRef<described_step> segmentSteps, uint32_t recordWords,
                        bool isForDetails = false);

    // Says that the current function holds the site or the loop, and may call `callee` there.
    void addCode(sd3_ref site, sd3_ref loop, const llvm::GlobalValue *callee = nullptr);
    // Describes each file that a place has named. Call it last.
    void addSources(SourceText &text);

    const described_place &placeOf(uint32_t site) const
    {
        return sites[site].place;
    }

    // The sites that make the variables in memory which a loop, or one in its text, has declared.
    llvm::SmallVector<uint32_t> variablesWithin(uint32_t loop) const;

    // Padded to whole words.
    std::string serialize() const;

  private:
    uint32_t intern(llvm::StringRef text);
    uint32_t internIdentity(const llvm::Twine &identity);
    uint32_t internFile(const llvm::DIFile *file);
    uint32_t internRoutine(const llvm::GlobalValue &named);
    described_place describePlace(const llvm::DILocation *where, const llvm::Twine &what);

    const llvm::Function *function = nullptr;
    llvm::StringMap<unsigned> placeCounts; // Tells apart what one macro puts at one place.
    std::vector<described_step> steps;
    std::vector<described_segment> segments;
    std::vector<described_site> sites;
    std::vector<described_site> calls;
    std::vector<described_loop> loops;
    std::vector<described_scalar> scalars;
    std::vector<described_openmp> openMp;
    std::vector<described_loan> loans;
    std::vector<described_source> sources;
    std::vector<described_code> code;
    uint32_t routine = 0; // The current function's identity, once it is needed.
    llvm::MapVector<uint32_t, const llvm::DIFile *> files; // By name. Null for the module's own.
    std::string strings = std::string(1, '\0');
    llvm::StringMap<uint32_t> offsets;
};

} // namespace sd3

#endif
