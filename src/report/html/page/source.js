// source.js - a stretch of a source file, with the selected loop and its dependences marked.

const LINES_AROUND = 150, LONGEST_LINE = 2000;
const COMMENT = /\/\/.*|\/\*.*?(?:\*\/|$)|^\s*![ $!].*|^\s*\*(?: .*|\/|$)/, STRING = /"(?:\\.|[^"\\])*"?/;
const KEYWORD = /\b(?:for|while|do|if|else|return|break|continue|goto|switch|case)\b/;
const TOKENS = new RegExp(`(${COMMENT.source})|${STRING.source}|(${KEYWORD.source})`, 'g');

/** @typedef {{tags: Map<string, Node>, tokens: Map<number, string>, loops: Loop[], unexecuted: boolean}} Marks */

/**
 * By line.
 * @param {number} file
 */
function collectMarks(file) {
    /** @type {Map<number, Marks>} */
    const byLine = new Map();
    /** @param {Place} place */
    const marksAt = place => {
        if (place.file !== file || !place.line)
            return undefined;
        /** @type {Marks} */
        const marks = byLine.get(place.line) || {tags: new Map(), tokens: new Map(), loops: [], unexecuted: false};
        byLine.set(place.line, marks);
        return marks;
    };
    for (const loop of chosenLoops)
        marksAt(loop)?.loops.push(loop);

    const marked = selection.dependences.filter(dependence => dependence.blocks);
    for (const dependence of selection.dependence ? [selection.dependence, ...marked] : marked) {
        for (const end of /** @type {End[]} */ (['source', 'sink'])) {
            const site = siteAt(dependence[end]), marks = marksAt(site);
            const label = `${dependence.type} ${end}`, other = end === 'source' ? 'sink' : 'source';
            if (marks && site.column && !marks.tokens.has(site.column))
                marks.tokens.set(site.column, dependence.type);
            if (marks && !marks.tags.has(label))
                marks.tags.set(label, link(site.variable ? `${label}: ${clipped(site.variable, 24)}` : label,
                    () => selectDependence(dependence, other),
                    {class: `tag ${dependence.type}`, title: `Go to its ${other}`}));
        }
    }

    const detail = selection.loop && detailOf(selection.loop.id);
    for (const place of detail?.reasons.flatMap(reason => reason.marks) || []) {
        const marks = marksAt(place);
        if (marks && !marks.tokens.size)
            marks.tags.set(place.label, html('span', {class: 'tag'}, place.label));
    }
    for (const place of detail?.unexecuted || []) {
        const marks = marksAt(place);
        if (marks) {
            marks.unexecuted = true;
            marks.tags.set('unexecuted', html('span', {class: 'tag'}, 'has code that never ran'));
        }
    }
    return byLine;
}

/** @param {string} text */
function highlighted(text) {
    /** @type {Child[]} */
    const parts = [];
    let done = 0;
    for (const {0: token, 1: comment, 2: keyword, index = 0} of text.matchAll(TOKENS)) {
        if (comment || keyword) {
            parts.push(text.slice(done, index), html('span', {class: comment ? 'comment' : 'keyword'}, token));
            done = index + token.length;
        }
    }
    return [...parts, text.slice(done)];
}

/** @param {string} text @param {Map<number, string>} tokens Types of dependence, by column. */
function underlined(text, tokens) {
    /* Columns count bytes, so they are no guide past other than ASCII, or past an escaped byte. */
    const reliable = text.search(/[^\t -~]|\\x|$/);
    /** @type {Child[]} */
    const parts = [];
    let done = 0;
    for (const [column, type] of [...tokens].sort(([a], [b]) => a - b)) {
        const start = column - 1, token = /^(\w+|[-+*/%&|^<>=]+|\S)/.exec(text.slice(start));
        if (token && start >= done && start < reliable) {
            parts.push(text.slice(done, start), html('mark', {class: type}, token[0]));
            done = start + token[0].length;
        }
    }
    return [...parts, text.slice(done)];
}

/** @param {string} text @param {number} number @param {Marks | undefined} marks */
function sourceLine(text, number, marks) {
    const loop = marks?.loops.find(each => each === selection.loop) || marks?.loops[0];
    const label = loop && `${loop.verdict} loop, ${percent(loop.share)}`;
    const tags = html('span', {class: 'tags'}, ...marks?.tags.values() || []);
    tags.style.paddingLeft = `min(${text.replace(/\t/g, '    ').search(/\S|$/)}ch, 30%)`;
    return html('div', {
        class: `line ${loop && loop === selection.loop ? 'heading' : ''} ${marks?.unexecuted ? 'unexecuted' : ''}`,
        'data-line': number,
    },
    html('span', {class: 'gutter'},
        loop && link(SIGNS[loop.verdict], () => selectLoop(loop),
                     {class: loop.verdict, title: label, 'aria-label': label, tabindex: -1}),
        String(number)),
    html('code', {}, ...marks?.tokens.size ? underlined(text, marks.tokens) : highlighted(text)),
    tags.firstChild && tags);
}

/** @param {number} file @param {string[]} lines @param {number} middle */
function listing(file, lines, middle) {
    const first = Math.max(1, middle - LINES_AROUND), last = Math.min(lines.length, middle + LINES_AROUND);
    const marks = collectMarks(file);
    /** @param {string} label @param {number} line */
    const more = (label, line) => link(label, () => showSource({file, line}, true));
    return html('div', {id: 'listing', tabindex: 0, role: 'region', 'aria-label': profile.files[file]},
        first > 1 && more('Earlier lines', first - 1),
        ...lines.slice(first - 1, last)
            .map((text, i) => sourceLine(clipped(text, LONGEST_LINE), first + i, marks.get(first + i))),
        last < lines.length && more('Later lines', last + 1));
}

/** @param {Place} place @param {boolean} follows The reader asked for it, so the focus goes there. */
function showSource(place, follows) {
    const {file, line = 0} = place, source = file === undefined ? undefined : sourceOf(file);
    /** @param {string} text */
    const notice = text => html('p', {class: 'banner', tabindex: -1}, text);
    let body;
    if (file === undefined || !source || !line)
        body = html('p', {class: 'quiet', tabindex: -1}, 'The profile has no source line for this.');
    else if (source.trouble)
        body = notice(`${profile.files[file]} ${source.trouble}.`);
    else if (line > source.lines.length)
        body = notice(`The file has no line ${line}, so it is not the one that was profiled.`);
    else
        body = listing(file, source.lines, line);
    const doubt = source?.state === 'unchecked' &&
        html('span', {title: 'The profile has no digest to tell whether the file has changed.'}, ' (unchecked)');
    fill(byId('source'), html('h3', {}, 'Source ', quiet(fully(place), doubt)), body);

    const row = body.querySelector(`[data-line="${line}"]`);
    if (row instanceof HTMLElement) {
        body.scrollTop = row.offsetTop - (follows ? 120 : 60);
        if (place !== selection.loop)
            furnish(row, {'aria-current': 'location'}, []);
        row.tabIndex = -1;
    }
    if (follows) {
        byId('source').scrollIntoView({block: 'nearest'});
        (row instanceof HTMLElement ? row : body).focus();
    }
}
