// vectors.js - a nest's distance vectors, drawn from one iteration to those that depend on it.

const GRID_STEP = 44, GRID_MARGIN = 48, MOST_DRAWN_VECTORS = 16, LONGEST_TRUE_AXIS = 8;

/** @typedef {{least: number, greatest: number}} Span */
/** @typedef {{loop: number, label: string}} Axis */

/**
 * A vector that does not reach a loop may have any distance in it.
 * @param {Vector} vector @param {number} loop @returns {Span}
 */
function spanOf(vector, loop) {
    const [, least = -Infinity, greatest = Infinity] = vector.components.find(([id]) => id === loop) || [];
    return {least, greatest};
}

/**
 * The distances that get a row or a column: all in range, or if those are many, the ones in use.
 * @param {Span[]} spans
 */
function ticksFor(spans) {
    const used = [-1, 0, 1, ...spans.flatMap(span => [span.least, span.greatest])].filter(Number.isFinite);
    const least = Math.min(...used), count = Math.max(...used) - least + 1;
    return count <= LONGEST_TRUE_AXIS ? Array.from({length: count}, (_, i) => least + i) :
        [...new Set(used)].sort((a, b) => a - b);
}

/** @param {number[]} ticks @param {number} distance */
function gridPosition(ticks, distance) {
    const index = distance === Infinity ? ticks.length - 1 : Math.max(0, ticks.indexOf(distance));
    return GRID_MARGIN + GRID_STEP * (index + 0.5);
}

/**
 * The bow keeps arrows that share a line apart.
 * @param {number} x0 @param {number} y0 @param {number} x @param {number} y @param {number} bow
 */
function curvedArrow(x0, y0, x, y, bow) {
    const length = Math.hypot(x - x0, y - y0);
    const cx = (x0 + x) / 2 + bow * (y - y0) / length, cy = (y0 + y) / 2 - bow * (x - x0) / length;
    const angle = Math.atan2(y - cy, x - cx) * 180 / Math.PI;
    return [
        svg('path', {class: 'stroke', d: `M${x0} ${y0}Q${cx} ${cy} ${x} ${y}`}),
        svg('path', {class: 'head', d: 'M-1 0l-10 -4v8z', transform: `translate(${x} ${y}) rotate(${angle})`}),
    ];
}

/** @param {Vector[]} vectors @param {Axis} down @param {Axis | undefined} across */
function vectorPicture(vectors, down, across) {
    /* A single loop runs across the picture. */
    const [rowAxis, columnAxis] = across ? [down, across] : [undefined, down];
    const shapes = vectors.map(vector => ({
        vector,
        row: rowAxis ? spanOf(vector, rowAxis.loop) : {least: 0, greatest: 0},
        column: spanOf(vector, columnAxis.loop),
    }));
    const rows = rowAxis ? ticksFor(shapes.map(shape => shape.row)) : [0];
    const columns = ticksFor(shapes.map(shape => shape.column));
    const x0 = gridPosition(columns, 0), y0 = gridPosition(rows, 0);
    /** @param {number} distance */
    const signed = distance => (distance > 0 ? '+' : distance < 0 ? '−' : '') + abbreviated(Math.abs(distance));

    const drawn = shapes.map(({vector, row, column}) => {
        const [left, right] = [column.least, column.greatest].map(each => gridPosition(columns, each));
        const [top, bottom] = [row.least, row.greatest].map(each => gridPosition(rows, each));
        const x = (left + right) / 2, y = (top + bottom) / 2, kind = DEPENDENCE_TYPES.indexOf(vector.type);
        const reach = Math.hypot(x - x0, y - y0), pad = 9 + 3 * kind;
        const bow = [0, 18, -18][kind] + (reach > 1.5 * GRID_STEP && (x === x0 || y === y0) ? reach / 3 : 0);
        return svg('g', {class: `vector ${vector.type} ${vector.removed ? 'harmless' : ''}`},
            svg('title', {}, `${vector.type} ${vector.text}`),
            ...left < right || top < bottom || !reach ? ['range', 'stroke'].map(part => svg('rect', {
                class: part, x: left - pad, y: top - pad, rx: pad,
                width: right - left + 2 * pad, height: bottom - top + 2 * pad,
            })) : [],
            ...reach ? curvedArrow(x0, y0, x, y, bow) : []);
    });

    const width = GRID_MARGIN + GRID_STEP * columns.length + 8, height = GRID_MARGIN + GRID_STEP * rows.length;
    const middle = {'text-anchor': 'middle'};
    return svg('svg', {class: 'picture', width: 1.15 * width, viewBox: `0 0 ${width} ${height}`, role: 'img',
                       'aria-label': 'The vectors that are listed beside it, as arrows from one iteration'},
        svg('text', {x: (GRID_MARGIN + width) / 2, y: 14, 'font-weight': 600, ...middle},
            `${clipped(columnAxis.label, 16)} →`),
        rowAxis && svg('text', {x: 0, y: GRID_MARGIN - 4, 'font-weight': 600}, `${clipped(rowAxis.label, 6)} ↓`),
        ...columns.map(each =>
            svg('text', {class: 'quiet', x: gridPosition(columns, each), y: 36, ...middle}, signed(each))),
        ...rows.map(each => rowAxis && svg('text',
            {class: 'quiet', x: GRID_MARGIN - 4, y: gridPosition(rows, each) + 4, 'text-anchor': 'end'},
            signed(each))),
        ...rows.flatMap(row => columns.map(column =>
            svg('circle', {class: 'iteration', cx: gridPosition(columns, column), cy: gridPosition(rows, row), r: 3}))),
        ...drawn,
        svg('circle', {class: 'origin', cx: x0, cy: y0, r: 5}));
}

