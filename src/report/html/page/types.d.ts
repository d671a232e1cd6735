// types.d.ts - the data that ../*.c write and the scripts read. It is no format for other programs.

/** A string of digits if a double would round it. */
type Count = number | string;
type Verdict = 'parallel' | 'renamable' | 'serial' | 'unknown';
type Outcome = 'confirmed' | 'undecided' | 'refuted';
type DependenceType = 'RAW' | 'WAR' | 'WAW';
type End = 'source' | 'sink';

/** It has a file, a name or both. A line or column of 0 is unknown. */
interface Place {
    /** An index in Profile.files. */
    file?: number;
    line?: number;
    column?: number;
    function?: string;
    name?: string;
}

interface Site extends Place {
    variable?: string;
}

interface Loop extends Place {
    /** Its index in Profile.loops, which is also its id in the JSON profile. */
    id: number;
    verdict: Verdict;
    /** What blocks it most, in a few words. */
    gist?: string;
    /** With --nests, its counter or the like. */
    label?: string;
    share: number;
    speedup: number;
    iterations: Count;
    conditional?: boolean;
    machineCode?: boolean;
}

interface Prospect {
    loop: number;
    share: number;
    isWorthwhile?: boolean;
    speedup: number;
    trips: number;
    isShort?: boolean;
}

interface Pragma extends Place {
    text: string;
    outcome: Outcome;
    loop?: number;
    findings: {reason: string, clause?: string}[];
}

interface Profile {
    measure: 'work' | 'accesses';
    warnings: {word: string, text: string}[];
    hasNests?: boolean;
    isFiltered?: boolean;
    accesses: Count;
    sites: number;
    threads: number;
    loops: Loop[];
    chosen: number[];
    ranking: {cores: number, share: number, speedup: number, parallel: Prospect[], blocked: Prospect[]};
    /** Node 0 is the root, and is left out. The functions lie between a node and its parent. */
    tree: [loop: number, parent: number, share: number, ...functions: string[]][];
    treeIsCut: number;
    pragmas: Pragma[];
    inputs: {name: string, complete?: boolean, accesses: Count}[];
    similarity?: {value: number, loops: number, common: Count, dependences: Count};
    remedies: {name: string, removes?: boolean}[];
    files: string[];
}

/**
 * `source` counts from that of the one before, `sink` from `source`, and `input` from 1. What is left
 * out at the end is 0.
 */
type PackedDependence = [type: number, source: number, sink: number, count: Count, carried?: number,
                         least?: Count, greatest?: Count, remedy?: number, input?: number, ...vectors: string[]];

interface Dependence {
    /** Its index in Detail.dependences. */
    id: number;
    type: DependenceType;
    source: number;
    sink: number;
    carried: boolean;
    blocks: boolean;
    count: Count;
    least: Count;
    greatest: Count;
    remedy: string;
    input?: string;
    vectors: string[];
}

interface Reason {
    message: string;
    extent?: string;
    /** With a dependence, the first two are its source and its sink. */
    marks: (Place & {label: string})[];
    dependence?: number;
    notes: string[];
    witness: string[];
    remedy?: string;
    input?: string;
}

interface Vector {
    type: DependenceType;
    text: string;
    removed: number;
    components: [loop: number, least: number, greatest: number][];
}

interface Nest {
    loops: number[];
    vectors: Vector[];
}

interface Detail {
    dependences: PackedDependence[];
    trips: string;
    /** Its lines, as for `sections`. */
    pragma?: string[];
    blockedBy?: string;
    reasons: Reason[];
    remarks: Reason[];
    omissions: string[];
    runs: {input: number, verdict: Verdict, iterations: Count}[];
    similarity?: number;
    unexecuted: Place[];
    sections?: string[];
    nest?: Nest;
}

interface Source {
    state: 'current' | 'unchecked' | 'missing' | 'unreadable' | 'changed';
    /** Why it has no lines, to follow its name. */
    trouble?: string;
    lines: string[];
}
