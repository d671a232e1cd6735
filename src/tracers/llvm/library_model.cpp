#include "library_model.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace sd3
{
namespace
{

constexpr Effect reads(int8_t pointer, Extent extent, int8_t a = Nothing, int8_t b = Nothing)
{
    return {Action::Read, pointer, extent, a, b};
}

constexpr Effect writes(int8_t pointer, Extent extent, int8_t a = Nothing, int8_t b = Nothing)
{
    return {Action::Write, pointer, extent, a, b};
}

constexpr Effect allocates(Extent extent, int8_t a = Nothing, int8_t b = Nothing)
{
    return {Action::Allocate, Result, extent, a, b};
}

constexpr Effect formats(int8_t pointer)
{
    return {Action::Format, pointer};
}

constexpr Effect io = {Action::OrderedIo};
constexpr Effect hiddenState = {Action::HiddenState};
constexpr Extent constant = Extent::Constant;
constexpr Extent count = Extent::Count;
constexpr Extent string = Extent::String;
constexpr int8_t pointerSize = sizeof(void *);

struct Row {
    StringRef names;
    Effects effects;
};

// Each also with the suffixes `f` and `l`. Their errno is the calling thread's own.
constexpr StringLiteral pureMathematics =
    "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 "
    "expm1 fabs fdim floor fma fmax fmin fmod hypot ilogb j0 j1 jn ldexp llrint llround log log10 "
    "log1p log2 logb lrint lround nearbyint nextafter pow remainder rint round scalbn sin sinh "
    "sqrt tan tanh tgamma trunc y0 y1 yn cabs carg ccos cexp clog conj cpow csin csqrt ctan";

std::vector<Row> pureRows()
{
    return {
        {"abs labs llabs imaxabs div ldiv lldiv ffs htonl htons ntohl ntohs isalnum isalpha "
         "isblank iscntrl isdigit isgraph islower isprint ispunct isspace isupper isxdigit tolower "
         "toupper __ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc __errno_location "
         "__mulsc3 __muldc3 __mulxc3 __divsc3 __divdc3 __divxc3",
         {}},
        // The loops that these leave are closed as the process ends.
        {"exit abort __assert_fail", {}},
        {"frexp frexpf frexpl modff", {writes(1, constant, 4)}},
        {"modf", {writes(1, constant, 8)}},
        {"sincos", {writes(1, constant, 8), writes(2, constant, 8)}},
        {"sincosf", {writes(1, constant, 4), writes(2, constant, 4)}},
    };
}

std::vector<Row> allocationRows()
{
    return {
        {"malloc valloc", {allocates(count, 0)}},
        {"calloc", {allocates(count, 0, 1), writes(Result, count, 0, 1)}},
        {"aligned_alloc memalign", {allocates(count, 1)}},
        {"posix_memalign", {writes(0, constant, pointerSize), {Action::AllocateInto, 0, count, 2}}},
        {"realloc", {{Action::Reallocate, 0, count, 1}}},
        {"reallocarray", {{Action::Reallocate, 0, count, 1, 2}}},
        {"free", {{Action::Free, 0, Extent::Block}}},
        {"strdup", {reads(0, string), allocates(string), writes(Result, string)}},
        {"strndup", {reads(0, string, 1), allocates(string), writes(Result, string)}},
    };
}

std::vector<Row> stringRows()
{
    return {
        {"memcpy memmove mempcpy __memcpy_chk __memmove_chk __mempcpy_chk",
         {reads(1, count, 2), writes(0, count, 2)}},
        {"memset __memset_chk", {writes(0, count, 2)}},
        {"bzero explicit_bzero", {writes(0, count, 1)}},
        {"memcmp bcmp", {reads(0, count, 2), reads(1, count, 2)}},
        {"memchr", {reads(0, Extent::UpToResult, 2)}},
        {"strchr", {reads(0, Extent::UpToResult)}},
        {"strlen strrchr atoi atol atoll atof", {reads(0, string)}},
        {"strnlen", {reads(0, string, 1)}},
        {"strcmp",
         {reads(0, Extent::Compared, Nothing, 1), reads(1, Extent::Compared, Nothing, 0)}},
        {"strncmp", {reads(0, Extent::Compared, 2, 1), reads(1, Extent::Compared, 2, 0)}},
        {"strcasecmp strcoll strstr strpbrk", {reads(0, string), reads(1, string)}},
        {"strncasecmp", {reads(0, string, 2), reads(1, string, 2)}},
        {"strspn strcspn", {reads(0, Extent::Span), reads(1, string)}},
        {"strcpy stpcpy __strcpy_chk __stpcpy_chk", {reads(1, string), writes(0, string)}},
        {"strncpy __strncpy_chk", {reads(1, string, 2), writes(0, count, 2)}},
        {"strcat __strcat_chk", {reads(0, string), reads(1, string), writes(0, Extent::Appended)}},
        {"strncat __strncat_chk",
         {reads(0, string), reads(1, string, 2), writes(0, Extent::Appended)}},
        {"strtol strtoll strtoul strtoull strtod strtof strtold",
         {reads(0, string), writes(1, constant, pointerSize)}},
        {"sprintf", {formats(1), writes(0, Extent::Span)}},
        {"snprintf", {formats(2), writes(0, Extent::Span, 1)}},
        {"__sprintf_chk", {formats(3), writes(0, Extent::Span)}},
        {"__snprintf_chk", {formats(4), writes(0, Extent::Span, 1)}},
        {"qsort", {{Action::CallBack, 3}, reads(0, count, 1, 2), writes(0, count, 1, 2)}},
        {"bsearch", {{Action::CallBack, 4}}},
    };
}

// A hazard already makes every open loop serial, so the less common ranges are left out.
std::vector<Row> effectRows()
{
    return {
        {"rand srand random srandom drand48 lrand48 mrand48 srand48 strtok localtime gmtime ctime "
         "asctime setlocale setenv putenv unsetenv atexit lgamma lgammaf time clock clock_gettime "
         "gettimeofday",
         {hiddenState}},
        {"printf", {io, formats(0)}},
        {"fprintf dprintf __printf_chk", {io, formats(1)}},
        {"__fprintf_chk", {io, formats(2)}},
        {"puts fputs perror", {io, reads(0, string)}},
        {"fwrite", {io, reads(0, count, Result, 1)}},
        {"fread", {io, writes(0, count, Result, 1)}},
        {"write pwrite", {io, reads(1, count, Result)}},
        {"read pread", {io, writes(1, count, Result)}},
        {"fgets", {io, writes(Result, string)}},
        {"putchar putc fputc getchar getc fgetc ungetc getline getdelim vprintf vfprintf "
         "__vfprintf_chk __fread_chk __fgets_chk __read_chk scanf fscanf __isoc99_scanf "
         "__isoc99_fscanf fopen fopen64 fdopen freopen fclose fflush fseek fseeko ftell ftello "
         "rewind feof ferror open open64 close lseek lseek64 remove rename unlink",
         {io}},
        {"_exit _Exit quick_exit", {{Action::EndProcess}}},
        {"execl execle execlp execv execve execvp", {io, {Action::ReplaceProcess}}},
        {"fork wait waitpid pthread_barrier_wait pthread_exit pthread_create pthread_join "
         "pthread_mutex_lock pthread_mutex_unlock",
         {{Action::Synchronize}}},
        {"longjmp _longjmp siglongjmp __longjmp_chk", {{Action::Jump}}},
        {"setjmp _setjmp __sigsetjmp", {{Action::Land, Nothing, Extent::None, Result}}},
        {"swapcontext setcontext", {{Action::SwitchStack}}},
    };
}

StringMap<Effects> buildTable()
{
    StringMap<Effects> table;
    for (StringRef name : split(pureMathematics, ' '))
        for (const char *suffix : {"", "f", "l"})
            table[(name + suffix).str()] = {};
    for (const std::vector<Row> &rows : {pureRows(), allocationRows(), stringRows(), effectRows()})
        for (const Row &row : rows)
            for (StringRef name : split(row.names, ' '))
                table[name] = row.effects;
    return table;
}

bool operandFits(const CallBase &call, int8_t operand, bool isPointer)
{
    if (operand == Nothing)
        return true;
    if (operand >= static_cast<int>(call.arg_size()))
        return false;
    const Type *type = operand == Result
                           ? call.getType()
                           : call.getArgOperand(static_cast<unsigned>(operand))->getType();
    return isPointer ? type->isPointerTy() : type->isIntegerTy();
}

// A program may use a library function's name for something else.
bool fits(const CallBase &call, const Effect &effect)
{
    return operandFits(call, effect.pointer, true) &&
           (effect.extent == Extent::Constant || operandFits(call, effect.a, false)) &&
           operandFits(call, effect.b, effect.extent == Extent::Compared) &&
           (effect.extent != Extent::Span || operandFits(call, Result, false)) &&
           (effect.action != Action::AllocateInto || operandFits(call, Result, false)) &&
           ((effect.extent != Extent::UpToResult && effect.action != Action::Reallocate) ||
            operandFits(call, Result, true));
}

} // namespace

const Effects *findLibraryEffects(const CallBase &call)
{
    static const StringMap<Effects> table = buildTable();
    const auto *callee = dyn_cast<Function>(call.getCalledOperand());
    if (!callee || !callee->isDeclaration() || call.isMustTailCall())
        return nullptr;
    auto row = table.find(callee->getName());
    if (row == table.end() || !all_of(row->second, [&](Effect e) { return fits(call, e); }))
        return nullptr;
    return &row->second;
}

bool isPureCall(const CallBase &call)
{
    if (isa<IntrinsicInst>(call))
        return call.onlyReadsMemory();
    const Effects *effects = findLibraryEffects(call);
    return effects && !call.doesNotReturn() &&
           all_of(*effects, [](Effect effect) { return effect.action == Action::Read; });
}

} // namespace sd3
