// call_tree.js - the tree of loops, with a frame for each function between them.

/**
 * @typedef {object} Frame
 * @property {string} name
 * @property {Loop} [loop] A function has none.
 * @property {Frame} [parent]
 * @property {Frame[]} children Heaviest first.
 * @property {number} share Of the run.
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
