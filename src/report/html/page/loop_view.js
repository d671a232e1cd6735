// loop_view.js - everything about the selected loop.

const REASONS_AT_FIRST = 3;

/** @param {Reason} reason */
function reasonItem(reason) {
    const dependence = selection.dependences.find(({id}) => id === reason.dependence);
    const marks = reason.marks.map((mark, index) => {
        const follow = () => dependence && index < 2 ?
            selectDependence(dependence, index ? 'sink' : 'source') : showSource(mark, true);
        const text = mark.file !== undefined && mark.line && sourceOf(mark.file).lines[mark.line - 1];
        return html('p', {class: 'evidence'}, quiet(mark.label),
            mark.line ? link(briefly(mark), follow, {title: fully(mark)}) : html('span', {}, briefly(mark)),
            text ? html('code', {}, clipped(text.trim(), 200)) : null);
    });
    return html('li', {},
        html('p', {}, html('b', {}, reason.message), ' ',
             reason.extent && html('span', {class: 'quiet extent'}, `(${reason.extent})`)),
        ...marks,
        ...[...reason.notes, ...reason.input ? [`first seen with input ${reason.input}`] : []]
            .map(text => html('p', {class: 'evidence quiet'}, text)),
        reason.remedy && html('p', {class: 'aside'}, html('b', {}, 'Remedy: '), reason.remedy),
        reason.witness.length > 0 && html('details', {class: 'aside quiet'},
            html('summary', {}, 'Witness'), ...reason.witness.map(text => note(text))));
}

/** @param {Detail} detail */
function reasonList({reasons, remarks, omissions}) {
    const items = [...reasons, ...remarks].map(reasonItem);
    const later = items.slice(REASONS_AT_FIRST);
    const omitted = omissions.length > 0 && note(`Not explained here: ${omissions.join('; ')}.`);
    return [
        items.length > 0 && html('ul', {class: 'stack'}, ...items.slice(0, REASONS_AT_FIRST)),
        later.length ? html('details', {}, html('summary', {}, counted(later.length, 'more finding')),
                            html('ul', {class: 'stack'}, ...later), omitted) : omitted,
    ];
}

/** @param {Loop} loop @param {Detail} detail */
function verdictCard(loop, detail) {
    /** @param {string} value @param {string} meaning */
    const fact = (value, meaning) => html('li', {}, html('b', {}, value), ` ${meaning}`);
    const own = profile.pragmas.filter(pragma => pragma.loop === loop.id);
    return html('section', {id: 'verdict', class: `card verdict ${loop.verdict}`},
        html('div', {class: 'bar'}, badge(loop.verdict),
            html('h2', {id: 'loop-title'}, fully(loop), quiet(inFunction(loop))),
            loop.conditional && quiet('(conditional)'),
            loop.machineCode && quiet('(machine code: the verdict need not hold for the source)')),
        html('ul', {class: 'facts quiet'},
            fact(percent(loop.share), `of the ${profile.measure}`),
            fact(times(loop.speedup), `if it alone ${loop.verdict === 'parallel' ? 'ran' : 'could run'} on ` +
                                      counted(profile.ranking.cores, 'core')),
            html('li', {}, detail.trips)),
        detail.pragma && snippet(detail.pragma.join('\n')),
        detail.blockedBy && html('p', {}, 'Blocked by input ', html('b', {}, detail.blockedBy)),
        ...own.map(pragma => html('div', {class: 'stack'},
            html('p', {}, 'The program’s own pragma is ', badge(pragma.outcome)), ...pragmaFindings(pragma))),
        ...reasonList(detail));
}

/** @param {Detail} detail */
function runCard({runs, similarity}) {
    /** @type {(run: Detail['runs'][number]) => string} */
    const nameOf = run => profile.inputs[run.input].name;
    /** @type {PagedTable<Detail['runs'][number]>} */
    const table = new PagedTable('Verdict by input', [
        {title: 'Input', kind: 'wide', order: orderBy(nameOf), cell: run => [nameOf(run)]},
        {title: 'Verdict', kind: 'short', order: orderBy(run => VERDICTS.indexOf(run.verdict)),
         cell: run => [badge(run.verdict)]},
        {title: 'Iterations', kind: 'number', order: orderBy(run => Number(run.iterations)),
         cell: run => [grouped(run.iterations)]},
    ], 8);
    return runs.length > 0 && card('runs', 'Under each input alone', table.show(runs).element,
        similarity !== undefined && note(`Its dependences are ${percent(similarity)} similar between these inputs.`),
        runs.length < profile.inputs.length &&
            note(`It did not run with ${counted(profile.inputs.length - runs.length, 'other input')}.`));
}

/** @param {Loop} loop */
function showLoop(loop) {
    const detail = detailOf(loop.id), {dependences} = selection, source = card('source', 'Source');
    const sections = detail.sections && card('sections', 'Reorderings and use of memory',
        html('pre', {class: 'preformatted', tabindex: 0}, detail.sections.join('\n')));
    fill(byId('loop'),
        verdictCard(loop, detail),
        runCard(detail),
        dependences.length ? html('div', {class: 'pair'}, source, graphCard(dependences, detail.reasons)) : source,
        dependenceCard(dependences),
        vectorCard(detail.nest),
        sections);
    showSource(loop, false);
}
