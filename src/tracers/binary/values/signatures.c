/* The arguments of the library functions that loops commonly call. For others they are guessed. */
#include "tracers/binary/values/conventions.h"

#include "base/compiler.h"

#include <string.h>

/* Those that take or give a float also have a version that ends in `f`. */
static const struct {
    struct signature signature;
    const char *names;
} families[] = {
    {{0, 1, 8, true},
     " acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 expm1 fabs floor"
     " lgamma log log10 log1p log2 logb nearbyint rint round sin sinh sqrt tan tanh tgamma trunc "},
    {{0, 1, 8}, " ilogb llrint llround lrint lround "},
    {{0, 2, 8, true}, " atan2 cabs carg copysign fdim fmod hypot nextafter pow remainder "},
    {{0, 2, 8, true, SD3_OP_MAX}, " fmax "},
    {{0, 2, 8, true, SD3_OP_MIN}, " fmin "},
    {{0, 3, 8, true}, " fma "},
    {{1, 1, 8, true}, " frexp ldexp modf scalbn __powidf2 "},
    {{2, 1, 8}, " sincos "},
    {{0, 0, 8, true}, " drand48 "},
    {{1, 0, 8, true}, " atof erand48 "},
    {{2, 0, 8, true}, " strtod "},
    {{0},
     " __ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc __errno_location __stack_chk_fail"
     " abort clock getchar lrand48 rand random "},
    {{1},
     " _ZdaPv _ZdlPv _Znam _Znwm __popcountdi2 __tls_get_addr abs atoi atol exit fgetc free getc"
     " isalnum isalpha isdigit islower isspace isupper labs llabs malloc putchar puts rand_r srand"
     " strdup strlen tolower toupper "},
    {{2},
     " _ZdaPvm _ZdlPvm aligned_alloc calloc fputc fputs longjmp putc realloc stpcpy strcasecmp"
     " strcat strchr strcmp strcpy strcspn strndup strnlen strpbrk strrchr strspn strstr strtok "},
    {{3},
     " bcmp memchr memcmp memcpy memmove memset posix_memalign strncasecmp strncat strncmp strncpy"
     " strtok_r strtol strtoll strtoul strtoull __strcat_chk __strcpy_chk "},
    {{4}, " __assert_fail __memcpy_chk __memmove_chk __memset_chk fread fwrite qsort "},
    {{5}, " bsearch "},
    {{1, .has_format = true}, " printf "},
    {{2, .has_format = true}, " __printf_chk asprintf dprintf fprintf sprintf "},
    {{3, .has_format = true}, " __fprintf_chk snprintf "},
    {{4, .has_format = true}, " __sprintf_chk "},
    {{5, .has_format = true}, " __snprintf_chk "},
};

static bool has_word(const char *words, const char *word, size_t length)
{
    for (const char *at = words; at[1]; at = strchr(at + 1, ' '))
        if (strncmp(at + 1, word, length) == 0 && at[1 + length] == ' ')
            return true;
    return false;
}

static bool find_scalar_signature(const char *name, struct signature *signature)
{
    size_t length = strlen(name);
    for (size_t i = 0; i < COUNT_OF(families) && length > 0; i++) {
        *signature = families[i].signature;
        if (has_word(families[i].names, name, length))
            return true;
        if (signature->float_size && name[length - 1] == 'f' &&
            has_word(families[i].names, name, length - 1)) {
            signature->float_size = 4;
            return true;
        }
    }
    return false;
}

/* The vector version of a function has a name such as _ZGVbN2vv_pow. The `b` stands for SSE. */
bool find_signature(const char *name, struct signature *signature)
{
    const char *scalar = strncmp(name, "_ZGV", 4) == 0 ? strchr(name + 4, '_') : NULL;
    if (!scalar)
        return find_scalar_signature(name, signature);
    if (!find_scalar_signature(scalar + 1, signature) || signature->integers || signature->op)
        return false;
    signature->float_size = name[4] == 'b' ? 16 : 32;
    return true;
}
