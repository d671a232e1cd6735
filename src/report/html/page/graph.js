// graph.js - a loop's dependence graph.
//
// Accesses stand in a column, in the order of the source. Carried dependences run on the right and
// the others on the left. Each end of an edge has a row of its own beside its node, and labels sit
// between the nodes and the first lane, so no label is ever crossed.

const MOST_EDGES = 12, PORT_HEIGHT = 15, NODE_WIDTH = 170, NODE_GAP = 10, LANE_WIDTH = 10, LETTER_WIDTH = 7.4;

/** @typedef {{site: Site, accesses: Set<string>, ports: [number, number], top: number, height: number}} GraphNode */
/**
 * @typedef {object} Edge
 * @property {Dependence} dependence
 * @property {GraphNode} from
 * @property {GraphNode} to
 * @property {number} side 0 is left and 1 is right.
 * @property {number} start The heights of its ends.
 * @property {number} end
 * @property {number} lane
 */

/**
 * Copies of an access that the compiler made are one node.
 * @param {Dependence[]} dependences
 */
function collectGraph(dependences) {
    /** @type {Map<string, GraphNode>} */
    const nodes = new Map();
    /** @param {Dependence} dependence @param {End} end */
    const nodeAt = (dependence, end) => {
        const site = siteAt(dependence[end]);
        const key = site.column ? `${fully(site)} ${site.variable}` : String(dependence[end]);
        const node = nodes.get(key) || {site, accesses: new Set(), ports: [0, 0], top: 0, height: 0};
        nodes.set(key, node);
        node.accesses.add(accessAt(dependence.type, end));
        return node;
    };
    /** @type {Edge[]} */
    const edges = dependences.map(dependence => ({
        dependence, from: nodeAt(dependence, 'source'), to: nodeAt(dependence, 'sink'),
        side: Number(dependence.carried), start: 0, end: 0, lane: 0,
    }));
    return {edges, nodes: [...nodes.values()].sort((a, b) => byPlace(a.site, b.site))};
}

/**
 * Returns the height.
 * @param {GraphNode[]} nodes @param {Edge[]} edges
 */
function placeGraph(nodes, edges) {
    let top = 22;
    for (const node of nodes) {
        /* Edges that go up take the upper ports, and the nearest the outermost, so that they nest. */
        const index = nodes.indexOf(node);
        const ends = edges.flatMap((edge, order) => /** @type {const} */ (['start', 'end'])
            .filter(end => (end === 'start' ? edge.from : edge.to) === node)
            .map(end => ({edge, end, order, reach: nodes.indexOf(end === 'start' ? edge.to : edge.from) - index})));
        ends.sort((a, b) => Math.sign(a.reach) - Math.sign(b.reach) || b.reach - a.reach ||
                            (a.reach > 0 ? b.order - a.order : a.order - b.order));
        for (const {edge, end} of ends)
            edge[end] = top + 12 + PORT_HEIGHT * node.ports[edge.side]++;
        node.top = top;
        node.height = Math.max(36, 9 + PORT_HEIGHT * Math.max(...node.ports));
        top += node.height + NODE_GAP;
    }

    /** @type {Edge[]} */
    const placed = [];
    for (const edge of [...edges].sort(orderBy(({start, end}) => Math.abs(start - end)))) {
        const beside = placed.filter(other => other.side === edge.side &&
            Math.min(other.start, other.end) < Math.max(edge.start, edge.end) &&
            Math.min(edge.start, edge.end) < Math.max(other.start, other.end));
        edge.lane = Math.max(-1, ...beside.map(other => other.lane)) + 1;
        placed.push(edge);
    }
    return top;
}

/** @param {Dependence} dependence */
function edgeLabel(dependence) {
    if (!dependence.carried)
        return dependence.type;
    const label = `${dependence.type} ${distanceOf(dependence)}`;
    return dependence.blocks ? label : `(${label})`;
}

