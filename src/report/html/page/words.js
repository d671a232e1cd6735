// words.js - how numbers, places and verdicts are written.

/** @type {Verdict[]} */
const VERDICTS = ['parallel', 'renamable', 'serial', 'unknown'];

/** @type {Record<Verdict | Outcome, string>} */
const SIGNS = {
    parallel: '✓', renamable: '↻', serial: '✕', unknown: '?', confirmed: '✓', refuted: '✕', undecided: '?',
};

/** @param {Count} count */
function grouped(count) {
    return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

/**
 * As in "12.3M".
 * @param {Count} count
 */
function abbreviated(count) {
    const power = Math.floor((String(count).length - 1) / 3);
    return Number(count) < 1e6 ? grouped(count) :
        `${Number((Number(count) / 1000 ** power).toPrecision(3))}${' kMGTPE'[power]}`;
}

/** @param {Count} count @param {string} singular */
function counted(count, singular, plural = `${singular}s`) {
    return `${grouped(count)} ${count === 1 ? singular : plural}`;
}

/** @param {number} share */
function percent(share) {
    return share > 0 && share < 0.0005 ? '<0.1%' : `${(100 * share).toFixed(1)}%`;
}

/** @param {number} speedup */
function times(speedup) {
    return `${speedup.toFixed(2)}×`;
}

/** @param {string} text @param {number} length */
function clipped(text, length) {
    const characters = [...text.slice(0, 2 * length + 1)];
    return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : text;
}

/** @param {Verdict | Outcome} verdict @param {string} label */
function badge(verdict, label = verdict) {
    return html('span', {class: `badge ${verdict}`},
                html('span', {'aria-hidden': 'true'}, `${SIGNS[verdict]} `), label);
}

/** For each file, its name, or its whole path if another file has that name. */
const shortPaths = (() => {
    const names = profile.files.map(path => path.slice(path.lastIndexOf('/') + 1));
    /** @type {Map<string, number>} */
    const uses = new Map();
    for (const name of names)
        uses.set(name, (uses.get(name) || 0) + 1);
    return names.map((name, file) => name && uses.get(name) === 1 ? name : profile.files[file]);
})();

/**
 * As in "a.c:12".
 * @param {Place} place
 */
function briefly(place) {
    if (place.file === undefined || (!place.line && place.name))
        return place.name || '';
    return shortPaths[place.file] + (place.line ? `:${place.line}` : '');
}

/**
 * As in "src/a.c:12:5 (name)".
 * @param {Place} place
 */
function fully(place) {
    if (place.file === undefined)
        return place.name || '';
    return [profile.files[place.file], place.line, place.line && place.column].filter(Boolean).join(':') +
           (place.name ? ` (${place.name})` : '');
}

/** @param {Place} place */
function columnOf(place) {
    return place.file !== undefined && place.line && place.column ? `:${place.column}` : '';
}

/** @param {Place} place */
function inFunction(place) {
    return place.function ? ` in ${place.function}` : '';
}

/** @param {{least: Count, greatest: Count}} range */
function distanceOf({least, greatest}) {
    return least === greatest ? grouped(least) : `${abbreviated(least)}–${abbreviated(greatest)}`;
}

/** @param {DependenceType} type @param {End} end */
function accessAt(type, end) {
    return type === (end === 'source' ? 'WAR' : 'RAW') ? 'read' : 'write';
}