/** @param {Nest | undefined} nest */
function vectorCard(nest) {
    const title = 'Distance vectors';
    if (!nest)
        return card('vectors', title, note('Run or replay with ', html('code', {}, '--nests'),
            ' to see the distance vectors of this nest, and how its loops may be reordered.'));
    if (!nest.vectors.length)
        return card('vectors', title, note('The nest carries no dependence through memory.'));

    const vectors = nest.vectors.slice(0, MOST_DRAWN_VECTORS), frame = html('div');
    const reached = vectors.flatMap(vector => vector.components.map(([loop]) => loop));
    const axes = [...new Set([...nest.loops, ...reached])]
        .map(loop => ({loop, label: profile.loops[loop].label || ''}));
    const pickers = ['Down', 'Across'].map((label, place) => /** @type {HTMLSelectElement} */ (
        html('select', {'aria-label': label, change: () => draw(place)},
             ...axes.map((axis, index) => html('option', {selected: index === place && ''}, axis.label)))));
    /** @param {number} changed */
    const draw = changed => {
        const other = pickers[1 - changed];
        if (other.selectedIndex === pickers[changed].selectedIndex)
            other.selectedIndex = (other.selectedIndex + 1) % axes.length;
        const [down, across] = pickers.map(picker => axes[picker.selectedIndex]);
        fill(frame, vectorPicture(vectors, down, axes.length > 1 ? across : undefined));
    };
    draw(0);
    const list = html('ul', {}, ...vectors.map(vector => html('li', {},
        html('span', {class: `type ${vector.type}`}, vector.type), ` ${vector.text}`,
        quiet(` over ${vector.components.map(([loop]) => profile.loops[loop].label).join(', ')}`,
              vector.removed > 0 && '; removed'))));
    return card('vectors', title, html('div', {class: 'bar'}, frame, html('div', {class: 'stack'},
        axes.length > 2 && html('div', {class: 'bar'}, quiet('Down'), pickers[0], quiet('Across'), pickers[1]),
        list, typeLegend(),
        note('Dots are iterations. An arrow leads from the large one to one that depends on it, and a box is a ' +
             'range of distances. A long axis has only the distances in use.'),
        nest.vectors.length > vectors.length && note(`The first ${vectors.length} of ` +
            `${grouped(nest.vectors.length)} vectors. Each loop’s list of dependences has all of its own.`))));
}
