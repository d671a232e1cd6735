// summary.js - what is said of the whole run: totals, warnings, where to start, pragmas and inputs.

const MOST_PARALLEL = 4, MOST_BLOCKED = 3;

/** @param {Prospect[]} prospects @param {number} most */
function worthwhile(prospects, most) {
    return prospects.filter(({loop, isWorthwhile}) => isWorthwhile && chosenSet.has(profile.loops[loop]))
        .slice(0, most);
}

const worthyParallel = worthwhile(profile.ranking.parallel, MOST_PARALLEL);
const worthyBlocked = worthwhile(profile.ranking.blocked, MOST_BLOCKED);

/** A refuted pragma is a race, so it comes before any gain. @returns {Loop | undefined} */
function mostWorthwhileLoop() {
    const refuted = profile.pragmas.filter(pragma => pragma.outcome === 'refuted');
    return [...refuted, ...worthyParallel, ...worthyBlocked].map(({loop = -1}) => profile.loops[loop])
        .find(loop => chosenSet.has(loop)) || chosenLoops[0];
}

function showTotals() {
    fill(byId('verdict-counts'), ...VERDICTS.map(verdict => {
        const count = chosenLoops.filter(loop => loop.verdict === verdict).length;
        return count > 0 && html('li', {}, badge(verdict, `${grouped(count)} ${verdict}`));
    }));
    byId('totals').textContent = `${counted(profile.loops.length, 'loop')}. ` +
        `${counted(profile.accesses, 'access', 'accesses')} from ${counted(profile.sites, 'site')}` +
        `${profile.threads > 1 ? ` in ${grouped(profile.threads)} threads, each analyzed on its own` : ''}.`;
}

function showBanners() {
    /** @param {string} title @param {string} text */
    const banner = (title, text) => html('p', {class: 'banner', role: 'note'}, html('b', {}, `${title} `), text);
    fill(byId('banners'),
        ...profile.warnings.map(({word, text}) => banner(word, text)),
        profile.isFiltered && banner('FILTERED:', `the report has ${grouped(chosenLoops.length)} of ` +
            `${counted(profile.loops.length, 'loop')}. Others are faint in the chart.`),
        !profile.loops.length && banner('NO LOOPS:', 'none began in this run.'));
}

/** @param {Prospect} prospect */
function prospectRow({loop: id, share, speedup, trips, isShort}) {
    const loop = profile.loops[id];
    const remarks = [
        loop.gist,
        loop.conditional && 'conditional',
        trips < profile.ranking.cores && `only ${Number(trips.toPrecision(3))} iterations at a time`,
        isShort && 'invocations too short for threads to pay',
    ].filter(Boolean).join('; ');
    const title = fully(loop) + inFunction(loop);
    return html('button', {type: 'button', class: 'prospect', 'data-loop': id, title, click: () => selectLoop(loop)},
        html('b', {}, times(speedup)), quiet(percent(share)),
        html('span', {}, briefly(loop), quiet(inFunction(loop))), badge(loop.verdict),
        remarks && html('small', {class: 'quiet'}, remarks));
}

function showWhereToStart() {
    const {ranking} = profile, start = byId('start');
    start.hidden = !worthyParallel.length && !worthyBlocked.length;
    fill(start, html('h2', {}, 'Where to start'),
        worthyParallel.length > 0 && html('div', {}, note('Outermost loops that can run as they are'),
            ...worthyParallel.map(prospectRow),
            ranking.parallel.length > 1 && html('p', {class: 'prospect'}, html('b', {}, times(ranking.speedup)),
                quiet(percent(ranking.share)), quiet(`together, ${counted(ranking.parallel.length, 'loop')}`))),
        worthyBlocked.length > 0 && html('div', {},
            note(`If one of these were freed of what blocks it${ranking.parallel.length ? ', too' : ''}`),
            ...worthyBlocked.map(prospectRow)),
        html('small', {class: 'quiet'},
             `Estimated speed-up on ${counted(ranking.cores, 'core')}, and share of the ${profile.measure}.`));
}

/** @param {Pragma} pragma */
function pragmaFindings(pragma) {
    return [html('pre', {}, pragma.text), ...pragma.findings.map(({reason, clause}) =>
        note(reason, clause && ': use ', clause && html('code', {}, clause)))];
}

function showPragmas() {
    /** @type {Outcome[]} */
    const outcomes = ['refuted', 'undecided', 'confirmed'];
    /** @type {(a: Pragma, b: Pragma) => number} */
    const worstFirst = orderBy(pragma => outcomes.indexOf(pragma.outcome));
    /** @type {PagedTable<Pragma>} */
    const table = new PagedTable('OpenMP pragmas', [
        {title: 'Outcome', kind: 'short', order: worstFirst, cell: pragma => [badge(pragma.outcome)]},
        {title: 'Pragma', kind: 'wide', order: byPlace, cell: pragma => {
            const loop = profile.loops[pragma.loop ?? -1];
            return [chosenSet.has(loop) ? link(briefly(pragma), () => selectLoop(loop)) : briefly(pragma),
                    ...pragmaFindings(pragma)];
        }},
    ], 4);
    byId('pragmas').hidden = !profile.pragmas.length;
    fill(byId('pragmas'), html('h2', {}, 'The program’s OpenMP pragmas'),
        table.show([...profile.pragmas].sort(worstFirst)).element,
        note('Not checked: races between different constructs, nowait, tasks and sections.'));
}

function showInputs() {
    /** @type {PagedTable<Profile['inputs'][number]>} */
    const table = new PagedTable('Inputs', [
        {title: 'Input', kind: 'wide', order: orderBy(input => input.name),
         cell: input => [input.name, !input.complete && quiet(' incomplete')]},
        {title: 'Accesses', kind: 'number', order: orderBy(input => Number(input.accesses)),
         cell: input => [grouped(input.accesses)]},
    ], 4);
    byId('inputs').hidden = !profile.inputs.length;
    const {similarity} = profile;
    fill(byId('inputs'), html('h2', {}, 'Merged inputs'),
        similarity && html('p', {}, html('b', {}, `${percent(similarity.value)} similar`),
            quiet(`: every input showed ${grouped(similarity.common)} of the ` +
                  `${counted(similarity.dependences, 'dependence')} in the ` +
                  `${counted(similarity.loops, 'hottest loop')}.`)),
        table.show(profile.inputs).element);
}

function showSummary() {
    showTotals();
    showBanners();
    showWhereToStart();
    showPragmas();
    showInputs();
}
