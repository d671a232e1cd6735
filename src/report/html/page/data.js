// data.js - what the writer put in the page. See types.d.ts.

/**
 * An element that holds one JSON value a line. A line is parsed when it is first wanted.
 * @template T
 * @param {string} id @returns {(index: number) => T}
 */
function lazyRecords(id) {
    /** @type {string[] | undefined} */
    let lines;
    /** @type {Map<number, T>} */
    const parsed = new Map();
    return index => {
        lines = lines || (byId(id).textContent || '').split('\n');
        if (!parsed.has(index))
            parsed.set(index, JSON.parse(lines[index]));
        return /** @type {T} */ (parsed.get(index));
    };
}

/** @type {Profile} */
const profile = JSON.parse(byId('profile-data').textContent || '');
/** @type {(loop: number) => Detail} */
const detailOf = lazyRecords('detail-data');
/** @type {(site: number) => Site} */
const siteAt = lazyRecords('site-data');
/** @type {(file: number) => Source} */
const sourceOf = lazyRecords('source-data');

/** The loops that passed the filters, largest share first. Only they have details. */
const chosenLoops = profile.chosen.map(id => profile.loops[id]);
const chosenSet = new Set(chosenLoops);

/** @type {DependenceType[]} */
const DEPENDENCE_TYPES = ['RAW', 'WAR', 'WAW'];

/**
 * Those that block the loop, then the others that it carries, then the rest.
 * @param {Loop} loop
 */
function dependencesOf(loop) {
    let source = 0;
    /** @type {Dependence[]} */
    const dependences = detailOf(loop.id).dependences.map((packed, id) => {
        const [type, step, reach, count, carried, least = 0, greatest = 0, remedy = 0, input = 0, ...vectors] = packed;
        source += step;
        return {
            id, source, count, least, greatest, vectors,
            sink: source + reach,
            type: DEPENDENCE_TYPES[type],
            carried: carried === 1,
            blocks: carried === 1 && !profile.remedies[remedy].removes,
            remedy: profile.remedies[remedy].name,
            input: profile.inputs[input - 1]?.name,
        };
    });
    return dependences.sort((a, b) => weightOf(b) - weightOf(a) || compare(a.type, b.type) ||
                                      Number(b.count) - Number(a.count));
}

/** @param {Dependence} dependence */
function weightOf(dependence) {
    return Number(dependence.carried) + Number(dependence.blocks);
}

/** @template {string | number} T @param {T} a @param {T} b */
function compare(a, b) {
    return Number(a > b) - Number(a < b);
}