/** @param {Edge} edge @param {number} wall Where it leaves the nodes. @param {number} labelWidth */
function drawEdge({dependence, side, start, end, lane}, wall, labelWidth) {
    const outward = side ? 1 : -1, bend = 5 * Math.sign(end - start);
    const x = wall + outward * (labelWidth + LANE_WIDTH * lane), corner = x - 5 * outward;
    const d = `M${wall} ${start}H${corner}Q${x} ${start} ${x} ${start + bend}V${end - bend}` +
              `Q${x} ${end} ${corner} ${end}H${wall + 6 * outward}`;
    const description = describeDependence(dependence);
    return svg('g', {
        class: `edge ${dependence.type} ${dependence.blocks ? '' : 'harmless'}`,
        'data-dependence': dependence.id,
        ...actingAsButton(description, () => selectDependence(dependence, 'sink')),
    },
    svg('title', {}, description),
    svg('path', {class: 'halo', d}),
    svg('path', {class: 'stroke', d}),
    svg('path', {class: 'head', d: `M${wall} ${end}l${8 * outward} -3.5v7z`}),
    svg('text', {x: wall + 11 * outward, y: start - 3, 'text-anchor': side ? 'start' : 'end'},
        edgeLabel(dependence)));
}

/** @param {GraphNode} node @param {number} x */
function drawNode({site, accesses, top, height}, x) {
    const action = [...accesses].sort().join(', '), middle = top + height / 2;
    const description = `${action} ${site.variable || ''} at ${fully(site)}${inFunction(site)}`;
    const place = site.file === selection.loop?.file && site.line ? `line ${site.line}` : briefly(site);
    return svg('g', {class: `node ${accesses.has('write') ? 'write' : ''}`,
                     ...actingAsButton(description, () => showSource(site, true))},
        svg('title', {}, description),
        svg('rect', {x, y: top, width: NODE_WIDTH, height, rx: 5}),
        svg('text', {x: x + 8, y: middle - 3, 'font-weight': 600}, clipped(site.variable || action, 21)),
        svg('text', {x: x + 8, y: middle + 11, class: 'quiet'},
            clipped(`${place}${columnOf(site)}${site.variable ? ` ${action}` : ''}`, 27)));
}

function typeLegend() {
    return html('ul', {class: 'legend quiet'}, ...DEPENDENCE_TYPES.map(type => html('li', {class: type},
        svg('svg', {width: 26, height: 8, 'aria-hidden': 'true'}, svg('path', {class: 'stroke', d: 'M0 4h26'})),
        type)));
}

/**
 * Where not all fit, it has those that the reasons cite, and then the first of the rest.
 * @param {Dependence[]} dependences @param {Reason[]} reasons
 */
function graphCard(dependences, reasons) {
    const cited = dependences.filter(({id}) => reasons.some(reason => reason.dependence === id));
    const {nodes, edges} = collectGraph([...new Set([...cited, ...dependences])].slice(0, MOST_EDGES));
    const height = placeGraph(nodes, edges);
    const [left, right] = [0, 1].map(side => {
        const own = edges.filter(edge => edge.side === side);
        const labels = 24 + LETTER_WIDTH * Math.max(0, ...own.map(edge => edgeLabel(edge.dependence).length));
        const lanes = LANE_WIDTH * Math.max(0, ...own.map(edge => edge.lane));
        return {labels, width: own.length ? labels + lanes + 6 : 2, used: own.length > 0};
    });
    const width = left.width + NODE_WIDTH + right.width;
    const picture = svg('svg', {class: 'picture', width, height, viewBox: `0 0 ${width} ${height}`, role: 'group'},
        left.used && svg('text', {class: 'quiet', x: 0, y: 11}, 'in one iteration'),
        right.used && svg('text', {class: 'quiet', x: width, y: 11, 'text-anchor': 'end'}, 'carried, with distance'),
        ...edges.map(edge => edge.side ? drawEdge(edge, left.width + NODE_WIDTH, right.labels) :
                                         drawEdge(edge, left.width, left.labels)),
        ...nodes.map(node => drawNode(node, left.width)));
    return card('graph', 'Dependence graph', picture, typeLegend(),
        edges.some(({dependence}) => dependence.carried && !dependence.blocks) &&
            note('A clause or an assumption removes those in brackets.'),
        dependences.length > MOST_EDGES &&
            note(`This has ${MOST_EDGES} of ${grouped(dependences.length)} dependences. The list below has all.`));
}
