// Lays sizes out as rectangles that are as near to squares as rows allow.

/** @typedef {{x: number, y: number, width: number, height: number}} Area */

/**
 * How far from square the worst rectangle of a row is.
 * @param {number[]} row Areas, the largest first.
 * @param {number} length Of the side along which they lie.
 */
function worstRatio(row, length) {
    const depth = row.reduce((sum, each) => sum + each, 0) / length;
    return Math.max(row[0] / depth ** 2, depth ** 2 / row[row.length - 1]);
}

/**
 * An area for each size. Whatever they lack of `whole` stays empty, at the lower right.
 * @param {number[]} sizes Above 0, the largest first.
 * @param {number} whole
 * @param {Area} area
 */
function tiles(sizes, whole, area) {
    const sum = sizes.reduce((all, each) => all + each, 0);
    const pending = sizes.map(size => size * area.width * area.height / Math.max(whole, sum));
    const free = {...area};
    /** @type {Area[]} */
    const placed = [];
    while (pending.length && free.width >= 1 && free.height >= 1) {
        const isColumn = free.width >= free.height;
        const length = isColumn ? free.height : free.width;
        const row = pending.splice(0, 1);
        while (pending.length &&
               worstRatio([...row, pending[0]], length) <= worstRatio(row, length)) {
            row.push(...pending.splice(0, 1));
        }
        const depth = row.reduce((all, each) => all + each, 0) / length;
        let along = 0;
        for (const size of row) {
            const span = size / depth;
            placed.push(isColumn ? {x: free.x, y: free.y + along, width: depth, height: span}
                                 : {x: free.x + along, y: free.y, width: span, height: depth});
            along += span;
        }
        free[isColumn ? 'x' : 'y'] += depth;
        free[isColumn ? 'width' : 'height'] -= depth;
    }
    return placed;
}
