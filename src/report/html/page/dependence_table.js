// dependence_table.js - every dependence of a loop.

const DEPENDENCES_ON_A_PAGE = 12;

/** @param {Dependence} dependence */
function describeDependence(dependence) {
    const source = siteAt(dependence.source), sink = siteAt(dependence.sink);
    const variable = sink.variable || source.variable;
    return `${dependence.type}${variable ? ` on ${variable}` : ''} from ${fully(source)} to ${fully(sink)}, ` +
           `${dependence.carried ? `distance ${distanceOf(dependence)}` : 'in one iteration'}, ` +
           counted(dependence.count, 'time');
}

/** @param {string} title @param {End} end @returns {Column<Dependence>} */
function endColumn(title, end) {
    return {title, kind: 'wide', order: (a, b) => byPlace(siteAt(a[end]), siteAt(b[end])), cell: dependence => {
        const site = siteAt(dependence[end]);
        return [
            link(briefly(site) + columnOf(site), () => selectDependence(dependence, end),
                 {title: fully(site), class: `link ${end}`}),
            quiet(` ${accessAt(dependence.type, end)} `),
            site.variable && html('code', {}, site.variable),
        ];
    }};
}

/** @param {Dependence} dependence */
function effectOf({carried, blocks, remedy}) {
    if (!carried)
        return 'in one iteration';
    return blocks ? `blocks${remedy && `; remedy: ${remedy}`}` : `removed: ${remedy}`;
}

/** @param {Dependence[]} dependences */
function dependenceCard(dependences) {
    /** @type {(Column<Dependence> | false | undefined)[]} */
    const columns = [
        {title: 'Type', kind: 'short', order: orderBy(row => row.type),
         cell: row => [html('span', {class: `type ${row.type}`}, row.type)]},
        endColumn('Source', 'source'),
        endColumn('Sink', 'sink'),
        {title: 'Distance', kind: 'number', order: orderBy(row => Number(row.least)), cell: row => [distanceOf(row)]},
        profile.hasNests && {title: 'Vectors', kind: 'short', order: orderBy(row => row.vectors.join()),
                             cell: row => row.vectors.map(vector => html('div', {}, vector))},
        {title: 'Count', kind: 'number', order: orderBy(row => Number(row.count)), cell: row => [grouped(row.count)]},
        {title: 'Effect', kind: 'short', order: orderBy(row => -weightOf(row)),
         cell: row => [row.blocks ? effectOf(row) : quiet(effectOf(row))]},
        profile.inputs.length > 0 && {title: 'First seen in', kind: 'wide', order: orderBy(row => row.input || ''),
                                      cell: row => [row.input]},
    ];
    const table = new PagedTable('Dependences', columns.flatMap(column => column ? [column] : []),
        DEPENDENCES_ON_A_PAGE, row => ({
            class: 'selectable',
            'data-dependence': row.id,
            'aria-current': String(row === selection.dependence),
            click: () => selectDependence(row, 'sink'),
        }));
    return card('dependences', 'Dependences', dependences.length ? table.show(dependences).element :
        note('None through memory belongs to this loop, so it has no graph. Inner loops have their own.'));
}
