// loop_table.js - the chosen loops, to sort and to search.

const LOOPS_ON_A_PAGE = 15;

/** @param {Place} a @param {Place} b */
function byPlace(a, b) {
    /** @param {Place} place */
    const where = place => place.file === undefined ? place.name || '' : profile.files[place.file];
    return compare(where(a), where(b)) || (a.line || 0) - (b.line || 0) || (a.column || 0) - (b.column || 0);
}

/**
 * Where room is short, the file's name gives way and the line stays.
 * @param {Loop} loop
 */
function loopLink(loop) {
    const [name, line] = briefly(loop).split(/(?=:\d+$)/);
    return furnish(link('', () => selectLoop(loop)), {title: fully(loop)}, [html('span', {}, name), line]);
}

/** @type {Column<Loop>[]} */
const LOOP_COLUMNS = [
    {title: 'Loop', kind: 'wide', order: byPlace, cell: loop => [
        loopLink(loop),
        html('small', {class: 'quiet', title: loop.function}, loop.function),
    ]},
    {title: 'Verdict', kind: 'short', order: orderBy(loop => VERDICTS.indexOf(loop.verdict)),
     cell: loop => {
         const remark = loop.gist || (loop.conditional ? 'conditional' : '');
         return [badge(loop.verdict), html('small', {class: 'quiet', title: remark}, clipped(remark, 15))];
     }},
    {title: 'Share', kind: 'number', order: orderBy(loop => loop.share), cell: loop => [percent(loop.share)]},
    {title: 'Iterations', kind: 'number', order: orderBy(loop => Number(loop.iterations)),
     cell: loop => [abbreviated(loop.iterations)]},
];

const loopTable = new PagedTable('Loops', LOOP_COLUMNS, LOOPS_ON_A_PAGE, loop => ({
    class: 'selectable',
    'data-loop': loop.id,
    'aria-current': String(loop === selection.loop),
    click: () => selectLoop(loop),
}));

function startLoopTable() {
    const search = /** @type {HTMLInputElement} */ (byId('search'));
    const verdict = /** @type {HTMLSelectElement} */ (byId('verdict-filter'));
    /** @type {string[] | undefined} */
    let texts;
    const filter = () => {
        const words = search.value.toLowerCase().split(/\s+/);
        const all = texts = texts || chosenLoops.map(loop =>
            [fully(loop), loop.function, loop.verdict, loop.gist].join(' ').toLowerCase());
        loopTable.show(chosenLoops.filter((loop, index) =>
            (!verdict.value || loop.verdict === verdict.value) && words.every(word => all[index].includes(word))));
    };
    verdict.append(...VERDICTS.map(name => html('option', {}, name)));
    verdict.addEventListener('change', filter);
    search.addEventListener('input', filter);
    search.addEventListener('keydown', event => {
        if (event.key === 'Enter' && loopTable.rows.length)
            selectLoop(loopTable.rows[0]);
    });
    document.addEventListener('keydown', event => {
        if (event.key === '/' && event.target !== search && !event.ctrlKey && !event.metaKey) {
            event.preventDefault();
            search.focus();
            search.select();
        }
    });
    byId('loop-table').append(loopTable.show(chosenLoops).element);
    loopTable.sortBy(LOOP_COLUMNS.findIndex(column => column.title === 'Share'));
}
