#!/usr/bin/env bash
# run.sh FUZZER REPLAY OPTION...: runs a libFuzzer target, with seeds that REPLAY, any build's
# sd3-replay, makes from the project's tests. What it learns stays in FUZZER.corpus, and an input that
# fails is saved beside that folder. With SD3_FUZZ_REPEATABLE set, it starts from the seeds alone.
set -euo pipefail
export LC_ALL=C
tests=$(readlink -f "$(dirname "$0")/..")
fuzzer=$(readlink -f "$1")
seeds=$fuzzer.seeds

# Some of the traces are cut short on purpose, and give 1.
replay() {
    "$replay_command" --jobs 1 "$@" 2>/dev/null || (($? == 1))
}

replay_command=$(readlink -f "$2")
rm -rf "$seeds"
mkdir -p "$seeds" "$fuzzer.corpus"
mapfile -t traces < <(find "$tests"/{conformance,traces,profiles,fuzz} -name '*.trace' -size -16k)
options=(-timeout=20 -rss_limit_mb=2048 -max_len=32768 -len_control=100 -reload=0 -entropic=0)

case ${fuzzer##*/} in
engines)
    options+=(-max_len=200 -len_control=0)
    ;;
text_trace)
    cp "${traces[@]}" "$seeds"
    replay --dump -o "$seeds/packed.trace" "$tests/fuzz/packed.zst"
    grep -h -o '"[a-z_-]\{2,24\}"' "$tests"/../src/{trace/*.c,vocabulary/words.c} | sort -u >"$seeds.words"
    printf '"%s"\n' 65535 499999 0xffffffff 0x10000000000 0x1000000000000 0xffffffffffffffff \
        >>"$seeds.words"
    options+=(-dict="$seeds.words")
    ;;
binary_trace)
    cp "$tests"/{traces,fuzz}/*.zst "$seeds"
    for trace in "${traces[@]}"; do
        replay --record "$seeds/${trace##*/}.zst" -o /dev/null "$trace"
    done
    # Few mutations of a compressed seed get past zstd.
    zstd -q -d --rm "$seeds"/*.zst
    cp "$tests"/traces/*.zst "$seeds"
    ;;
profile)
    cp "$tests"/profiles/*.json "$seeds"
    for trace in "${traces[@]}" "$tests/fuzz/packed.zst"; do
        replay --format json -o "$seeds/${trace##*/}.json" "$trace"
        replay --format json --nests --states -o "$seeds/${trace##*/}.nests.json" "$trace"
    done
    replay --format json --shard 0/2 -o "$seeds/shard.json" "$tests/profiles/solver.trace"
    cat "$seeds"/* | grep -a -o '"[a-z_-]\{1,24\}"' | sort -u >"$seeds.words"
    options+=(-dict="$seeds.words")
    ;;
esac

# Recording where each block was made, and holding freed ones for long, would halve the speed.
export ASAN_OPTIONS=malloc_context_size=0:quarantine_size_mb=16:${ASAN_OPTIONS-}
# In a list, unlike a folder, their order is the same everywhere.
cd "$seeds"
inputs=(*)
[[ ! -e ${inputs[0]} ]] || options+=(-seed_inputs="$(IFS=, && echo "${inputs[*]}")")
# Reports quote and patch the files that the seeds name.
tee solver.c <"$tests/programs/subjects/seed.c" >seed.c
if [[ -v SD3_FUZZ_REPEATABLE ]]; then
    options+=(-use_cmp=0) # Which strings json-c compares depends on its random hashing.
else
    options+=("$fuzzer.corpus")
fi
exec "$fuzzer" "${options[@]}" -artifact_prefix="$fuzzer-" "${@:3}"
