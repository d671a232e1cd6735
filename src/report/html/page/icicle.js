// icicle.js - the call tree as a chart. Only cells wide enough to see are made.

const ROW_HEIGHT = 24, MOST_ROWS = 48, NARROWEST_CELL = 3, CELL_LETTER = 7.2;

/**
 * The fullest that fits.
 * @param {Frame} frame @param {number} pixels
 */
function cellText({loop, name, share}, pixels) {
    const room = (pixels - 5) / CELL_LETTER, sign = loop && SIGNS[loop.verdict];
    if (!loop)
        return name.length <= room ? name : room >= 4 && name.replace(/.* › /, '… › ');
    return [`${sign} ${name} · ${percent(share)}`, `${sign} ${name}`, loop.line && `${sign} :${loop.line}`, sign]
        .flatMap(text => text && text.length <= room ? [text] : [])[0];
}

class Icicle {
    constructor() {
        this.element = byId('icicle');
        this.frames = buildCallTree();
        /** The frame that has the full width. */
        this.top = this.frames[0];
        /** The one that Tab reaches. */
        this.cursor = this.top;
        /** @type {Map<Frame, {element: HTMLElement, row: number}>} Depth first. */
        this.cells = new Map();
        this.width = 0;

        byId('tree-help').textContent = `Width is share of the ${profile.measure}. Double-click or + zooms in, ` +
            `− out; arrows move.${profile.treeIsCut ? ' The tree was too large, and lacks some loops.' : ''}`;
        byId('zoom-in').addEventListener('click', () => this.zoomTo(this.selectedFrame()));
        byId('zoom-out').addEventListener('click', () => this.zoomTo(this.top.parent));
        byId('zoom-reset').addEventListener('click', () => this.zoomTo(this.frames[0]));
        this.element.addEventListener('keydown', event => this.press(event));
        addEventListener('resize', () => this.draw());
        this.draw();
    }

    /** The selected loop may have run in many places: the one at the cursor, or else the heaviest. */
    selectedFrame() {
        if (this.cursor.loop && this.cursor.loop === selection.loop)
            return this.cursor;
        return this.frames.filter(frame => frame.loop && frame.loop === selection.loop && frame.share > 0)
            .sort((a, b) => b.share - a.share)[0];
    }

    /** @param {Frame | undefined} frame */
    zoomTo(frame) {
        if (!frame)
            return;
        this.top = this.cursor = frame;
        this.draw();
        announce(`Zoomed to ${frame.name}`);
    }

    draw() {
        const hadFocus = this.element.contains(document.activeElement);
        this.width = this.element.clientWidth;
        this.cells.clear();
        /* The frames just above the top stay, as the way back. */
        const above = [this.top.parent?.parent, this.top.parent].flatMap(frame => frame ? [frame] : []);
        above.forEach((frame, row) => this.addCell(frame, row, 0, 1));
        this.addSubtree(this.top, above.length, 0, 1);

        const cells = [...this.cells.values()];
        fill(this.element, ...cells.map(cell => cell.element));
        this.element.style.height = `${ROW_HEIGHT * (1 + Math.max(...cells.map(cell => cell.row)))}px`;
        enable(byId('zoom-out'), above.length > 0);
        enable(byId('zoom-reset'), above.length > 0);
        this.moveCursor(this.cells.has(this.cursor) ? this.cursor : this.top, hadFocus);
        this.markSelection();
    }

    /**
     * `left` and `width` are fractions of the chart.
     * @param {Frame} frame @param {number} row @param {number} left @param {number} width
     */
    addSubtree(frame, row, left, width) {
        this.addCell(frame, row, left, width);
        if (row === MOST_ROWS || (frame.isGroup && frame !== this.top))
            return;
        for (const child of childrenToDraw(frame, frame.share * NARROWEST_CELL / (width * this.width))) {
            const part = width * child.share / frame.share;
            this.addSubtree(child, row + 1, left, part);
            left += part;
        }
    }

    /** @param {Frame} frame @param {number} row @param {number} left @param {number} width */
    addCell(frame, row, left, width) {
        const {loop, name} = frame;
        const label = `${loop ? `${loop.verdict} loop ${fully(loop)}${inFunction(loop)}` : name}, ` +
                      percent(frame.share);
        const element = html('div', {
            class: `cell ${frame.isGroup ? 'group' : loop?.verdict || ''} ` +
                   `${loop && !chosenSet.has(loop) ? 'left-out' : ''}`,
            role: 'treeitem', tabindex: -1, title: label, 'aria-label': label, 'aria-level': row + 1,
            /* After a zoom, the second click of two would land on another cell. */
            click: event => event instanceof MouseEvent && event.detail < 2 && this.activate(frame),
            dblclick: () => loop && loop === selection.loop && this.zoomTo(frame),
        }, cellText(frame, width * this.width));
        Object.assign(element.style, {top: `${row * ROW_HEIGHT}px`, left: `${100 * left}%`, width: `${100 * width}%`});
        this.cells.set(frame, {element, row});
    }

    /** @param {Frame} frame */
    activate(frame) {
        this.moveCursor(frame, true);
        if (frame.loop && chosenSet.has(frame.loop))
            selectLoop(frame.loop, false);
        else
            this.zoomTo(frame);
    }

    /** @param {Frame | undefined} frame @param {boolean} takesFocus */
    moveCursor(frame, takesFocus) {
        const cell = frame && this.cells.get(frame);
        if (!frame || !cell)
            return;
        this.cells.get(this.cursor)?.element.setAttribute('tabindex', '-1');
        this.cursor = frame;
        cell.element.tabIndex = 0;
        if (takesFocus)
            cell.element.focus();
    }

    /** @param {KeyboardEvent} event */
    press(event) {
        const cursor = this.cursor, row = this.cells.get(cursor)?.row || 0;
        const drawn = [...this.cells.keys()], inRow = drawn.filter(frame => this.cells.get(frame)?.row === row);
        const next = drawn[drawn.indexOf(cursor) + 1];
        /** @type {Record<string, (() => void) | undefined>} */
        const actions = {
            ArrowUp: () => this.moveCursor(cursor.parent, true),
            ArrowDown: () => this.cells.get(next)?.row === row + 1 && this.moveCursor(next, true),
            ArrowLeft: () => this.moveCursor(inRow[inRow.indexOf(cursor) - 1], true),
            ArrowRight: () => this.moveCursor(inRow[inRow.indexOf(cursor) + 1], true),
            Enter: () => this.activate(cursor),
            ' ': () => this.activate(cursor),
            '+': () => this.zoomTo(cursor),
            '=': () => this.zoomTo(cursor),
            '-': () => this.zoomTo(this.top.parent),
            Escape: () => this.zoomTo(this.frames[0]),
        };
        const action = actions[event.key];
        if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
            event.preventDefault();
            action();
        }
    }

    markSelection() {
        for (const [frame, {element}] of this.cells)
            element.setAttribute('aria-selected', String(!!frame.loop && frame.loop === selection.loop));
        const frame = this.selectedFrame(), cell = frame && this.cells.get(frame), view = byId('icicle-window');
        const bottom = cell ? (cell.row + 1) * ROW_HEIGHT : view.scrollTop + ROW_HEIGHT;
        view.scrollTop = Math.min(bottom - ROW_HEIGHT, Math.max(view.scrollTop, bottom - view.clientHeight));
        enable(byId('zoom-in'), !!frame);
    }
}
