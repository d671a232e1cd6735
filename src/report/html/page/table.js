// table.js - a table that sorts by any column and shows one page of its rows.

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => Child[]} cell
 * @property {(a: Row, b: Row) => number} order Rising.
 * @property {'number' | 'short' | 'wide'} kind Numbers first sort with the largest on top.
 */

/** @template Row @param {(row: Row) => string | number} key @returns {(a: Row, b: Row) => number} */
function orderBy(key) {
    return (a, b) => compare(key(a), key(b));
}

/** @template Row */
class PagedTable {
    /**
     * @param {string} label @param {Column<Row>[]} columns @param {number} pageSize
     * @param {(row: Row) => Attributes} rowAttributes
     */
    constructor(label, columns, pageSize, rowAttributes = () => ({})) {
        this.columns = columns;
        this.pageSize = pageSize;
        this.rowAttributes = rowAttributes;
        /** @type {Row[]} */
        this.given = [];
        /** @type {Row[]} */
        this.rows = [];
        this.page = 0;
        this.sortedBy = -1;
        this.direction = 1;

        this.headings = columns.map((column, index) =>
            html('th', {scope: 'col', class: column.kind}, link(column.title, () => this.sortBy(index))));
        this.body = html('tbody', {keydown: event => this.stepThroughRows(event)});
        this.position = html('p', {class: 'quiet', role: 'status'});
        this.previous = html('button', {type: 'button', click: () => this.turnTo(this.page - 1)}, 'Previous');
        this.next = html('button', {type: 'button', click: () => this.turnTo(this.page + 1)}, 'Next');
        this.element = html('div', {},
            html('div', {class: 'scrolls'}, html('table', {'aria-label': label},
                html('thead', {}, html('tr', {}, ...this.headings)), this.body)),
            html('div', {class: 'bar pager'}, this.position, this.previous, this.next));
    }

    /**
     * Their order breaks ties.
     * @param {Row[]} rows
     */
    show(rows) {
        const column = this.columns[this.sortedBy];
        this.given = rows;
        this.rows = column ? [...rows].sort((a, b) => this.direction * column.order(a, b)) : rows;
        this.turnTo(0);
        return this;
    }

    /** @param {number} index */
    sortBy(index) {
        const first = this.columns[index].kind === 'number' ? -1 : 1;
        this.direction = index === this.sortedBy ? -this.direction : first;
        this.headings[this.sortedBy]?.removeAttribute('aria-sort');
        this.headings[index].setAttribute('aria-sort', this.direction > 0 ? 'ascending' : 'descending');
        this.sortedBy = index;
        this.show(this.given);
    }

    /** @param {number} page */
    turnTo(page) {
        const total = this.rows.length, last = Math.max(0, Math.ceil(total / this.pageSize) - 1);
        this.page = Math.max(0, Math.min(page, last));
        const start = this.page * this.pageSize, shown = this.rows.slice(start, start + this.pageSize);
        fill(this.body, ...shown.map(row => html('tr', this.rowAttributes(row),
            ...this.columns.map(column => html('td', {class: column.kind}, ...column.cell(row))))));
        this.position.textContent = !total ? 'Nothing matches.' :
            `${grouped(start + 1)}–${grouped(start + shown.length)} of ${grouped(total)}`;
        this.previous.hidden = this.next.hidden = last === 0;
        this.position.parentElement?.classList.toggle('unseen', total > 0 && last === 0);
        enable(this.previous, this.page > 0);
        enable(this.next, this.page < last);
    }

    /**
     * Turns to the row's page, if it is in the table.
     * @param {Row} row
     */
    reveal(row) {
        const page = Math.floor(this.rows.indexOf(row) / this.pageSize);
        if (page >= 0 && page !== this.page)
            this.turnTo(page);
    }

    /**
     * Up and down move the focus from row to row, across pages.
     * @param {Event} event
     */
    stepThroughRows(event) {
        const row = event.target instanceof Element && event.target.closest('tr');
        if (!row || !(event instanceof KeyboardEvent) || !['ArrowUp', 'ArrowDown'].includes(event.key))
            return;
        event.preventDefault();
        const index = this.page * this.pageSize + row.sectionRowIndex + (event.key === 'ArrowUp' ? -1 : 1);
        if (index >= 0 && index < this.rows.length) {
            this.reveal(this.rows[index]);
            this.body.children[index % this.pageSize].querySelector('button')?.focus();
        }
    }
}
