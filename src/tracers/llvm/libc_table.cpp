// What each function of libc and libm does. One that is left out is untraced, which is safe.
#include "library_model.h"

#include <llvm/ADT/StringExtras.h>

#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <pthread.h>
#include <semaphore.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>

using namespace llvm;

namespace sd3
{
namespace
{

constexpr Extent count = Extent::Count;
constexpr Extent string = Extent::String;

constexpr Effect reads(int pointer, Extent extent, int a = Nothing, int b = Nothing)
{
    return {Action::Read, pointer, extent, a, b};
}

constexpr Effect writes(int pointer, Extent extent, int a = Nothing, int b = Nothing)
{
    return {Action::Write, pointer, extent, a, b};
}

template <typename Object> constexpr Effect readsOne(int pointer)
{
    return reads(pointer, Extent::Constant, sizeof(Object));
}

template <typename Object> constexpr Effect writesOne(int pointer)
{
    return writes(pointer, Extent::Constant, sizeof(Object));
}

constexpr Effect allocates(Extent extent, int a = Nothing, int b = Nothing)
{
    return {Action::Allocate, Result, extent, a, b};
}

constexpr Effect formats(int pointer)
{
    return {Action::Format, pointer};
}

constexpr Effect scans(int pointer)
{
    return {Action::Scan, pointer};
}

constexpr Effect callsBack(int pointer)
{
    return {Action::CallBack, pointer};
}

constexpr Effect io = {Action::OrderedIo};
constexpr Effect hiddenState = {Action::HiddenState};
constexpr Effect synchronizes = {Action::Synchronize};
constexpr Effect setsErrno = {Action::SetErrno};
using Seed48 = std::array<unsigned short, 3>;

struct LibcRow {
    StringRef names;
    Effects effects;
};

// Each also with the suffixes `f` and `l`.
constexpr StringLiteral exactMathematics =
    "cbrt ceil copysign fabs floor fmax fmin nearbyint rint round roundeven trunc carg cimag conj "
    "cproj creal finite isinf isnan __finite __fpclassify __isinf __isnan __signbit";
constexpr StringLiteral fallibleMathematics =
    "acos acosh asin asinh atan atan2 atanh cos cosh drem erf erfc exp exp10 exp2 expm1 fdim fma "
    "fmod hypot ilogb j0 j1 jn ldexp llrint llround log log10 log1p log2 logb lrint lround "
    "nextafter nexttoward pow remainder scalbln scalbn sin sinh sqrt tan tanh tgamma y0 y1 yn cabs "
    "cacos cacosh casin casinh catan catanh ccos ccosh cexp clog cpow csin csinh csqrt ctan ctanh";

// Their `__NAME_chk` takes its further arguments last.
constexpr StringLiteral fortified =
    "memcpy memmove mempcpy memset explicit_bzero strcpy stpcpy strncpy stpncpy strcat strncat "
    "strlcpy strlcat read pread pread64 fgets fgets_unlocked getcwd readlink wmemcpy wmemmove "
    "longjmp";

std::vector<LibcRow> pureRows()
{
    return {
        {"abs labs llabs imaxabs div ldiv lldiv imaxdiv ffs ffsl ffsll htonl htons ntohl ntohs "
         "isalnum isalpha isascii isblank iscntrl isdigit isgraph islower isprint ispunct isspace "
         "isupper isxdigit toascii tolower toupper iswalnum iswalpha iswblank iswcntrl iswctype "
         "iswdigit iswgraph iswlower iswprint iswpunct iswspace iswupper iswxdigit towlower "
         "towupper wcwidth btowc wctob difftime pthread_equal malloc_usable_size nl_langinfo "
         "fileno __ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc __ctype_get_mb_cur_max "
         "__errno_location __fdelt_chk __mulsc3 __muldc3 __mulxc3 __divsc3 __divdc3 __divxc3",
         {}},
        // The loops that these leave are closed as the process or thread ends.
        {"exit abort __assert_fail pthread_exit thrd_exit", {}},
        {"nan nanf nanl getenv secure_getenv", {reads(0, string)}},
        {"frexp frexpf frexpl", {writesOne<int>(1)}},
        {"lgamma_r lgammaf_r lgammal_r", {writesOne<int>(1), setsErrno}},
        {"remquo remquof remquol", {writesOne<int>(2)}},
        {"modff", {writesOne<float>(1)}},
        {"modf", {writesOne<double>(1)}},
        {"modfl", {writesOne<long double>(1)}},
        {"sincosf", {writesOne<float>(1), writesOne<float>(2), setsErrno}},
        {"sincos", {writesOne<double>(1), writesOne<double>(2), setsErrno}},
        {"sincosl", {writesOne<long double>(1), writesOne<long double>(2), setsErrno}},
        {"rand_r", {readsOne<unsigned>(0), writesOne<unsigned>(0)}},
        {"erand48 jrand48 nrand48", {readsOne<Seed48>(0), writesOne<Seed48>(0)}},
        {"srand48_r", {writesOne<drand48_data>(1)}},
        {"drand48_r lrand48_r mrand48_r",
         {readsOne<drand48_data>(0), writesOne<drand48_data>(0), writesOne<double>(1)}},
        {"gmtime_r localtime_r", {readsOne<time_t>(0), writesOne<tm>(Result)}},
        {"mktime timegm", {readsOne<tm>(0), writesOne<tm>(0), setsErrno}},
        {"strftime", {reads(2, string), readsOne<tm>(3), writes(0, Extent::Span, 1)}},
        {"sigemptyset sigfillset", {writesOne<sigset_t>(0)}},
        {"sigaddset sigdelset", {readsOne<sigset_t>(0), writesOne<sigset_t>(0)}},
        {"sigismember", {readsOne<sigset_t>(0)}},
    };
}

std::vector<LibcRow> allocationRows()
{
    return {
        {"malloc valloc pvalloc", {allocates(count, 0)}},
        {"calloc", {allocates(count, 0, 1), writes(Result, count, 0, 1)}},
        {"aligned_alloc memalign", {allocates(count, 1)}},
        {"posix_memalign", {writesOne<void *>(0), {Action::AllocateInto, 0, count, 2}}},
        {"realloc", {{Action::Reallocate, 0, count, 1}}},
        {"reallocarray", {{Action::Reallocate, 0, count, 1, 2}}},
        {"free free_sized free_aligned_sized", {{Action::Free, 0, Extent::Block}}},
        {"strdup", {reads(0, string), allocates(string), writes(Result, string)}},
        {"strndup", {reads(0, string, 1), allocates(string), writes(Result, string)}},
        {"mmap", {{Action::Map, Result, count, 1}, {Action::Share, Nothing, Extent::None, 3}}},
        {"mremap", {{Action::Remap, 0, count, 2}}},
        {"shmat", {io, {Action::Share}}},
        {"munmap sd3rt_pool_free", {{Action::Free, 0, count, 1}}},
        {"sd3rt_pool_alloc __msan_allocated_memory", {{Action::Allocate, 0, count, 1}}},
        // Poisoned bytes keep their values, and pools read them again, so no lifetime ends.
        {"__asan_poison_memory_region __asan_unpoison_memory_region", {}},
    };
}

std::vector<LibcRow> stringRows()
{
    return {
        {"memcpy memmove mempcpy", {reads(1, count, 2), writes(0, count, 2)}},
        {"bcopy", {reads(0, count, 2), writes(1, count, 2)}},
        {"memset", {writes(0, count, 2)}},
        {"bzero explicit_bzero", {writes(0, count, 1)}},
        {"memcmp bcmp", {reads(0, count, 2), reads(1, count, 2)}},
        {"memchr", {reads(0, Extent::UpToResult, 2)}},
        {"memrchr", {reads(0, count, 2)}},
        {"memmem", {reads(0, count, 1), reads(2, count, 3)}},
        {"wmemcpy wmemmove", {reads(1, Extent::Wide, 2), writes(0, Extent::Wide, 2)}},
        {"wmemset", {writes(0, Extent::Wide, 2)}},
        {"wmemcmp", {reads(0, Extent::Wide, 2), reads(1, Extent::Wide, 2)}},
        {"strchr strchrnul rawmemchr", {reads(0, Extent::UpToResult)}},
        {"strlen strrchr", {reads(0, string)}},
        {"strnlen", {reads(0, string, 1)}},
        {"strcmp",
         {reads(0, Extent::Compared, Nothing, 1), reads(1, Extent::Compared, Nothing, 0)}},
        {"strncmp", {reads(0, Extent::Compared, 2, 1), reads(1, Extent::Compared, 2, 0)}},
        {"strcasecmp strcoll strverscmp fnmatch", {reads(0, string), reads(1, string)}},
        {"strncasecmp", {reads(0, string, 2), reads(1, string, 2)}},
        {"strstr strcasestr", {reads(0, Extent::UpToMatch, Nothing, 1), reads(1, string)}},
        {"strpbrk", {reads(0, Extent::UpToResult), reads(1, string)}},
        {"strspn strcspn", {reads(0, Extent::Span), reads(1, string)}},
        {"strcpy stpcpy", {reads(1, string), writes(0, string)}},
        {"strncpy stpncpy", {reads(1, string, 2), writes(0, count, 2)}},
        {"strlcpy", {reads(1, string), writes(0, Extent::Span, 2)}},
        {"strcat", {reads(0, string), reads(1, string), writes(0, Extent::Appended)}},
        {"strncat", {reads(0, string), reads(1, string, 2), writes(0, Extent::Appended)}},
        {"strlcat", {reads(0, string, 2), reads(1, string), writes(0, Extent::Appended, 2)}},
        {"strtok_r", {reads(1, string), {Action::Tokenize, 2}}},
        {"strsep", {reads(1, string), {Action::Tokenize, 0}}},
        {"atoi atol atoll atof", {reads(0, Extent::Number)}},
        {"strtol strtoll strtoul strtoull strtoimax strtoumax strtod strtof strtold",
         {reads(0, Extent::Number), writesOne<char *>(1), setsErrno}},
        {"qsort qsort_r", {callsBack(3), reads(0, count, 1, 2), writes(0, count, 1, 2)}},
        {"bsearch", {callsBack(4)}},
    };
}

// Each printf also stands for its `v` form.
std::vector<LibcRow> formatRows()
{
    return {
        {"sprintf", {formats(1), writes(0, Extent::Span)}},
        {"__sprintf_chk", {formats(3), writes(0, Extent::Span)}},
        {"snprintf", {formats(2), writes(0, Extent::Span, 1)}},
        {"__snprintf_chk", {formats(4), writes(0, Extent::Span, 1)}},
        {"asprintf", {formats(1), {Action::Deliver, 0, Extent::Span}}},
        {"__asprintf_chk", {formats(2), {Action::Deliver, 0, Extent::Span}}},
        {"printf", {io, formats(0)}},
        {"fprintf dprintf syslog __printf_chk", {io, formats(1)}},
        {"__fprintf_chk __dprintf_chk __syslog_chk", {io, formats(2)}},
    };
}

std::vector<LibcRow> inputOutputRows()
{
    return {
        {"sscanf", {reads(0, string), scans(1), setsErrno}},
        {"scanf", {io, scans(0)}},
        {"fscanf", {io, scans(1)}},
        {"vscanf vfscanf", {io, {Action::Untraced}}},
        {"fwrite", {io, reads(0, count, Result, 1)}},
        {"fread", {io, writes(0, count, Result, 1)}},
        {"__fread_chk __fread_unlocked_chk", {io, writes(0, count, Result, 2)}},
        {"write pwrite send", {io, reads(1, count, Result)}},
        {"read pread recv", {io, writes(1, count, Result)}},
        {"getrandom", {io, writes(0, count, Result)}},
        {"fgets", {io, writes(0, Extent::Returned)}},
        {"getcwd", {io, writes(Result, string)}},
        {"readlink", {io, reads(0, string), writes(1, count, Result)}},
        {"getline getdelim __getdelim", {io, {Action::Refill, 0, Extent::Span}}},
        {"puts fputs perror open __open_2 __open64_2 creat opendir remove unlink mkdir rmdir chdir "
         "chmod chown access truncate system",
         {io, reads(0, string)}},
        {"fopen freopen popen rename symlink", {io, reads(0, string), reads(1, string)}},
        {"fdopen openat __openat_2 unlinkat mkdirat faccessat", {io, reads(1, string)}},
        {"mkstemp mkostemp mkdtemp", {io, reads(0, string), writes(0, string)}},
        {"stat lstat", {io, reads(0, string), writesOne<struct stat>(1)}},
        {"fstat", {io, writesOne<struct stat>(1)}},
        {"fstatat", {io, reads(1, string), writesOne<struct stat>(2)}},
        {"pipe pipe2", {io, writesOne<std::array<int, 2>>(0)}},
        {"putchar putc fputc getchar getc fgetc ungetc __overflow __uflow tmpfile fclose pclose "
         "fflush fseek fseeko ftell ftello rewind feof ferror clearerr setbuf setvbuf close lseek "
         "dup dup2 fsync fdatasync ftruncate fchmod fchown flock readdir rewinddir closedir",
         {io}},
    };
}

std::vector<LibcRow> stateRows()
{
    return {
        {"rand srand random srandom drand48 lrand48 mrand48 srand48 arc4random arc4random_uniform "
         "clock lgamma lgammaf lgammal strerror strsignal localeconv tzset atexit signal "
         "__sysv_signal umask alarm fesetround feclearexcept feraiseexcept fetestexcept",
         {hiddenState}},
        {"strtok setenv", {hiddenState, reads(0, string), reads(1, string)}},
        {"putenv unsetenv", {hiddenState, reads(0, string)}},
        {"setlocale", {hiddenState, reads(1, string)}},
        {"localtime gmtime ctime", {hiddenState, readsOne<time_t>(0)}},
        {"asctime", {hiddenState, readsOne<tm>(0)}},
        {"time", {hiddenState, writesOne<time_t>(0)}},
        {"gettimeofday", {hiddenState, writesOne<timeval>(0)}},
        {"timespec_get", {hiddenState, writesOne<timespec>(0)}},
        {"clock_gettime", {hiddenState, writesOne<timespec>(1)}},
        {"getrusage", {hiddenState, writesOne<rusage>(1)}},
        {"_exit _Exit quick_exit", {{Action::EndProcess}}},
        {"execl execle execlp execv execve execvp execvpe execveat fexecve",
         {io, {Action::Untraced}, {Action::ReplaceProcess}}},
        {"longjmp _longjmp siglongjmp", {{Action::Jump, 0, Extent::Constant, sizeof(jmp_buf)}}},
        {"setjmp _setjmp __sigsetjmp",
         {{Action::Land, Nothing, Extent::None, Result}, writesOne<jmp_buf>(0)}},
        {"swapcontext setcontext", {{Action::SwitchStack}}},
    };
}

std::vector<LibcRow> threadRows()
{
    return {
        {"pthread_mutex_lock pthread_mutex_trylock "
         "pthread_mutex_unlock pthread_spin_lock pthread_spin_trylock pthread_spin_unlock "
         "pthread_rwlock_rdlock pthread_rwlock_tryrdlock "
         "pthread_rwlock_wrlock pthread_rwlock_trywrlock "
         "pthread_rwlock_unlock pthread_cond_wait "
         "pthread_cond_signal pthread_cond_broadcast pthread_barrier_wait pthread_detach "
         "pthread_cancel pthread_kill sem_wait sem_trywait sem_post "
         "mtx_lock mtx_trylock mtx_unlock cnd_wait cnd_signal "
         "cnd_broadcast thrd_detach thrd_yield sched_yield flockfile funlockfile kill pause",
         {synchronizes}},
        {"pthread_mutex_timedlock pthread_rwlock_timedrdlock pthread_rwlock_timedwrlock "
         "sem_timedwait mtx_timedlock",
         {synchronizes, readsOne<timespec>(1)}},
        {"pthread_mutex_clocklock pthread_cond_timedwait sem_clockwait cnd_timedwait",
         {synchronizes, readsOne<timespec>(2)}},
        {"pthread_cond_clockwait", {synchronizes, readsOne<timespec>(3)}},
        {"fork", {synchronizes, {Action::Fork}}},
        {"vfork", {synchronizes, {Action::LendThread}}},
        {"pthread_create thrd_create", {synchronizes, writesOne<pthread_t>(0)}},
        {"pthread_join", {synchronizes, writesOne<void *>(1)}},
        {"thrd_join waitpid", {synchronizes, writesOne<int>(1)}},
        {"wait", {synchronizes, writesOne<int>(0)}},
        {"pthread_once call_once", {synchronizes, callsBack(1)}},
        {"pthread_mutex_init mtx_init pthread_mutex_destroy mtx_destroy",
         {writesOne<pthread_mutex_t>(0)}},
        {"pthread_cond_init cnd_init pthread_cond_destroy cnd_destroy",
         {writesOne<pthread_cond_t>(0)}},
        {"pthread_rwlock_init pthread_rwlock_destroy", {writesOne<pthread_rwlock_t>(0)}},
        {"sem_init sem_destroy", {writesOne<sem_t>(0)}},
    };
}

void addMathematics(StringMap<Effects> &table, StringRef names, const Effects &effects)
{
    for (StringRef name : split(names, ' '))
        for (const char *suffix : {"", "f", "l"})
            table[(name + suffix).str()] = effects;
}

void addListForm(StringMap<Effects> &table, StringRef name, Effects effects)
{
    for (Effect &effect : effects)
        if (effect.action == Action::Format)
            effect.action = Action::FormatList;
    table[name.consume_front("__") ? ("__v" + name).str() : ("v" + name).str()] = effects;
}

// The names that glibc's headers put in place of the standard one.
void addOtherSpellings(StringMap<Effects> &table)
{
    auto alias = [&](const Twine &other, StringRef name) {
        table[other.str()] = Effects(table.at(name));
    };
    for (StringRef name : split("mmap open openat creat fopen freopen tmpfile fseeko ftello lseek "
                                "pread pwrite stat lstat fstat fstatat truncate ftruncate mkstemp "
                                "mkostemp readdir",
                                ' '))
        alias(name + "64", name);
    for (StringRef name : split("putchar putc fputc getchar getc fgetc fputs fgets fread fwrite "
                                "fflush feof ferror clearerr fileno",
                                ' '))
        alias(name + "_unlocked", name);
    for (StringRef name : split("scanf fscanf sscanf vscanf vfscanf", ' '))
        for (const char *prefix : {"__isoc99_", "__isoc23_"})
            alias(prefix + name, name);
    for (StringRef name : split("strtol strtoll strtoul strtoull strtoimax strtoumax", ' '))
        alias("__isoc23_" + name, name);
    for (StringRef name : split(fortified, ' '))
        alias("__" + name + "_chk", name);
}

} // namespace

StringMap<Effects> buildLibcTable()
{
    StringMap<Effects> table;
    addMathematics(table, exactMathematics, {});
    addMathematics(table, fallibleMathematics, {setsErrno});
    for (const std::vector<LibcRow> &rows :
         {pureRows(), allocationRows(), stringRows(), formatRows(), inputOutputRows(), stateRows(),
          threadRows()})
        for (const LibcRow &row : rows)
            for (StringRef name : split(row.names, ' '))
                table[name] = row.effects;
    for (const LibcRow &row : formatRows())
        for (StringRef name : split(row.names, ' '))
            addListForm(table, name, row.effects);
    addOtherSpellings(table);
    return table;
}

} // namespace sd3
