# shellcheck shell=bash disable=SC2154
# The linters. bootstrap sources this, and gives it `root`, `check`, `quietly` and `say`.

# lint [FILE...]: all files by default. build-test must have been built.
lint() {
    local file files=("$@") sources=() c=() cpp=() cuda=() scripts=() page=()
    if ((${#files[@]} == 0)); then
        # Input for the profiler is odd on purpose, and tied to its line numbers.
        mapfile -t files < <(find "$root"/{include,src,tests,examples,packaging} -path "$root/tests/cases" -prune \
            -o -path "$root/tests/programs/subjects" -prune -o -path "$root/tests/bench/programs" -prune \
            -o -type f \( -name '*.[ch]' -o -name '*.cpp' -o -name '*.cu' -o -name '*.sh' \
            -o -name '*.js' \) -print | sort)
        files+=("$root/bootstrap" "$root/.ci/run")
    fi
    check "the order of includes" "$root/tests/lint/includes.sh"
    for file in "${files[@]}"; do
        case $file in
        *.c) sources+=("$file") c+=("$file") ;;
        *.cpp) sources+=("$file") cpp+=("$(realpath "$file")") ;;
        *.cu) sources+=("$file") cuda+=("$file") ;;
        *.h) sources+=("$file") ;;
        *.js) page+=("$file") ;;
        *) scripts+=("$file") ;;
        esac
    done
    ((${#scripts[@]} == 0)) || check shellcheck shellcheck -x -P SCRIPTDIR "${scripts[@]}"
    ((${#sources[@]} == 0)) || check clang-format clang-format-19 --dry-run -Werror "${sources[@]}"
    ((${#page[@]} == 0)) || lint_page "${page[@]}"
    if ((${#cpp[@]})); then
        tidy_cpp "${cpp[@]}" &
    fi
    ((${#c[@]} == 0)) || check "clang-tidy, C" tidy_c "${c[@]}"
    ((${#cuda[@]} == 0)) || lint_cuda "${cuda[@]}"
    ((${#cpp[@]} == 0)) || check "clang-tidy, C++" wait $!
}

# The HTML report's scripts share one scope, so tsc takes them all. A Node that is not Debian's needs
# the path to find ESLint's modules.
lint_page() {
    check eslint env NODE_PATH=/usr/share/nodejs eslint --format unix "$@"
    check tsc tsc --project "$root/src/report/html/page"
}

# Clang does not know some of GCC's options.
tidy_c() {
    mkdir -p "$root/build-test/tidy"
    sed -E 's/ -(mstringop-strategy=libcall|fno-ipa-icf|fno-tree-loop-distribute-patterns)//g' \
        "$root/build-test/compile_commands.json" >"$root/build-test/tidy/compile_commands.json"
    printf '%s\n' "$@" |
        quietly xargs -d '\n' -n 1 -P "$(nproc)" clang-tidy-19 --quiet -p "$root/build-test/tidy" \
            --extra-arg=-Wno-error --extra-arg=-Wno-unknown-warning-option
}

# Clang 19 cannot parse recent CUDA as CUDA, so it reads the files as C++, with the runtime's headers.
lint_cuda() {
    local nvcc headers
    if ! nvcc=$(PATH=$PATH:/usr/local/cuda/bin command -v nvcc); then
        say "there is no nvcc, so clang-tidy leaves out $*"
        return
    fi
    # The command may be a link or a wrapper, so its own path says nothing of the toolkit's.
    headers=$("$nvcc" -M -x cu /dev/null | grep -o '[^ ]*/cuda_runtime\.h')
    check "clang-tidy, CUDA" quietly clang-tidy-19 --quiet "$@" -- -x c++ -std=c++17 \
        -I "$root/include" -I "$root/src" -isystem "${headers%/*}" \
        -include device_launch_parameters.h '-D__syncthreads()='
}

# LLVM's headers take 20 seconds a file, so the files are checked as one. Clang's analyzer follows
# the includes of a file with this name.
# Clang's names clash with LLVM's, so each plugin is a unit of its own.
tidy_cpp() {
    local file front_end=() pass=()
    for file; do
        case $file in
        */tracers/openmp/* | */tracers/syntax/*) front_end+=("$file") ;;
        *) pass+=("$file") ;;
        esac
    done
    { ((${#front_end[@]} == 0)) || tidy_unit "${front_end[@]}"; } &&
        { ((${#pass[@]} == 0)) || tidy_unit "${pass[@]}"; }
}

tidy_unit() {
    local unified=$root/build-test/UnifiedSource.cpp
    printf '#include "%s" // NOLINT(bugprone-suspicious-include)\n' "$@" >"$unified"
    quietly clang-tidy-19 --quiet "$unified" -- -std=c++17 -I "$root/include" -I "$root/src" \
        -isystem "$(llvm-config-19 --includedir)" -DSD3_VERSION='""'
}
