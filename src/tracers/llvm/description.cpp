#include "description.h"

#include "source_text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

using namespace llvm;

namespace sd3
{
namespace
{

template <typename T> void appendBytes(std::string &bytes, ArrayRef<T> items)
{
    bytes.append(reinterpret_cast<const char *>(items.data()), items.size() * sizeof(T));
}

template <typename Container> uint32_t countOf(const Container &items)
{
    return static_cast<uint32_t>(items.size());
}

// As the compiler was given it. Clang shortens an absolute path by what it shares with the working
// directory, which leaves a path that is relative to neither.
std::string displayedPath(const DIFile &file, const DISubprogram *subprogram)
{
    bool isRelativeToBuild =
        subprogram && subprogram->getUnit()->getDirectory() == file.getDirectory();
    return isRelativeToBuild ? file.getFilename().str() : absolutePath(file);
}

} // namespace

std::string absolutePath(const DIFile &file)
{
    SmallString<256> path(file.getFilename());
    sys::fs::make_absolute(file.getDirectory(), path);
    return std::string(path);
}

void Description::enterFunction(const Function &entered)
{
    function = &entered;
    routine = 0;
    placeCounts.clear();
}

uint32_t Description::intern(StringRef text)
{
    if (text.empty())
        return 0;
    text = text.take_front(SD3_MAX_TEXT);
    auto [entry, isNew] = offsets.try_emplace(text, countOf(strings));
    if (isNew)
        strings.append(text).push_back('\0');
    return entry->second;
}

uint32_t Description::internIdentity(const Twine &identity)
{
    XXH128_hash_t hash = xxh3_128bits(arrayRefFromStringRef(identity.str()));
    return intern(utohexstr(hash.high64) + utohexstr(hash.low64));
}

uint32_t Description::internFile(const DIFile *file)
{
    uint32_t name =
        intern(file ? displayedPath(*file, function ? function->getSubprogram() : nullptr)
                    : function->getParent()->getSourceFileName());
    if (name && (files.insert({name, file}).first->second == nullptr))
        files[name] = file;
    return name;
}

// A local routine is told from its namesakes by the file that was compiled.
uint32_t Description::internRoutine(const GlobalValue &named)
{
    const Module &module = *named.getParent();
    std::string home;
    if (named.hasLocalLinkage())
        home = module.debug_compile_units().empty()
                   ? module.getSourceFileName()
                   : absolutePath(*module.debug_compile_units_begin()->getFile());
    return internIdentity(named.getName() + " " + home);
}

described_place Description::describePlace(const DILocation *where, const Twine &what)
{
    described_place place{};
    const DISubprogram *subprogram = function->getSubprogram();
    StringRef functionName = subprogram ? subprogram->getName() : function->getName();
    if (functionName == "_QQmain") // Flang keeps no other name for it.
        functionName = "main program";
    const DIFile *file = subprogram ? subprogram->getFile() : nullptr;
    if (where) {
        file = where->getFile();
        place.line = where->getLine();
        place.column = where->getColumn();
    }
    place.function = intern(functionName);
    place.file = internFile(file);

    SmallString<256> path(file ? absolutePath(*file) : function->getParent()->getSourceFileName());
    sys::path::remove_dots(path, true);
    // Instances of one template are copies of the same source.
    std::string identity = (path + ":" + Twine(place.line) + ":" + Twine(place.column) + ":" +
                            functionName.split('<').first + ":" + what)
                               .str();
    identity += "#" + utostr(placeCounts[identity]++);
    place.identity = internIdentity(identity);
    return place;
}

// Copies that differ in a fact, as a template's may, are sites of their own.
uint32_t Description::addSite(const DILocation *where, StringRef variable, AccessFacts facts)
{
    std::string what = ("site " + variable + " " + Twine(facts.update)).str();
    if (facts.object)
        what += &strings[sites[SD3_REF_ID(facts.object)].place.identity];
    if (facts.loop)
        what += &strings[loops[SD3_REF_ID(facts.loop)].place.identity];
    sites.push_back({describePlace(where, what), intern(variable), 0, facts.object, facts.loop,
                     facts.update, 0});
    return countOf(sites) - 1;
}

uint32_t Description::addStatic(const GlobalVariable &global, const DIVariable *source,
                                StringRef name)
{
    described_place place{};
    std::string home = global.getParent()->getSourceFileName();
    if (source && source->getFile()) {
        place.file = internFile(source->getFile());
        place.line = source->getLine();
        SmallString<256> path(absolutePath(*source->getFile()));
        sys::path::remove_dots(path, true);
        home = path.str();
    }
    place.identity =
        internIdentity("static " + global.getName() + " " + (global.hasLocalLinkage() ? home : ""));
    sites.push_back({place, intern(name), SD3_SITE_STATIC, 0, 0, SD3_OP_NONE, 0});
    return countOf(sites) - 1;
}

void Description::addSiteFlags(uint32_t site, uint32_t flags)
{
    sites[site].flags |= flags;
}

uint32_t Description::addCall(const DILocation *where, StringRef callee)
{
    calls.push_back(
        {describePlace(where, "call " + callee), intern(callee), 0, 0, 0, SD3_OP_NONE, 0});
    return countOf(calls) - 1;
}

void Description::setNeededBy(uint32_t call, uint32_t neededBy)
{
    calls[call].needed_by = neededBy;
}

uint32_t Description::addLoop(const DILocation *where, sd3_loop_form form, sd3_ref parent,
                              NestFacts facts)
{
    loops.push_back({describePlace(where, "loop"), form, parent, facts.flags, facts.fixedLevels,
                     facts.affineLevels});
    return countOf(loops) - 1;
}

void Description::addLoan(loan_kind kind, StringRef name, StringRef other)
{
    loans.push_back({kind, intern(name), intern(other)});
}

void Description::addScalar(uint32_t loop, const Scalar &scalar)
{
    for (const auto &[kind, name] : scalar.conditions)
        loans.push_back({kind, intern(name), countOf(scalars)});
    scalars.push_back({loop, intern(scalar.name), intern(scalar.step), scalar.role, scalar.op,
                       scalar.flags, scalar.writeLine, scalar.readLine, scalar.object});
}

void Description::addOpenMp(const DILocation *where, StringRef content, ArrayRef<OpenMpFact> facts)
{
    size_t known = strings.size();
    described_place place = describePlace(where, "openmp " + content);
    if (place.identity >= known)
        for (const OpenMpFact &fact : facts)
            openMp.push_back(
                {place.identity, place.file, intern(fact.name), intern(fact.detail), fact.numbers});
}

uint32_t Description::addSegment(ArrayRef<described_step> segmentSteps, uint32_t recordWords,
                                 bool isForDetails)
{
    append_range(steps, segmentSteps);
    segments.push_back({countOf(segmentSteps), static_cast<uint16_t>(recordWords), isForDetails});
    return countOf(segments) - 1;
}

void Description::addCode(sd3_ref site, sd3_ref loop, const GlobalValue *callee)
{
    if (!routine)
        routine = internRoutine(*function);
    code.push_back({site, loop, routine, callee ? internRoutine(*callee) : 0});
}

void Description::addSources(SourceText &text)
{
    for (auto [name, file] : files) {
        SourceOrigin origin = text.originOf(file);
        sources.push_back(
            {name, intern(origin.directory), intern(origin.md5), intern(origin.path)});
    }
}

// Scalars come in the order of their loops, and the loops in a loop come just after it.
SmallVector<uint32_t> Description::variablesWithin(uint32_t loop) const
{
    uint32_t end = loop + 1;
    while (end < loops.size() && loops[end].parent >= SD3_REF(loop))
        end++;
    SmallVector<uint32_t> found;
    for (auto scalar = partition_point(scalars, [&](const auto &s) { return s.loop < loop; });
         scalar != scalars.end() && scalar->loop < end; ++scalar)
        if (scalar->object && (sites[SD3_REF_ID(scalar->object)].flags & SD3_SITE_VARIABLE))
            found.push_back(SD3_REF_ID(scalar->object));
    return found;
}

std::string Description::serialize() const
{
    description_header header = {
        countOf(steps),  countOf(segments), countOf(sites) + countOf(calls),
        countOf(loops),  countOf(scalars),  countOf(openMp),
        countOf(loans),  countOf(sources),  countOf(code),
        countOf(strings)};
    std::string bytes;
    appendBytes(bytes, ArrayRef(header));
    for (described_step step : steps) {
        if (step.kind == SD3_CALL || step.kind == SD3_RETURN)
            step.id += countOf(sites);
        appendBytes(bytes, ArrayRef(step));
    }
    appendBytes(bytes, ArrayRef(segments));
    appendBytes(bytes, ArrayRef(sites));
    appendBytes(bytes, ArrayRef(calls));
    appendBytes(bytes, ArrayRef(loops));
    appendBytes(bytes, ArrayRef(scalars));
    appendBytes(bytes, ArrayRef(openMp));
    appendBytes(bytes, ArrayRef(loans));
    appendBytes(bytes, ArrayRef(sources));
    appendBytes(bytes, ArrayRef(code));
    bytes += strings;
    bytes.resize(alignTo(bytes.size(), sizeof(uint64_t)));
    return bytes;
}

} // namespace sd3
