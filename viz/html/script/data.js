// The data that html/data.c wrote, and its values in words. The files of this folder are joined
// into one script, this one first.
'use strict';

/** @typedef {'bytes' | 'count' | 'time'} Unit */

/** @typedef {{name: string, colour: string, guilty: boolean, y: number[]}} Layer */
/** @typedef {{key: string, label: string, unit: Unit, x: number[], layers: Layer[]}} Chart */

/** @typedef {{time: number[], frame: number[], bytes: number[]}} Frames */

/**
 * @typedef {object} TimelineData
 * @property {Chart[]} choices
 * @property {Marks & Record<'number' | 'is_own' | 'is_cycle' | 'is_step', number[]>} marks
 * @property {Frames} frames
 * @property {{what: string[], site: (number | null)[]}} origins
 * @property {Record<'origin' | 'born' | 'at' | 'count' | 'bytes', number[]>} cohorts
 */

/**
 * @typedef {object} Flame
 * @property {string} label
 * @property {Unit} unit
 * @property {number} stacks
 * @property {number} merged How many branches count only in their callers.
 * @property {number} threshold The largest of those.
 * @property {number[]} boxes Three numbers each: the parent, the frame and the value.
 * @property {number[]} lines Three numbers each: a box, a line of its function and the value there.
 */

/**
 * @typedef {object} LifecycleData
 * @property {{key: string[], type: (string | null)[], bytes: number[], loads: number[],
 *     reloads: number[], site: (number | null)[]}} lanes
 * @property {Record<'lane' | 'from' | 'to' | 'state' | 'starts_reload', number[]>} spans
 * @property {Marks} marks
 * @property {Frames} frames
 */

/**
 * @typedef {object} OwnersData
 * @property {{name: string[]} & Record<'top' | 'omitted' | 'has_types' | 'is_first', number[]>}
 *     snapshots
 * @property {{parent: (number | null)[], label: string[], what: string[]} &
 *     Record<'bytes' | 'total' | 'is_expired', number[]>} owners
 * @property {{owner: number[], what: string[], bytes: number[], site: (number | null)[]}} contents
 * @property {{owner: number[], from: number[], path: string[], relation: string[]}} shares
 */

/** @typedef {[name: string, where: string, foreign: number]} Frame */

/** @type {{widgets: unknown[], stacks: number[][], frames: Frame[]}} */
const DATA = JSON.parse(findOne(document, '#data').textContent || '');

/**
 * @param {ParentNode} parent
 * @param {string} selector Of an element that must be there.
 */
function findOne(parent, selector) {
    return /** @type {HTMLElement} */ (parent.querySelector(selector));
}

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
function findAll(parent, selector) {
    return /** @type {HTMLElement[]} */ (Array.from(parent.querySelectorAll(selector)));
}

/**
 * @param {number} value
 * @param {number} step How many of one unit make the next.
 * @param {string[]} units
 */
function scaled(value, step, units) {
    let index = 0;
    for (; index + 1 < units.length && Math.abs(value) >= step - 0.5; index++) {
        value /= step;
    }
    const isQuarters = value % 0.25 === 0; // as on an axis, where 1.3 for 1.25 would look uneven
    const decimals = Math.abs(value) >= 100 ? 0 : isQuarters ? 2 : 1;
    return `${Number(value.toFixed(decimals))} ${units[index]}`;
}

/**
 * @param {number} value
 * @param {Unit} unit Time is in nanoseconds.
 */
function words(value, unit) {
    if (unit === 'bytes') {
        return scaled(value, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB']);
    }
    if (unit === 'time') {
        return value >= 120e9 ? scaled(value / 60e9, 60, ['min', 'h'])
                              : scaled(value, 1000, ['ns', 'µs', 'ms', 's']);
    }
    return value.toLocaleString('en-US');
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
    const plural = noun.endsWith('ch') ? 'es' : 's';
    return `${words(count, 'count')} ${noun}${count === 1 ? '' : plural}`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
function percent(part, whole) {
    return `${Number((100 * part / (whole || 1)).toPrecision(3))}%`;
}

/**
 * The index of the value nearest to `target`.
 * @param {number[]} values
 * @param {number} target
 */
function nearest(values, target) {
    let best = 0;
    values.forEach((value, index) => {
        if (Math.abs(value - target) <= Math.abs(values[best] - target)) {
            best = index;
        }
    });
    return best;
}
