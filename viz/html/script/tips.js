// The box beside the pointer that describes what is under it.

/** @typedef {{clientX: number, clientY: number, target: EventTarget | null}} Pointer */

const tip = make('div', {class: 'tip', hidden: ''});

/** @type {Map<Element, (pointer: Pointer) => Child[][]>} */
const describers = new Map();

/** @type {MouseEvent | null} */
let latestMove = null;

/**
 * The tip shows over `area` while `describe` has lines for it.
 * @param {Element} area
 * @param {(pointer: Pointer) => Child[][]} describe
 */
function addTip(area, describe) {
    describers.set(area, describe);
}

function showTip() {
    const GAP = 14;
    const {clientX, clientY} = latestMove || {clientX: -1, clientY: -1};
    const target = document.elementFromPoint(clientX, clientY);
    const lines = [...describers].flatMap(
        ([area, describe]) => area.contains(target) ? describe({clientX, clientY, target}) : []);
    tip.replaceChildren(...lines.map(line => make('div', {}, ...line)));
    tip.hidden = lines.length === 0;
    tip.style.left = '0'; // or it would wrap at the edge where it was last
    const fits = clientX + GAP + tip.offsetWidth < innerWidth - GAP;
    tip.style.left = `${Math.max(fits ? clientX + GAP : clientX - GAP - tip.offsetWidth, 0)}px`;
    tip.style.top = `${Math.min(clientY + GAP, innerHeight - tip.offsetHeight - GAP)}px`;
}

function startTips() {
    document.body.append(tip);
    addEventListener('mousemove', event => {
        latestMove = event;
        showTip();
    });
    document.documentElement.addEventListener('mouseleave', () => {
        latestMove = null;
        showTip();
    });
    // After any of these, something else may lie under a pointer that has not moved.
    for (const type of ['keydown', 'mouseup', 'input', 'scroll', 'hashchange', 'resize']) {
        addEventListener(type, () => requestAnimationFrame(showTip));
    }
}
