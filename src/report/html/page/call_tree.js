// call_tree.js - the tree of loops, with a frame for each function between them.

/**
 * @typedef {object} Frame
 * @property {string} name
 * @property {Loop} [loop] A function has none.
 * @property {Frame} [parent]
 * @property {Frame[]} children Heaviest first.
 * @property {number} share Of the run.
 * @property {boolean} [isGroup] It stands for siblings that are too narrow to draw.
 */

/** @returns {Frame[]} Parents come before their children, so the root is first. */
function buildCallTree() {
    /** @type {Frame[]} */
    const frames = [{name: 'whole run', children: [], share: 1}];
    /** @param {Frame} parent @param {string} name @param {Loop} [loop] */
    const add = (parent, name, loop) => {
        /** @type {Frame} */
        const frame = {name, loop, parent, children: [], share: 0};
        parent.children.push(frame);
        frames.push(frame);
        return frame;
    };

    /** @type {Map<Frame, Map<string, Frame>>} */
    const callees = new Map();
    const frameOfNode = [frames[0]];
    for (const [id, parent, share, ...functions] of profile.tree) {
        let above = frameOfNode[parent];
        for (const name of functions) {
            const named = callees.get(above) || new Map();
            callees.set(above, named);
            above = named.get(name) || add(above, name);
            named.set(name, above);
            above.share += share;
        }
        const frame = add(above, briefly(profile.loops[id]), profile.loops[id]);
        frame.share = share;
        frameOfNode.push(frame);
    }
    for (const frame of frames) {
        absorbSoleCallees(frame);
        frame.children.sort((a, b) => b.share - a.share);
    }
    return frames;
}

/**
 * A chain of calls with no fork takes one row. The frames that it absorbs are left with no children.
 * @param {Frame} frame
 */
function absorbSoleCallees(frame) {
    while (!frame.loop && frame.children.length === 1 && !frame.children[0].loop) {
        const [callee] = frame.children;
        frame.name += ` › ${callee.name}`;
        frame.children = callee.children.splice(0);
    }
    for (const child of frame.children)
        child.parent = frame;
}

/**
 * The children with at least that share, then the rest as a group, if that would be wide enough for a label.
 * @param {Frame} parent @param {number} least @returns {Frame[]}
 */
function childrenToDraw(parent, least) {
    const wide = parent.children.filter(child => child.share > 0 && child.share >= least);
    const narrow = parent.children.slice(wide.length).filter(child => child.share > 0);
    /* A group of all would look the same when zoomed to, so there are two. */
    const half = wide.length ? 0 : narrow.length >> 1;
    const groups = [narrow.slice(0, half), narrow.slice(half)].map(children => ({
        name: `${grouped(children.length)} smaller`, parent, children, isGroup: true,
        share: children.reduce((sum, child) => sum + child.share, 0),
    }));
    return [...wide, ...groups.filter(group => group.share > 0 && group.share >= 8 * least)];
}
