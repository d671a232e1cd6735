// main.js - the selection, which the URL's fragment mirrors, and the start.

/** @type {{loop?: Loop, dependences: Dependence[], dependence?: Dependence}} */
const selection = {dependences: []};

function fragmentOfSelection() {
    const {loop, dependence} = selection;
    return loop ? `#loop=${loop.id}${dependence ? `&dependence=${dependence.id}` : ''}` : '';
}

/** @param {Loop} loop */
function setLoop(loop) {
    Object.assign(selection, {loop, dependences: dependencesOf(loop), dependence: undefined});
    showLoop(loop);
    loopTable.reveal(loop);
    markCurrent('loop', loop.id);
    icicle.markSelection();
    document.title = `${briefly(loop)}: ${loop.verdict} – Loop dependences`;
}

/** @param {Dependence} dependence @param {End} end @param {boolean} follows */
function setDependence(dependence, end, follows) {
    selection.dependence = dependence;
    markCurrent('dependence', dependence.id);
    showSource(siteAt(dependence[end]), follows);
}

/** @param {Loop} loop @param {boolean} scrolls To its view, if the top of that is out of sight. */
function selectLoop(loop, scrolls = true) {
    const view = byId('loop'), hadFocus = view.contains(document.activeElement);
    setLoop(loop);
    location.hash = fragmentOfSelection();
    announce(`${loop.verdict} loop ${briefly(loop)}${inFunction(loop)}`);
    if (hadFocus)
        view.focus({preventScroll: true});
    const {top} = view.getBoundingClientRect();
    if (scrolls && (top < 0 || top > innerHeight - 100))
        view.scrollIntoView();
}

/**
 * Takes the reader to the line of one end.
 * @param {Dependence} dependence @param {End} end
 */
function selectDependence(dependence, end) {
    setDependence(dependence, end, true);
    location.hash = fragmentOfSelection();
}

function followFragment() {
    if (selection.loop && location.hash === fragmentOfSelection())
        return;
    const [, id, dependenceId] = /^#loop=(\d+)(?:&dependence=(\d+))?$/.exec(location.hash) || [];
    const named = profile.loops[Number(id)], loop = chosenSet.has(named) ? named : mostWorthwhileLoop();
    if (!loop)
        return;
    setLoop(loop);
    const dependence = loop === named && selection.dependences.find(each => each.id === Number(dependenceId));
    if (dependence)
        setDependence(dependence, 'sink', false);
}

showSummary();
byId('main').hidden = !profile.loops.length;
const icicle = new Icicle();
startLoopTable();
followFragment();
addEventListener('hashchange', followFragment);
byId('skip').addEventListener('click', () => byId('loop').focus());
byId('theme').addEventListener('change', ({target}) => {
    document.documentElement.dataset.theme = /** @type {HTMLSelectElement} */ (target).value;
});
